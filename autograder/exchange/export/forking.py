"""Run tests in a fork of a notebook's kernel, so that a crash or a hang costs one exercise."""

import builtins
import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection

import msgspec

from autograder.child import surroundings
from autograder.errors import GraderError
from autograder.records import ExerciseResult, Failure
from autograder.sandbox.faults import Stopped

#: Told each test's number before it runs. What it returns is that test's end, in place of running.
Watch = Callable[[int], Stopped | None]
Run = Callable[[Watch], ExerciseResult]


def in_a_fork(run: Run, seconds: float) -> ExerciseResult:
    """If a test ends the fork, a new one runs those before it, which keep their points."""
    fatal: dict[int, Stopped] = {}
    while True:
        last, code = _once(run, fatal, seconds)
        if isinstance(last, ExerciseResult):
            return last
        if isinstance(last, str) or last in fatal:
            raise GraderError(last if isinstance(last, str) else f"The tests died ({code}).")
        if code == -signal.SIGALRM:
            message = "Your code did not finish. Is it waiting, or in a loop that never ends?"
            fatal[last] = Stopped("timeout", Failure(message))
        else:
            message = "Your code ended or crashed the Python interpreter. Return a value."
            fatal[last] = Stopped("error", Failure(message))


def _once(
    run: Run, fatal: dict[int, Stopped], seconds: float
) -> tuple[ExerciseResult | int | str, int | None]:
    """The child's last word (a result, a test's number or a fault), and its exit code."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_as_child, args=(run, fatal, seconds, theirs))
    child.start()
    theirs.close()
    last: ExerciseResult | int | str = 0
    try:
        while isinstance(last, int):
            last = msgspec.msgpack.decode(ours.recv_bytes(), type=ExerciseResult | int | str)
    except EOFError:
        child.join()
    finally:
        child.kill()
        child.join()
        ours.close()
    return "The tests did not start." if last == 0 else last, child.exitcode


def _as_child(run: Run, fatal: dict[int, Stopped], seconds: float, pipe: Connection) -> None:
    def watch(number: int) -> Stopped | None:
        pipe.send_bytes(msgspec.msgpack.encode(number))
        if not signal.getitimer(signal.ITIMER_REAL)[0]:  # loading the suite is not on their time
            signal.setitimer(signal.ITIMER_REAL, seconds)
        return fatal.get(number)

    reply: ExerciseResult | str
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        surroundings.detach_standard_streams()
        # The kernel's own input() and display() would use sockets that belong to the parent.
        vars(builtins).update(input=_no_input, display=surroundings.BUILTINS["display"])
        surroundings.seed_everything()
        reply = run(watch)
    except Exception as error:
        reply = str(error) if isinstance(error, GraderError) else repr(error)
    pipe.send_bytes(msgspec.msgpack.encode(reply))
    os._exit(0)  # an answer may have left threads running


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody can type while the tests run")
