"""What the class report and scores.csv need from each scorecard, and no more."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from autograder.records import ExerciseResult, Failure, Metric, Scorecard, Standing, Status
from autograder.text import shorten

_EXCERPT = 600


class StudentRow(Struct):
    student: str
    name: str
    standing: Standing
    scores: list[float | None]  # in the outline's order
    score: float | None
    max_score: float
    adjustment: float | None = None
    stem: str = ""  # of the scorecard's files
    metrics: dict[tuple[str, str], Metric] = {}  # by exercise and name


class Group(Struct):
    """The students who got one exercise wrong in the same way."""

    exercise: str
    mistake: str
    hint: str
    example: Failure | None
    example_from: str
    students: list[str]

    @property
    def size(self) -> int:
        return len(self.students)


class Tally:
    def __init__(self, outline: dict[str, float], max_score: float) -> None:
        self.outline = outline
        self.max_score = max_score
        self.rows: dict[str, StudentRow] = {}
        self.submitted = 0
        self.statuses: dict[str, Counter[Status]] = defaultdict(Counter)
        self.failed_checks: dict[str, Counter[str]] = defaultdict(Counter)
        self.groups: dict[tuple[str, str, str], Group] = {}
        self.forgeable: dict[str, str] = {}  # by exercise: why
        # Each of these lists the students that a message is about.
        self.faults: dict[str, list[str]] = defaultdict(list)
        self.unmarked: dict[str, list[str]] = defaultdict(list)
        self.attention: dict[str, list[str]] = defaultdict(list)
        self.refused: dict[str, list[str]] = defaultdict(list)

    def add(
        self,
        card: Scorecard,
        stem: str,
        attention: Sequence[str],
        refused: Sequence[str],
        state: Standing,
    ) -> None:
        scores = {exercise.name: exercise.score for exercise in card.exercises}
        self.rows[card.student] = StudentRow(
            student=card.student,
            name=card.name,
            standing=state,
            scores=[scores.get(name) for name in self.outline],
            score=card.score,
            max_score=card.max_score,
            adjustment=sum(adjustment.points for adjustment in card.adjustments),
            stem=stem,
            metrics={(e.name, m.name): m for e in card.exercises for m in e.metrics},
        )
        self.submitted += bool(card.exercises)  # an excusal alone has none
        for exercise in card.exercises:
            self._add_exercise(card.student, exercise)
        for messages, about in ((attention, self.attention), (refused, self.refused)):
            for message in {shorten(message, _EXCERPT) for message in messages}:
                about[message].append(card.student)

    def add_absent(self, student: str, name: str, status: Standing) -> None:
        blanks: list[float | None] = [None] * len(self.outline)
        row = StudentRow(student, name, status, blanks, None, self.max_score)
        self.rows.setdefault(student, row)

    def sorted_rows(self) -> list[StudentRow]:
        return sorted(self.rows.values(), key=lambda row: (row.student.casefold(), row.student))

    def metrics(self) -> list[tuple[str, str]]:
        """Each exercise and metric that anyone has a value for, in the week's order."""
        found = {key for row in self.rows.values() for key in row.metrics}
        return [key for name in self.outline for key in sorted(found) if key[0] == name]

    def _add_exercise(self, student: str, exercise: ExerciseResult) -> None:
        self.statuses[exercise.name][exercise.status] += 1
        if exercise.forgeable:
            self.forgeable[exercise.name] = exercise.forgeable
        if exercise.status == "grader_error":
            cause = shorten(exercise.fault or exercise.feedback, 4 * _EXCERPT)
            self.faults[f"{exercise.name}: {cause}"].append(student)
        elif exercise.status == "needs_marking":
            self.unmarked[exercise.name].append(student)
        elif exercise.status not in ("passed", "not_implemented"):
            failed = {check.title for check in exercise.checks if not check.passed}
            self.failed_checks[exercise.name].update(failed)
            if exercise.mistake or exercise.signature:
                self._join_group(student, exercise)

    def _join_group(self, student: str, exercise: ExerciseResult) -> None:
        key = (exercise.name, exercise.mistake, exercise.wrong_answer)
        group = self.groups.get(key)
        # The first student by name gives the example, so that the order of grading cannot show.
        if group is None or student < group.example_from:
            group = self.groups[key] = Group(
                exercise=exercise.name,
                mistake=exercise.mistake,
                hint=exercise.hint,
                example=_excerpt(exercise.failure) if exercise.failure else None,
                example_from=student,
                students=group.students if group else [],
            )
        group.students.append(student)


def _excerpt(failure: Failure) -> Failure:
    return Failure(
        message=shorten(failure.message, _EXCERPT),
        call=shorten(failure.call, _EXCERPT),
        actual=shorten(failure.actual, _EXCERPT),
        expected=shorten(failure.expected, _EXCERPT),
    )
