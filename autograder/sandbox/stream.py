"""A link to a child process, over a socket, with a deadline on every read and write."""

import signal
import socket
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from autograder.course import Limits
from autograder.errors import GraderError
from autograder.records import Failure
from autograder.sandbox.faults import Stopped, out_of_time
from autograder.sandbox.scratch import Scratch
from autograder.wire.channel import Channel, Serve
from autograder.wire.protocol import TIME_UP_EXIT_CODE
from autograder.wire.values import MAX_MESSAGE_BYTES

A = TypeVar("A")
R = TypeVar("R")

_TICK_SECONDS = 0.25
_MOST_SERIES_BYTES = 1 << 20
_MOST_PATIENCE = 30  # times the wall-clock limit, however busy the machine


class Ending(NamedTuple):
    code: int  # negative for a signal
    out_of_time: bool = False


class StreamLink:
    def __init__(self, stream: socket.socket, limits: Limits, scratch: Scratch) -> None:
        stream.settimeout(_TICK_SECONDS)
        self.cpu_seconds = limits.cpu_seconds
        self._stream = stream
        self._wall_seconds = limits.wall_seconds
        self._scratch = scratch
        self.waited = 0.0
        self._ended = self.hung_up = False
        self._channel = Channel(
            self._patient(stream.recv), self._patient(stream.send), MAX_MESSAGE_BYTES
        )

    def end_child(self, report: bool) -> Ending | None:
        raise NotImplementedError

    def seconds_denied_a_processor(self) -> float:
        raise NotImplementedError

    def ask(self, request: bytes, serve: Serve) -> bytes:
        try:
            return self._channel.ask(request, serve)
        except (EOFError, ConnectionError):
            raise self._why_it_ended() from None

    def announce(self, requests: list[bytes]) -> None:
        # What the child holds counts against its memory limit.
        self._channel.announce(requests if sum(map(len, requests)) <= _MOST_SERIES_BYTES else [])

    def create_file(self, name: str) -> None:
        self._scratch.create(name)

    def close(self) -> None:
        if not self._ended:
            self._ended = True
            # Waiting for the report means that the child is dead before its files are removed.
            self.end_child(report=self._scratch.in_use)
        self._stream.close()
        self._scratch.empty()

    def _patient(self, operation: Callable[[A], R]) -> Callable[[A], R]:
        def attempt(argument: A) -> R:
            while True:
                started = time.monotonic()
                try:
                    return operation(argument)
                except TimeoutError:
                    pass
                finally:
                    # Counting in ticks keeps a suspended grader from running anyone's clock down.
                    self.waited += min(time.monotonic() - started, _TICK_SECONDS)
                    if self.waited > self._wall_seconds:
                        self._check_deadline()

        return attempt

    def _check_deadline(self) -> None:
        excused = min(self.seconds_denied_a_processor(), _MOST_PATIENCE * self._wall_seconds)
        if self.waited - excused > self._wall_seconds:
            message = (
                f"Your code had not finished after {self._wall_seconds:g} s. "
                "Is it sleeping, or waiting for something?"
            )
            raise Stopped("timeout", Failure(message))

    def _why_it_ended(self) -> BaseException:
        self._ended = self.hung_up = True
        ending = self.end_child(report=True)
        assert ending
        if ending.out_of_time or ending.code == TIME_UP_EXIT_CODE:
            return out_of_time(self.cpu_seconds)
        if ending.code >= 0:
            message = f"Your code ended the program (exit code {ending.code}). Return a value."
            return Stopped("error", Failure(message))
        cause = signal.strsignal(-ending.code) or f"signal {-ending.code}"
        return Stopped("error", Failure(f"Your code crashed the Python interpreter ({cause})."))


def killed_from_outside() -> GraderError:
    return GraderError("A sandbox process was killed from outside. Is the machine out of memory?")
