"""All that one student may know. Every page, download, total and message for them is built on it.

Before a week opens, it holds nothing of that week. Before its grades are released, it holds
practice results, and no grade, mark or comment.
"""

from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course import Week
from autograder.course.settings import Detail
from autograder.formats.people import Person
from autograder.gradebook.attempts import standing
from autograder.gradebook.entries import Attempt, SuiteVersion
from autograder.gradebook.ledger import Ledger, late_ledger
from autograder.gradebook.lessons import Lessons
from autograder.gradebook.marking_log import rubrics_of
from autograder.gradebook.marks import WeekMarks, plain_card
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.policy.lateness import Charge, charge, days_late
from autograder.gradebook.policy.term import Total
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.records import STAFF_FIELDS, ExerciseResult, Scorecard, Standing
from autograder.server import requests, uploads
from autograder.server.releases import release_of
from autograder.server.requests import RegradeRequest
from autograder.server.site import Site
from autograder.server.uploads import Practice, StoredUpload
from autograder.staff.term import SETTLED, student_total
from autograder.staff.uploads import team_for

_DAY = timedelta(days=1)


class HandIn(NamedTuple):
    """One attempt, as its student sees it."""

    number: int
    attempt: Attempt
    upload: StoredUpload | None  # None if staff took it in from elsewhere
    counts: bool

    @property
    def queued(self) -> bool:
        return bool(self.upload and not self.upload.version)

    @property
    def withheld(self) -> bool:
        """Whether it came when the day's scorecards had run out."""
        return bool(self.upload and not self.upload.shown_at)

    @property
    def practice(self) -> Practice | None:
        return self.upload.practice if self.upload and not self.withheld else None


class Shareable(NamedTuple):
    """A scorecard that its student may see, and those of its notes that go at the top."""

    card: Scorecard
    attention: list[str]


class ReleasedGrade(NamedTuple):
    state: Standing
    score: float | None  # None if they are excused
    max_score: float
    shown: Shareable | None  # None if nothing was handed in


class StudentView:
    """Use it while `book` is open."""

    def __init__(
        self, site: Site, book: Gradebook, person: Person, at: datetime | None = None
    ) -> None:
        self.site, self.book, self.person = site, book, person
        self.course, self.now = site.course, at or now()
        self.weeks = [WeekView(self, week) for week in self.course.weeks if site.is_open(week)]

    def week(self, week_id: str) -> "WeekView | None":
        return next((one for one in self.weeks if one.week.id == week_id), None)

    @cached_property
    def ledger(self) -> Ledger:
        return late_ledger(self.book, self.course, self.person.id)

    @cached_property
    def charges(self) -> dict[str, Charge]:
        return {week: late[self.person.id] for week, late in self.ledger.items() if late}

    @property
    def late_days_left(self) -> int:
        return self.course.settings.late.free_days - sum(c.free for c in self.charges.values())

    @property
    def total(self) -> Total:
        """Over the grades that they can see."""
        grades = {one.week.id: one.grade for one in self.weeks if one.grade}
        scores = {week: (g.state, g.score or 0.0, g.max_score) for week, g in grades.items()}
        return student_total(self.course, scores)


class WeekView:
    def __init__(self, student: StudentView, week: Week) -> None:
        self.student, self.week = student, week
        self._book, self._person = student.book, student.person
        self._policy = student.course.settings.late

    @cached_property
    def _history(self) -> list[Attempt]:
        return self._book.history(self.week.id, self._person.id)

    @cached_property
    def _rulings(self) -> Rulings:
        return self._book.rulings(self.week.id, self._person.id)

    @cached_property
    def due(self) -> datetime | None:
        """Their own, with their section and any extension."""
        usual = self.week.due_for(self._person.section)
        return self._rulings.due(usual) if usual else None

    @property
    def extended(self) -> bool:
        return self.due != self.week.due_for(self._person.section)

    @cached_property
    def late_until(self) -> datetime | None:
        deadline = self.week.deadline(self._person.section)
        return self._rulings.late_until(deadline) if deadline else None

    @property
    def overdue(self) -> bool:
        return self._is_past(self.due)

    @cached_property
    def _release(self) -> SuiteVersion | None:
        """The suite whose grades they see. There is none before their own deadline."""
        return None if self.due and not self.overdue else self._book.released_suite(self.week.id)

    def as_if_released(self, suite: SuiteVersion) -> None:
        """For staff to see what a release would show. Call it before anything else."""
        self._release = suite

    @property
    def released(self) -> bool:
        return self._release is not None

    @property
    def closed(self) -> bool:
        return self.released or self._is_past(self.late_until)

    @cached_property
    def late_cost(self) -> Charge | None:
        """Of handing in now."""
        if not self.due or not self.overdue or self._rulings.get("excusal"):
            return None
        own = self.week.due_for(self._person.section) or self.due
        before = (one for one in self.student.weeks if one.week.id in self.student.charges)
        spent = sum(
            self.student.charges[one.week.id].free
            for one in before
            if (one.week.due_for(self._person.section) or own, one.week.id) < (own, self.week.id)
        )
        pool = self._policy.free_days - spent
        return charge(self.student.now, False, self.due, pool, self._policy)

    def of(self, partner: Person) -> "WeekView":
        """The same week, at the same moment, for another student. Show nothing of it."""
        student = self.student
        return WeekView(StudentView(student.site, self._book, partner, student.now), self.week)

    @cached_property
    def team(self) -> tuple[str, list[Person]]:
        """The group that an upload now would be for, if any, and its members."""
        if not self.week.group_work:
            return "", [self._person]
        return team_for(self._book, self.week, self._person, self.student.now)

    @cached_property
    def late_days(self) -> int:
        """How late handing in now is, for whichever of their group it is latest."""
        others = (self.of(one) for one in self.team[1] if one.id != self._person.id)
        costs = (one.late_cost for one in (self, *others))
        return max((cost.days or 0 for cost in costs if cost), default=0)

    @cached_property
    def grade(self) -> ReleasedGrade | None:
        """None until it is released, and while staff hold it back."""
        if not self._release:
            return None
        student = self.student
        marks = WeekMarks(
            self._book, student.course, self.week, student.ledger, suite=self._release
        )
        mark = marks.of(self._person.id)
        if not mark or marks.in_a_total(mark.state) not in SETTLED:
            return None
        score = 0.0 if mark.state == "missing" else mark.score
        shown = _shareable(mark.card, mark.attention, "everything") if mark.card else None
        return ReleasedGrade(mark.state, score, marks.max_score, shown)

    @cached_property
    def requests(self) -> list[RegradeRequest]:
        """A reply may speak of the grade, so they show only while that does."""
        return requests.of_student(self._book, self.week.id, self._person.id) if self.grade else []

    @cached_property
    def requests_until(self) -> datetime | None:
        """Counted from when they could first see the grade as it is now."""
        days = self.student.course.settings.request_days
        if not days or not self.grade or not self.grade.shown or self.grade.score is None:
            return None
        release = release_of(self._book, self.week.id)
        released = release.at if release else self.student.now
        return max(filter(None, (released, self.due, *self._changed_at()))) + days * _DAY

    def _changed_at(self) -> list[datetime]:
        """Of each thing that staff did to their grade: a decision, a rubric or a move of work."""
        book, week, key = self._book, self.week.id, self._person.id
        rubrics, runs = rubrics_of(book, week), book.runs(week)
        own = book.db.execute(
            "SELECT run FROM attempts WHERE week = ? AND student = ?", (week, key)
        )
        times = [runs[number].at for (number,) in own if number in runs]
        times += [made.at for made in book.decisions(week, key).get(key, ())]
        for mark in filter(attrgetter("by_rubric"), self._rulings.all_marks):
            edits = rubrics[mark.exercise].edits
            times += [edit.at for edit in edits if not edit.item or edit.item.id in mark.ticks]
        return times

    @property
    def may_ask_about(self) -> list[ExerciseResult]:
        """The exercises that lost points, and that they have not asked about."""
        shown, until = self.grade and self.grade.shown, self.requests_until
        if not shown or not until or until < self.student.now:
            return []
        asked = {request.exercise for request in self.requests}
        work = self.counted.attempt.work if self.counted else ""
        scored = (
            replace(one, score=made.over(one.score, work)) if made else one
            for one in shown.card.exercises
            for made in [self._rulings.get("override", one.name)]
        )
        return [one for one in scored if (one.score or 0) < one.max_score and one.name not in asked]

    @cached_property
    def attempts(self) -> list[HandIn]:
        """Oldest first. Of work that staff took in, only what counts is surely theirs."""
        counted = standing(self._history)
        own = {a.upload: a for a in self._history if a.upload and a.action == "seen"}
        same = [key for key, a in own.items() if counted and a.work == counted.work]
        key = counted and (counted.upload if counted.upload in same else same[-1] if same else "")
        if counted and not same:
            own[""] = counted
        stored = uploads.among(self._book, list(own))
        return [
            HandIn(number, attempt, stored.get(upload), upload == key)
            for number, (upload, attempt) in enumerate(own.items(), 1)
        ]

    @property
    def counted(self) -> HandIn | None:
        return next((one for one in self.attempts if one.counts), None)

    @cached_property
    def _spent(self) -> list[datetime]:
        """When each scorecard of the last 24 hours was granted."""
        granted = (u.shown_at for one in self.attempts if (u := one.upload) and not u.free)
        return sorted(at for at in granted if at and at > self.student.now - _DAY)

    @property
    def scorecards_left(self) -> int:
        return max(0, self.week.scorecards_per_day - len(self._spent))

    @property
    def next_scorecard(self) -> datetime | None:
        per_day = self.week.scorecards_per_day
        return self._spent[-per_day] + _DAY if per_day and not self.scorecards_left else None

    def practice(self, one: HandIn) -> Shareable | None:
        """Of a scorecard that is withheld, only what is wrong with the upload itself."""
        version = one.upload and one.upload.version
        suite = SuiteVersion(version or "", {})
        result = self._book.result(self.week.id, suite, one.attempt.work) if version else None
        if result is None:
            return None
        if one.withheld or self.week.scorecards_show != "everything":
            # A note that starts with an exercise tells how it fared, and may quote a hidden call.
            names = tuple(f"`{exercise.name}`" for exercise in result.exercises)
            told = [note for note in result.attention if not note.startswith(names)]
            result = replace(result, attention=told)
        result = Lessons(self._book, self.week.id).taught(result, one.attempt.work, suite.version)
        card = replace(plain_card(self._person, self.week, result), receipt=one.attempt.receipt)
        if one.withheld:
            return Shareable(replace(card, score=None, exercises=[], notes=[]), result.attention)
        return _shareable(card, result.attention, self.week.scorecards_show)

    def _is_past(self, moment: datetime | None) -> bool:
        return bool(moment and days_late(self.student.now, moment, self._policy.grace_minutes))


def _shareable(card: Scorecard, attention: list[str], detail: Detail) -> Shareable:
    exercises = [_trimmed(exercise, detail) for exercise in card.exercises]
    return Shareable(replace(card, exercises=exercises), [n for n in card.notes if n in attention])


def _trimmed(exercise: ExerciseResult, detail: Detail) -> ExerciseResult:
    if detail == "everything" or exercise.status == "needs_marking":
        return replace(exercise, **dict.fromkeys(STAFF_FIELDS, ""))
    fine = exercise.status in ("passed", "not_implemented")
    return ExerciseResult(
        exercise.name,
        exercise.status,
        exercise.score,
        exercise.max_score,
        "" if fine else "The details come when grades are released.",
        checks=exercise.checks if detail == "tests" else [],
        metrics=exercise.metrics,
        bonus=exercise.bonus,
    )
