"""A worker's job: from a task to its outcome, whatever the submission does."""

import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from autograder.child.prepare import Prepared, prepare
from autograder.course import Week
from autograder.errors import GraderError
from autograder.records import ExerciseResult, Result
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import HeavyNurseryNeeded, Sandbox
from autograder.sandbox.launch import can_fork
from autograder.suite import variants
from autograder.suite.attempt import Bench
from autograder.suite.collection import Suite, describe_fault, place_of, with_suite
from autograder.suite.feedback import grader_fault, with_feedback
from autograder.suite.hints import Known, add_hint
from autograder.suite.in_process import SteadyHost
from autograder.suite.marking import Marked, Marker, outline
from autograder.suite.oracle import LiveOracle
from autograder.suite.tasks import HANGING_SHARE_OF_TIME, Outcome, Task
from autograder.suite.transcripts import Transcript, behaviour
from autograder.suite.trial import Case

if TYPE_CHECKING:
    from autograder.suite.notebook.marking import NotebookMarker

T = TypeVar("T")


class Rehearsal(NamedTuple):
    """One exercise's tests, run on the reference."""

    fault: str
    replies: dict[bytes, bytes]
    scripts: dict[int, list[Case]] | None


class Grader:
    def __init__(self, week: Week, tests: Path, suite: Suite, sandbox: Sandbox) -> None:
        self.outline = outline(week, suite.exercises)
        self._week = week
        self._tests = tests
        self._suite = suite
        self._sandbox = sandbox
        self._oracle = LiveOracle(week, list(self.outline))
        self._seed = ""
        self._scripts: dict[int, list[Case]] = {}
        self._prepared: dict[object, Prepared] = {}
        self._faults: dict[str, str] = {}
        self._behaviours: dict[str, dict[str, Known]] = {}

    def grade(self, task: Task) -> Outcome:
        if task.seed != self._seed:
            self._seed = task.seed
            for learnt in (self._faults, self._behaviours, self._oracle.known, self._scripts):
                learnt.clear()
        names = task.only or list(self.outline)
        self._rehearse([name for name in self._suite.exercises if task.in_worker or name in names])
        sound = [name for name in names if not self._faults.get(name)]
        if task.in_worker:
            marks = self._mark_here(task, sound, self._bench(self._suite))
        else:
            marks = self._mark(task, sound)
        results = {one.result.name: self._explained(one, task) for one in marks}
        result = marks[-1].about_submission if marks else Result([])
        result.exercises = [
            results.get(name) or grader_fault(name, self.outline[name], self._faults[name])
            for name in names
        ]
        return Outcome(result, {m.result.name: m.cpu_seconds for m in marks if task.timed})

    def _bench(self, suite: Suite) -> Bench:
        return Bench(suite, self._oracle, f"{self._seed} {self._week.id}", self._scripts)

    def _isolated(
        self, produce: Callable[[Bench], Iterable[T]], runs_tests: bool = True
    ) -> tuple[list[T], BaseException | None]:
        if can_fork():
            from autograder.suite.isolation import in_a_fork, in_place

            bench, run = self._bench(self._suite), in_a_fork if runs_tests else in_place
            return run(lambda: produce(bench), 3 * self._week.limits.cpu_seconds + 2)
        items: list[T] = []
        try:
            with_suite(self._tests, lambda suite: items.extend(produce(self._bench(suite))))
        except Exception as error:
            return items, error
        return items, None

    def _rehearse(self, names: list[str]) -> None:
        """A test that the reference fails is our fault, and says nothing about a student."""
        while names := [name for name in names if name not in self._faults]:
            rehearsals, error = self._isolated(functools.partial(self._on_reference, names))
            for name, rehearsal in zip(names, rehearsals, strict=False):
                self._faults[name] = rehearsal.fault
                self._oracle.known.update(rehearsal.replies)
                self._scripts.update(rehearsal.scripts or {})
            if error:
                self._faults[names[len(rehearsals)]] = f"On the reference: {error}"

    def _on_reference(self, names: list[str], bench: Bench) -> Iterator[Rehearsal]:
        for name in names:
            exercise, connection = bench.suite.exercises[name], self._oracle.load(name)
            problem = bench.attempt(exercise, connection).problem
            fault = ""
            if problem:
                test = next(test for test in exercise.tests if test.title == problem.test)
                cause = describe_fault(problem.error, self._week.hidden, place_of(test.item))
                whose = "reference" if isinstance(problem.error, StudentError) else "test"
                if problem.status == "not_implemented":
                    whose = "name, or add it to the reference"
                fault = f"The reference fails {test.item.name}. {cause} Fix the {whose}."
            connection.link.close()
            yield Rehearsal(fault, self._oracle.known, bench.scripts)

    def _marker(self, bench: Bench, task: Task) -> "Marker | NotebookMarker":
        return Marker(self._week, bench, self._sandbox, task, self._oracle.prepared)

    def _mark(self, task: Task, names: list[str]) -> list[Marked]:
        marks: list[Marked] = []

        def produce(bench: Bench) -> Iterator[Marked]:
            marker = self._marker(bench, task)
            return marker.mark(names[len(marks) :], [mark.result for mark in marks])

        # Scripts run none of the suite's code, so it has no state to keep from the next student.
        exercises = (self._suite.exercises.get(name) for name in names)
        scripted = all(t.number in self._scripts for e in exercises if e for t in e.tests)
        while len(marks) < len(names):
            done, error = self._isolated(produce, runs_tests=task.killed_a_worker or not scripted)
            marks += done
            if error:
                self._sandbox.end_all()
            if isinstance(error, HeavyNurseryNeeded):
                self._sandbox.start_heavy_nursery()
            elif error and len(marks) < len(names):
                about = marks[-1].about_submission if marks else Result([])
                marks.append(Marked(self._cut_short(names[len(marks)], error), about, []))
        return marks

    def _mark_here(self, task: Task, names: list[str], bench: Bench) -> list[Marked]:
        files = tuple(task.files.items())
        if files not in self._prepared:
            self._prepared[files] = prepare(task.files, self._week.id, list(self.outline))
        host = SteadyHost(self._week.limits.cpu_seconds)
        marker = Marker(self._week, bench, host, task, None)
        return list(marker.mark(names, [], self._prepared[files]))

    def _cut_short(self, name: str, error: BaseException) -> ExerciseResult:
        if isinstance(error, Stopped):
            return ExerciseResult(name, error.status, 0.0, self.outline[name], "", error.failure)
        fault = str(error) if isinstance(error, GraderError) else repr(error)
        return grader_fault(name, self.outline[name], fault)

    def _explained(self, mark: Marked, task: Task) -> ExerciseResult:
        if task.explain:
            add_hint(mark.result, mark.transcript, self._known_mistakes)
        return with_feedback(mark.result)

    @functools.cached_property
    def _mistakes(self) -> list[variants.Variant]:
        return variants.mistakes(self._week)

    def _known_mistakes(self, exercise: str) -> dict[str, Known]:
        """They are the course's own code, so one fork serves them all."""
        if exercise not in self._behaviours:
            mistakes = [known for known in self._mistakes if known.exercise == exercise]
            transcripts: list[Transcript] = []

            def produce(bench: Bench) -> Iterator[Transcript]:
                for known in mistakes[len(transcripts) :]:
                    source = variants.submission(self._week, [known]).encode()
                    task = Task({self._week.stub.name: source}, self._seed, explain=False)
                    task.share_of_time = HANGING_SHARE_OF_TIME
                    yield self._mark_here(task, [exercise], bench)[0].transcript

            while len(transcripts) < len(mistakes):
                done, error = self._isolated(produce)
                transcripts += [*done, []] if error else done
            self._behaviours[exercise] = {
                known.name: Known(known.hint, behaviour(transcript))
                for known, transcript in zip(mistakes, transcripts, strict=False)
            }
        return self._behaviours[exercise]
