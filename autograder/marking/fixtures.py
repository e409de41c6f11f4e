"""The fixtures that a test can ask for, the same for the grader and for plain `pytest`.

pytest loads this wherever the package is installed, so it imports the rest only when it is used.
"""

import sys
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder.authoring.decorators import EXERCISE_MARK, RULES_MARK

if TYPE_CHECKING:
    from autograder.marking.trial import Trial

#: The grader puts the trial on the test's item.
TRIAL = pytest.StashKey["Trial"]()
#: Plain pytest has no grader, so its plugin says how to make one.
START_TRIAL = pytest.StashKey[Callable[[pytest.Item], "Trial"]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{EXERCISE_MARK}(name, points): the exercise of a test")
    config.addinivalue_line("markers", f"{RULES_MARK}: what an answer to the exercise may not do")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    """A hidden suite can import the modules beside it. No other week, and no answer, sees them."""
    folder = collector.path.parent
    if not (isinstance(collector, pytest.Module) and folder.match("tests/hidden/week*")):
        return (yield)
    before = set(sys.modules)
    sys.path.append(str(folder))
    try:
        return (yield)
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if file.is_relative_to(folder) and file != collector.path:
                del sys.modules[name]


def _trial(item: Any) -> "Trial":
    if TRIAL not in item.stash:
        item.stash[TRIAL] = item.config.stash[START_TRIAL](item)
    trial: Trial = item.stash[TRIAL]
    return trial


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The student's module."""
    return _trial(request.node).student.module


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    """The reference's module."""
    return _trial(request.node).oracle.module


@pytest.fixture
def compare(request: pytest.FixtureRequest) -> Any:
    """Call the exercise on the student and on the reference, and compare by value."""
    from autograder.marking.trial import Compare

    return Compare(_trial(request.node))


@pytest.fixture
def credit(request: pytest.FixtureRequest) -> Any:
    """Give part of the test's points: `credit(share, message)` or `credit.metric(...)`."""
    trial = _trial(request.node)
    trial.needs_pytest = True
    return trial.credit


@pytest.fixture
def handed_in(request: pytest.FixtureRequest, credit: Any) -> Any:
    """The data files that the week lists under `hand_in`."""
    from autograder.marking.handed_in import HandedIn

    return HandedIn(_trial(request.node).data, credit)


@pytest.fixture
def student_id(request: pytest.FixtureRequest) -> str:
    """The student's STUDENT_ID, from which their own data is made. Its owner is checked later."""
    trial = _trial(request.node)
    claimed = trial.student.module.STUDENT_ID
    text = str(claimed) if type(claimed) in (str, int) else ""
    assert text.strip() and len(text) <= 200, 'Set STUDENT_ID to your id, in quotes: "s1234".'
    trial.data_of.append(text)
    return text


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A generator that depends on the course's seed, the week and the test's name alone."""
    return _trial(request.node).generator()
