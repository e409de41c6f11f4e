"""Answers in a process that was started for them, in surroundings like the grader's."""

from collections.abc import Collection, Mapping

from autograder.child import heavy_libraries, surroundings
from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.marking.exercise import Examiner
from autograder.marking.explaining import Catalogue
from autograder.marking.submission import Marked, Marker
from autograder.marking.tasks import Task
from autograder.sandbox.libraries import needed_for
from autograder.sandbox.local import LocalHost, LocalLink


class SteadyHost(LocalHost):
    """Each answer starts with the same random state, and has no screen and no debugger."""

    def __init__(self, week: Week, overrides: Mapping[str, object] | None = None) -> None:
        super().__init__(week.limits.cpu_seconds)
        self._week = week
        self._overrides = {**surroundings.BUILTINS, **(overrides or {})}

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        self.prepare_for(uses)
        return LocalLink(self._cpu_seconds, self._overrides, own_process=True)

    def suits_any_child(self, uses: Collection[str]) -> bool:
        return not needed_for(self._week, uses)

    def prepare_for(self, uses: Collection[str]) -> None:
        surroundings.adapt_libraries()
        heavy_libraries.load(needed_for(self._week, uses))
        surroundings.seed_everything()
        surroundings.hide_warnings()


def mark_here(
    week: Week,
    examiner: Examiner,
    task: Task,
    names: list[str],
    ready: Prepared | None = None,
    catalogue: Catalogue | None = None,
) -> list[Marked]:
    """Only for the course's own code."""
    marker = Marker(week, examiner, SteadyHost(week), task, None, catalogue)
    return list(marker.mark(names, [], ready))
