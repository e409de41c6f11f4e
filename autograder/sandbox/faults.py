"""What a test sees when the student's code does not return a value."""

import functools

from autograder.records import Failure, Status
from autograder.text import listed
from autograder.wire.protocol import exception_type


class StudentError(Exception):
    """The student's exception. It is also an instance of the same built-in type as theirs."""

    status: Status
    failure: Failure


class Stopped(BaseException):
    """The child has hung, crashed or broken the protocol. No `except Exception` can hide that."""

    def __init__(self, status: Status, failure: Failure) -> None:
        super().__init__(failure.message)
        self.status: Status = status
        self.failure = failure

    def __reduce__(self) -> tuple[object, ...]:
        return Stopped, (self.status, self.failure)


class HeavyLauncherNeeded(BaseException):
    """Only the process that owns the sandbox can start it, so that it outlasts one submission."""


def student_error(base: str, status: Status, failure: Failure) -> StudentError:
    place = f" ({failure.location})" if failure.location else ""
    error = _error_type(exception_type(base).__name__)(failure.message + place)
    error.status, error.failure = status, failure
    return error


def out_of_time(seconds: float, location: str = "", source_line: str = "") -> Stopped:
    message = (
        f"Your code used up this exercise's {seconds:g} s of processor time. "
        "Look for a loop that never ends."
    )
    return Stopped("timeout", Failure(message, location=location, source_line=source_line))


def endless_loop(location: str, source_line: str) -> Stopped:
    message = (
        "This loop never ends: it keeps coming back to the same values. "
        "Check that each turn brings it nearer to its stopping condition."
    )
    return Stopped("timeout", Failure(message, location=location, source_line=source_line))


def asleep_too_long(seconds: float, location: str = "") -> Stopped:
    message = (
        f"Your code had not finished after {seconds:g} s. Is it sleeping, or waiting for something?"
    )
    return Stopped("timeout", Failure(message, location=location))


#: How the note on what was refused while the whole file ran begins.
STOPPED_A_LINE = "A line of your file was stopped"


def with_refusals(message: str, refused: list[str]) -> str:
    """For an exercise that failed. A refusal is seldom plain from the error that it caused."""
    return (
        f"{message.rstrip('.')}. The grader does not let code {listed(refused[:3], 'or')}. "
        "Keep to this process, and to files in the working folder."
    )


@functools.cache
def _error_type(name: str) -> type[StudentError]:
    base = exception_type(name)
    return StudentError if base is Exception else type(base.__name__, (StudentError, base), {})
