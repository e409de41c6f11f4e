"""LTI 1.3: arriving from an LMS, following its class list, and sending it grades."""

from autograder.server.access import Area

area = Area("lti")
