"""Survive a crash: do the work in another process, and keep all that it sent before it ended."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, TypeVar

import msgspec

from autograder.errors import GraderError, InputError
from autograder.sandbox.launch import STEADY_ENVIRONMENT, python_command

T = TypeVar("T")
Send = Callable[[object], None]

_ERRORS = {"InputError": InputError, "GraderError": GraderError}


class Finished(NamedTuple):
    items: list[Any]  # all that it sent, even if it then died
    exit_code: int
    last_words: str = ""  # a new interpreter's standard error


def in_a_fork(work: Callable[[Send], None]) -> Finished:
    """Only on Linux. What it sends is pickled, so the fork must be as trusted as this process."""
    from autograder.child.confinement.linux import die_with_parent, memory_file

    def send(item: object) -> None:
        mailbox.write(pickle.dumps(item))

    parent = os.getpid()
    with open(memory_file(), "w+b", buffering=0) as mailbox:
        if not (pid := os.fork()):
            try:
                die_with_parent(parent)
                work(send)
                os._exit(0)  # an answer may have left threads running
            finally:
                os._exit(1)
        try:
            status = os.waitpid(pid, 0)[1]
        except KeyboardInterrupt:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            raise
        size = mailbox.tell()
        mailbox.seek(0)
        items = []
        while mailbox.tell() < size:
            items.append(pickle.load(mailbox))
    return Finished(items, os.waitstatus_to_exitcode(status))


def supervise(module: str, job: object, item: type, folder: str) -> Finished:
    """Run `module.main`, which must call `serve_supervised`, in a new interpreter.

    It has the grader's settings. Our errors are raised again here.
    """
    done = subprocess.run(
        python_command(module, "main"),
        input=msgspec.json.encode(job),
        capture_output=True,
        cwd=folder,
        env={**os.environ, **STEADY_ENVIRONMENT, "MPLBACKEND": "agg"},
    )
    items: list[Any] = []
    for line in done.stdout.split(b"\n")[:-1]:
        error, body = msgspec.json.decode(line, type=tuple[str, msgspec.Raw])
        if error:
            raise _ERRORS[error](msgspec.json.decode(body))
        items.append(msgspec.json.decode(body, type=item))
    return Finished(items, done.returncode, done.stderr.decode(errors="replace"))


def serve_supervised(job: type[T], work: Callable[[T, Send], None]) -> NoReturn:
    """Call `work(job, send)`. Whatever it prints goes nowhere, and its input is empty."""
    asked = msgspec.json.decode(sys.stdin.buffer.read(), type=job)
    replies = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def send(item: object, error: str = "") -> None:
        replies.write(msgspec.json.encode((error, item)) + b"\n")
        replies.flush()

    try:
        work(asked, send)
    except (InputError, GraderError) as error:
        send(str(error), "InputError" if isinstance(error, InputError) else "GraderError")
    os._exit(0)  # an answer may have left threads running
