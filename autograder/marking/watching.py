"""Run an exercise's tests under its rules."""

import contextlib
from collections.abc import Mapping

from msgspec.structs import replace

from autograder.child.rules.watcher import Watch
from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.collection import Exercise
from autograder.marking.data_files import file_of, find_data
from autograder.marking.exercise import Examiner, ExerciseRun
from autograder.marking.oracle import LiveOracle
from autograder.marking.rules import Breach, Rules, apply_rules, breach_failure, unknown_name
from autograder.marking.stubs import is_variable
from autograder.marking.tasks import solution_files
from autograder.marking.verdict import Problem
from autograder.records import ExerciseResult
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped, StudentError
from autograder.wire import protocol


def start_watching(answer: Connection, watch: Watch) -> None:
    try:
        answer.request(protocol.WATCH, tuple(watch))
    except StudentError as error:  # an answer that cannot be watched must not go on unwatched
        answer.stopped = Stopped("error", error.failure)
    except Stopped:
        pass  # the first test will meet it again


def may_be_the_watchers_doing(result: ExerciseResult) -> bool:
    """Watching takes time and stack. That must cost nothing, so the tests are then run without."""
    too_deep = result.failure and result.failure.message.startswith("RecursionError")
    return result.status == "timeout" or bool(too_deep)


def held_to_rules(run: ExerciseRun, rules: Rules, breach: Breach) -> ExerciseRun:
    if apply_rules(run.result, rules, breach) and not run.problem:
        return run._replace(problem=Problem(AssertionError(), [], ""))
    return run


def tried_on_reference(
    week: Week, examiner: Examiner, oracle: LiveOracle, exercise: Exercise, rules: Rules
) -> Rules:
    """With the reference's steps in these tests. A GraderError says what the author must mend."""
    if is_variable(week, exercise.name) or file_of(week, exercise.name):
        raise GraderError(f"{exercise.name} is no function, so it cannot have @rules.")
    if problem := unknown_name(rules):
        raise GraderError(problem)
    examiner = examiner._replace(data=find_data(week, solution_files(week)))
    reference = oracle.load_watched(exercise.name)
    with contextlib.closing(reference.link):
        start_watching(reference, rules.watch(week, exercise.name))
        examiner.attempt(exercise, reference)
        steps = int(reference.request(protocol.WATCH, None))
    if reference.breach:
        failure = breach_failure(rules, reference.breach)
        raise GraderError(
            f"the reference breaks a rule of {exercise.name}, at solutions/{week.name}/"
            f"{failure.location}: `{failure.source_line}`. {failure.message.partition('. ')[0]}. "
            "Rewrite that line, or drop the rule.".replace("..", ".")
        )
    return replace(rules, steps=steps)


def for_public_tests(
    week: Week, examiner: Examiner, oracle: LiveOracle, hidden: Mapping[str, Rules]
) -> dict[str, Rules]:
    """The hidden suite's rules, with the reference's steps in the examiner's own tests."""
    exercises = examiner.suite.exercises
    return {
        name: tried_on_reference(week, examiner, oracle, exercises[name], rules)
        for name, rules in hidden.items()
        if name in exercises
    }
