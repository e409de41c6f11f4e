"""An answer's exceptions, in words."""

import traceback
from collections import Counter
from types import FrameType

from autograder.child.loader.plan import LoadProblem

_SURELY_RECURSION = 20  # calls from one line


class Missing(AttributeError):
    """The student's module has no such name."""


class NotLoaded(Exception):
    """A name that the student wrote, but that could not be loaded."""

    def __init__(self, problem: LoadProblem) -> None:
        self.problem = problem


def explain(error: BaseException) -> str:
    """`ValueError: the message`."""
    if call := _recursive_call(error):
        return (
            f"RecursionError: {call[0].f_code.co_name} goes on calling itself. "
            "Does every path reach a case that stops?"
        )
    try:
        message = str(error)[:1000].rstrip(".")
    except Exception:
        message = ""
    return type(error).__name__ + (f": {message}" if message else "")


def calls_to_blame(error: BaseException) -> list[tuple[FrameType, int]]:
    """Frames and their lines, the innermost first. Where the stack ran out is only chance."""
    calls = list(traceback.walk_tb(error.__traceback__))
    recursive = _recursive_call(error)
    return [*([recursive] if recursive else []), *reversed(calls)]


def _recursive_call(error: BaseException) -> tuple[FrameType, int] | None:
    if not isinstance(error, RecursionError):
        return None
    calls = list(traceback.walk_tb(error.__traceback__))
    # A comprehension has a frame of its own before Python 3.12, and so has a decorator's wrapper.
    named = [call for call in calls if not call[0].f_code.co_name.startswith(("<", "wrap"))]
    counts = Counter((frame.f_code, line) for frame, line in named)
    half = max(counts.values(), default=0) / 2
    usual = (c for c in named if counts[c[0].f_code, c[1]] >= max(half, _SURELY_RECURSION))
    return next(usual, None)
