"""A week's marks, derived afresh from the stored results, the decisions and today's policy."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from autograder.course import Course, Week
from autograder.errors import InputError
from autograder.formats.people import Person
from autograder.gradebook.attempts import standing, standing_attempts, unreadable_last
from autograder.gradebook.entries import Attempt, Stray, SuiteVersion
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.policy.adjusting import adjust
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.records import ExerciseResult, Result, Scorecard, Standing, Status

_LATE_UNKNOWN = "Late, but the download does not say how late. Enter it with `gradebook submitted`."


class Mark(Struct):
    person: Person
    state: Standing
    attempt: Attempt | None = None
    card: Scorecard | None = None  # None if there is neither work nor a decision
    attention: list[str] = []
    refused: list[str] = []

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


class WeekMarks:
    """Iterate for one `Mark` for each student. Only one scorecard is in memory at a time."""

    def __init__(self, book: Gradebook, course: Course, week: Week, ledger: Ledger) -> None:
        self.suite = suite_in_use(book, week)
        self.max_score = round(sum(self.suite.outline.values()), 6)
        self._book, self._course, self._week = book, course, week
        self._charges = ledger[week.id]
        self._decisions = book.decisions(week.id)
        roster = book.roster()
        self._roster = {person.id: person for person in roster.people} if roster else {}
        self.notices: list[str] = []
        self.strays: list[Stray] = []
        self._read_runs()

    def _read_runs(self) -> None:
        """What each source's last run had to say, unless it has been put right since."""
        runs = {run.source: run for run in self._book.runs(self._week.id).values()}.values()
        self._absent = {person.id: person for run in runs for person in run.absent}
        self.notices = list(dict.fromkeys(notice for run in runs for notice in run.notices))
        strays = {stray.message: stray for run in runs for stray in run.strays}.values()
        if strays:
            present = {a.person.id for a in standing_attempts(self._book, self._week.id)}
            unresolved = {"", *(present - self._roster.keys())}
            self.strays = [stray for stray in strays if stray.graded_as in unresolved]

    def __iter__(self) -> Iterator[Mark]:
        expected = self._absent | self._roster
        absent = {student: Person(student) for student in self._decisions} | expected
        for student, history in self._book.histories(self._week.id):
            if attempt := standing(history):
                enrolled = absent.pop(student, None)
                person = enrolled if enrolled and enrolled.name else attempt.person
                yield self._mark(person, attempt, _passed_over(attempt, history))
        candidates = {student for stray in self.strays for student in stray.candidates}
        for person in absent.values():
            rulings = self.rulings(person.id)
            if rulings.get("excusal") or rulings.overrides():
                yield self._mark(person, None)
            elif person.id in expected or rulings.get("extension"):
                yield Mark(
                    person, "unmatched" if person.id in candidates else self._absence(rulings)
                )

    def _absence(self, rulings: Rulings) -> Standing:
        due = self._week.due
        waiting = due and rulings.get("extension") and rulings.due(due) > now()
        return "extended" if waiting else "missing"

    def rulings(self, student: str) -> Rulings:
        return Rulings(self._decisions.get(student, ()))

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

    def _mark(self, person: Person, attempt: Attempt | None, urgent: Sequence[str] = ()) -> Mark:
        rulings = self.rulings(person.id)
        result = Result([]) if rulings.get("excusal") and not attempt else self.result(attempt)
        late = self._charges.get(person.id)
        work = attempt.work if attempt else ""
        final = adjust(result.exercises, self.max_score, work, self._week.due, rulings, late)
        urgent = [*urgent, *result.attention]  # for the student and for staff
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
        )
        attention = [*urgent, *(attempt.warnings if attempt else ()), *final.attention]
        unknown = late is not None and late.days is None and not rulings.get("override")
        if unknown:
            attention.append(_LATE_UNKNOWN)
        nothing_ran = not result.file and not any(exercise.score for exercise in card.exercises)
        state = card.standing
        if state == "graded" and nothing_ran and not rulings.overrides():
            state = "unreadable"
        elif state == "graded" and unknown and self._course.settings.late.percent_per_day:
            state = "late_unknown"
        return Mark(person, state, attempt, card, attention, result.refused)


def _passed_over(graded: Attempt, history: Sequence[Attempt]) -> list[str]:
    last = unreadable_last(history) if graded.readable else None
    if last is None:
        return []
    why = last.problem or "It holds no script or notebook."
    return [f"The last attempt could not be graded, so an earlier one counts. {why}"]
