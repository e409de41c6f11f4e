"""A worker's job in a week of whole notebooks."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.course import Week
from autograder.marking.collection import Suite
from autograder.marking.exercise import Examiner
from autograder.marking.memory import Memory
from autograder.marking.tasks import Task, solution_files
from autograder.notebook_weeks.submission import Habits, NotebookMarker, notebooks_of
from autograder.sandbox.faults import HeavyLauncherNeeded
from autograder.sandbox.host import Sandbox
from autograder.text import shorten
from autograder.workers.grader import Grader

_REHEARSAL = "rehearsal of the notebooks"


class NotebookGrader(Grader):
    def __init__(
        self, week: Week, tests: Path, suite: Suite, sandbox: Sandbox, memory: Memory | None
    ) -> None:
        super().__init__(week, tests, suite, sandbox, memory)
        #: By seed: the solution's habits, and the exercises whose tests must run inside.
        self._shown: dict[str, tuple[Habits, set[str]]] = {}
        self._notebooks = notebooks_of(week, suite)
        for notebook in self._notebooks:
            notebook.import_libraries(week)

    def _marker(self, examiner: Examiner, task: Task) -> NotebookMarker:
        habits, inside = self._shown.get(task.seed, ({}, set()))
        return NotebookMarker(self._week, examiner, self._sandbox, task, habits, inside)

    def _rehearse(self, names: list[str]) -> None:
        """The solution is a whole notebook too, so it runs as a student's does."""
        seed, memory, faults = self._now.seed, self._now.memory, self._now.faults
        if faults or not names:
            return
        faults.update(dict.fromkeys(self._suite.exercises, ""))
        if not self._week.reference.exists():
            return
        if known := memory and memory.recall(_REHEARSAL, tuple[Habits, set[str]]):
            self._shown[seed] = known
            return
        failed = self._try_solution(set())
        # An older suite does not say which tests run inside, so its solution has to show it.
        if failed and all(notebook.version < 2 for notebook in self._notebooks):
            for inside in (failed, set(faults), set()):
                if not self._try_solution(inside):
                    break
        # A fault may be the machine's, so it is looked for again.
        if memory and not any(faults.values()):
            memory.keep(_REHEARSAL, self._shown[seed])

    def _try_solution(self, inside: set[str]) -> set[str]:
        """The exercises that it should pass, and fails."""
        faults, habits = self._now.faults, Habits()
        self._shown[self._now.seed] = habits, inside
        on_solution = partial(self._on_solution, inside)
        rehearsed, error = self._now.examiner.run(on_solution)
        if isinstance(error, HeavyLauncherNeeded):
            self._sandbox.end_all()
            self._sandbox.start_heavy_launcher()
            rehearsed, error = self._now.examiner.run(on_solution)
        if error:
            self._sandbox.end_all()
            faults.update(dict.fromkeys(faults, f"On the solution: {error}"))
        for name, fault, needed in rehearsed:
            known = any(name in notebook.solution_fails for notebook in self._notebooks)
            faults[name], habits[name] = "" if known else fault, needed
        return {name for name, fault in faults.items() if fault}

    def _on_solution(
        self, inside: set[str], examiner: Examiner
    ) -> Iterator[tuple[str, str, set[str]]]:
        task = Task(solution_files(self._week), self._now.seed)
        marker = NotebookMarker(self._week, examiner, self._sandbox, task, None, inside)
        for marked in marker.mark(list(examiner.suite.exercises), []):
            result = marked.result
            told = result.fault or (result.failure.message if result.failure else "")
            fault = f"The solution fails {result.name}. {shorten(told, 2_000)}"
            habits = marker.needed.get(result.name, set())
            yield result.name, fault * (result.status != "passed"), habits
