"""A week's marks, derived afresh from the stored results, the decisions and today's policy."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from autograder.course import Course, Week
from autograder.errors import InputError
from autograder.formats.people import Person
from autograder.gradebook.attempts import latest, standing, standing_attempts, unreadable_last
from autograder.gradebook.entries import Attempt, SuiteVersion
from autograder.gradebook.ledger import Ledger, deadline, late_ledger, lateness_costs
from autograder.gradebook.lessons import Lessons
from autograder.gradebook.loose_ends import LooseEnds
from autograder.gradebook.marking_log import rubrics_of
from autograder.gradebook.policy.adjusting import adjust
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.policy.lateness import Charge
from autograder.gradebook.policy.own_data import held_unless_own, strangers
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.records import ExerciseResult, LineComment, Result, Scorecard, Standing, Status
from autograder.workers.version import material_version

_LATE_UNKNOWN = "Late, but the download does not say how late. Enter it with `gradebook submitted`."
_FREE_DAYS_UNKNOWN = (
    "Their free days depend on how late {0} was. Enter that with `gradebook submitted {0}`."
)
_NOT_DOWNLOADED = "Moodle lists work that is not here. `grade` a new download, or `override`."
_RIVAL = "{} may be their work too. Use `gradebook assign` or `gradebook remove` on it."
_UNORDERED = "This upload may be older than {}, which it replaced. Choose with `gradebook use`."
_SAVED_LATE = (
    "Saved after the deadline, but Moodle's zip shows no extensions. Give the worksheet to "
    "`gradebook export`."
)
_TOO_LATE = (
    "The last attempt came after the last date for late work, so an earlier one counts. "
    "An extension would let it in."
)
_MAY_BE_DRAFT = (
    "This course has drafts, and Moodle's zip does not show them. Give the week's worksheet to "
    "`gradebook submitted --from`."
)
_DRAFT_COUNTS = (
    "This is a draft, which counts because a time was entered for it. To hold it back, "
    "`gradebook withdraw` the time."
)
_HOLDS = {
    "draft": "This is a draft that was never handed in. To count it, enter a time with "
    "`gradebook submitted`.",
    "outdated": "This was changed in Moodle after it was downloaded. `grade` a new download.",
}


class Mark(Struct):
    person: Person
    state: Standing
    attempt: Attempt | None = None
    card: Scorecard | None = None  # None if there is neither work nor a decision
    attention: list[str] = []
    refused: list[str] = []
    undated: bool = False  # only Moodle's zip has shown it, so it may be a draft

    @property
    def score(self) -> float | None:
        return self.card.score if self.card else None


def graded_weeks(book: Gradebook, course: Course) -> list[Week]:
    return [
        week
        for week in course.weeks
        if book.suite(week.id) and next(standing_attempts(book, week.id), None)
    ]


def suite_in_use(book: Gradebook, week: Week) -> SuiteVersion:
    if suite := book.suite(week.id):
        return suite
    raise InputError(
        f"{week.id} has not been graded. Run `autograder grade {week.id} SOURCE` first."
    )


def out_of_date(course: Course, week: Week, suite: SuiteVersion) -> bool:
    """Whether the course's own tests and seed are no longer those that gave these results."""
    if suite.other_seed:
        return True
    return bool(suite.material) and suite.material != material_version(week, course.settings.seed)


def plain_card(person: Person, week: Week, result: Result) -> Scorecard:
    """With no marks, decisions or lateness."""
    most = week.max_score({exercise.name: exercise.max_score for exercise in result.exercises})
    final = adjust(result.exercises, most, "", None, Rulings(), None)
    notes = list(dict.fromkeys([*result.attention, *result.notes]))
    if ids := strangers(result.exercises, [person]):
        notes.insert(0, f"Your STUDENT_ID is {ids[0]!r}, but the course knows you as {person.id}.")
    return Scorecard(
        person.id, week.id, final.score, most, notes, final.exercises, person.name, result.file
    )


class WeekMarks:
    """Iterate for each student's `Mark`, or ask `of` for one. Only one card is in memory at a time.

    `ledger` is for a caller that has it already. With `final`, results of tests that have changed
    since are `stale`, and so are those that differ from what the server shows their students.
    """

    def __init__(
        self,
        book: Gradebook,
        course: Course,
        week: Week,
        ledger: Ledger | None = None,
        *,
        suite: SuiteVersion | None = None,
        final: bool = False,
    ) -> None:
        self.suite = suite or suite_in_use(book, week)
        self.max_score = week.max_score(self.suite.outline)
        self.most = round(sum(self.suite.outline.values()), 6)  # with any bonus
        self._book, self._course, self._week, self._ledger = book, course, week, ledger
        self._stale = final and out_of_date(course, week, self.suite)
        self._shown = book.released_suite(week.id) if final else None
        self.loose_ends, self.lessons = LooseEnds(book, week.id), Lessons(book, week.id)
        self._rubrics = rubrics_of(book, week.id)

    def __iter__(self) -> Iterator[Mark]:
        with self._book.snapshot():
            yield from self._marks(None)

    def of(self, student: str) -> Mark | None:
        """At a cost that does not grow with the class."""
        with self._book.snapshot():
            marks = list(self._marks(self._book.key(student)))
        return marks[0] if marks else None

    def in_a_total(self, state: Standing) -> Standing:
        """Nobody gets a zero for having no work while some work has no owner."""
        waits = state in ("missing", "unreadable") and self.loose_ends.ownerless
        return "unmatched" if waits else state

    @cached_property
    def _has_drafts(self) -> bool:
        return self._book.has_seen_drafts()

    def _marks(self, only: str | None) -> Iterator[Mark]:
        book, week, version = self._book, self._week.id, self.suite.version
        ledger = self._ledger or late_ledger(book, self._course, only, {week: version})
        decisions, done = book.decisions(week, only), set()
        for student, history in book.histories(week, only, version):
            if attempt := standing(history):
                done.add(student)
                person, rulings = book.person(student), Rulings(decisions.get(student, ()))
                late = ledger[week].get(student)
                yield self._mark(person or attempt.person, rulings, attempt, late, history)
        if only in done:
            return
        others = [only] if only else [*decisions, *self.loose_ends.absent, *book.enrolled()]
        for student in dict.fromkeys(others):
            if student in done:
                continue
            for mark in self._without_work(student, Rulings(decisions.get(student, ()))):
                # A list of the class would have them twice: here, and under their number.
                if only or mark.card or not self.loose_ends.names_hidden:
                    yield mark

    def _without_work(self, student: str, rulings: Rulings) -> Iterator[Mark]:
        person = self._book.person(student) or Person(student)
        expected = self._book.is_enrolled(student) or student in self.loose_ends.absent
        if rulings.get("excusal") or rulings.get("override"):
            yield self._mark(person, rulings)
        elif expected or rulings.get("extension") or rulings.overrides():
            mark = self._absence(person, rulings)
            # An override of one exercise leaves a zero for each of the others.
            if rulings.overrides() and mark.state == "missing":
                waits = self.loose_ends.ownerless
                mark = Mark(person, "unmatched") if waits else self._mark(person, rulings)
            yield mark

    def _absence(self, person: Person, rulings: Rulings) -> Mark:
        if person.id in self.loose_ends.candidates or self.loose_ends.names_hidden:
            return Mark(person, "unmatched")
        if advice := self.loose_ends.other_record(person):
            return Mark(person, "unmatched", attention=[advice])
        if person.id in self.loose_ends.awaited:
            return Mark(person, "outdated", attention=[_NOT_DOWNLOADED])
        has_time = self._has_more_time(deadline(self._week, person), rulings)
        return Mark(person, "extended" if has_time else "missing")

    def _has_more_time(self, due: datetime | None, rulings: Rulings) -> bool:
        own = rulings.get("extension") or due != self._week.due  # a section's
        return bool(due and own and rulings.due(due) > now())

    def rulings(self, student: str) -> Rulings:
        return self._book.rulings(self._week.id, student)

    def result(self, attempt: Attempt | None) -> Result:
        """What the machine made of it, before any person had a say."""
        if attempt is None:
            return Result(self._all("not_implemented", 0.0, "Nothing was handed in."))
        if not attempt.work:
            exercises = self._all("error", 0.0, attempt.problem)
            return Result(exercises, attention=[attempt.problem])
        if result := self._book.result(self._week.id, self.suite, attempt.work):
            return result
        fault = f"Grading stopped early. Run `autograder grade {self._week.id}` to finish it."
        return Result(self._all("grader_error", None, "This has not been graded yet.", fault))

    def _all(
        self, status: Status, score: float | None, feedback: str, fault: str = ""
    ) -> list[ExerciseResult]:
        return [
            ExerciseResult(name, status, score, points, feedback, fault=fault)
            for name, points in self.suite.outline.items()
        ]

    def _mark(
        self,
        person: Person,
        rulings: Rulings,
        attempt: Attempt | None = None,
        late: Charge | None = None,
        history: Sequence[Attempt] = (),
    ) -> Mark:
        result = Result([]) if rulings.get("excusal") and not attempt else self.result(attempt)
        work, due = attempt.work if attempt else "", deadline(self._week, person, attempt)
        exercises = self.lessons.taught(result, work, self.suite.version).exercises
        doubts: list[str] = []
        if attempt and any(exercise.data_of for exercise in exercises):
            team = self._book.team_members(self._week.id, attempt.group) if attempt.group else []
            owners = [person, attempt.person, *filter(None, map(self._book.person, team))]
            exercises, doubts = held_unless_own(exercises, owners, rulings)
        final = adjust(exercises, self.max_score, work, due, rulings, late, self._rubrics)
        passed_over = _passed_over(attempt, history) if attempt else []
        urgent = [*passed_over, *result.attention]  # for the student and for staff
        notes = [*urgent, *(attempt.notes if attempt else ()), *result.notes]
        card = Scorecard(
            student=person.id,
            week=self._week.id,
            score=final.score,
            max_score=self.max_score,
            notes=list(dict.fromkeys(notes)),
            exercises=final.exercises,
            name=person.name,
            file=result.file,
            receipt=attempt.receipt if attempt else "",
            adjustments=final.adjustments,
            comments=_comments(rulings, work),
        )
        attention = [*urgent, *(attempt.warnings if attempt else ()), *final.attention, *doubts]
        unknown = late is not None and late.days is None and not rulings.get("override")
        entered = rulings.get("override") or rulings.submitted_at(work)
        hold = attempt.hold if attempt and not entered else ""
        if hold:
            attention.append(_HOLDS[hold])
        elif unknown:
            attention.append(_SAVED_LATE if attempt and attempt.saved_at else _LATE_UNKNOWN)
        if attempt and attempt.hold == "draft" and rulings.submitted_at(work):
            attention.append(_DRAFT_COUNTS)
        costs = late and lateness_costs(self._course, self._week) and not rulings.get("override")
        if late and costs and late.waits_for:
            attention.append(_FREE_DAYS_UNKNOWN.format(late.waits_for))
            unknown = True
        undated = bool(attempt and attempt.saved_at and not attempt.submitted_at and not entered)
        nothing_ran = not result.file and not any(exercise.score for exercise in card.exercises)
        state = card.standing
        if hold and state in ("graded", "needs_marking"):
            state = hold
        elif state == "graded" and nothing_ran and not rulings.overrides():
            state = "unreadable"
        elif state == "graded" and undated and self._has_drafts:
            attention.append(_MAY_BE_DRAFT)
            state = "draft"
        if attempt and state in ("graded", "unreadable") and self._has_more_time(due, rulings):
            empty = self._book.earns_nothing(self._week.id, attempt)
            state = "extended" if empty and not rulings.get("override") else state
        rivals = self.loose_ends.rivals(attempt) if attempt and not rulings.get("override") else []
        if rivals and state != "excused":
            attention += map(_RIVAL.format, rivals)
            state = "unmatched" if state in ("graded", "unreadable") else state
        undecided = state != "excused" and not rulings.get("override")
        if attempt and undecided and (other := self.loose_ends.may_be_later(attempt, history)):
            attention.append(_UNORDERED.format(other.entry))
            state = "unordered" if state == "graded" else state
        if state != "excused" and (outgrown := self._outgrown(rulings)):
            attention += outgrown
            state = "old_override" if state == "graded" else state
        if state in ("graded", "unreadable") and work and self._is_stale(work, result):
            state = "stale"
        if state == "graded" and costs and (unknown or person.anonymous):
            # Last, since `--late-as-is` sends these out.
            state = "late_unknown" if unknown else "anonymous"
        return Mark(person, state, attempt, card, attention, result.refused, undated)

    def _is_stale(self, work: str, result: Result) -> bool:
        shown = self._shown
        if self._stale or not shown or shown.version == self.suite.version:
            return self._stale
        seen = self._book.result(self._week.id, shown, work) or result
        old, new = ({one.name: one.score for one in each.exercises} for each in (seen, result))
        return shown.outline != self.suite.outline or old != new

    def _outgrown(self, rulings: Rulings) -> list[str]:
        """Overrides of something that is now worth more or less than it was."""
        whole = rulings.get("override")
        worth = {"": self.most, **self.suite.outline}
        return [
            f"{made.exercise or self._week.id} is now worth {most:g}, so its override of "
            f"{made.points:g} may be wrong. Enter it again with `gradebook override`."
            for made in ([whole] if whole else rulings.overrides())
            if (most := worth.get(made.exercise)) is not None
            and (made.points > most or made.out_of not in (None, most))
        ]


def _comments(rulings: Rulings, work: str) -> list[LineComment]:
    found = [
        LineComment(at.place, at.line, at.source_line, made.reason, made.author, made.work != work)
        for made in rulings.comments()
        if (at := made.spot)
    ]
    # By length first, so that cell 10 comes after cell 9.
    return sorted(found, key=lambda one: (one.other_attempt, len(one.place), one.place, one.line))


def _passed_over(graded: Attempt, history: Sequence[Attempt]) -> list[str]:
    if any(a.missed for a in history) and (last := latest(history)) and last.work != graded.work:
        return [_TOO_LATE]
    last = unreadable_last(history) if graded.has_answers else None
    if last is None:
        return []
    lacks = "answers for this week" if last.readable else "script or notebook"
    why = last.problem or f"It holds no {lacks}."
    return [f"The last attempt could not be graded, so an earlier one counts. {why}"]
