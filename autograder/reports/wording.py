"""What the pages and the terminal both say."""

from collections.abc import Sequence

from autograder.records import ExerciseResult, Status
from autograder.text import counted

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
_FIXABLE = ("failed", "error", "timeout", "not_implemented")


def points(value: float | None) -> str:
    """`7`, `2.5`, `0.33`; nothing for a score that does not exist."""
    if value is None:
        return ""
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def measure(value: float) -> str:
    """A metric's value: `0.8125`."""
    return f"{value:.6g}"


def next_to_fix(exercises: Sequence[ExerciseResult]) -> ExerciseResult | None:
    """The earliest one that lost points, since later exercises build on it. Bonuses come last."""
    fixable = (one for one in exercises if one.status in _FIXABLE and not one.is_skipped_bonus)
    return min(fixable, key=lambda exercise: exercise.bonus, default=None)


def headline(exercises: Sequence[ExerciseResult]) -> str:
    """The first line of a student's own check."""
    if first := next_to_fix(exercises):
        return f"Next: {'write' if first.status == 'not_implemented' else 'fix'} {first.name}"
    if not exercises or any(exercise.status == "grader_error" for exercise in exercises):
        return "The check could not finish."
    return "Every public test passes. The hidden tests try more cases."


def tests_passed(exercise: ExerciseResult) -> str:
    """`2 of 3 tests`, or nothing where there are no tests."""
    passed = sum(check.passed for check in exercise.checks)
    return f"{passed} of {counted(len(exercise.checks), 'test')}" if exercise.checks else ""
