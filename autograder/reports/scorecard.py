"""One student's scorecard, as a page and as JSON. Neither holds anything meant for staff."""

import json
from collections.abc import Sequence

import msgspec
from markupsafe import Markup

from autograder.course import Course, Week
from autograder.records import STAFF_FIELDS, ExerciseResult, Scorecard
from autograder.reports.pages import template
from autograder.reports.wording import next_to_fix

_MOST_KEPT = 256
_sections: dict[tuple[int, str], Markup] = {}


def scorecard_html(
    card: Scorecard, course: Course, week: Week, attention: Sequence[str] = ()
) -> str:
    """The page. Those of the card's notes that are also in `attention` go at the top."""
    return template("scorecard.html").render(_facts(card, course, week, attention, ""))


def scorecard_section(
    card: Scorecard, course: Course, week: Week, attention: Sequence[str], heading: str
) -> Markup:
    """The same, under `heading`, for a page that has its own title and the scorecard's styles."""
    page = template("scorecard.html")
    facts = _facts(card, course, week, attention, heading)
    return Markup("".join(page.blocks["main"](page.new_context(facts))))


def _facts(
    card: Scorecard, course: Course, week: Week, attention: Sequence[str], heading: str
) -> dict[str, object]:
    earned = any(exercise.score for exercise in card.exercises)
    urgent = [note for note in card.notes if note in attention or not earned]
    return dict(  # noqa: C408
        heading=heading,
        card=card,
        course=course.settings.title,
        week=week,
        standing=card.standing,
        passed=sum(exercise.status == "passed" for exercise in card.exercises),
        first=next_to_fix(card.exercises),
        sections=[_section(*numbered) for numbered in enumerate(card.exercises, 1)],
        urgent=urgent,
        notes=[note for note in card.notes if note not in urgent],
    )


def _section(number: int, exercise: ExerciseResult) -> Markup:
    """One exercise's part of the page. Most of a class has the same few, so they are kept."""
    key = number, repr(exercise)
    if key not in _sections:
        if len(_sections) == _MOST_KEPT:
            _sections.clear()
        exercise_card = vars(template("exercise.html").module)["exercise_card"]
        _sections[key] = exercise_card(exercise, number, True)
    return _sections[key]


def scorecard_json(card: Scorecard) -> str:
    facts = msgspec.to_builtins(card)
    if not card.comments:
        del facts["comments"]
    for exercise in facts["exercises"]:
        for field in STAFF_FIELDS:
            exercise.pop(field, None)
    return json.dumps(facts) + "\n"
