"""What staff have decided about one student's week. Decisions are only ever added to."""

import hashlib
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from autograder.deadlines import Deadline

Kind = Literal["extension", "excusal", "override", "time", "mark"]


class Decision(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    week: str
    student: str
    author: str
    at: datetime
    reason: str = ""  # for a mark, the marker's comment
    exercise: str = ""  # of an override or a mark; an override without one is of the whole week
    points: float = 0.0
    days: int = 0  # an extension has these or a `moment`
    moment: datetime | None = None
    work: str = ""  # the submission that stood at the time
    answer: str = ""  # the `answer_digest` of what was marked
    settles: bool = False  # this mark replaces the earlier ones
    withdraws: bool = False
    out_of: float | None = None  # what the week or the exercise was worth when it was overridden


def answer_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Rulings:
    """The decisions in force, given all of them in the order in which they were made."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self._latest: dict[tuple[Kind, str], Decision] = {}
        self.all_marks: list[Decision] = []
        for decision in decisions:
            if decision.kind == "mark":
                self.all_marks.append(decision)
                continue
            # A time is of one attempt, as an override is of one exercise.
            slot = decision.kind, decision.work if decision.kind == "time" else decision.exercise
            if decision.withdraws:
                self._latest.pop(slot, None)
            else:
                self._latest[slot] = decision

    def get(self, kind: Kind, of: str = "") -> Decision | None:
        """`of` is an override's exercise, or a time's work."""
        return self._latest.get((kind, of))

    def in_force(self) -> list[Decision]:
        return [*self._latest.values(), *self.all_marks]

    def overrides(self) -> list[Decision]:
        return [decision for decision in self._latest.values() if decision.kind == "override"]

    def marks(self, question: str, answer: str) -> list[Decision]:
        """The marks on this very text. If their points differ, they are in conflict."""
        digest = answer_digest(answer)
        found: list[Decision] = []
        for mark in self.all_marks:
            if (mark.exercise, mark.answer) == (question, digest):
                found = [mark] if mark.settles else [*found, mark]
        return found

    def due(self, usual: datetime) -> datetime:
        """The student's own deadline, which is never before the class's."""
        extension = self.get("extension")
        if extension is None:
            return usual
        if extension.moment:
            return max(usual, extension.moment.astimezone(usual.tzinfo))
        return usual + timedelta(days=extension.days)

    def late_until(self, deadline: Deadline) -> datetime | None:
        """The last date for their work, which an extension can pass."""
        return deadline.late_until and max(deadline.late_until, self.due(deadline.due))

    def submitted_at(self, work: str) -> datetime | None:
        """A time that staff entered for this work. It says nothing about a resubmission."""
        entered = self.get("time", work) if work else None
        return entered.moment if entered else None


def in_conflict(marks: Iterable[Decision]) -> bool:
    return len({mark.points for mark in marks}) > 1
