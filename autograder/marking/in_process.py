"""Answers in a process that was started for them, in surroundings like the grader's."""

import warnings
from collections.abc import Collection, Mapping

from autograder.child import heavy_libraries, surroundings
from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.marking.exercise import Examiner
from autograder.marking.submission import Marked, Marker
from autograder.marking.tasks import Task
from autograder.sandbox.libraries import heavy
from autograder.sandbox.local import LocalHost, LocalLink


class SteadyHost(LocalHost):
    """Each answer starts with the same random state, and has no screen and no debugger."""

    def __init__(self, week: Week, overrides: Mapping[str, object] | None = None) -> None:
        super().__init__(week.limits.cpu_seconds)
        self._heavy = heavy(week)
        self._overrides = {**surroundings.BUILTINS, **(overrides or {})}

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        heavy_libraries.load(name for name in self._heavy if name in uses)
        surroundings.seed_everything()
        warnings.simplefilter("ignore")
        return LocalLink(self._cpu_seconds, self._overrides, own_process=True)

    def suits_any_child(self, uses: Collection[str]) -> bool:
        return not any(name in uses for name in self._heavy)


def mark_here(
    week: Week, examiner: Examiner, task: Task, names: list[str], ready: Prepared | None = None
) -> list[Marked]:
    """Only for the course's own code."""
    marker = Marker(week, examiner, SteadyHost(week), task, None)
    return list(marker.mark(names, [], ready))
