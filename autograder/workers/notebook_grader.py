"""A worker's job in a week of whole notebooks."""

from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.comparison import Mismatch
from autograder.course import Week
from autograder.marking.collection import Suite
from autograder.marking.exercise import Examiner
from autograder.marking.tasks import Task, solution_files
from autograder.notebook_weeks.submission import Habits, NotebookMarker
from autograder.sandbox.faults import HeavyLauncherNeeded, StudentError
from autograder.sandbox.host import Sandbox
from autograder.text import shorten
from autograder.workers.grader import Grader


class NotebookGrader(Grader):
    def __init__(self, week: Week, tests: Path, suite: Suite, sandbox: Sandbox) -> None:
        super().__init__(week, tests, suite, sandbox)
        self._habits: Habits = {}

    def _marker(self, examiner: Examiner, task: Task) -> NotebookMarker:
        return NotebookMarker(self._week, examiner, self._sandbox, task, self._habits)

    def _rehearse(self, names: list[str]) -> None:
        """The solution is a whole notebook too, so it runs as a student's does."""
        if self._faults or not names:
            return
        self._faults = dict.fromkeys(self._suite.exercises, "")
        if not self._week.reference.exists():
            return
        rehearsed, error = self._examiner.run(self._on_solution)
        if isinstance(error, HeavyLauncherNeeded):
            self._sandbox.end_all()
            self._sandbox.start_heavy_launcher()
            rehearsed, error = self._examiner.run(self._on_solution)
        if error:
            self._sandbox.end_all()
            self._faults = dict.fromkeys(self._faults, f"On the solution: {error}")
        for name, fault, habits in rehearsed:
            self._faults[name], self._habits[name] = fault, habits

    def _on_solution(self, examiner: Examiner) -> Iterator[tuple[str, str, set[str]]]:
        task = Task(solution_files(self._week), self._seed)
        marker = NotebookMarker(self._week, examiner, self._sandbox, task, rehearsing=True)
        for marked in marker.mark(list(examiner.suite.exercises), []):
            result, fault = marked.result, ""
            if result.status != "passed":
                attempt = marker.attempts.get(result.name)
                error = attempt.problem.error if attempt and attempt.problem else None
                cause = error and error.__cause__
                told = result.fault or (result.failure.message if result.failure else "")
                if cause and not isinstance(error, StudentError) and str(cause):
                    told = f"{type(cause).__name__}: {cause}"
                if isinstance(cause, Mismatch) and cause.expected:
                    told = f"It gives {cause.actual}, where the test wants {cause.expected}"
                fault = f"The solution fails {result.name}. {shorten(told.strip(), 500)}"
            yield result.name, fault, marker.needed.get(result.name, set())
