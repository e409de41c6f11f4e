"""Run tests under a watchdog: a hostile answer can make even a comparison slow."""

import contextlib
import importlib
import os
import pickle
import resource
import signal
import sys
from collections.abc import Callable, Iterable
from typing import NoReturn, TypeVar

from autograder.child.confinement.linux import die_with_parent, memory_file
from autograder.errors import GraderError
from autograder.records import Failure
from autograder.sandbox.faults import Stopped

T = TypeVar("T")

_MEMORY_BYTES = 4 << 30
_LIBRARIES = ("autograder", "numpy", "pandas")
_FINISHED = 77  # not 0, which a test could also exit with


def too_slow_to_check() -> Stopped:
    message = (
        "Checking your answer took too long. Is it far larger, or far busier, than it should be?"
    )
    return Stopped("timeout", Failure(message))


def limit_memory() -> None:
    ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
    if ceiling == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, ceiling))


def in_place(
    produce: Callable[[], Iterable[T]], seconds_each: float
) -> tuple[list[T], BaseException | None]:
    """What `produce` gave, and what stopped it early."""
    items: list[T] = []
    return items, _watched(produce, seconds_each, items.append)


def in_a_fork(
    produce: Callable[[], Iterable[T]], seconds_each: float
) -> tuple[list[T], BaseException | None]:
    """The same, and nothing carries over to the next student. Both processes are trusted."""
    parent, imported = os.getpid(), set(sys.modules)
    with open(memory_file(), "w+b", buffering=0) as mailbox:

        def post(item: object) -> None:
            mailbox.write(pickle.dumps(item))

        if not (pid := os.fork()):
            code = 1
            try:
                die_with_parent(parent)
                error = _watched(produce, seconds_each, post)
                post((error, [name for name in sys.modules if name not in imported]))
                code = _FINISHED
            finally:
                os._exit(code)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        size = mailbox.tell()
        mailbox.seek(0)
        items = []
        while mailbox.tell() < size:
            items.append(pickle.load(mailbox))
    if code == _FINISHED:
        error, modules = items.pop()
        _import_libraries(modules)
        return items, error
    if code == -signal.SIGVTALRM:
        return items, too_slow_to_check()
    return items, GraderError(f"The process that ran the tests died (exit code {code}).")


def _import_libraries(modules: list[str]) -> None:
    """What one fork had to import, the next need not. A suite's own modules may hold state."""
    for name in modules:
        if name.partition(".")[0] in _LIBRARIES:
            with contextlib.suppress(ImportError):  # not every name in sys.modules is a file's
                importlib.import_module(name)


def _watched(
    produce: Callable[[], Iterable[T]], seconds_each: float, deliver: Callable[[T], None]
) -> BaseException | None:
    signal.signal(signal.SIGPROF, _interrupt)
    try:
        _set_clocks(seconds_each)
        for item in produce():
            deliver(item)
            _set_clocks(seconds_each)
    except BaseException as error:
        return error
    finally:
        _set_clocks(0)
    return None


def _set_clocks(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 2 * seconds)  # fatal, even inside C code


def _interrupt(*_: object) -> NoReturn:
    raise too_slow_to_check()
