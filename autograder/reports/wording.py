"""What the pages and the terminal both say."""

from collections.abc import Sequence

from autograder.records import ExerciseResult, Status

STATUS_LABELS: dict[Status, str] = {
    "passed": "Passed",
    "failed": "Not right yet",
    "not_implemented": "Not started",
    "error": "Stopped with an error",
    "timeout": "Ran out of time",
    "needs_marking": "Waiting for a marker",
    "grader_error": "Not graded",
}

#: The statuses that the student can do something about.
FIXABLE = ("failed", "error", "timeout", "not_implemented")


def points(value: float | None) -> str:
    """`7`, `2.5`, `0.33`; nothing for a score that does not exist."""
    if value is None:
        return ""
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def next_to_fix(exercises: Sequence[ExerciseResult]) -> ExerciseResult | None:
    """The earliest one that lost points, since later exercises build on it."""
    return next((exercise for exercise in exercises if exercise.status in FIXABLE), None)
