"""One mistake costs once, and where it was made: try a failed exercise with its helpers mended."""

import contextlib
import re
from collections.abc import Sequence

from autograder.authoring.comparison import ATOL, RTOL
from autograder.child.loader.plan import Loading
from autograder.marking.answer import Answer, Running
from autograder.marking.collection import Exercise
from autograder.marking.data_files import file_of
from autograder.marking.exercise import Examiner, ExerciseRun
from autograder.marking.mending import passes_objects
from autograder.marking.retries import LoadedRun
from autograder.marking.rules import Rules
from autograder.marking.stubs import is_variable
from autograder.marking.substitution import StandIn
from autograder.marking.trial import Case, Trial
from autograder.marking.verdict import judge
from autograder.marking.watching import held_to_rules, may_be_the_watchers_doing
from autograder.records import ExerciseResult
from autograder.text import listed, shorten
from autograder.wire import WireError, protocol, values
from autograder.wire.references import read

#: A look earns no points, so it need not wait out the whole of an endless loop again.
_LOOK_SHARE_OF_TIME = 0.25
#: How a failure reads if a stand-in was handed an object, or handed one back.
_ABOUT_OBJECTS = re.compile("The reference could not use this|'TestFunction'")
_HELPER_TEST_NUMBER = 90_000


class Attempts:
    """At one submission's exercises, in order."""

    def __init__(self, answer: Answer, examiner: Examiner) -> None:
        self.cpu_seconds = 0.0  # of the last attempt, if the task is timed
        #: For the student and the staff: where the tests may not have seen the truth.
        self.gaps: list[str] = []
        #: The exercises that ran out of time in any attempt but a trial.
        self.ran_out: set[str] = set()
        self._were_wrong: set[str] = set()
        self._failed_runs: dict[str, ExerciseRun] = {}
        self._answer = answer
        self._examiner = examiner
        self._compared: set[str] = set()  # the exercises with one right result for a call

    def with_failed_helpers_replaced(
        self, earlier: list[ExerciseResult], exercise: Exercise, how: Loading
    ) -> LoadedRun:
        culprits = self._failed_helpers(earlier, exercise, how)
        names = [result.name for result in culprits]
        if not culprits or not self._answer.has_reference:
            own = self._attempt(exercise, how)[0]
            certain = [r.name for r in self._helpers(culprits, exercise, Loading())]
            if certain and own.run.problem and own.run.result.status != "not_implemented":
                own.run.result.hint = f"Fix {listed(certain)} first: this exercise builds on it."
            return own
        helped, stand_ins = self._attempt(exercise, how, names)
        if helped.run.problem and self._imitate(stand_ins):
            helped = max(helped, self._attempt(exercise, how, names)[0], key=lambda one: one.score)
            if helped.run.problem:
                self._answer.imitated.clear()
        # The score is then settled. A look tells whether the student's helpers would have done,
        # but waiting for the same endless loop a second time teaches nothing.
        if not helped.run.problem and (
            any(result.status == "timeout" for result in culprits)
            or self._attempt(exercise, how, (), _LOOK_SHARE_OF_TIME)[0].run.problem
        ):
            return helped
        own = self._attempt(exercise, how)[0]
        if not own.run.problem:
            return own
        if helped.run.result.status == "timeout" and own.run.result.status != "timeout":
            if cured := self._test_by_test(exercise, how, names):
                return cured
            self.gaps.append(
                f"`{exercise.name}` ran out of time when it was tried with a correct "
                f"{listed(f'`{name}`' for name in names)}. It may be right, and only make very "
                "many calls. The staff are told, and can give it its points."
            )
        # The stand-in may have been handed objects, which is no fault of the answer's.
        failure = helped.run.result.failure
        if failure and _ABOUT_OBJECTS.search(failure.message) and passes_objects(self._answer.week):
            return max(own, helped, key=lambda attempt: attempt.score)
        return max(helped, own, key=lambda attempt: attempt.score)

    def failed_helpers(self, earlier: list[ExerciseResult], name: str) -> list[str]:
        exercise = self._examiner.suite.exercises[name]
        return [result.name for result in self._failed_helpers(earlier, exercise, Loading())]

    def with_all_helpers_replaced(
        self, earlier: list[ExerciseResult], exercise: Exercise, failed: LoadedRun
    ) -> LoadedRun:
        """A helper may be wrong where its own tests do not look. Only a full cure counts."""
        result, how = failed.run.result, failed.how
        if not self._answer.has_reference or result.status == "not_implemented":
            return failed
        helpers = self._helpers(earlier, exercise, Loading())
        # Where many answers are right, the reference's could hide a fault of the caller's.
        suspects = [r.name for r in helpers if r.is_fine and r.name in self._compared]
        if not suspects:
            return failed
        names = [*suspects, *(r.name for r in helpers if not r.is_fine)]
        tests = zip(exercise.tests, result.checks, strict=False)  # the last may be for the rules
        first = exercise._replace(tests=[next(test for test, check in tests if not check.passed)])
        if exercise.name in self._examiner.stateful:  # one test may need those before it
            first = exercise
        if self._attempt(first, how, names, _LOOK_SHARE_OF_TIME)[0].run.problem:
            return failed
        helped, stand_ins = self._attempt(exercise, how, names)
        used = [one for one in stand_ins if one.used and one.__name__ in suspects]
        if helped.run.problem or not used:
            return failed
        self.gaps.append(self._gap(exercise.name, used, how))
        return helped

    def _imitate(self, stand_ins: list[StandIn]) -> bool:
        """A caller may count on its own helper's lists, where the reference gives arrays."""
        imitated = self._answer.imitated
        before = len(imitated)
        for one in stand_ins:
            if one.is_unlike(model := _first_result(self._failed_runs.get(one.__name__))):
                imitated[one.__name__] = model
        return len(imitated) > before

    def _test_by_test(self, exercise: Exercise, how: Loading, names: list[str]) -> LoadedRun | None:
        """Each call to a stand-in is a journey, and tens of thousands use up the time.

        So each test gets the whole of it. Only a full cure counts.
        """
        examiner, runs = self._examiner, []
        together = exercise.name in (*examiner.stateful, *examiner.rules)
        if together or len(exercise.tests) < 2 or self._answer.task.share_of_time < 1:
            return None
        for test in exercise.tests:
            runs.append(self._attempt(exercise._replace(tests=[test]), how, names)[0])
            if runs[-1].run.problem:
                return None
        result, *others = (one.run.result for one in runs)
        for other in others:
            result.checks += other.checks
            result.metrics += other.metrics
            result.data_of += [one for one in other.data_of if one not in result.data_of]
            result.replaced += [one for one in other.replaced if one not in result.replaced]
        result.score = result.max_score = exercise.points
        return runs[0]

    def _failed_helpers(
        self, earlier: list[ExerciseResult], exercise: Exercise, how: Loading
    ) -> list[ExerciseResult]:
        failed = [result for result in earlier if not result.is_fine]
        # An object that a test builds can call any of them.
        return failed and self._helpers(failed, exercise, how, passes_objects(self._answer.week))

    def _helpers(
        self, earlier: list[ExerciseResult], exercise: Exercise, how: Loading, widely: bool = False
    ) -> list[ExerciseResult]:
        owner = exercise.name.partition(".")[0]
        reached = {*self._answer.uses(exercise.name, how), owner}
        if widely:
            reached.update(result.name.partition(".")[0] for result in earlier)
        helpers = (r for r in earlier if r.name.partition(".")[0] in reached and r.name != owner)
        return [r for r in helpers if self._may_replace(r.name, exercise.name)]

    def _may_replace(self, helper: str, exercise: str) -> bool:
        week, rules = self._answer.week, self._examiner.rules
        if exercise in rules and not rules[exercise].trusts(helper, rules.get(helper)):
            return False
        # A variable's right value is the answer itself, so it is never lent.
        return not self._is_variable(helper) and not file_of(week, helper)

    def _is_variable(self, name: str) -> bool:
        return self._answer.has_reference and is_variable(self._answer.week, name)

    def _attempt(
        self,
        exercise: Exercise,
        how: Loading,
        replaced: Sequence[str] = (),
        share_of_time: float = 1.0,
    ) -> tuple[LoadedRun, list[StandIn]]:
        rules = self._examiner.rules.get(exercise.name)
        attempt, running = self._run(exercise, how, replaced, share_of_time, rules)
        if rules:
            breach = running.connection.breach
            if may_be_the_watchers_doing(attempt.run.result) and not (breach and rules.cost == 1):
                attempt, running = self._run(exercise, how, replaced, share_of_time, None)
            attempt = attempt._replace(run=held_to_rules(attempt.run, rules, breach))
        return attempt, running.stand_ins

    def _run(
        self,
        exercise: Exercise,
        how: Loading,
        replaced: Sequence[str],
        share_of_time: float,
        rules: Rules | None,
    ) -> tuple[LoadedRun, Running]:
        answer, name = self._answer, exercise.name

        def if_it_passes(running: Running) -> tuple[ExerciseRun, Running] | None:
            run = self._examine(exercise, running, thorough=False)
            return None if run.problem else (run, running)

        scored = share_of_time == 1
        # An earlier exercise could have left behind a way round the rules.
        shares = scored and name not in self._examiner.rules
        # And a trial that failed would leave such tests changed for the run that counts.
        shares &= name not in self._examiner.stateful
        if shares and (passed := answer.on_trial(name, how, if_it_passes, replaced)):
            run, running = passed
        else:
            with answer.running(name, how, replaced, share_of_time, rules, scored) as running:
                run = self._examine(exercise, running, scored and answer.task.thorough, not scored)
            if run.result.status == "timeout":
                self.ran_out.add(name)
            if run.problem and scored:
                self._failed_runs[name] = run
        if replaced:
            run.result.replaced = [one.__name__ for one in running.stand_ins if one.used]
        if run.asked:
            self._compared.add(exercise.name)
        return LoadedRun(run, how, running.loaded), running

    def _examine(
        self, exercise: Exercise, running: Running, thorough: bool, is_a_look: bool = False
    ) -> ExerciseRun:
        student = running.connection
        run = self._examiner.attempt(exercise, student, thorough, is_a_look)
        if self._answer.task.timed and not student.stopped:
            self.cpu_seconds = float(student.request(protocol.CPU_USED))
        name = exercise.name
        if run.result.status == "failed" and not running.stand_ins:
            self._were_wrong.add(name)
        elif name in self._were_wrong and not run.problem and self._is_variable(name):
            # The whole file may have put it right. Or it takes each run for one more guess.
            self.gaps.append(
                f"`{name}` was wrong in one run of the file, and right in another. It has its "
                "points, and the staff are told. Give it one value, on one line."
            )
        return run

    def _gap(self, caller: str, used: list[StandIn], how: Loading) -> str:
        """Put to the student's own helpers the calls that the reference answered for them."""
        oracle, seed = self._examiner.oracle, self._examiner.seed
        tail = f"`{caller}` is right, and has its points. The staff are told of this gap."
        for stand_in in used:
            name = stand_in.__name__
            with self._answer.running(name, how, scored=False) as running:
                trial = Trial(running.connection, oracle, seed, name, "", _HELPER_TEST_NUMBER)
                error = trial.follow([Case(*c, RTOL, ATOL, False) for c in stand_in.answered])
                problem = judge(trial, error, "")
            if problem:
                failure = problem.failure()
                return (
                    f"`{name}` passed its own tests, but is wrong on a call that `{caller}` makes: "
                    f"`{shorten(failure.call, 1500)}`. {failure.message.rstrip('.')}. {tail}"
                )
        names = listed((f"`{one.__name__}`" for one in used), "or")
        return (
            f"`{caller}` fails with your {names}, and passes with a correct one. The values "
            f"agree, so check the type of what it returns, and that it leaves its arguments as "
            f"they were. {tail}"
        )


def _first_result(run: ExerciseRun | None) -> object:
    """Of the first call in its tests that gave plain data."""
    logs = [*(log for _, log in run.asked), *(log for log, _ in run.uncompared)] if run else []
    for step in (step for log in logs for step in log):
        with contextlib.suppress(WireError):
            match read(step.request)[0], values.decode(step.reply, values.only_data):
                case protocol.CALL, (str(protocol.RETURNED), value, _):
                    return value
    return None
