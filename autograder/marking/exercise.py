"""Run one exercise's tests on one loaded answer."""

import contextlib
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from autograder.errors import GraderError
from autograder.marking.collection import Exercise, Suite, Test
from autograder.marking.credit import PartCredit
from autograder.marking.data_files import DataFile
from autograder.marking.oracle import Oracle
from autograder.marking.rules import Rules
from autograder.marking.transcripts import Transcript, complaint
from autograder.marking.trial import Case, Trial
from autograder.marking.verdict import Problem, judge
from autograder.records import Check, ExerciseResult, Picture
from autograder.sandbox.connection import Connection, Step
from autograder.sandbox.faults import Stopped, with_refusals

_FIRST_PICTURE_NUMBER = 100_000

#: Told of each test before it runs. What it returns is that test's end, in place of running.
BeforeTest = Callable[[Test], Stopped | None]
#: For each test that used `compare`: its cases, and all that it asked of the answer.
Asked = list[tuple[list[Case], list[Step]]]


class ExerciseRun(NamedTuple):
    result: ExerciseResult
    transcript: Transcript
    problem: Problem | None
    asked: Asked
    #: For each other test: what it asked, and whether it ended on a value unlike the expected one.
    uncompared: Sequence[tuple[list[Step], bool]] = ()


class Examiner(NamedTuple):
    """What every attempt at a week shares."""

    suite: Suite
    oracle: Oracle
    seed: str  # with the week's id
    #: By test number, once a test has run: see `Trial.script`. None to always run pytest.
    scripts: dict[int, list[Case]] | None = None
    before_test: BeforeTest | None = None
    before_attempt: Callable[[], None] | None = None
    rules: Mapping[str, Rules] = {}  # by exercise
    stateful: Collection[str] = ()  # the exercises whose tests keep something for later
    data: Mapping[str, DataFile | None] = {}  # of the one submission that is being marked

    def attempt(
        self,
        exercise: Exercise,
        student: Connection,
        thorough: bool = True,
        is_a_look: bool = False,
    ) -> ExerciseRun:
        """Unless `thorough`, stop at the first failure and leave it unexplained."""
        if self.before_attempt:
            self.before_attempt()
        if exercise.name in self.stateful:
            self.suite.rewind(exercise.name)
        result = ExerciseResult(exercise.name, "passed", 0.0, exercise.points, "")
        earned = 0.0
        problems: list[Problem] = []
        transcript: Transcript = []
        asked: Asked = []
        uncompared = []
        for test in exercise.tests:
            share = 0.0
            if not problems or (thorough and not student.stopped):
                name = test.item.name
                trial = Trial(student, self.oracle, self.seed, exercise.name, name, test.number)
                trial.data, trial.is_a_look = self.data, is_a_look
                problem = judge(trial, student.stopped or self._run(test, trial), test.title)
                problems += [problem] if problem else []
                messages = student.transcript
                if problem and not trial.cases and not student.stopped:
                    messages = [*messages, complaint(len(problem.log), problem.error)]
                transcript.append((problem is None, messages))
                if trial.cases:
                    asked.append((trial.cases, student.log))
                else:
                    mismatched = bool(problem and getattr(problem.error, "expected", ""))
                    uncompared.append((student.log, mismatched))
                share = _take_credit(result, trial, problem)
            earned += share * test.points
            part = round(share * test.points, 6) * (share < 1)
            result.checks.append(Check(test.title, share == 1, round(test.points, 6), part))
        result.score = round(earned, 6)
        if not problems:
            return ExerciseRun(result, transcript, None, asked)
        shown = problems[-1] if student.stopped else min(problems, key=lambda p: p.size)
        partly_right = (
            any(check.passed or check.part for check in result.checks) and not student.stopped
        )
        result.status = "failed" if partly_right else shown.status
        result.failure = shown.failure() if thorough else None
        if result.failure and student.refused:
            result.failure.message = with_refusals(result.failure.message, student.refused)
        return ExerciseRun(result, transcript, shown, asked, uncompared)

    def has_scripts_for(self, names: list[str]) -> bool:
        """A script leaves nothing in its module, so it will not do if any test might look."""
        if any(name in self.stateful for name in names):
            names = list(self.suite.exercises)
        tests = (t for name, e in self.suite.exercises.items() if name in names for t in e.tests)
        return all(test.number in (self.scripts or ()) for test in tests)

    def _run(self, test: Test, trial: Trial) -> BaseException | None:
        if self.before_test and (stopped := self.before_test(test)):
            return stopped
        must_run = trial.exercise in self.stateful and not self.has_scripts_for([trial.exercise])
        if self.scripts and test.number in self.scripts and not must_run:
            return trial.follow(self.scripts[test.number])
        error = self.suite.run(test, trial)
        if self.scripts is not None and not error and (script := trial.script()):
            self.scripts[test.number] = script
        return error

    def pictures(self, exercise: Exercise, student: Connection) -> list[Picture]:
        pictures = []
        for number, drawing in enumerate(exercise.drawings, _FIRST_PICTURE_NUMBER):
            from autograder.authoring.sketch import side_by_side

            name = drawing.draw.__name__
            trial = Trial(student, self.oracle, self.seed, exercise.name, name, number)
            try:
                expected = drawing.draw(self.oracle.module, trial.generator())
            except Exception as error:
                raise GraderError(f"The picture {name} fails on the reference: {error!r}") from None
            with contextlib.suppress(Exception, Stopped):
                yours = drawing.draw(student.module, trial.generator())
                pictures.append(side_by_side(drawing.caption, yours, expected))
        return [picture for picture in pictures if picture]


def _take_credit(result: ExerciseResult, trial: Trial, problem: Problem | None) -> float:
    """The share of its points that a test gave. What it recorded goes into `result`."""
    credit = trial.credit
    result.fault = result.fault or credit.fault
    result.data_of += [one for one in trial.data_of if one not in result.data_of]
    if problem and not isinstance(problem.error, PartCredit):
        return 0.0
    if repeated := {m.name for m in credit.metrics} & {m.name for m in result.metrics}:
        result.fault = f"Two tests record the metric {min(repeated)!r}. Name each differently."
    result.metrics += credit.metrics
    return credit.share
