"""An exercise's feedback as plain text."""

import msgspec

from autograder.course import Week
from autograder.records import ExerciseResult, Failure
from autograder.text import listed


def failure_text(failure: Failure) -> str:
    place = f"{failure.location}: {failure.source_line}" if failure.location else ""
    labelled = {
        "Test": failure.test,
        "At": place,
        "Call": failure.call,
        "Yours": failure.actual,
        "Expected": failure.expected,
    }
    return "\n".join([failure.message, *(f"{k}: {text}" for k, text in labelled.items() if text)])


def finished(result: ExerciseResult, week: Week) -> ExerciseResult:
    """With `feedback` saying all that its other fields do, and whether it is a bonus."""
    parts = [failure_text(result.failure)] if result.failure else []
    if result.hint:
        parts.append(f"Hint: {result.hint}")
    if result.replaced:
        parts.append(
            f"This was graded with a correct {listed(result.replaced)} in place of yours, "
            "so that one mistake costs once."
        )
    feedback = "\n".join(parts) or result.feedback
    return msgspec.structs.replace(result, feedback=feedback, bonus=result.name in week.bonus)


def grader_fault(name: str, points: float, fault: str) -> ExerciseResult:
    feedback = (
        "The grader could not mark this. That is not your fault, and the staff have been told."
    )
    return ExerciseResult(name, "grader_error", None, points, feedback, fault=fault)
