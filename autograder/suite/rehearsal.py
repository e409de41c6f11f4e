"""Run the tests on the reference first: one that it fails is our fault, and no student's."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.course import Week
from autograder.sandbox.faults import StudentError
from autograder.suite.attempt import Bench
from autograder.suite.collection import Exercise, describe_fault, place_of
from autograder.suite.oracle import LiveOracle
from autograder.suite.trial import Case
from autograder.suite.verdict import Problem
from autograder.suite.watched import WatchedBench


class _Learnt(NamedTuple):
    """All that comes back from the fork."""

    fault: str
    replies: dict[bytes, bytes]
    scripts: dict[int, list[Case]]


def rehearse(
    week: Week, watched: WatchedBench, oracle: LiveOracle, names: list[str]
) -> dict[str, str]:
    """Each exercise's fault, or "". The oracle keeps the replies, and the bench the scripts."""
    faults: dict[str, str] = {}
    scripts = watched.bare.scripts
    assert scripts is not None

    def produce(bench: Bench) -> Iterator[_Learnt]:
        for name in names[len(faults) :]:
            exercise, reference = bench.suite.exercises[name], oracle.load(name)
            problem = bench.attempt(exercise, reference).problem
            reference.link.close()
            yield _Learnt(_fault(week, exercise, problem) if problem else "", oracle.known, scripts)

    while len(faults) < len(names):
        done, error = watched.run(produce)
        for learnt in done:
            faults[names[len(faults)]] = learnt.fault
            oracle.known.update(learnt.replies)
            scripts.update(learnt.scripts)
        if error:
            faults[names[len(faults)]] = f"On the reference: {error}"
    return faults


def _fault(week: Week, exercise: Exercise, problem: Problem) -> str:
    test = next(test for test in exercise.tests if test.title == problem.test)
    cause = describe_fault(problem.error, week.hidden, place_of(test.item))
    whose = "reference" if isinstance(problem.error, StudentError) else "test"
    if problem.status == "not_implemented":
        whose = "name, or add it to the reference"
    return f"The reference fails {test.item.name}. {cause} Fix the {whose}."
