"""What crosses between a test and a student's code: bounded, validated, plain data."""


class WireError(Exception):
    """A value or a message that cannot cross. The text completes "Your answer sent ..."."""
