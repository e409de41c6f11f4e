"""Run the tests on the reference first: one that it fails is our fault, and no student's."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.collection import Exercise, describe_fault, place_of
from autograder.marking.credit import PartCredit
from autograder.marking.data_files import find_data
from autograder.marking.exercise import Examiner
from autograder.marking.memory import Memory
from autograder.marking.oracle import LiveOracle
from autograder.marking.rules import Rules, place_of_rules
from autograder.marking.suite_state import suite_state
from autograder.marking.tasks import solution_files
from autograder.marking.trial import Case
from autograder.marking.verdict import Problem
from autograder.marking.watchdog import WatchedExaminer
from autograder.marking.watching import tried_on_reference
from autograder.sandbox.faults import StudentError


class _Learnt(NamedTuple):
    """All that comes back from the fork."""

    fault: str
    replies: dict[bytes, bytes]
    scripts: dict[int, list[Case]]
    rules: dict[str, Rules]
    stateful: set[str]


def rehearse(
    week: Week,
    watched: WatchedExaminer,
    oracle: LiveOracle,
    names: list[str],
    memory: Memory | None,
) -> dict[str, str]:
    """Each exercise's fault, or "". The oracle keeps the replies, and the examiner the scripts."""
    scripts, rules, stateful = watched.bare.scripts, watched.bare.rules, watched.bare.stateful
    assert scripts is not None and isinstance(rules, dict) and isinstance(stateful, set)

    def produce(examiner: Examiner, done: list[_Learnt]) -> Iterator[_Learnt]:
        examiner = examiner._replace(data=find_data(week, solution_files(week)))
        for name in names[len(done) :]:
            exercise, reference = examiner.suite.exercises[name], oracle.load(name)
            before = suite_state(items := [test.item for test in exercise.tests])
            result, _, problem, *_ = examiner.attempt(exercise, reference)
            reference.link.close()
            changed = {name} if suite_state(items) != before else set()
            # A reference that falls short on a scale is for `verify`: the test still works.
            broken = problem and not isinstance(problem.error, PartCredit)
            fault = _fault(week, exercise, problem) if problem and broken else result.fault
            own = {}
            if name in rules and not fault:
                try:
                    own[name] = tried_on_reference(week, examiner, oracle, exercise, rules[name])
                except GraderError as error:
                    fault = f"{place_of_rules(exercise)}: {error}"
            yield _Learnt(fault, oracle.known, scripts, own, changed)

    def lost(place: int, error: BaseException) -> _Learnt:
        return _Learnt(f"On the reference: {error}", {}, {}, {}, set())

    key = f"rehearsal of {names}"
    if recalled := memory and memory.recall(key, _Learnt):
        learnt = [recalled] * len(names)
    else:
        learnt = watched.gather(len(names), produce, lost)
    for one in learnt:
        oracle.known.update(one.replies)
        scripts.update(one.scripts)
        rules.update(one.rules)
        stateful.update(one.stateful)
    # A fault may be the machine's, so it is looked for again.
    if memory and not recalled and not any(one.fault for one in learnt):
        own = {name: rules[name] for name in names if name in rules}
        memory.keep(key, _Learnt("", oracle.known, scripts, own, stateful))
    return {name: one.fault for name, one in zip(names, learnt, strict=True)}


def _fault(week: Week, exercise: Exercise, problem: Problem) -> str:
    test = next(test for test in exercise.tests if test.title == problem.test)
    cause = describe_fault(problem.error, week.hidden, place_of(test.item))
    whose = "reference" if isinstance(problem.error, StudentError) else "test"
    if problem.status == "not_implemented":
        whose = "name, or add it to the reference"
    return f"The reference fails {test.item.name}. {cause} Fix the {whose}."
