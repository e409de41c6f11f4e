"""A piece of test code that is kept as text, and what a student may see of it."""

import linecache
import textwrap
from types import FrameType

from autograder.authoring.comparison import Mismatch
from autograder.child.notebook.formats import Fall
from autograder.notebook_weeks.bridge import Bridge
from autograder.sandbox.faults import StudentError
from autograder.text import printable, shorten

BEGIN_HIDDEN, END_HIDDEN = "BEGIN HIDDEN TESTS", "END HIDDEN TESTS"


class PartialCredit(Mismatch):
    points: float


class Snippet:
    def __init__(self, text: str, caller: FrameType, hidden: bool = False, hint: str = "") -> None:
        """Its lines are numbered as in the caller's file, for tracebacks and debuggers."""
        self.text, self.hint = textwrap.dedent(text).removeprefix("\n"), hint
        self.file = caller.f_code.co_filename
        following = linecache.getlines(self.file)[caller.f_lineno - 1 :]
        opens = (i for i, line in enumerate(following) if line.rstrip().endswith(("'''", '"""')))
        self.offset = caller.f_lineno + next(opens, 0)
        self.hidden_lines, between = set(), False
        for number, line in enumerate(self.text.split("\n"), self.offset + 1):
            between = between or BEGIN_HIDDEN in line
            if hidden or between:
                self.hidden_lines.add((self.file, number))
            between = between and END_HIDDEN not in line

    def explained(self, fall: Fall, error: Exception | None, student: Bridge) -> Exception:
        """What to raise for the student to see. Of hidden lines, only an author's message shows."""
        hidden = any((self.file, line) in student.hidden_lines for line in fall.lines)
        try:
            if fall.missing and not isinstance(error, StudentError):
                student.read(fall.missing)
        except StudentError as why:
            error = why
        if isinstance(error, StudentError):
            vars(error)["hint"] = self.hint
        else:
            error = self._mismatch(fall, student.last_called, hidden)
            vars(error)["for_staff"] = f"{fall.kind} {fall.words} {' for '.join(fall.values)}"
        first, last = fall.statement
        lines = [
            text
            for number, text in enumerate(self.text.split("\n"), self.offset + 1)
            if first <= number <= last and (self.file, number) not in self.hidden_lines
        ]
        vars(error)["call"] = "" if hidden else textwrap.dedent("\n".join(lines))
        return error

    def _mismatch(self, fall: Fall, called: str, hidden: bool) -> Mismatch:
        about = f" of {called}" if called else ""
        words = fall.words if fall.authored or not hidden else ""
        if fall.kind:
            kind = fall.kind + f": {words}" * bool(words)
            words = f"The test could not use your answer ({kind}). Check its type and shape."
        elif not words and not self.hint:
            words = f"A check{about} failed."
            if hidden:
                words = (
                    f"A hidden check{about} failed. Read the question once more, and try inputs "
                    "unlike those in the visible tests."
                )
        values = [printable(shorten(text, 600)) for text in fall.values[:2] if not hidden]
        return Mismatch(printable(shorten(f"{self.hint} {words}".strip(), 2_000)), *values)


def give_credit(earned: float | None, printed: str, student: Bridge) -> None:
    """Raises PartialCredit unless that is all of the exercise's points."""
    points = student.points
    earned = points if earned is None else earned
    counted = min(earned, points) if earned > 0 else 0.0  # nan too
    if not -1e-9 <= earned <= points + 1e-9:
        student.attention = f"gave {earned:g} of {points:g} points, which counts as {counted:g}"
    if counted < points - 1e-9:
        said = printable(shorten(printed.strip(), 1000)) or "Check each part of the question."
        error = PartialCredit(f"This earned {counted:g} of {points:g} points. {said}")
        error.points = counted
        raise error
