"""Run tests in a fork of the worker, so that nothing carries over from one student to the next."""

import os
import pickle
import resource
import signal
from collections.abc import Callable, Iterable
from typing import NoReturn, TypeVar

from autograder.child.linux import die_with_parent
from autograder.errors import GraderError
from autograder.records import Failure
from autograder.sandbox.faults import Stopped

T = TypeVar("T")

_MEMORY_BYTES = 4 << 30
_FINISHED = 77  # not 0, which a test could also exit with


def too_slow_to_check() -> Stopped:
    message = (
        "Checking your answer took too long. Is it far larger, or far busier, than it should be?"
    )
    return Stopped("timeout", Failure(message))


def in_a_fork(
    produce: Callable[[], Iterable[T]], seconds_each: float
) -> tuple[list[T], BaseException | None]:
    """What `produce` gave, and what stopped it early. Both processes are trusted."""
    parent = os.getpid()
    with open(os.memfd_create("results"), "w+b", buffering=0) as mailbox:
        pid = os.fork()
        if not pid:
            _produce(produce, seconds_each, mailbox.write, parent)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        size = mailbox.tell()
        mailbox.seek(0)
        items = []
        while mailbox.tell() < size:
            items.append(pickle.load(mailbox))
    if items and isinstance(items[-1], BaseException):
        return items[:-1], items[-1]
    if code == -signal.SIGVTALRM:
        return items, too_slow_to_check()
    died = GraderError(f"The process that ran the tests died (exit code {code}).")
    return items, None if code == _FINISHED else died


def _produce(
    produce: Callable[[], Iterable[object]],
    seconds_each: float,
    write: Callable[[bytes], object],
    parent: int,
) -> NoReturn:
    def interrupt(*_: object) -> None:
        raise too_slow_to_check()

    def restart_clocks() -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds_each)
        signal.setitimer(signal.ITIMER_VIRTUAL, 2 * seconds_each)  # fatal, even inside C code

    code = 1
    try:
        try:
            die_with_parent(parent)
            if resource.getrlimit(resource.RLIMIT_AS)[1] == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
            signal.signal(signal.SIGPROF, interrupt)
            restart_clocks()
            for item in produce():
                write(pickle.dumps(item))
                restart_clocks()
        except BaseException as error:
            write(pickle.dumps(error))
        code = _FINISHED
    finally:
        os._exit(code)
