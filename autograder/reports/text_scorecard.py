"""One student's scorecard as plain text, for where a page cannot be shown."""

import textwrap
from collections.abc import Iterator

from autograder.course import Course, Week
from autograder.records import Scorecard
from autograder.reports.wording import STATUS_LABELS, points
from autograder.text import printable


def scorecard_text(card: Scorecard, course: Course, week: Week) -> str:
    return printable("\n".join(_lines(card, course, week))) + "\n"


def _lines(card: Scorecard, course: Course, week: Week) -> Iterator[str]:
    yield f"Scorecard for {card.name or card.student}"
    yield f"{course.settings.title}, week {week.number}: {week.title}"
    yield ""
    if card.score is None:
        yield "Excused" if card.standing == "excused" else "No score yet"
    else:
        yield f"Score: {points(card.score)} / {points(card.max_score)}"
    for adjustment in card.adjustments:
        change = f" ({adjustment.points:+g})" if adjustment.points else ""
        yield f"  {adjustment.reason}{change}"
    for exercise in card.exercises:
        score = f"{points(exercise.score) or '-'} / {points(exercise.max_score)}"
        yield ""
        yield f"{exercise.name}: {STATUS_LABELS[exercise.status]}, {score}"
        if exercise.feedback and (exercise.status != "passed" or not exercise.checks):
            yield textwrap.indent(exercise.feedback, "  ")
    for comment in card.comments:
        other = ", in an attempt that was not the one graded" * comment.other_attempt
        yield ""
        yield f"{comment.place}, line {comment.line}{other}: {comment.source_line}"
        yield textwrap.indent(f"{comment.author}: {comment.text}", "  ")
    for note in card.notes:
        yield ""
        yield f"Note: {note}"
    yield ""
    if card.file:
        yield f"Graded file: {card.file}"
    if card.receipt:
        yield f"Receipt: {card.receipt}"
