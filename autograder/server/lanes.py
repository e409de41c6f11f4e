"""The server's warm workers. Each holds one version of one week, under one seed."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Literal

from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.tasks import Task, solution_files
from autograder.records import Result
from autograder.staff.service import Service
from autograder.workers.pool import Pool

#: `quick` and `slow` give practice results. Only `quick` runs at the server's own priority.
Duty = Literal["quick", "slow", "final"]

_IDLE_SECONDS = 300
_QUICK_SECONDS = 0.25  # for each exercise, or if more, this many times what the reference takes:
_TIMES_THE_REFERENCE = 5


class Lane:
    """One worker. A `quick` one allows a share of the time limit, so that no loop holds it long."""

    def __init__(self, service: Service, week: Week, duty: Duty) -> None:
        self.week, self.duty, self.used = week, duty, time.monotonic()
        self._service, self._practice, self._share = service, duty != "final", 1.0
        self.version = service.version(week, self._practice)
        self.pool = Pool(week, 1, True, [service.course.root / "grades"], state=service.path.parent)

    def start(self) -> None:
        with ThreadPoolExecutor(1) as starter:
            starter.submit(self._start_worker).result()
        self.suite = self._service.suite(self.week, self._practice, self.pool)
        if self.suite.version != self.version:
            raise Outdated
        if self.duty == "quick":
            seed = self._service.seed(practice=True)
            trial = self.pool.submit(Task(solution_files(self.week), seed, timed=True)).result()
            seconds = _TIMES_THE_REFERENCE * max(trial.cpu_seconds.values(), default=0.0)
            self._share = min(1.0, max(seconds, _QUICK_SECONDS) / self.week.limits.cpu_seconds)

    def run(self, work: str) -> Result:
        return self._service.run(
            self.week, work, self._practice, self.pool, self._share, self.suite
        )

    def learn_mistakes(self) -> None:
        """Or the first student to get each exercise wrong would wait for that."""
        seed = self._service.seed(practice=True)
        self.pool.submit(Task({}, seed, learn_mistakes=True)).result()

    def probe(self) -> None:
        """A worker that has died is replaced by this, and not while a student waits."""
        task = Task({}, self._service.seed(self._practice), list(self.suite.outline)[:1])
        for exercise in self.pool.submit(task).result().result.exercises:
            if exercise.status == "grader_error":
                raise GraderError(exercise.fault)

    def _start_worker(self) -> None:
        """On Linux a thread has a priority of its own, and all that it starts inherits it."""
        if self.duty != "quick":
            os.nice(10)
        with suppress(GraderError):  # it may have been killed, so it gets a second try
            self.pool.outline()
        self.pool.outline()


class Outdated(Exception):
    """The week was edited while its worker started."""


class Lanes:
    def __init__(self, service: Service, most: int) -> None:
        self._service, self._most = service, most
        self._idle: list[Lane] = []  # the last one used comes last
        self._busy: set[Lane] = set()
        self._closed = False
        self._lock = threading.Lock()

    @contextmanager
    def lease(self, week: Week, duty: Duty, fresh: bool = False) -> Iterator[Lane]:
        """Raises GraderError if the week cannot be graded."""
        version = self._service.version(week, duty != "final")
        with self._lock:
            if self._closed:
                raise GraderError("The server is stopping.")
            own = [one for one in self._idle if (one.week.id, one.duty) == (week.id, duty)]
            stale = [one for one in own if one.version != version]
            warm = None if fresh else next((o for o in reversed(own) if o not in stale), None)
            lane = warm or Lane(self._service, week, duty)
            self._idle = [one for one in self._idle if one is not lane and one not in stale]
            self._busy.add(lane)
            spare = max(0, len(self._idle) + len(self._busy) - self._most)
            stale, self._idle = stale + self._idle[:spare], self._idle[spare:]
        sound = False
        try:
            _stop(stale)
            if not warm:
                lane.start()
            yield lane
            sound, lane.used = True, time.monotonic()
        finally:
            with self._lock:
                self._busy.remove(lane)
                self._idle += [lane] * sound
            _stop([lane] * (not sound))

    def warm(self, week: Week, count: int) -> None:
        """Have this many quick lanes ready for the week, and see that one of them works."""
        version = self._service.version(week, practice=True)
        with self._lock:
            own = [
                lane
                for lane in (*self._idle, *self._busy)
                if (lane.week.id, lane.duty, lane.version) == (week.id, "quick", version)
            ]
            in_use = any(lane in self._busy or time.monotonic() - lane.used < 5 for lane in own)
            for lane in own[:count]:
                lane.used = max(lane.used, time.monotonic() - _IDLE_SECONDS / 2)
        if own and not in_use:
            with self.lease(week, "quick") as lane:
                lane.probe()
        for _ in range(count - len(own)):
            with self.lease(week, "quick", fresh=True) as lane:
                if not week.notebooks:
                    lane.learn_mistakes()

    def rest(self) -> None:
        """Free the memory of those that nobody has wanted for a while."""
        with self._lock:
            old = [lane for lane in self._idle if time.monotonic() - lane.used > _IDLE_SECONDS]
            self._idle = [lane for lane in self._idle if lane not in old]
        _stop(old)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            lanes, self._idle = [*self._idle, *self._busy], []
        _stop(lanes)


def _stop(lanes: list[Lane]) -> None:
    for lane in lanes:
        lane.pool.close(kill=True)
