"""Grade submissions in parallel. This process stays light: it imports neither numpy nor pytest."""

import contextlib
import os
import queue
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.tasks import Outcome, Setup, Task
from autograder.records import Files, Result
from autograder.sandbox.availability import best_confinement
from autograder.sandbox.secrets import close_to_other_users, folders_to_close, secret_paths
from autograder.workers.process import Worker

K = TypeVar("K")
T = TypeVar("T")
_Request = tuple[Future[Any], Callable[[Worker], Any]]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_setup(
    week: Week, confined: bool, secrets: Iterable[Path], public: bool, state: Path | None
) -> Setup:
    """Raises GraderError, with the way out, if `confined` cannot be had here."""
    confinement = best_confinement() if confined else "none"
    paths = secret_paths(week, [*secrets, state] if state else secrets)
    return Setup(
        week,
        confinement,
        list(map(str, paths)),
        public,
        os.getpid(),
        str(state.resolve()) if state else "",
    )


def _make_do_with_modes(setup: Setup) -> None:
    """No mode is changed until a worker has shown that nothing else stands in the way."""
    os.umask(os.umask(0o077) | stat.S_IRWXO)
    secrets = [Path(path) for path in setup.secrets]
    if folders := folders_to_close([*secrets, Path(setup.week.root), Path.home()]):
        others = [str(path) for path in secrets if not any(map(path.is_relative_to, folders))]
        with contextlib.closing(Worker(msgspec.structs.replace(setup, secrets=others))) as trial:
            trial.start()
        close_to_other_users(folders)


class Pool:
    """Workers start as tasks arrive, so a pool that is given none costs nothing.

    Any number of threads may share one.
    """

    def __init__(
        self,
        week: Week,
        jobs: int | None = None,
        confined: bool = True,
        secrets: Iterable[Path] = (),
        public: bool = False,
        state: Path | None = None,
    ) -> None:
        """Workers keep what they learn of the suite in `state`, which is the gradebook's folder."""
        self._setup = worker_setup(week, confined, secrets, public, state)
        self.jobs = jobs or core_count()
        self._waiting: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
        self._workers: dict[Worker, threading.Thread] = {}
        self._unanswered = 0
        self._closed = False
        self._lock = threading.Lock()
        self._outline: dict[str, float] = {}

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.close(kill=kind is not None)

    def close(self, kill: bool = False) -> None:
        """What was submitted is finished first, unless `kill`."""
        with self._lock:
            self._closed = True
        for worker in self._workers:
            if kill:
                worker.kill()
            self._waiting.put(None)
        for thread in self._workers.values():
            thread.join()

    def outline(self) -> dict[str, float]:
        """The week's exercises and written questions, in order, with their points."""
        self._outline = self._outline or self._ask(Worker.start).result()
        return self._outline

    def submit(self, task: Task) -> Future[Outcome]:
        return self._ask(lambda worker: worker.run(task))

    def grade(self, files: Files, seed: str) -> Result:
        return self.submit(Task(files, seed)).result().result

    def run(self, tasks: Iterable[tuple[K, Task]]) -> Iterator[tuple[K, Outcome]]:
        """Outcomes come as they are ready, in any order. Few tasks are read ahead."""
        return self._as_ready((key, self.submit(task)) for key, task in tasks)

    def run_groups(self, groups: Iterable[list[tuple[K, Task]]]) -> Iterator[tuple[K, Outcome]]:
        """The same, but one worker takes the whole of a group, so that it alone learns its seed."""

        def run_all(group: list[tuple[K, Task]], worker: Worker) -> list[tuple[K, Outcome]]:
            return [(key, worker.run(task)) for key, task in group]

        for _, outcomes in self._as_ready((None, self._ask(partial(run_all, g))) for g in groups):
            yield from outcomes

    def _as_ready(self, futures: Iterable[tuple[K, Future[T]]]) -> Iterator[tuple[K, T]]:
        keys: dict[Future[T], K] = {}
        ready: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()

        def collect() -> tuple[K, T]:
            future = ready.get()
            return keys.pop(future), future.result()

        for key, future in futures:
            keys[future] = key
            future.add_done_callback(ready.put)
            if len(keys) > self.jobs:  # one is always ready for the next worker that is free
                yield collect()
        while keys:
            yield collect()

    def _ask(self, question: Callable[[Worker], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if self._closed:
                raise GraderError("The grader is shutting down.")
            if self._setup.confinement == "user" and not self._workers:
                _make_do_with_modes(self._setup)
            self._unanswered += 1
            if len(self._workers) < min(self._unanswered, self.jobs):
                worker = Worker(self._setup)
                thread = threading.Thread(target=self._feed, args=(worker,), daemon=True)
                self._workers[worker] = thread
                thread.start()
            self._waiting.put((future, question))
        return future

    def _feed(self, worker: Worker) -> None:
        with contextlib.closing(worker):
            while request := self._waiting.get():
                future, question = request
                try:
                    settle = partial(future.set_result, question(worker))
                except Exception as error:
                    worker.close()  # the next request starts it afresh
                    settle = partial(future.set_exception, error)
                with self._lock:
                    self._unanswered -= 1
                settle()
