"""Children forked from a warm process, on Linux."""

import contextlib
import itertools
import os
import signal
import socket
import subprocess
from pathlib import Path

import msgspec

from autograder.child.confinement.steps import throwaway_user
from autograder.child.settings import ChildSettings
from autograder.course import Limits
from autograder.errors import GraderError
from autograder.sandbox.launch import child_environment, python_command
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.stream import Ending, StreamLink, killed_from_outside
from autograder.sandbox.waiting import is_asleep
from autograder.wire import protocol


class Zygote:
    """It ends, with its children, when every copy of our socket has closed."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                python_command("autograder.child.zygote", "main"),
                stdin=theirs.fileno(),
                cwd=scratch.path,
                env=child_environment(scratch.path),
            )
        self._serial = itertools.count()

    def configure(self, settings: ChildSettings) -> None:
        self.scratch.guarded = settings.confinement != "none"
        if settings.confinement == "user":
            self.scratch.open_to(throwaway_user(self._process.pid))
        with contextlib.suppress(OSError):  # no answer will come
            self._control.send(msgspec.json.encode(settings))

    def wait_until_ready(self) -> None:
        try:
            answer = self._control.recv(1 << 12)
        except OSError:
            answer = b""
        if answer != b"ready":
            raise GraderError(f"The sandbox did not start. {answer.decode(errors='replace')}")

    def start(self, limits: Limits) -> StreamLink:
        self.scratch.in_use |= not self.scratch.guarded  # such a child need not ask for files
        ours, theirs = socket.socketpair()
        token = os.getpid() << 32 | next(self._serial)
        with theirs:
            self.command(protocol.FORK, token, theirs.fileno())
        return _ForkedLink(ours, limits, self, token)

    def command(self, command: int, token: int, *descriptors: int) -> None:
        try:
            socket.send_fds(self._control, [protocol.COMMAND.pack(command, token)], descriptors)
        except OSError:
            raise killed_from_outside() from None

    def query(self, command: int, token: int) -> tuple[int, float]:
        # The answer has a pipe of its own, so that one left unread cannot reach the next asker.
        reading, writing = os.pipe()
        with open(reading, "rb") as answers:
            try:
                self.command(command, token, writing)
            finally:
                os.close(writing)
            answer = answers.read(protocol.REPORT.size)
        if not answer:
            raise killed_from_outside()
        return protocol.REPORT.unpack(answer)

    def end_all(self) -> None:
        self.query(protocol.END_ALL, 0)
        self.scratch.empty(regardless=True)

    def close(self) -> None:
        self._control.close()
        self._process.wait()
        self.scratch.remove()


class _ForkedLink(StreamLink):
    def __init__(self, stream: socket.socket, limits: Limits, zygote: Zygote, token: int) -> None:
        super().__init__(stream, limits, zygote.scratch)
        self._zygote = zygote
        self._token = token
        self._pid = 0

    def end_child(self, report: bool) -> Ending | None:
        if not report:
            self._zygote.command(protocol.END, self._token)
            return None
        self._pid = self._pid or self._zygote.query(protocol.NAME, self._token)[0]
        was_dying = _is_dying(self._pid)
        code, cpu_seconds = self._zygote.query(protocol.END, self._token)
        if code != -signal.SIGKILL:
            return Ending(code)
        out_of_time = cpu_seconds > self.cpu_seconds
        # Confined code cannot send signals, so an early SIGKILL is not the student's doing.
        if was_dying and not out_of_time:
            raise killed_from_outside()
        return Ending(0, out_of_time)

    def child_is_asleep(self) -> bool | None:
        self._pid = self._pid or self._zygote.query(protocol.NAME, self._token)[0]
        return is_asleep(self._pid)


def _is_dying(pid: int) -> bool:
    """As opposed to alive, having closed its end of the socket."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return False
    return int(fields[49]) == signal.SIGKILL  # the exit code, set before any file is closed
