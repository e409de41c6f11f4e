"""The class report's tally, kept live. Grades wait for a quiet moment, so practice stands in."""

from typing import NamedTuple, cast

from msgspec.structs import replace

from autograder.course import Week
from autograder.gradebook.entries import Attempt, SuiteVersion
from autograder.gradebook.marks import Mark, WeekMarks, plain_card
from autograder.gradebook.store import Gradebook
from autograder.records import ExerciseResult, Result, Scorecard, Standing
from autograder.reports.tally import Group, Tally
from autograder.server import uploads
from autograder.server.url_keys import in_path

_WAITING = cast(Standing, "waiting")  # the report only prints it


class SharedError(NamedTuple):
    """A wrong answer that no known mistake explains, with an example of it."""

    group: Group
    work: str
    version: str
    exercise: ExerciseResult
    taught: bool


class Tallying:
    def __init__(self, book: Gradebook, week: Week, marks: WeekMarks) -> None:
        self._book, self._week, self._marks = book, week, marks
        self._tally = Tally(marks.suite.outline, marks.max_score)
        self._sources: dict[str, tuple[Attempt, str]] = {}  # by student: the work and the version
        self._practised: list[Scorecard] = []

    def add(self, mark: Mark) -> Scorecard | None:
        key = mark.person.id
        if mark.card:
            self._tally.add(mark.card, in_path(key), mark.attention, mark.refused, mark.state)
        else:
            self._tally.add_absent(key, mark.person.name, mark.state)
        if mark.attempt:
            self._sources[key] = mark.attempt, self._marks.suite.version
        return mark.card

    def add_waiting(self, mark: Mark) -> Scorecard | None:
        """Returns the card that stands in, if there is one."""
        version = self._practice_version(mark.attempt) if mark.attempt else ""
        if not mark.attempt or not (result := self._result(mark.attempt, version)):
            self._tally.add_absent(mark.person.id, mark.person.name, _WAITING)
            return None
        self._sources[mark.person.id] = mark.attempt, version
        result = self._marks.lessons.taught(result, mark.attempt.work, version)
        self._practised.append(plain_card(mark.person, self._week, result))
        return self._practised[-1]

    def finish(self) -> tuple[Tally, list[SharedError]]:
        """The commonest error comes first."""
        twins = self._twins() if self._practised else {}
        for card in self._practised:
            exercises = [twins.get((one.name, one.wrong_answer), one) for one in card.exercises]
            card = replace(card, exercises=exercises)
            self._tally.add(card, in_path(card.student), (), (), _WAITING)
        return self._tally, self._errors()

    def _twins(self) -> dict[tuple[str, str], ExerciseResult]:
        """By how it looks in practice, each wrong answer that the grades have shown already."""
        twins = {}
        for error in self._errors():
            attempt, _ = self._sources[error.group.example_from]
            practice = self._result(attempt, self._practice_version(attempt))
            for one in practice.exercises if practice else ():
                if one.name == error.exercise.name and one.wrong_answer:
                    twins[one.name, one.wrong_answer] = error.exercise
        return twins

    def _errors(self) -> list[SharedError]:
        errors = []
        for group in sorted(self._tally.groups.values(), key=lambda g: (-g.size, g.exercise)):
            attempt, version = self._sources[group.example_from]
            result = None if group.mistake else self._result(attempt, version)
            for one in result.exercises if result else ():
                if one.name == group.exercise:
                    taught = bool(self._marks.lessons.fitting(one, attempt.work, version))
                    errors.append(SharedError(group, attempt.work, version, one, taught))
        return errors

    def _practice_version(self, attempt: Attempt) -> str:
        upload = uploads.among(self._book, [attempt.upload]).get(attempt.upload)
        return (upload.version if upload else "") or ""

    def _result(self, attempt: Attempt, version: str) -> Result | None:
        return self._book.result(self._week.id, SuiteVersion(version, {}), attempt.work)
