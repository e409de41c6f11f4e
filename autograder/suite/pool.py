"""Grade submissions in parallel. This process stays light: it imports neither numpy nor pytest."""

import os
import queue
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from autograder.course import Week
from autograder.records import Files, Result
from autograder.sandbox.availability import best_confinement
from autograder.sandbox.secrets import close_to_other_users, secret_paths
from autograder.suite.tasks import Outcome, Setup, Task
from autograder.suite.workers import Worker

K = TypeVar("K")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_setup(
    week: Week, confined: bool, secrets: Iterable[Path], public: bool = False
) -> Setup:
    """Raises GraderError, with the way out, if `confined` cannot be had here."""
    confinement = best_confinement() if confined else "none"
    paths = secret_paths(week, secrets)
    if confinement == "user":
        close_to_other_users([*paths, Path(week.root), Path.home()])
    return Setup(week, confinement, list(map(str, paths)), public, os.getpid())


class Pool:
    """Workers start as tasks arrive, so a pool that is given none costs nothing."""

    def __init__(
        self,
        week: Week,
        seed: str,
        jobs: int | None = None,
        confined: bool = True,
        secrets: Iterable[Path] = (),
        public: bool = False,
    ) -> None:
        self._setup = worker_setup(week, confined, secrets, public)
        self._seed = seed
        self.jobs = jobs or core_count()
        self._tasks: queue.SimpleQueue[tuple[Any, Task | None] | None] = queue.SimpleQueue()
        self._done: queue.SimpleQueue[tuple[Any, Any]] = queue.SimpleQueue()
        self._workers: dict[Worker, threading.Thread] = {}
        self._outline: dict[str, float] = {}

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        for worker in self._workers:
            if kind:
                worker.kill()
            self._tasks.put(None)
        for thread in self._workers.values():
            thread.join()

    def outline(self) -> dict[str, float]:
        """The week's exercises and written questions, in order, with their points."""
        if not self._outline:
            self._add_worker(wanted=1)
            self._tasks.put((None, None))
            self._collect()
        return self._outline

    def grade(self, files: Files) -> Result:
        [(_, outcome)] = self.run([(None, Task(files, self._seed))])
        return outcome.result

    def run(self, tasks: Iterable[tuple[K, Task]]) -> Iterator[tuple[K, Outcome]]:
        """Outcomes come as they are ready, in any order."""
        waiting = 0
        for task in tasks:
            waiting += 1
            self._add_worker(wanted=waiting)
            self._tasks.put(task)
            if waiting > self.jobs:  # one is always ready for the next worker that is free
                waiting -= 1
                yield self._collect()
        for _ in range(waiting):
            yield self._collect()

    def _add_worker(self, wanted: int) -> None:
        if len(self._workers) < min(wanted, self.jobs):
            worker = Worker(self._setup)
            thread = threading.Thread(target=self._feed, args=(worker,), daemon=True)
            self._workers[worker] = thread
            thread.start()

    def _feed(self, worker: Worker) -> None:
        try:
            self._outline = worker.start()
            while job := self._tasks.get():
                key, task = job
                self._done.put((key, task and worker.run(task)))
        except Exception as error:
            self._done.put((None, error))
        finally:
            worker.close()

    def _collect(self) -> tuple[Any, Outcome]:
        key, outcome = self._done.get()
        if isinstance(outcome, Exception):
            raise outcome
        return key, outcome
