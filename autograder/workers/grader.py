"""A worker's job: from a task to its outcome, whatever the submission does."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from autograder.child.loader.prepare import Prepared, prepare
from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.collection import Suite
from autograder.marking.exercise import Examiner
from autograder.marking.explaining import Catalogue
from autograder.marking.feedback import finished, grader_fault
from autograder.marking.in_process import mark_here
from autograder.marking.memory import Memory
from autograder.marking.mistakes import KnownMistakes
from autograder.marking.oracle import LiveOracle
from autograder.marking.project import assemble
from autograder.marking.rules import rules_in
from autograder.marking.submission import Marked, Marker, outline
from autograder.marking.tasks import Outcome, Task
from autograder.marking.untouched import is_untouched
from autograder.marking.watchdog import WatchedExaminer
from autograder.records import ExerciseResult, Result
from autograder.sandbox.faults import HeavyLauncherNeeded, Stopped
from autograder.sandbox.host import Sandbox
from autograder.workers.rehearsal import rehearse

if TYPE_CHECKING:
    from autograder.notebook_weeks.submission import NotebookMarker


class _ForSeed(NamedTuple):
    """All that has been learnt from one seed's data."""

    seed: str
    memory: Memory | None
    replies: dict[bytes, bytes]
    faults: dict[str, str]
    examiner: WatchedExaminer
    catalogue: Catalogue


class Grader:
    _now: _ForSeed  # for the task in hand

    def __init__(
        self, week: Week, tests: Path, suite: Suite, sandbox: Sandbox, memory: Memory | None
    ) -> None:
        self.outline = outline(week, suite.exercises)
        self._week = week
        self._tests = tests
        self._suite = suite
        self._sandbox = sandbox
        self._memory = memory
        self._oracle = LiveOracle(week, list(self.outline))
        self._prepared: dict[object, Prepared] = {}
        # Two are kept, since a practice seed and the course's take turns.
        self._for_seed = functools.lru_cache(2)(self._begin)

    def grade(self, task: Task) -> Outcome:
        self._now = self._for_seed(task.seed)
        self._oracle.known, faults = self._now.replies, self._now.faults
        names = task.only or list(self.outline)
        self._rehearse([name for name in self._suite.exercises if task.in_worker or name in names])
        sound = [name for name in names if not faults.get(name)]
        if task.learn_mistakes:
            self._learn_mistakes([name for name in sound if name in self._suite.exercises])
            return Outcome(Result([]))
        marks = self._mark_here(task, sound) if task.in_worker else self._mark(task, sound)
        results = {one.result.name: one.result for one in marks}
        result = _about_submission(marks)
        result.exercises = [
            results.get(name) or self._cut_short(name, GraderError(faults[name])) for name in names
        ]
        # A stub scores zero, but an imported handout may earn points.
        if not task.only and (self._week.notebooks or not any(e.score for e in result.exercises)):
            result.untouched = is_untouched(self._week, task.files, result.file, names)
        return Outcome(result, {m.result.name: m.cpu_seconds for m in marks if task.timed})

    def _begin(self, seed: str) -> _ForSeed:
        memory = self._memory and self._memory._replace(seed=seed)
        examiner = Examiner(self._suite, self._oracle, f"{seed} {self._week.id}", scripts={})
        examiner = examiner._replace(rules=rules_in(self._week, self._suite), stateful=set())
        watched = WatchedExaminer(self._week, self._tests, examiner)
        mistakes = KnownMistakes(self._week, watched, self._oracle.prepared, memory)
        catalogue = Catalogue(mistakes, watched.learnt, mistakes.of_helpers)
        return _ForSeed(seed, memory, {}, {}, watched, catalogue)

    def _rehearse(self, names: list[str]) -> None:
        now = self._now
        if new := [name for name in names if name not in now.faults]:
            now.faults.update(rehearse(self._week, now.examiner, self._oracle, new, now.memory))

    def _learn_mistakes(self, names: list[str]) -> None:
        for mistakes in filter(None, (self._now.catalogue.own, self._now.catalogue.of_helpers)):
            for name in names:
                mistakes(name)

    def _marker(self, examiner: Examiner, task: Task) -> "Marker | NotebookMarker":
        catalogue = self._now.catalogue if task.explain else None
        return Marker(self._week, examiner, self._sandbox, task, self._oracle.prepared, catalogue)

    def _mark(self, task: Task, names: list[str]) -> list[Marked]:
        def produce(examiner: Examiner, done: list[Marked]) -> Iterator[Marked]:
            marker = self._marker(examiner, task)
            return marker.mark(names[len(done) :], [mark.result for mark in done])

        def lost(place: int, error: BaseException) -> Marked | None:
            self._sandbox.end_all()
            if isinstance(error, HeavyLauncherNeeded):
                self._sandbox.start_heavy_launcher()
                return None
            return Marked(self._cut_short(names[place], error), Result([]), [])

        # Scripts run none of the suite's code, so it has no state to keep from the next student.
        runs_tests = task.killed_a_worker or not self._now.examiner.bare.has_scripts_for(names)
        return self._now.examiner.gather(len(names), produce, lost, runs_tests)

    def _mark_here(self, task: Task, names: list[str]) -> list[Marked]:
        files, examiner = tuple(task.files.items()), self._now.examiner.bare
        if files not in self._prepared:
            code, watch = assemble(self._week, task.files).files, bool(examiner.rules)
            self._prepared[files] = prepare(code, self._week.id, list(self.outline), watch=watch)
        ready, catalogue = self._prepared[files], self._now.catalogue if task.explain else None
        return mark_here(self._week, examiner, task, names, ready, catalogue)

    def _cut_short(self, name: str, error: BaseException) -> ExerciseResult:
        if isinstance(error, Stopped):
            result = ExerciseResult(name, error.status, 0.0, self.outline[name], "", error.failure)
        else:
            fault = str(error) if isinstance(error, GraderError) else repr(error)
            result = grader_fault(name, self.outline[name], fault)
        return finished(result, self._week)


def _about_submission(marks: list[Marked]) -> Result:
    """A marker that takes over part-way has seen nothing of the exercises before."""
    seen = [mark.about_submission for mark in marks]
    about = next((one for one in reversed(seen) if one.file or one.attention), Result([]))
    about.attention = [*dict.fromkeys(note for one in seen for note in one.attention)]
    about.notes = [*dict.fromkeys(note for one in seen for note in one.notes)]
    about.refused = [*dict.fromkeys(what for one in seen for what in one.refused)]
    return about
