"""A worker's job in a week of whole notebooks."""

from collections.abc import Iterator
from pathlib import Path

from autograder.course import Week
from autograder.marking.collection import Suite
from autograder.marking.exercise import Examiner
from autograder.marking.tasks import Task, solution_files
from autograder.notebook_weeks.submission import Habits, NotebookMarker, notebooks_of
from autograder.sandbox.faults import HeavyLauncherNeeded
from autograder.sandbox.host import Sandbox
from autograder.text import shorten
from autograder.workers.grader import Grader

_REHEARSAL = "rehearsal of the notebooks"


class NotebookGrader(Grader):
    def __init__(self, week: Week, tests: Path, suite: Suite, sandbox: Sandbox) -> None:
        super().__init__(week, tests, suite, sandbox)
        self._habits: Habits = {}
        self._inside: set[str] = set()
        self._notebooks = notebooks_of(week, suite)
        for notebook in self._notebooks:
            notebook.import_libraries(week)

    def _marker(self, examiner: Examiner, task: Task) -> NotebookMarker:
        return NotebookMarker(self._week, examiner, self._sandbox, task, self._habits, self._inside)

    def _rehearse(self, names: list[str]) -> None:
        """The solution is a whole notebook too, so it runs as a student's does."""
        if self._faults or not names:
            return
        self._faults = dict.fromkeys(self._suite.exercises, "")
        if not self._week.reference.exists():
            return
        if known := self._memory and self._memory.recall(_REHEARSAL, tuple[Habits, set[str]]):
            self._habits, self._inside = known
            return
        failed = self._try_solution(set())
        # An older suite does not say which tests run inside, so its solution has to show it.
        if failed and all(notebook.version < 2 for notebook in self._notebooks):
            for inside in (failed, set(self._faults), set()):
                if not self._try_solution(inside):
                    break
        # A fault may be the machine's, so it is looked for again.
        if self._memory and not any(self._faults.values()):
            self._memory.keep(_REHEARSAL, (self._habits, self._inside))

    def _try_solution(self, inside: set[str]) -> set[str]:
        """The exercises that it should pass, and fails."""
        self._inside = inside
        rehearsed, error = self._examiner.run(self._on_solution)
        if isinstance(error, HeavyLauncherNeeded):
            self._sandbox.end_all()
            self._sandbox.start_heavy_launcher()
            rehearsed, error = self._examiner.run(self._on_solution)
        if error:
            self._sandbox.end_all()
            self._faults = dict.fromkeys(self._faults, f"On the solution: {error}")
        for name, fault, habits in rehearsed:
            known = any(name in notebook.solution_fails for notebook in self._notebooks)
            self._faults[name], self._habits[name] = "" if known else fault, habits
        return {name for name, fault in self._faults.items() if fault}

    def _on_solution(self, examiner: Examiner) -> Iterator[tuple[str, str, set[str]]]:
        task = Task(solution_files(self._week), self._seed)
        marker = NotebookMarker(self._week, examiner, self._sandbox, task, None, self._inside)
        for marked in marker.mark(list(examiner.suite.exercises), []):
            result = marked.result
            told = result.fault or (result.failure.message if result.failure else "")
            fault = f"The solution fails {result.name}. {shorten(told, 2_000)}"
            habits = marker.needed.get(result.name, set())
            yield result.name, fault * (result.status != "passed"), habits
