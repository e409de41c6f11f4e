"""A result in the form of Gradescope's results.json."""

from typing import Any

from autograder.exchange.export.gradescope_visibility import Visibility
from autograder.records import ExerciseResult, Result
from autograder.reports.wording import STATUS_LABELS

# Plain text throughout, since students' own words are quoted. Standard output is for staff.
_FORMATS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "stdout_visibility": "hidden",
}


def results(result: Result, visibility: Visibility) -> dict[str, Any]:
    """What is wrong with the upload itself is shown at once, whatever the `visibility`."""
    lines = [f"Graded: {result.file}"] if result.file else []
    lines += dict.fromkeys([*result.attention, *result.notes])
    board = [
        {"name": m.name, "value": m.value, "order": "desc" if m.full > m.zero else "asc"}
        for exercise in result.exercises
        for m in exercise.metrics
    ]
    return {
        **_FORMATS,
        "score": round(sum(exercise.score or 0.0 for exercise in result.exercises), 6),
        "output": "\n".join(lines),
        "tests": [
            {"number": str(number), "visibility": visibility.value, **_test(exercise)}
            for number, exercise in enumerate(result.exercises, 1)
        ],
        # Gradescope's board is open to students at once.
        **({"leaderboard": board} if board and visibility.value == "visible" else {}),
    }


def failure(fault: str) -> dict[str, Any]:
    """It has no score anywhere: Gradescope would add up the rest, and count a gap as zero."""
    output = (
        "The grader failed, so this submission has no score yet. That is not your fault, and "
        "your work is saved. Please tell the course's staff, who can grade it again."
    )
    return {**_FORMATS, "output": output, "extra_data": {"grader_error": fault}}


def _test(exercise: ExerciseResult) -> dict[str, Any]:
    if exercise.status == "needs_marking":
        return {
            "name": f"{exercise.name} (written answer)",
            "status": "passed" if exercise.answer else "failed",
            "output": f"{exercise.feedback}\n\n{exercise.answer}".strip(),
        }
    checks = (f"{'passed' if c.passed else 'FAILED'}  {c.title}" for c in exercise.checks)
    parts = (exercise.feedback or STATUS_LABELS[exercise.status], "\n".join(checks))
    return {
        "name": f"{exercise.name} (bonus)" if exercise.bonus else exercise.name,
        "score": exercise.score,
        "max_score": 0.0 if exercise.bonus else exercise.max_score,
        "status": "passed" if exercise.status == "passed" else "failed",
        "output": "\n\n".join(filter(None, parts)),
    }
