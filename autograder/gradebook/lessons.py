"""Hints that staff wrote for one wrong answer, which everyone who gives that answer gets.

Wrong outputs differ from seed to seed, so a lesson names an example of the answer, and work is
compared with that example under the same version of the tests.
"""

from datetime import datetime
from functools import cached_property

from msgspec import Struct, json
from msgspec.structs import replace

from autograder.gradebook.entries import SuiteVersion
from autograder.gradebook.store import Gradebook
from autograder.records import ExerciseResult, Result


class Lesson(Struct, frozen=True):
    exercise: str
    work: str  # the example
    version: str  # of the tests whose results its author saw
    text: str  # empty if this takes the lesson back
    author: str
    at: datetime


class Lessons:
    """One week's. They are only ever added to, and the last for each example is in force."""

    def __init__(self, book: Gradebook, week: str) -> None:
        self._book, self._week = book, week
        self._examples: dict[tuple[Lesson, str], str | None] = {}

    def add(self, lesson: Lesson) -> None:
        query = "INSERT INTO lessons (week, record) VALUES (?, ?)"
        self._book.db.execute(query, (self._week, json.encode(lesson).decode()))

    def history(self) -> list[Lesson]:
        query = "SELECT record FROM lessons WHERE week = ? ORDER BY id"
        return [json.decode(r, type=Lesson) for (r,) in self._book.db.execute(query, (self._week,))]

    @cached_property
    def in_force(self) -> list[Lesson]:
        """The newest first."""
        last: dict[tuple[str, str], Lesson] = {}
        for lesson in reversed(self.history()):
            last.setdefault((lesson.exercise, lesson.work), lesson)
        return [lesson for lesson in last.values() if lesson.text]

    def taught(self, result: Result, work: str, version: str) -> Result:
        """With any lesson in front of the grader's own hint. No score changes."""
        exercises = list(result.exercises)
        for index, exercise in enumerate(exercises):
            if exercise.signature and (lesson := self.fitting(exercise, work, version)):
                text = f"From the staff: {lesson.text}"
                hint, feedback = f"{text}\n{exercise.hint}", f"{exercise.feedback}\n{text}"
                exercises[index] = replace(exercise, hint=hint.strip(), feedback=feedback.strip())
        return replace(result, exercises=exercises)

    def fitting(self, exercise: ExerciseResult, work: str, version: str) -> Lesson | None:
        for lesson in self.in_force if exercise.wrong_answer else ():
            if lesson.exercise != exercise.name:
                continue
            given: str | None = exercise.wrong_answer
            if (example := self.example(lesson, version)) is None:  # it never met these tests
                example = self.example(lesson, lesson.version)
                given = self._answer(work, exercise.name, lesson.version)
            if given and given == example:
                return lesson
        return None

    def example(self, lesson: Lesson, version: str) -> str | None:
        """Its wrong answer under these tests. None if it has no result."""
        if (lesson, version) not in self._examples:
            self._examples[lesson, version] = self._answer(lesson.work, lesson.exercise, version)
        return self._examples[lesson, version]

    def _answer(self, work: str, name: str, version: str) -> str | None:
        result = self._book.result(self._week, SuiteVersion(version, {}), work)
        if result is None:
            return None
        return next((e.wrong_answer for e in result.exercises if e.name == name), "")
