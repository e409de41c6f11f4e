"""Weeks in which a whole notebook runs, and tests reach into it from the trusted side."""
