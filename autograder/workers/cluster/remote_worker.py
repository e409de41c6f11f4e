"""What runs inside a dask worker: one shipped week, and the local engine."""

import contextlib
import os
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from distributed import get_worker

from autograder.errors import GraderError
from autograder.marking.tasks import Outcome, Task
from autograder.text import listed
from autograder.workers.cluster.week_bundle import WeekBundle
from autograder.workers.pool import Pool
from autograder.workers.version import framework_version

#: An encoded answer, the reason why this worker cannot be used, or None from a closed remote.
#: Nothing is raised, since dask would log the call with the solutions and the seed in it.
Reply = bytes | str | None


class RemoteWorker:
    """It is a task's result, so dask drops it, and it cleans up, however the client ends."""

    def __init__(self) -> None:
        self._refusal: str | None = None
        self._new_pool: Callable[[], Pool] | None = None
        self._idle: list[Pool] = []  # one for each of dask's threads that has come by
        self._places = ("", "")  # the course's folder here, and on the client

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy that dask moves or spills is closed: the proof held for this process alone."""
        return RemoteWorker, ()

    @classmethod
    def open(cls, version: str, bundle: bytes) -> "RemoteWorker":
        """Clients of every version call this, so its name and arguments must stay."""
        remote = cls()
        try:
            if version != framework_version():
                raise GraderError("It has another version of autograder. Install the same one.")
            remote._unpack(msgspec.msgpack.decode(bundle, type=WeekBundle))
        except Exception as error:
            remote._refuse(error)
        return remote

    def outline(self) -> Reply:
        """A pool proves its confinement before it answers anything."""
        return self._ask(lambda pool: pool.outline())

    def run(self, task: bytes) -> Reply:
        def run_on(pool: Pool) -> Outcome:
            outcome = pool.submit(msgspec.msgpack.decode(task, type=Task)).result()
            for exercise in outcome.result.exercises:
                exercise.fault = exercise.fault.replace(*self._places)
            return outcome

        return self._ask(run_on)

    def _unpack(self, bundle: WeekBundle) -> None:
        if differences := bundle.differences():
            raise GraderError(f"It has {listed(differences)}. Install the same versions.")
        worker = get_worker()
        cleanup = contextlib.ExitStack()
        weakref.finalize(self, cleanup.close)
        # If this process is killed, the next worker to start here clears its local directory.
        private = tempfile.TemporaryDirectory(prefix="autograder-", dir=worker.local_directory)
        root = Path(cleanup.enter_context(private)).resolve()
        self._places = str(root), bundle.week.root
        week = bundle.unpack(root)
        places = [str(root), worker.local_directory, *_key_files(worker.security), *bundle.secrets]
        secrets = [Path(place) for place in places if os.path.exists(place)]
        # A pool has a thread of its own, so its process does not depend on any of dask's.
        self._new_pool = lambda: cleanup.enter_context(Pool(week, jobs=1, secrets=secrets))

    def _ask(self, question: Callable[[Pool], object]) -> Reply:
        if self._refusal or not self._new_pool:
            return self._refusal
        try:
            try:
                pool = self._idle.pop()
            except IndexError:
                pool = self._new_pool()
            answer = msgspec.msgpack.encode(question(pool))
        except Exception as error:
            self._refuse(error)
            return self._refusal
        self._idle.append(pool)
        return answer

    def _refuse(self, error: Exception) -> None:
        error.__traceback__ = None  # a cycle through it would put off our cleaning up
        reason = str(error) if isinstance(error, GraderError | OSError) else repr(error)
        # What follows the first paragraph is advice for someone at this machine's keyboard.
        reason = reason.partition("\n\n")[0].removesuffix(" Nothing was graded.")
        self._refusal = reason.replace(*self._places)


def _key_files(security: Any) -> list[str]:
    """A key may lie in its certificate's file."""
    roles = ("worker", "scheduler", "client")
    files = (
        getattr(security, f"tls_{role}_key") or getattr(security, f"tls_{role}_cert")
        for role in roles
    )
    return [os.fspath(file) for file in files if file]
