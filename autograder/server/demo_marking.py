"""The demo's written question, with a rubric and some of its marking done."""

from pathlib import Path
from typing import Any

from autograder.course import Course, Week
from autograder.gradebook.marking_log import log
from autograder.gradebook.policy.rubrics import RubricEdit, RubricItem
from autograder.gradebook.stamps import now
from autograder.staff.marking import Judgement, MarkingRoom
from autograder.staff.service import Service

_NAME, _MARKER = "overfitting", "Robin Oak"
_ASKED = f'''

# Written question (4 points). As a model fits its training points ever more closely, what happens
# to its error on new points? Why, and what would you do about it?
{_NAME} = """{{}}"""
'''
_MODEL_ANSWER = (
    "It falls, and then rises, as the model starts to fit noise that new points do not share.\n"
    "Choose the model on points that were held back, add a penalty, or get more data."
)
#: Each item, its points, and the words in an invented answer that earn it.
_RUBRIC = (
    ("Says that the two errors part", 1.0, ("then rises", "parted", "1.87")),
    ("Explains it by noise or chance", 2.0, ("noise", "luck")),
    ("Gives a remedy", 1.0, ("I would", "would help")),
)


def add_question(source: Course, copy: Path, settings: dict[str, Any]) -> None:
    """To a week's entry for course.yaml, and to its files in the copy of the course."""
    week = source.week(settings["name"])
    if week.written or week.files:
        return
    for path, answer in ((week.stub, ""), (week.reference, _MODEL_ANSWER)):
        with (copy / path.relative_to(source.root)).open("a", encoding="utf-8") as file:
            file.write(_ASKED.format(answer))
    settings["written"] = [{"name": _NAME, "points": 4}]


def has_question(week: Week) -> bool:
    return week.written_names == [_NAME]


def mark_some(service: Service, week: Week) -> None:
    room = MarkingRoom(service)
    with service.writing(durable=False) as book:
        for number, (text, points, _) in enumerate(_RUBRIC, 1):
            log(book, week.id, _NAME, RubricEdit(_MARKER, now(), RubricItem(number, text, points)))
        for pile in room.piles(book, week, _NAME).all[::2]:
            text = pile.answer.text
            ticks = [n for n, item in enumerate(_RUBRIC, 1) if any(w in text for w in item[2])]
            comment = "Clear, and to the point." if 2 in ticks else "Say why this happens."
            given = Judgement(ticks, not ticks, comment=comment)
            room.save(week, _NAME, _MARKER, pile.answer.key, pile.version, given)
