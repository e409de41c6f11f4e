"""A worker's examiner, under a watchdog: a hostile answer can make even a comparison slow."""

import contextlib
import importlib
import itertools
import signal
import sys
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.collection import with_suite
from autograder.marking.exercise import Examiner
from autograder.records import Failure
from autograder.sandbox.faults import Stopped
from autograder.sandbox.launch import can_fork
from autograder.sandbox.supervise import Send, in_a_fork

T = TypeVar("T")


class _End(NamedTuple):
    """A fork's last word. An exit code would not do, since a test can exit with any."""

    error: BaseException | None
    imported: list[str]
    learnt: dict[Hashable, Any]


class WatchedExaminer:
    """For one seed. Nothing carries over from one use to the next."""

    def __init__(self, week: Week, tests: Path, bare: Examiner) -> None:
        self.bare = bare
        #: What holds for every student, and so is worked out once, even if in a fork.
        self.learnt: dict[Hashable, Any] = {}
        self._tests = tests
        self._libraries = {"autograder", "numpy", "pandas", *week.libraries}
        self._seconds_each = 3 * week.limits.cpu_seconds + 2

    def gather(
        self,
        count: int,
        produce: Callable[[Examiner, list[T]], Iterable[T]],
        lost: Callable[[int, BaseException], T | None],
        runs_tests: bool = True,
    ) -> list[T]:
        """`count` items, whatever stops them. `produce` goes on from the items that it is given.

        `lost` is told the place of the item that was stopped, and why. It gives one to put there,
        or None to begin again, so that it makes no difference that it was stopped.
        """
        items: list[T] = []

        def go_on(examiner: Examiner) -> Iterable[T]:
            return produce(examiner, list(items))

        while len(items) < count:
            done, error = self.run(go_on, runs_tests)
            items.extend(done)
            if error and len(items) < count:
                item = lost(len(items), error)
                items = [] if item is None else [*items, item]
        return items

    def run(
        self, produce: Callable[[Examiner], Iterable[T]], runs_tests: bool = True
    ) -> tuple[list[T], BaseException | None]:
        """What `produce` gave, and what stopped it early."""
        if can_fork() and runs_tests:
            return self._forked(produce)
        items: list[T] = []
        if can_fork():
            return items, self._timed(produce, items.append)
        try:
            with_suite(
                self._tests, lambda suite: items.extend(produce(self.bare._replace(suite=suite)))
            )
        except Exception as error:
            return items, error
        return items, None

    def _forked(
        self, produce: Callable[[Examiner], Iterable[T]]
    ) -> tuple[list[T], BaseException | None]:
        imported, known = set(sys.modules), len(self.learnt)

        def work(send: Send) -> None:
            error = self._timed(produce, send)
            modules = [name for name in sys.modules if name not in imported]
            send(_End(error, modules, dict(itertools.islice(self.learnt.items(), known, None))))

        items, code, _ = in_a_fork(work)
        if items and isinstance(end := items[-1], _End):
            _import_libraries(end.imported, self._libraries)
            self.learnt |= end.learnt
            return items[:-1], end.error
        if code == -signal.SIGVTALRM:
            return items, _too_slow_to_check()
        return items, GraderError(f"The process that ran the tests died (exit code {code}).")

    def _timed(
        self, produce: Callable[[Examiner], Iterable[T]], deliver: Callable[[T], None]
    ) -> BaseException | None:
        def renew() -> None:
            """A slow test is run for each attempt, which is no fault of the answer's."""
            if signal.getitimer(signal.ITIMER_PROF)[0]:
                _set_clocks(self._seconds_each)

        signal.signal(signal.SIGPROF, _interrupt)
        try:
            _set_clocks(self._seconds_each)
            for item in produce(self.bare._replace(before_attempt=renew)):
                deliver(item)
                _set_clocks(self._seconds_each)
        except BaseException as error:
            return error
        finally:
            _set_clocks(0)
        return None


def _import_libraries(modules: list[str], libraries: set[str]) -> None:
    """What one fork had to import, the next need not. A suite's own modules may hold state."""
    for name in modules:
        if name.partition(".")[0] in libraries:
            with contextlib.suppress(ImportError):  # not every name in sys.modules is a file's
                importlib.import_module(name)


def _set_clocks(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 2 * seconds)  # fatal, even inside C code


def _too_slow_to_check() -> Stopped:
    message = (
        "Checking your answer took too long. Is it far larger, or far busier, than it should be?"
    )
    return Stopped("timeout", Failure(message))


def _interrupt(*_: object) -> NoReturn:
    raise _too_slow_to_check()
