"""Keep the workers of the weeks that were graded most recently."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

from autograder.course import Week
from autograder.marking.tasks import Outcome, Task

K = TypeVar("K")
_MOST_IDLE = 2  # each pool's workers hold their libraries in memory


class Runner(Protocol):
    """What the local pool and a cluster's have in common."""

    def outline(self) -> dict[str, float]: ...
    def run(self, tasks: Iterable[tuple[K, Task]]) -> Iterator[tuple[K, Outcome]]: ...
    def __exit__(self, kind: object, *_: object) -> None: ...


class Pools:
    """Workers load a suite once, so each version of a week has a pool of its own."""

    def __init__(self, start: Callable[[Week], Runner]) -> None:
        self._start = start
        self._open: dict[tuple[str, str], Runner] = {}  # the last one used comes last
        self._users: Counter[tuple[str, str]] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def using(self, week: Week, version: str) -> Iterator[Runner]:
        key = week.id, version
        with self._lock:
            pool = self._open.pop(key) if key in self._open else self._start(week)
            self._open[key] = pool
            self._users[key] += 1
        try:
            yield pool
        finally:
            with self._lock:
                self._users[key] -= 1
                idle = [other for other in self._open if not self._users[other]]
                spare = [self._open.pop(other) for other in idle[:-_MOST_IDLE]]
            for old in spare:
                old.__exit__(None)

    def close(self, failure: object = None) -> None:
        """After a `failure`, work that is under way is not waited for."""
        with self._lock:
            pools, self._open = self._open, {}
        for pool in pools.values():
            pool.__exit__(failure)
