"""An answer in this very process: the reference, or a student checking their own work."""

import bdb
import math
from collections.abc import Callable, Collection, Mapping

from autograder.child.clock import Clock
from autograder.child.server import Server
from autograder.errors import GraderError
from autograder.records import Files
from autograder.sandbox.faults import Stopped
from autograder.wire.channel import Serve


class LocalServer(Server):
    def lets_through(self, error: BaseException) -> bool:
        return isinstance(error, KeyboardInterrupt | bdb.BdbQuit | Stopped | GraderError)


class _Callbacks:
    """Stands where the socket would: the answer's requests go to whoever is asking it."""

    def __init__(self) -> None:
        self.serve: Serve

    def ask(self, request: bytes, serve: Serve) -> bytes:
        return self.serve(request)


class LocalLink:
    """Values still go through the wire format, so that a verdict is the same as a child's."""

    def __init__(
        self,
        cpu_seconds: float = math.inf,
        overrides: Mapping[str, object] | None = None,
        server: Callable[..., Server] = LocalServer,
        own_process: bool = False,
    ) -> None:
        """`overrides` replace built-ins. With `own_process`, code that will not stop ends it."""
        self.cpu_seconds = cpu_seconds
        self._callbacks = _Callbacks()
        self._clock = Clock(own_process)
        if cpu_seconds != math.inf:
            self._clock.tick_by_thread()
        self.server = server(self._callbacks, self._clock, cpu_seconds, overrides or {})

    def ask(self, request: bytes, serve: Serve) -> bytes:
        self._callbacks.serve = serve
        return self.server.handle(request)

    def announce(self, requests: list[bytes]) -> None:
        """There is no journey to save."""

    def provide(self, files: Files) -> None:
        """It has no folder of its own."""

    def change(self, operation: str, names: list[str], open_files: list[int]) -> int | str:
        return 0

    def close(self) -> None:
        self._clock.stop_ticking()
        if self.server.program:
            self.server.program.close()


class LocalHost:
    def __init__(self, cpu_seconds: float = math.inf) -> None:
        self._cpu_seconds = cpu_seconds

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        return LocalLink(self._cpu_seconds)

    def suits_any_child(self, uses: Collection[str]) -> bool:
        return True

    def reuse(self, link: object, uses: Collection[str], share_of_time: float) -> bool:
        """A new one costs nothing."""
        return False
