"""Staff decisions about students: extensions, excusals, overrides, marks and hand-in times."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from autograder.course import Course, Week
from autograder.errors import InputError
from autograder.formats.people import Person, squashed
from autograder.formats.table_writer import Cell
from autograder.gradebook.attempts import latest, standing, standing_attempts
from autograder.gradebook.entries import Attempt, SuiteVersion
from autograder.gradebook.ledger import deadline
from autograder.gradebook.marks import WeekMarks
from autograder.gradebook.policy.adjusting import clock
from autograder.gradebook.policy.decisions import Decision, Kind, Rulings, answer_digest
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import find_students, is_spent, known_people
from autograder.text import counted, listed, printable

#: A table's headings, then its rows.
Rows = list[list[Cell]]


@dataclass
class Desk:
    """One member of staff, deciding about one week. Its methods check and draft decisions."""

    book: Gradebook
    course: Course
    week: Week
    author: str
    suite: SuiteVersion | None = None  # if not the one in use, as after a release

    @cached_property
    def people(self) -> dict[str, Person]:
        return known_people(self.book, self.week)

    @cached_property
    def attempts(self) -> dict[str, Attempt]:
        return {a.person.id: a for a in standing_attempts(self.book, self.week.id)}

    def attempt(self, student: str) -> Attempt | None:
        """Unlike `attempts`, this does not read the whole class."""
        return standing(self.book.history(self.week.id, student))

    def timed(self, student: str, moment: datetime | None) -> Attempt | None:
        """The attempt that a time is for: the latest, even if it came after the last date.

        But an earlier one that counts in its place may itself be waiting for a time.
        """
        history, rulings = self.book.history(self.week.id, student), self.rulings(student)
        counted, newest = standing(history), latest(history)
        if counted and newest and moment and not counted.handed_in(rulings):
            waits = counted.late_unknown or counted.after_late or counted.saved_at
            if waits and counted.work != newest.work and moment != newest.handed_in(rulings):
                return counted
        return newest

    def rulings(self, student: str) -> Rulings:
        return self.book.rulings(self.week.id, student)

    def students(self, wanted: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(key for name in wanted for key in self._named(name)))

    def _named(self, wanted: str) -> list[str]:
        key = self.book.key(wanted)
        # What was decided about an id can be withdrawn, even when its work has gone.
        kinds = {made.kind for made in self.rulings(key).in_force()}
        decided = kinds - {"mark", "time", "comment"}
        if decided or (self.book.person(key) and not is_spent(self.book, key)):
            return [key]
        return [person.id for person in find_students(self.people, wanted)]

    def partners(self, student: str) -> list[str]:
        """All who handed in this student's work, the student among them."""
        own = self.attempt(student)
        if not own or not own.group:
            return [student]
        others = map(self.attempt, self.book.team_members(self.week.id, own.group))
        return [a.person.id for a in others if a and (a.group, a.work) == (own.group, own.work)]

    def authors(self, wanted: str) -> list[str]:
        """A group that has handed in means those whose work that is, and none who joined since."""
        students = self.students([wanted])
        attempts = filter(None, map(self.attempt, students)) if len(students) > 1 else ()
        return [a.person.id for a in attempts if squashed(a.group) == squashed(wanted)] or students

    def with_partners(self, wanted: str) -> list[str]:
        return list(dict.fromkeys(p for s in self.authors(wanted) for p in self.partners(s)))

    def with_work(self, wanted: str) -> list[str]:
        students = self.with_partners(wanted)
        if absent := [student for student in students if not self.attempt(student)]:
            raise InputError(f"{listed(absent)} handed in nothing for {self.week.id}.")
        return students

    def draft(
        self, kind: Kind, student: str, reason: str, by: str = "", /, **facts: Any
    ) -> Decision:
        attempt = (
            self.timed(student, facts.get("moment")) if kind == "time" else self.attempt(student)
        )
        work = attempt.work if attempt else ""
        author, reason = printable(by or self.author), printable(reason.strip())
        return Decision(kind, self.week.id, student, author, now(), reason, work=work, **facts)

    def extend(
        self,
        wanted: Sequence[str],
        days: int | None,
        until: datetime | None,
        reason: str,
        reopen: bool = False,
    ) -> list[Decision]:
        """`reopen` agrees to take more work from those who may have seen their graded cases."""
        if self.week.due is None:
            raise InputError(f"{self.week.id} has no `due` date in course.yaml to extend.")
        if (days is None) == (until is None):
            raise InputError("Give either --days N or --until TIME.")
        students = self.students(wanted)
        facts, losers, reopened = {"days": days or 0, "moment": until}, [], []
        drafts = [self.draft("extension", student, reason, **facts) for student in students]
        for student, draft in zip(students, drafts, strict=True):
            person = self.book.person(student) or Person(student)
            due = deadline(self.week, person, self.attempt(student)) or self.week.due
            if until and until <= due:
                raise InputError(f"{self.week.id} is due at {clock(due)}. Give a later time.")
            old, new = self.rulings(student).due(due), Rulings([draft]).due(due)
            if new < old:
                losers.append(student)
            if draft.work and old < draft.at < new:
                reopened.append(student)
        if losers and len(students) > 1:
            raise InputError(
                f"That would shorten the extension of {listed(losers)}. Leave them out or, to "
                "shorten it, extend each alone."
            )
        if reopened and not reopen and self.book.released_suite(self.week.id):
            raise InputError(
                f"The grades are released, so {listed(reopened)} may have seen cases that they "
                "are graded on, and could hard-code those in new work. To only forgive lateness, "
                "extend to a time that has passed. To take new work all the same, use --reopen."
            )
        return drafts

    def excuse(self, wanted: Sequence[str], reason: str) -> list[Decision]:
        return [self.draft("excusal", student, reason) for student in self.students(wanted)]

    def override(self, wanted: str, points: float, exercise: str, reason: str) -> list[Decision]:
        if not reason.strip():
            raise InputError("An override needs a reason. The student will see it.")
        marks = self.marks()
        outline = marks.suite.outline
        if exercise and exercise not in outline:
            raise InputError(f"{self.week.id} has no {exercise!r}. It has {listed(outline)}.")
        most = outline.get(exercise, marks.most)
        check_points(points, exercise or self.week.id, most)
        facts = {"points": points, "exercise": exercise, "out_of": most}

        def tested(student: str) -> float | None:
            exercises = marks.result(self.attempt(student)).exercises
            return next((one.score for one in exercises if one.name == exercise), None)

        students = self.authors(wanted)
        return [self.draft("override", s, reason, tested=tested(s), **facts) for s in students]

    def mark(self, wanted: str, question: str, points: float, comment: str) -> list[Decision]:
        marks, drafts = self.marks(), []
        for student in self.with_partners(wanted):
            result = marks.result(self.attempt(student))
            written = {e.name: e for e in result.exercises if e.status == "needs_marking"}
            if question not in written:
                others = f"They answered {listed(written)}. " if written else ""
                raise InputError(
                    f"{student} has no written answer to {question!r}. {others}To give points all "
                    "the same, use `gradebook override` with --exercise."
                )
            check_points(points, question, written[question].max_score)
            answer = answer_digest(written[question].answer)
            facts = {"exercise": question, "points": points, "answer": answer, "settles": True}
            drafts.append(self.draft("mark", student, comment, **facts))
        return drafts

    def submitted(self, wanted: str, moment: datetime, reason: str) -> list[Decision]:
        return [self.draft("time", s, reason, moment=moment) for s in self.with_work(wanted)]

    def withdraw(self, wanted: str, kind: Kind, exercise: str, reason: str) -> list[Decision]:
        if kind == "mark":
            return self._withdraw_mark(wanted, exercise, reason)
        students = self.students([wanted])
        if kind in ("time", "override"):
            students = self.with_partners(wanted) if kind == "time" else self.authors(wanted)
        drafts = [self.draft(kind, s, reason, exercise=exercise, withdraws=True) for s in students]
        affected = [
            draft
            for draft in drafts
            if self.rulings(draft.student).get(kind, draft.work if kind == "time" else exercise)
        ]
        if not affected:
            what = f"{kind} of {exercise}" if exercise else kind
            raise InputError(
                f"{wanted} has no {what} in {self.week.id}. `gradebook history` shows what they "
                "have; an override of one exercise is withdrawn with --exercise."
            )
        return affected

    def _withdraw_mark(self, wanted: str, question: str, reason: str) -> list[Decision]:
        """The last on the answer that counts. Any that it replaced stands again."""
        if not question:
            raise InputError("Name the mark's question with --exercise.")
        marks, drafts = self.marks(), []
        for student in self.with_partners(wanted):
            given = {(mark.exercise, mark.answer) for mark in self.rulings(student).all_marks}
            for exercise in marks.result(self.attempt(student)).exercises:
                answer = answer_digest(exercise.answer)
                if exercise.name == question and (question, answer) in given:
                    facts = {"exercise": question, "answer": answer, "withdraws": True}
                    drafts.append(self.draft("mark", student, reason, **facts))
        if not drafts:
            raise InputError(f"{wanted} has no mark of {question} in {self.week.id}.")
        return drafts

    def marks(self) -> WeekMarks:
        return WeekMarks(self.book, self.course, self.week, suite=self.suite)

    def final_marks(self) -> WeekMarks:
        """For what leaves the gradebook: a result of tests that have changed since is `stale`."""
        return WeekMarks(self.book, self.course, self.week, final=True)


def check_points(points: float, what: str, most: float) -> None:
    if not (math.isfinite(points) and 0 <= points <= most):
        raise InputError(f"{what} is worth 0 to {most:g} points, not {points:g}.")


def describe(decision: Decision, course: Course) -> str:
    """`override of mse: 3 points (The stub was unclear)`."""
    what = decision.kind + (f" of {decision.exercise}" if decision.exercise else "")
    if decision.spot:
        what += f" on {decision.spot.place}, line {decision.spot.line}"
    if decision.withdraws:
        what += " withdrawn"
    elif decision.moment:
        moment = clock(decision.moment.astimezone(course.zone))
        what = f"handed in {moment}" if decision.kind == "time" else f"{what} until {moment}"
    elif decision.kind == "extension":
        what += f" of {counted(decision.days, 'day')}"
    elif decision.kind not in ("excusal", "comment"):
        what += f": {counted(decision.points, 'point')}"
        what += " by the rubric at the time" * decision.by_rubric
    return f"{what} ({decision.reason})" if decision.reason else what
