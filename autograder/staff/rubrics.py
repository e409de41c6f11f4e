"""Editing a question's rubric, which re-marks everyone who was marked with it."""

import math
from collections import Counter
from typing import NamedTuple

from autograder.errors import InputError
from autograder.gradebook.marking_log import log
from autograder.gradebook.policy.decisions import in_conflict, priced
from autograder.gradebook.policy.rubrics import Rubric, RubricEdit, RubricItem
from autograder.gradebook.stamps import now
from autograder.staff.decide import Desk
from autograder.staff.piles import Piles
from autograder.text import printable

MOST_ITEMS = 40
MAX_ITEM_CHARACTERS = 300


class Remarking(NamedTuple):
    """What an edit would do. All its numbers are of students."""

    moves: dict[tuple[float | None, float | None], int]  # by points before and after; None: a clash
    by_hand: int  # their points were typed in, and stay

    @property
    def moved(self) -> int:
        return sum(self.moves.values())


def item_edit(
    author: str,
    rubric: Rubric,
    most: float,
    number: int | None,
    text: str,
    points: float | None,
    removed: bool = False,
) -> RubricEdit:
    """Of the item whose id is `number`, or else a new one. `most` is the question's worth."""
    text = printable(" ".join(text.split()))
    if number is not None and number not in rubric.ever:
        raise InputError("The rubric has no such item.")
    if not removed:
        others = [item for item in rubric.items if item.id != number]
        if not 0 < len(text) <= MAX_ITEM_CHARACTERS:
            raise InputError(
                f"Say what the item is for, in up to {MAX_ITEM_CHARACTERS} characters."
            )
        if points is None or not math.isfinite(points) or abs(points) > most:
            raise InputError(f"Give the item from {-most:g} to {most:g} points.")
        if any(item.text == text for item in others):
            raise InputError("The rubric has that item already.")
        if len(others) >= MOST_ITEMS:
            raise InputError(f"A rubric can have up to {MOST_ITEMS} items. Remove one first.")
    elif number is None:
        raise InputError("The rubric has no such item.")
    else:
        text, points = rubric.ever[number].text, rubric.ever[number].points
    return RubricEdit(
        author, now(), RubricItem(number or len(rubric.ever) + 1, text, points, removed)
    )


def undoing(author: str, rubric: Rubric, version: int) -> RubricEdit:
    """The edit that puts back what was there before the one that made this version."""
    if not 1 <= version <= rubric.version:
        raise InputError("The rubric has had no such change.")
    before, item = rubric.as_at(version - 1), rubric.edits[version - 1].item
    if item is None:
        return RubricEdit(author, now(), from_full=before.from_full)
    current = rubric.ever[item.id]
    gone = RubricItem(current.id, current.text, current.points, removed=True)
    return RubricEdit(author, now(), before.ever.get(item.id, gone))


def remarking(piles: Piles, edit: RubricEdit) -> Remarking:
    after, moves, by_hand = (
        Rubric([*piles.rubric.edits, edit]),
        Counter[tuple[float | None, float | None]](),
        0,
    )
    for answer in piles.answers:
        if answer.overridden or not answer.marks:
            continue
        both = answer.marks, [priced(mark, after, answer.max_score) for mark in answer.marks]
        old, new = (None if in_conflict(marks) else marks[-1].points for marks in both)
        if old != new:
            moves[old, new] += len(answer.students)
        elif not any(mark.by_rubric for mark in answer.marks):
            by_hand += len(answer.students)
    return Remarking(dict(moves.most_common()), by_hand)


def edit_rubric(
    desk: Desk, piles: Piles, edit: RubricEdit, seen: int, agreed: int = 0
) -> Remarking | None:
    """Record the edit. Or return what it would do, if its author has yet to see that.

    They saw version `seen` of the rubric, and `agreed` that so many students' points may move.
    """
    rubric, effect = piles.rubric, remarking(piles, edit)
    number = edit.item and edit.item.id
    overtaken = any((other.item and other.item.id) == number for other in rubric.edits[seen:])
    if overtaken or effect.moved != agreed:
        return effect
    unchanged = (
        rubric.ever.get(number) == edit.item if number else rubric.from_full == edit.from_full
    )
    if not unchanged:
        log(desk.book, desk.week.id, piles.question, edit)
    return None
