"""A link to a child process, over a socket, with a deadline on every read and write."""

import os
import select
import signal
import socket
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from autograder.course import Limits
from autograder.errors import GraderError
from autograder.records import Failure, Files
from autograder.sandbox.faults import Stopped, asleep_too_long, out_of_time
from autograder.sandbox.scratch import Scratch
from autograder.wire.channel import MAX_MESSAGE_BYTES, Channel, Serve
from autograder.wire.protocol import TIME_UP_EXIT_CODE

A = TypeVar("A")
R = TypeVar("R")

_TICK_SECONDS = 0.05
_SHARE_IF_UNKNOWN = 1 / 3  # where the system does not say, assume a busy machine
_MOST_SERIES_BYTES = 1 << 20


class Ending(NamedTuple):
    code: int  # negative for a signal
    out_of_time: bool = False


class StreamLink:
    def __init__(self, stream: socket.socket, limits: Limits, scratch: Scratch) -> None:
        stream.setblocking(False)
        self.cpu_seconds = limits.cpu_seconds
        self._stream = stream
        self._wall_seconds = limits.wall_seconds
        self._scratch = scratch
        self.slept = 0.0
        self._next_look = _TICK_SECONDS
        self._ended = self.hung_up = False
        self._channel = Channel(
            self._patient(stream.recv, True), self._patient(stream.send, False), MAX_MESSAGE_BYTES
        )

    def end_child(self, report: bool) -> Ending | None:
        raise NotImplementedError

    def child_is_asleep(self) -> bool | None:
        raise NotImplementedError

    def ask(self, request: bytes, serve: Serve) -> bytes:
        try:
            return self._channel.ask(request, serve)
        except (EOFError, ConnectionError):
            raise self._why_it_ended() from None

    def announce(self, requests: list[bytes]) -> None:
        # What the child holds counts against its memory limit.
        self._channel.announce(requests if sum(map(len, requests)) <= _MOST_SERIES_BYTES else [])

    def provide(self, files: Files) -> None:
        self._scratch.provide(files)

    def change(self, operation: str, names: list[str], open_files: list[int]) -> int | str:
        return self._scratch.change(operation, names, open_files)

    def close(self) -> None:
        if not self._ended:
            self._ended = True
            # Waiting for the report means that the child is dead before its files are removed.
            self.end_child(report=self._scratch.in_use)
        self._stream.close()
        self._scratch.empty()

    def _patient(self, operation: Callable[[A], R], reading: bool) -> Callable[[A], R]:
        """Only time in which the child is seen to sleep counts, so a busy machine costs nothing."""
        stream = [self._stream]
        ready = partial(select.select, stream * reading, stream * (not reading), [])

        def attempt(argument: A) -> R:
            if not reading:  # there is nearly always room
                try:
                    return operation(argument)
                except BlockingIOError:
                    pass
            while True:
                started = time.monotonic()
                if not any(ready(max(self._next_look, 0))):
                    self._look(lambda: any(ready(0)))
                    continue
                self._next_look -= time.monotonic() - started
                try:
                    return operation(argument)
                except BlockingIOError:
                    continue

        return attempt

    def _look(self, awaits_us: Callable[[], bool]) -> None:
        # At uneven times, so that no rhythm of sleeping goes unseen.
        self._next_look = _TICK_SECONDS * (0.5 + os.urandom(1)[0] / 255)
        asleep = self.child_is_asleep()
        if asleep is False or awaits_us():
            return
        self.slept += _TICK_SECONDS * (1 if asleep else _SHARE_IF_UNKNOWN)
        if self.slept > self._wall_seconds:
            raise asleep_too_long(self._wall_seconds)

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
