"""Suites under plain `pytest`: hidden ones run on the reference, public ones on the stub's file."""

from pathlib import Path

import pytest

from autograder.child.prepare import prepare
from autograder.course import find_course, load_course
from autograder.errors import InputError
from autograder.sandbox.connection import Connection
from autograder.sandbox.local import LocalLink
from autograder.suite.collection import exercise_of
from autograder.suite.feedback import failure_text
from autograder.suite.oracle import LiveOracle
from autograder.suite.tasks import PUBLIC_SEED
from autograder.suite.trial import Trial
from autograder.suite.verdict import judge
from autograder.wire import protocol


def start_trial(item: pytest.Item) -> Trial:
    folder = Path(item.path).parent
    try:
        course = load_course(find_course(folder) or folder)
        week = course.week(folder.name)
    except InputError as error:
        pytest.fail(str(error), pytrace=False)
    exercise, _ = exercise_of(item)
    public = folder == week.assignment
    file = week.stub if public else week.reference
    plan = prepare({file.name: file.read_bytes()}, week.id, [exercise], f"{file.parent}/").plan
    student = Connection(LocalLink())
    item.addfinalizer(student.link.close)
    student.request(protocol.LOAD, plan, exercise, week.libraries, {}, float("inf"))
    seed = f"{PUBLIC_SEED if public else course.settings.seed} {week.id}"
    return Trial(student, LiveOracle(week, [exercise]), seed, exercise, item.name, 1)


def fail_if_wrong(trial: Trial) -> None:
    __tracebackhide__ = True
    if problem := judge(trial, None, ""):
        raise AssertionError(failure_text(problem.failure()))
