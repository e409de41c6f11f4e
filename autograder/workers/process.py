"""One worker process, as seen from the process that started it."""

import contextlib
import os
import subprocess
import tempfile
from typing import TypeVar

import msgspec

from autograder.errors import GraderError
from autograder.marking.tasks import Fault, Outcome, Ready, Setup, Task, not_graded
from autograder.sandbox.launch import STEADY_ENVIRONMENT, python_command
from autograder.wire.channel import NO_LIMIT, REQUEST, Channel

T = TypeVar("T")


class Worker:
    """On Linux it dies with the thread that starts it, so one thread must own it throughout."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._process: subprocess.Popen[bytes] | None = None
        self._outline: dict[str, float] = {}
        self._killed = False
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as we do)

    def start(self) -> dict[str, float]:
        """Returns the week's outline, once the worker has proved its confinement."""
        if not self._process:
            self._process = process = subprocess.Popen(
                python_command("autograder.workers.main", "main"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("AUTOGRADER_DEBUG") else self._complaints,
                bufsize=0,
                env={**os.environ, **STEADY_ENVIRONMENT},
            )
            assert process.stdin and process.stdout
            self._channel = Channel(process.stdout.read, process.stdin.write, NO_LIMIT)
            ready = self._ask(msgspec.structs.replace(self._setup, parent=os.getpid()), Ready)
            if not ready:
                raise GraderError(f"A worker did not start. {self._why()}")
            self._outline = ready.outline
        return self._outline

    def run(self, task: Task) -> Outcome:
        """A worker that dies is replaced, and the task is tried once more."""
        for _ in range(2):
            if not self._killed and self.start() and (outcome := self._ask(task, Outcome)):
                return outcome
            self.close()
            task = msgspec.structs.replace(task, killed_a_worker=True)
        fault = f"The worker died twice on this submission. {self._why()}"
        return not_graded(task, self._outline, fault)

    def kill(self) -> None:
        self._killed = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            if self._killed:
                process.kill()
            with contextlib.suppress(OSError), process:  # closing its input ends it
                pass

    def _why(self) -> str:
        self._complaints.seek(0)
        last = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"{last[:300]} (Set AUTOGRADER_DEBUG=1 to see more.)".lstrip()

    def _ask(self, message: object, reply: type[T]) -> T | None:
        try:
            self._channel.send(REQUEST, msgspec.msgpack.encode(message))
            answer: T | Fault = msgspec.msgpack.decode(
                self._channel.receive()[1], type=reply | Fault
            )
        except (EOFError, OSError):
            return None
        if isinstance(answer, Fault):
            raise GraderError(answer.message)
        return answer
