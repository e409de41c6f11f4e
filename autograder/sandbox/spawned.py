"""Children started one by one, unconfined, where there is no fork."""

import contextlib
import socket
import subprocess
import threading
from collections.abc import Callable

import msgspec

from autograder.child.settings import ChildSettings
from autograder.course import Limits
from autograder.errors import GraderError
from autograder.sandbox.faults import Stopped
from autograder.sandbox.launch import child_environment, python_command
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.stream import Ending, StreamLink
from autograder.sandbox.waiting import is_asleep

_SECONDS_TO_START = 120.0
_SECONDS_TO_EXIT = 5.0


class Spawner:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch

    def configure(self, settings: ChildSettings) -> None:
        self._settings = msgspec.json.encode(settings)

    def wait_until_ready(self) -> None:
        """Each child is waited for."""

    def start(self, limits: Limits) -> StreamLink:
        link = _SpawnedLink(limits, self.scratch)
        link.wait_until_ready(self._settings)
        return link

    def end_all(self) -> None:
        self.scratch.empty(regardless=True)

    def close(self) -> None:
        self.scratch.remove()


class _SpawnedLink(StreamLink):
    """Pipes have no deadlines on Windows, so two threads carry their bytes to a socket."""

    def __init__(self, limits: Limits, scratch: Scratch) -> None:
        ours, theirs = socket.socketpair()
        super().__init__(ours, limits, scratch)
        scratch.in_use = True  # nothing stops this child from making files
        self._process = process = subprocess.Popen(
            python_command("autograder.child.serving", "serve_spawned"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=scratch.path,
            env=child_environment(scratch.path),
        )
        assert process.stdin and process.stdout
        stdin, stdout = process.stdin, process.stdout

        def hang_up() -> None:
            stdout.close()
            with theirs:
                theirs.shutdown(socket.SHUT_RDWR)

        for route in ((theirs.recv, stdin.write, stdin.close), (stdout.read, theirs.send, hang_up)):
            threading.Thread(target=_carry, args=route, daemon=True).start()

    def wait_until_ready(self, settings: bytes) -> None:
        """Starting Python and its libraries is not the student's time."""
        self.slept = -_SECONDS_TO_START
        try:
            self.ask(settings, lambda _: b"")
        except Stopped:
            self.close()
            raise GraderError("A Python process for the student's code did not start.") from None
        self.slept = 0.0

    def child_is_asleep(self) -> bool | None:
        # A reply may be on its way through our own threads.
        return is_asleep(self._process.pid) and is_asleep("self", threading.get_native_id())

    def end_child(self, report: bool) -> Ending:
        if self.hung_up:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
        self._process.kill()
        return Ending(self._process.wait())


def _carry(
    read: Callable[[int], bytes], write: Callable[[bytes], int], finish: Callable[[], None]
) -> None:
    with contextlib.suppress(OSError):
        while chunk := read(1 << 16):
            while chunk:
                chunk = chunk[write(chunk) :]
    with contextlib.suppress(OSError):
        finish()
