"""From how a test ended to what the student is told."""

import re
import sys
from typing import NamedTuple

import msgspec
import pytest

from autograder.errors import GraderError
from autograder.marking.call_text import call_text, last_call, returned_text
from autograder.marking.credit import PartCredit
from autograder.marking.trial import Trial, call_size
from autograder.records import Failure, Status
from autograder.sandbox.connection import Step
from autograder.sandbox.faults import HeavyLauncherNeeded, Stopped, StudentError, student_error
from autograder.text import printable, shorten
from autograder.wire import protocol


class Problem(NamedTuple):
    """A test's failure, before the work of writing it out."""

    error: BaseException
    log: list[Step]  # up to the call to show
    test: str

    @property
    def status(self) -> Status:
        return self.error.status if isinstance(self.error, StudentError | Stopped) else "failed"

    @property
    def size(self) -> int:
        """The smallest is shown, and a failure before a test that gave part of its points."""
        if isinstance(self.error, PartCredit):
            return sys.maxsize
        return call_size(self.log[-1].request) if self.log else 0

    def failure(self) -> Failure:
        error = self.error
        if isinstance(error, StudentError | Stopped):
            failure = error.failure
            if self.status == "not_implemented" and failure.message.startswith("NotImplemented"):
                message = "This is not written yet: it still raises NotImplementedError."
                return msgspec.structs.replace(failure, message=message)
        else:
            actual = getattr(error, "actual", "") or (self.log and returned_text(self.log[-1]))
            message = printable(shorten(_message(error), 1500))
            failure = Failure(message, actual=actual or "", expected=getattr(error, "expected", ""))
        return msgspec.structs.replace(failure, test=self.test, call=call_text(self.log))


def judge(trial: Trial, error: BaseException | None, title: str) -> Problem | None:
    """`error` is whatever the test raised. None means that the test passed."""
    student = trial.student
    if isinstance(error, GraderError | HeavyLauncherNeeded):  # neither is the answer's doing
        raise error
    if isinstance(error, Stopped):
        student.stopped = error
    error = student.stopped or student.broken_check or error
    if error and not student.stopped and _is_unanswered(trial):
        failure = Failure(f"This is not answered yet: give {trial.exercise} a value.")
        error = student_error("Exception", "not_implemented", failure)
    if not error and not trial.mismatch and trial.credit.share < 1:
        shown = [] if trial.credit.metrics else last_call(student.log)  # a metric's data is large
        return Problem(PartCredit(trial.credit.message), shown, title)
    problems = []
    if trial.mismatch:
        problems.append(Problem(trial.mismatch[0], student.log[: trial.mismatch[1] + 1], title))
    if error:
        problems.append(Problem(error, last_call(student.log), title))
    return problems[-1] if student.stopped else min(problems, key=lambda p: p.size, default=None)


def _is_unanswered(trial: Trial) -> bool:
    """Whether the exercise is a variable, and the test found it as a stub leaves it."""
    student = trial.student
    asked = student.encode((protocol.GET, None, trial.exercise)).message
    blank = [student.encode((protocol.RETURNED, value, ())).message for value in (None, "")]
    return any(step.request == asked and step.reply in blank for step in student.log)


def _message(error: BaseException) -> str:
    if isinstance(error, AssertionError | pytest.fail.Exception):
        text = str(error).strip()
        if missed := re.match(r"DID NOT RAISE.*?(\w+)\W*$", text):
            return f"This call should raise {missed[1]}, but it returned."
        return text or "Your answer does not have this property. Read the docstring once more."
    return (
        "The test could not use your answer. "
        "Compare its type, shape and values with what the docstring asks for."
    )
