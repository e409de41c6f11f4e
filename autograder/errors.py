"""The two ways in which a command can go wrong. Neither shows the user a traceback."""


class InputError(Exception):
    """The user gave us something wrong. The message names the file and the fix. Exit 2."""


class GraderError(Exception):
    """A fault of the grader, a suite or the machine. It never becomes a zero. Exit 1."""
