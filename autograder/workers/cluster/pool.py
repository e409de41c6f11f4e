"""The local `Pool`'s interface, with a cluster behind it. No student code runs on this machine."""

import asyncio
import logging
import os
import queue
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

import dask.config
import distributed

from autograder.course import Week
from autograder.errors import GraderError, InputError
from autograder.marking.tasks import Outcome, Task
from autograder.workers.cluster.dispatch import Dispatcher, Job
from autograder.workers.cluster.week_bundle import pack

K = TypeVar("K")


class ClusterPool:
    """The week is shipped when it is first needed, so a pool that is given no task ships none."""

    def __init__(
        self,
        week: Week,
        address: str,
        secrets: Iterable[Path] = (),
        tell: Callable[[str], None] = lambda line: None,
    ) -> None:
        bundle = pack(week, secrets)
        self._client = connect(address)
        self._loop: asyncio.AbstractEventLoop = self._client.loop.asyncio_loop
        self._news: queue.SimpleQueue[tuple[Any, Outcome] | None] = queue.SimpleQueue()
        self._dispatcher = Dispatcher(self._client, bundle, self._news.put, tell)
        self._watching: Future[None] | None = None

    def __enter__(self) -> "ClusterPool":
        return self

    def __exit__(self, *_: object) -> None:
        if self._watching:
            self._watching.cancel()
        self._client.close()

    def outline(self) -> dict[str, float]:
        while not self._dispatcher.outline:
            self._wait()
        return self._dispatcher.outline

    def run(self, tasks: Iterable[tuple[K, Task]]) -> Iterator[tuple[K, Outcome]]:
        """Each outcome comes once. Only as many tasks are read ahead as the workers can hold."""
        jobs, under_way = (Job(*task) for task in tasks), 0
        while True:
            while under_way <= self._dispatcher.capacity and (job := next(jobs, None)):
                under_way += 1
                self._loop.call_soon_threadsafe(self._dispatcher.waiting.put_nowait, job)
            if not under_way:
                return
            if finished := self._wait():
                under_way -= 1
                yield finished

    def _wait(self) -> tuple[Any, Outcome] | None:
        if not self._watching:
            self._watching = asyncio.run_coroutine_threadsafe(self._dispatcher.watch(), self._loop)
            self._watching.add_done_callback(lambda _: self._news.put(None))
        news = self._news.get()
        if not news and self._watching.done():
            self._watching.result()  # it ends only by raising
        return news


_EXAMPLE = "tls://head-node:8786"


class _Client(distributed.Client):
    def __del__(self) -> None:
        """dask's own prints a traceback at exit, for a client that could not connect."""


def connect(address: str) -> Any:
    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if not host or not (port.isdecimal() and 0 < int(port) < 65536):
        raise InputError(f"{address!r} is not a scheduler's address. Write it like {_EXAMPLE}.")
    if not os.environ.get("AUTOGRADER_DEBUG"):  # we say what went wrong, and check what matters
        logging.disable()
        warnings.filterwarnings("ignore", module="distributed")
    # Otherwise dask keeps its last thousand messages, each with a submission in it.
    dask.config.set({"distributed.admin.low-level-log-length": 0})
    client: Any = _Client
    try:
        return client(address, set_as_default=False)
    except Exception as error:
        cause = error.__cause__ or error
        advice = (
            "that dask's configuration (distributed.comm.tls) names this cluster's certificates"
            if scheme == "tls"
            else "whether it needs tls://"
        )
        raise GraderError(
            f"Cannot reach a scheduler at {address} ({cause or type(cause).__name__}). "
            f"Check the address, that the scheduler is running, and {advice}."
        ) from None
