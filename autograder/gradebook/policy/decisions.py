"""What staff have decided about one student's week. Decisions are only ever added to."""

import hashlib
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.course.deadlines import Deadline
from autograder.gradebook.policy.rubrics import Rubric

Kind = Literal["extension", "excusal", "override", "time", "mark", "comment"]


class Spot(Struct, frozen=True):
    """Where a comment is."""

    id: str  # of the comment, since a line may have several
    place: str  # a file, or a notebook's cell
    line: int
    source_line: str


class Decision(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    week: str
    student: str
    author: str
    at: datetime
    reason: str = ""  # for a mark or a comment, what the student is told
    exercise: str = ""  # of an override or a mark; an override without one is of the whole week
    points: float = 0.0
    days: int = 0  # an extension has these or a `moment`
    moment: datetime | None = None
    work: str = ""  # the submission that stood at the time
    answer: str = ""  # the `answer_digest` of what was marked
    settles: bool = False  # this mark replaces the earlier ones
    withdraws: bool = False
    out_of: float | None = None  # what the week or the exercise was worth when it was overridden
    ticks: tuple[int, ...] = ()  # the ids of a mark's rubric items
    by_rubric: bool = False  # its points follow its ticks; `points` is what they first were
    spot: Spot | None = None
    tested: float | None = None  # what the tests gave the exercise when it was overridden

    def over(self, score: float | None, work: str) -> float:
        """An override's points, when `work` scores this. One that raised them caps no regrade."""
        raised = self.tested is not None and self.tested < self.points and work == self.work
        return max(self.points, score or 0.0) if raised else self.points


def answer_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Rulings:
    """The decisions in force, given all of them in the order in which they were made."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self._latest: dict[tuple[Kind, str], Decision] = {}
        self.all_marks: list[Decision] = []
        for decision in decisions:
            if decision.kind == "mark":
                self._add_mark(decision)
                continue
            # A time is of one attempt, as an override is of one exercise.
            slot = decision.kind, decision.work if decision.kind == "time" else decision.exercise
            slot = (decision.kind, decision.spot.id) if decision.spot else slot
            if decision.withdraws:
                self._latest.pop(slot, None)
            else:
                self._latest[slot] = decision

    def _add_mark(self, mark: Decision) -> None:
        """A withdrawal takes back the answer's last mark, and so brings back what that replaced."""
        if not mark.withdraws:
            self.all_marks.append(mark)
            return
        about = [(one.exercise, one.answer) for one in reversed(self.all_marks)]
        if (mark.exercise, mark.answer) in about:
            del self.all_marks[-1 - about.index((mark.exercise, mark.answer))]

    def get(self, kind: Kind, of: str = "") -> Decision | None:
        """`of` is an override's exercise, a time's work, or a comment's id."""
        return self._latest.get((kind, of))

    def in_force(self) -> list[Decision]:
        return [*self._latest.values(), *self.all_marks]

    def overrides(self) -> list[Decision]:
        return [decision for decision in self._latest.values() if decision.kind == "override"]

    def comments(self) -> list[Decision]:
        return [decision for decision in self._latest.values() if decision.kind == "comment"]

    def marks(self, question: str, answer: str, rubric: Rubric, most: float) -> list[Decision]:
        """The marks on this very text, at today's points. If those differ, they are in conflict."""
        digest = answer_digest(answer)
        found: list[Decision] = []
        for mark in self.all_marks:
            if (mark.exercise, mark.answer) == (question, digest):
                found = [mark] if mark.settles else [*found, mark]
        return [priced(mark, rubric, most) for mark in found]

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


def priced(mark: Decision, rubric: Rubric, most: float) -> Decision:
    return replace(mark, points=rubric.points(mark.ticks, most)) if mark.by_rubric else mark


def in_conflict(marks: Iterable[Decision]) -> bool:
    return len({mark.points for mark in marks}) > 1
