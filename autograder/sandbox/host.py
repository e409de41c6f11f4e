"""Where a week's children come from."""

import os
from collections.abc import Collection
from typing import Protocol

from autograder.child.settings import ChildSettings
from autograder.course import Week
from autograder.sandbox.connection import Link
from autograder.sandbox.faults import HeavyLauncherNeeded
from autograder.sandbox.launcher import Launcher, new_launcher
from autograder.sandbox.libraries import heavy, imported_by, locate, needed_for
from autograder.sandbox.stream import StreamLink


class Host(Protocol):
    def start(self, uses: Collection[str] = ()) -> Link:
        """A fresh place for code that uses these names and libraries."""

    def suits_any_child(self, uses: Collection[str]) -> bool:
        """Whether such code can run in a place that was started without knowing of it."""

    def reuse(self, link: Link, uses: Collection[str], share_of_time: float) -> bool:
        """Make a used place ready for more of the same submission, if that is safe and pays."""


class Sandbox:
    """Each loaded library slows every fork, so the first launcher has only what the week uses.

    A second, with all that the week allows, starts when an answer first needs it.
    """

    def __init__(self, week: Week, confinement: str, launcher: Launcher) -> None:
        self._week = week
        self._confinement = confinement
        self._libraries = locate(week.libraries)
        self._usual = needed_for(week, imported_by(week))
        self._owner = os.getpid()
        self._launchers = [launcher]
        self._configure(launcher, self._usual)

    def wait_until_ready(self) -> None:
        """Before the first child."""
        self._launchers[0].wait_until_ready()

    def start(self, uses: Collection[str] = ()) -> Link:
        needs_more = not self.suits_any_child(uses)
        if needs_more:
            self.start_heavy_launcher()
        return self._launchers[needs_more].start(self._week.limits)

    def suits_any_child(self, uses: Collection[str]) -> bool:
        return all(name in self._usual for name in needed_for(self._week, uses))

    def reuse(self, link: Link, uses: Collection[str], share_of_time: float) -> bool:
        assert isinstance(link, StreamLink)
        link.slept = (1 - share_of_time) * self._week.limits.wall_seconds
        scratch = self._launchers[not self.suits_any_child(uses)].scratch
        if self._confinement == "none":  # such a child makes files without asking
            scratch.empty(regardless=True)
            scratch.in_use = True
        return True

    def start_heavy_launcher(self) -> None:
        if len(self._launchers) == 1:
            if os.getpid() != self._owner:
                raise HeavyLauncherNeeded
            self._launchers.append(new_launcher(self._week))
            self._configure(self._launchers[1], heavy(self._week))
            self._launchers[1].wait_until_ready()

    def end_all(self) -> None:
        for launcher in self._launchers:
            launcher.end_all()

    def close(self) -> None:
        for launcher in self._launchers:
            launcher.close()

    def _configure(self, launcher: Launcher, preload: list[str]) -> None:
        seconds = self._week.limits.cpu_seconds
        if self._week.notebooks:  # each cell has the limit, and one child runs them all
            seconds, preload = 5 * seconds, [*preload, "autograder.child.notebook.kernel"]
        launcher.configure(
            ChildSettings(
                cpu_seconds=seconds,
                memory_mb=self._week.limits.memory_mb,
                packages=self._libraries.packages,
                records=self._libraries.records,
                preload=preload,
                readable=[*self._libraries.readable, str(launcher.scratch.given)],
                scratch=str(launcher.scratch.path),
                confinement=self._confinement,
            )
        )
