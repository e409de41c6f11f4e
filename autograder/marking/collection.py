"""Collect a suite once with pytest, and run its tests as often as they are needed."""

import contextlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import pytest

from autograder.authoring.decorators import EXERCISE_MARK, RULES_MARK, Drawing
from autograder.errors import GraderError
from autograder.marking import fixtures
from autograder.marking.suite_state import saved_state
from autograder.marking.trial import Trial

T = TypeVar("T")

RETURNS_A_VALUE = (
    "returns a value, which would pass it whatever the value is. Use `assert`, or "
    "`credit(share, message)` for part of the points."
)
_UNUSED_PLUGINS = (
    "cacheprovider capture doctest faulthandler junitxml logging pastebin stepwise terminal "
    "terminalprogress setuponly setupplan threadexception unraisableexception warnings debugging "
    "unittest legacypath subtests"
)


class Test(NamedTuple):
    item: pytest.Item
    number: int
    title: str
    points: float


class Exercise(NamedTuple):
    name: str
    tests: list[Test]
    drawings: list[Drawing]

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.tests), 6)


class Suite:
    def __init__(self, items: list[pytest.Item], driver: "_Driver") -> None:
        self._driver = driver
        self._put_back: dict[str, Callable[[], None]] = {}
        self._plain = {item: made for item in items if (made := _plain_fixtures(item)) is not None}
        self.exercises: dict[str, Exercise] = {}
        cases = Counter(item.nodeid.partition("[")[0] for item in items)
        for number, item in enumerate(items, 1):
            name, points = exercise_of(item)
            share = points / cases[item.nodeid.partition("[")[0]]
            exercise = self.exercises.setdefault(name, Exercise(name, [], []))
            exercise.tests.append(Test(item, number, _title(item), share))
        for module in dict.fromkeys(getattr(item, "module", None) for item in items):
            for drawing in vars(module).values():
                if isinstance(drawing, Drawing):
                    if drawing.exercise not in self.exercises:
                        line = drawing.draw.__code__.co_firstlineno
                        raise GraderError(
                            f"{inspect.getfile(drawing.draw)}, line {line}: no test is for "
                            f"{drawing.exercise!r}. Check the name in @picture."
                        )
                    self.exercises[drawing.exercise].drawings.append(drawing)

    def rewind(self, name: str) -> None:
        """Give an exercise's tests their modules as they first found them."""
        if name in self._put_back:
            while next(reversed(self._put_back)) != name:  # later ones must see what it now leaves
                self._put_back.popitem()
            self._put_back[name]()
        else:
            self._put_back[name] = saved_state(test.item for test in self.exercises[name].tests)

    def run(self, test: Test, trial: Trial) -> BaseException | None:
        """Whatever the test raised. None is positive proof that it ran to its end."""
        driver, item = self._driver, test.item
        driver.error, driver.called = None, False
        item.stash[fixtures.TRIAL] = trial
        if item in self._plain:
            driver.error, driver.called = _call(item, self._plain[item]), True
        else:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        del item.stash[fixtures.TRIAL]
        return driver.error or (None if driver.called else GraderError(f"{item.name} did not run."))


def _plain_fixtures(item: Any) -> dict[str, Callable[[Any], Any]] | None:
    """What makes each argument, if pytest would do nothing for this test but call it with them."""
    marks = {mark.name for mark in item.iter_markers()}
    has_hooks = item.config.pluginmanager._conftest_plugins
    if type(item) is not pytest.Function or item.cls or has_hooks:
        return None
    info, makers = item._fixtureinfo, {}
    for name in set(item.fixturenames) - {"request"}:
        found = info.name2fixturedefs.get(name)
        if not found or found[-1].func.__module__ != fixtures.__name__:
            return None
        if found[-1].argnames != ("request",):
            return None
        makers[name] = found[-1].func
    is_plain = marks <= {EXERCISE_MARK, RULES_MARK} and makers.keys() == set(info.argnames)
    return {name: makers[name] for name in info.argnames} if is_plain else None


def _call(item: Any, makers: dict[str, Callable[[Any], Any]]) -> BaseException | None:
    """pytest's own steps take longer than most tests do."""
    request = SimpleNamespace(node=item)
    try:
        _strictly(item, item.obj, {name: make(request) for name, make in makers.items()})
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return error
    return None


def _strictly(item: pytest.Item, function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    """pytest passes a test that returns its verdict, or a score, whatever that is."""
    if function(**arguments) is not None:
        raise GraderError(f"{place_of(item)}: {item.name} {RETURNS_A_VALUE}")


def with_suite(path: Path, use: Callable[[Suite], T]) -> T:
    """Call `use` inside a pytest session that has collected the tests at `path`."""
    driver = _Driver(use)
    folder = str(path if path.is_dir() else path.parent)
    _forget_bytecode(Path(folder))
    arguments = [str(path), "--rootdir", folder, "--confcutdir", folder, "-c", os.devnull]
    arguments += [
        "--import-mode=importlib",
        "--assert=plain",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            patch.delenv(name, raising=False)
        try:
            code = pytest.main(arguments, [fixtures, driver])
        finally:  # so that the next session imports the suite afresh
            for name, module in list(sys.modules.items()):
                if name.startswith(("test_", "conftest")) and folder in repr(module):
                    del sys.modules[name]
    if driver.failure:
        raise driver.failure
    if not driver.results:
        raise GraderError(
            f"pytest could not load {path} ({code!r}). Run `pytest {path}` to see why."
        )
    result: T = driver.results[0]
    return result


def _forget_bytecode(folder: Path) -> None:
    """Python would miss an edit that kept a file's size and second, and run the old tests."""
    for source in folder.glob("*.py"):
        with contextlib.suppress(OSError):
            os.remove(importlib.util.cache_from_source(str(source)))


def exercise_of(item: pytest.Item) -> tuple[str, float]:
    mark = item.get_closest_marker(EXERCISE_MARK)
    if not mark:
        raise GraderError(
            f'{place_of(item)}: {item.name} needs an @exercise("name") line above it.'
        )
    return mark.args[0], mark.args[1]


def place_of(item: pytest.Item) -> str:
    return f"{item.path}, line {(item.location[1] or 0) + 1}"


def describe_fault(error: BaseException, folder: Path, otherwise: str) -> str:
    """For staff: the innermost line under `folder` that led to an exception, and the exception."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(f.filename, f.lineno) for f in frames if f.filename.startswith(str(folder))]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    place = "{}, line {}".format(*places[-1]) if places else otherwise
    return f"{place}: {_explained(error)}"


def _explained(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        ours = "compare, student, reference, rng, credit, handed_in, student_id"
        return f"there is no fixture {error.argname!r}. Ours are {ours}."
    text = f"{type(error).__name__}: {error}".removesuffix(".") + "."
    if isinstance(error, ModuleNotFoundError) and "this course allows" in text:
        return f"{text} To allow it, add it to `libraries` in course.yaml."
    if isinstance(error, ModuleNotFoundError):
        return (
            f"{text} Check the name, or install it. Only a hidden suite can import a module beside "
            "it, at the top of its file. The `student` and `reference` fixtures reach the answers."
        )
    if isinstance(error, TypeError) and "'Handle'" in text:
        return f"{text} That is an object in the sandbox: do this step in a scenario."
    if isinstance(error, FileNotFoundError):
        return f'{text} Name a file beside the test as Path(__file__).with_name("...").'
    return text


def _title(item: pytest.Item) -> str:
    summary = (inspect.getdoc(getattr(item, "function", None)) or "").partition("\n")[0]
    name, bracket, case = item.name.partition("[")
    title = summary or name.removeprefix("test_").replace("_", " ").capitalize()
    return f"{title} ({case[:-1]})" if bracket else title


class _Driver:
    def __init__(self, use: Callable[[Suite], Any]) -> None:
        self.error: BaseException | None = None
        self.called = False
        self.results: list[Any] = []
        self.failure: BaseException | None = None
        self._use = use

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        report = yield
        if not report.passed and not self.failure:
            error = getattr(getattr(report, "call", None), "excinfo", None)
            cause = (error.value.__cause__ or error.value) if error else Exception(report.longrepr)
            folder = collector.config.rootpath
            self.failure = GraderError(describe_fault(cause, folder, str(collector.path)))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.failure:
                self.results.append(self._use(Suite(session.items, self)))
        except BaseException as failure:
            self.failure = failure
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, Any, Any]:
        function = pyfuncitem.obj

        def strictly(**fixtures: Any) -> None:
            pyfuncitem.obj = function
            _strictly(pyfuncitem, function, fixtures)

        pyfuncitem.obj = strictly
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """No traceback is rendered: that is slow, and would show the test's source."""
        self.called |= call.when == "call"
        if call.excinfo:
            self.error = self.error or call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)
