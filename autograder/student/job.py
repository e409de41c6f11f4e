"""What `check` and the process that runs the student's code say to each other."""

from msgspec import Struct

from autograder.course import Week
from autograder.records import ExerciseResult, Files, Result
from autograder.workspace.layout import Kit


class CheckJob(Struct):
    week: Week
    kit: Kit | None
    files: Files
    done: list[ExerciseResult]  # by an earlier process, which the student's code ended
    temporary: str = ""  # a folder that is removed afterwards
    not_retried: str = ""  # an exercise whose second attempt ended the last process


class CheckStep(Struct):
    """Sent once at the start, after each exercise, and before one is tried again."""

    remaining: list[str]
    about: Result | None = None
    result: ExerciseResult | None = None
    printed: list[str] = []  # in the test that is shown
    retrying: bool = False
