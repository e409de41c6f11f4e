"""Run the tests on the reference first: one that it fails is our fault, and no student's."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.course import Week
from autograder.marking.collection import Exercise, describe_fault, place_of
from autograder.marking.exercise import Examiner
from autograder.marking.oracle import LiveOracle
from autograder.marking.trial import Case
from autograder.marking.verdict import Problem
from autograder.marking.watched import WatchedExaminer
from autograder.sandbox.faults import StudentError


class _Learnt(NamedTuple):
    """All that comes back from the fork."""

    fault: str
    replies: dict[bytes, bytes]
    scripts: dict[int, list[Case]]


def rehearse(
    week: Week, watched: WatchedExaminer, oracle: LiveOracle, names: list[str]
) -> dict[str, str]:
    """Each exercise's fault, or "". The oracle keeps the replies, and the examiner the scripts."""
    faults: dict[str, str] = {}
    scripts = watched.bare.scripts
    assert scripts is not None

    def produce(examiner: Examiner) -> Iterator[_Learnt]:
        for name in names[len(faults) :]:
            exercise, reference = examiner.suite.exercises[name], oracle.load(name)
            problem = examiner.attempt(exercise, reference).problem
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
