"""Admit a cluster's workers as they join, and share the tasks out. Runs on dask's event loop."""

import asyncio
import concurrent.futures
import pkgutil
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import dask.config
import msgspec
from dask.utils import parse_timedelta
from distributed import KilledWorker

from autograder.errors import GraderError
from autograder.marking.tasks import Outcome, Task, not_graded
from autograder.text import counted
from autograder.workers.version import framework_version

_REMOTE_WORKER = "autograder.workers.cluster.remote_worker:RemoteWorker"
_POLL_SECONDS = 0.25
_SILENT_SCHEDULER_SECONDS = 120
_TASKS_PER_THREAD = 2  # one runs while the next is on its way
_MAX_LOSSES = 3
_MAX_ADMISSIONS = 10


@dataclass
class Job:
    key: Any
    task: Task
    losses: int = 0  # workers that were lost while they had it


class _Refused(Exception):
    """Why a worker cannot be used."""


class _Closed(Exception):
    """The worker must be admitted afresh."""


class Dispatcher:
    """A job is always in one place: waiting, with one worker, or reported.

    `report` is given each (key, outcome), and None when `outline` or `capacity` has changed.
    """

    def __init__(
        self,
        client: Any,
        bundle: bytes,
        report: Callable[[tuple[Any, Outcome] | None], None],
        tell: Callable[[str], None],
    ) -> None:
        self.outline: dict[str, float] = {}
        self.capacity = 0
        self.waiting: asyncio.Queue[Job] = asyncio.Queue()
        self._client = client
        self._open = methodcaller("open", framework_version(), bundle)
        self._report = report
        self._tell = tell
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._refused: dict[str, str] = {}
        self._admissions: Counter[str] = Counter()
        self._announced: set[str] = set()

    async def watch(self) -> None:
        """Runs until it is cancelled, or raises GraderError because grading cannot go on."""
        setting = dask.config.get("autograder.worker-timeout", "5 minutes")
        patience = parse_timedelta(setting)
        alone_since = None
        try:
            while True:
                present = await self._workers()
                self._follow(present)
                if present.keys() - self._refused.keys():
                    alone_since = None
                elif present and not self.outline:
                    raise self._no_worker("None of the cluster's workers can be used.")
                elif alone_since is None:
                    alone_since = time.monotonic()
                    self._tell(f"Waiting up to {patience:g} seconds for a worker to join...")
                elif time.monotonic() - alone_since > patience:
                    raise self._no_worker(
                        f"The cluster has had no usable worker for {patience:g} seconds. "
                        "Start one, and run the command again: results so far are kept."
                    )
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            self._follow({})

    async def _workers(self) -> dict[str, int]:
        """Each one's address, with its number of threads."""
        try:
            if self._client.status == "running":
                asking = self._client.nthreads()
                return dict(await asyncio.wait_for(asking, _SILENT_SCHEDULER_SECONDS))
        except (OSError, RuntimeError, asyncio.TimeoutError):
            pass
        raise GraderError(
            "The scheduler has stopped answering. Results so far are kept: run the command again, "
            "with or without --scheduler, to grade the rest."
        )

    def _follow(self, present: dict[str, int]) -> None:
        for address, serving in list(self._serving.items()):
            if address not in present or serving.done():
                self._serving.pop(address).cancel()
        for address in present.keys() - self._serving.keys() - self._refused.keys():
            self._serving[address] = asyncio.create_task(self._serve(address, present[address]))

    async def _serve(self, address: str, threads: int) -> None:
        # Calls name only the standard library. A process that cannot unpickle a task drops its
        # connection, and the scheduler, or a worker that is not ours, may lack this package.
        try:
            self._admissions[address] += 1
            if self._admissions[address] > _MAX_ADMISSIONS:
                raise _Refused("It keeps losing its tasks. Its log may say why.")
            with (
                self._submitted(address, pkgutil.resolve_name, _REMOTE_WORKER) as kind,
                self._submitted(address, self._open, kind) as remote,
            ):
                reply = await self._call(address, remote, "outline")
                self.outline = msgspec.msgpack.decode(reply)
                self._announce_refusals()
                await self._keep_busy(address, remote, _TASKS_PER_THREAD * threads)
        except (_Closed, KilledWorker, concurrent.futures.CancelledError, OSError):
            return  # if it is still there, the next poll admits it again
        except Exception as error:
            reason = str(error) if isinstance(error, _Refused) else f"It failed: {error!r}."
            if isinstance(error, ImportError):
                reason = f"It cannot import autograder ({error}). Install the same version there."
            self._refused[address] = reason
        self._announce_refusals()

    def _announce_refusals(self) -> None:
        """Not until some worker is admitted: if none is, the error gives the reasons."""
        for address, reason in self._refused.items():
            if self.outline and reason not in self._announced:
                self._announced.add(reason)
                self._tell(f"Not using {address}, or any worker like it. {reason}")

    async def _keep_busy(self, address: str, remote: Any, slots: int) -> None:
        feeders = [asyncio.create_task(self._feed(address, remote)) for _ in range(slots)]
        self.capacity += slots
        self._report(None)
        try:
            await asyncio.gather(*feeders)
        finally:
            self.capacity -= slots
            for feeder in feeders:
                feeder.cancel()

    async def _feed(self, address: str, remote: Any) -> None:
        while True:
            job = await self.waiting.get()
            try:
                reply = await self._call(address, remote, "run", msgspec.msgpack.encode(job.task))
                outcome = msgspec.msgpack.decode(reply, type=Outcome)
            except BaseException:
                self._take_back(job)
                raise
            self._report((job.key, outcome))

    def _take_back(self, job: Job) -> None:
        job.losses += 1
        if job.losses < _MAX_LOSSES:
            self.waiting.put_nowait(job)
            return
        fault = f"{job.losses} of the cluster's workers were lost while they had this submission."
        self._report((job.key, not_graded(job.task, self.outline, fault)))

    async def _call(self, address: str, remote: Any, method: str, *arguments: bytes) -> bytes:
        with self._submitted(address, methodcaller(method, *arguments), remote) as future:
            reply = await future
        if not isinstance(reply, bytes):
            raise _Closed if reply is None else _Refused(reply)
        return reply

    @contextmanager
    def _submitted(self, address: str, function: Any, argument: Any) -> Iterator[Any]:
        """Held to one worker, so that dask can never move it to one that was not admitted."""
        key = f"autograder-{uuid.uuid4().hex}"
        future = self._client.submit(function, argument, key=key, workers=[address])
        try:
            yield future
        finally:
            future.release()

    def _no_worker(self, problem: str) -> GraderError:
        by_reason = defaultdict(list)
        for address, reason in self._refused.items():
            by_reason[reason].append(address)
        lines = [problem]
        for reason, (first, *others) in by_reason.items():
            more = f" and {counted(len(others), 'other')}" if others else ""
            lines.append(f"  {first}{more}: {reason}")
        return GraderError("\n".join(lines))
