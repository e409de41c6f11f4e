"""Answers in a process that was started for them, in surroundings like the grader's."""

import warnings
from collections.abc import Collection, Mapping

from autograder.child import surroundings
from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.marking.exercise import Examiner
from autograder.marking.submission import Marked, Marker
from autograder.marking.tasks import Task
from autograder.sandbox.local import LocalHost, LocalLink


class SteadyHost(LocalHost):
    """Each answer starts with the same random state, and has no screen and no debugger."""

    def __init__(self, cpu_seconds: float, overrides: Mapping[str, object] | None = None) -> None:
        super().__init__(cpu_seconds)
        self._overrides = {**surroundings.BUILTINS, **(overrides or {})}

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        surroundings.seed_everything()
        warnings.simplefilter("ignore")
        return LocalLink(self._cpu_seconds, self._overrides, own_process=True)


def mark_here(
    week: Week, examiner: Examiner, task: Task, names: list[str], ready: Prepared | None = None
) -> list[Marked]:
    """Only for the course's own code."""
    marker = Marker(week, examiner, SteadyHost(week.limits.cpu_seconds), task, None)
    return list(marker.mark(names, [], ready))
