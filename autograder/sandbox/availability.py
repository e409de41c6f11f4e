"""Which kind of confinement this machine offers, and the way out when it has none."""

import ctypes
import os
import sys

from autograder.errors import GraderError
from autograder.sandbox.launch import can_fork


def best_confinement() -> str:
    """`landlock`, or `user` for root without it. Raises GraderError if neither can work."""
    if not can_fork():
        raise refusal("only Linux can confine it")
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise refusal("libseccomp is missing (on Debian: apt install libseccomp2)") from None
    from autograder.child.confinement import landlock

    if landlock.available():
        return "landlock"
    if os.geteuid() == 0:
        return "user"
    raise refusal("this kernel has no Landlock")


def can_confine_freely() -> bool:
    """Whether trusted code, such as `verify` runs, can be confined without changing any folder."""
    try:
        return best_confinement() == "landlock"
    except GraderError:
        return False


def refusal(reason: str) -> GraderError:
    from autograder.sandbox.container import commands

    return GraderError(
        f"Students' code cannot be run safely here: {reason}. Nothing was graded.\n\n"
        f"{commands(sys.argv[1:])}\n\n"
        "On Windows, `wsl --install` gives you a Linux in which the command works as it is.\n"
        "To run code that you trust with your files, add --unconfined."
    )
