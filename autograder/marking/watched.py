"""A worker's examiner for one seed, on which nothing carries over from one use to the next."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from autograder.course import Week
from autograder.marking.collection import with_suite
from autograder.marking.exercise import Examiner
from autograder.sandbox.launch import can_fork

T = TypeVar("T")


class WatchedExaminer:
    def __init__(self, week: Week, tests: Path, bare: Examiner) -> None:
        self.bare = bare
        self._tests = tests
        self._seconds_each = 3 * week.limits.cpu_seconds + 2

    def run(
        self, produce: Callable[[Examiner], Iterable[T]], runs_tests: bool = True
    ) -> tuple[list[T], BaseException | None]:
        """What `produce` gave, and what stopped it early."""
        if can_fork():
            from autograder.marking.watchdog import in_a_fork, in_place

            run = in_a_fork if runs_tests else in_place
            return run(lambda: produce(self.bare), self._seconds_each)
        items: list[T] = []
        try:
            with_suite(
                self._tests, lambda suite: items.extend(produce(self.bare._replace(suite=suite)))
            )
        except Exception as error:
            return items, error
        return items, None
