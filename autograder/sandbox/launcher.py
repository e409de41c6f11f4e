"""What starts children on this system. Light to import, so that one can warm up early."""

from typing import Protocol

from autograder.child.settings import ChildSettings
from autograder.course import Limits, Week
from autograder.sandbox.launch import can_fork
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.stream import StreamLink


class Launcher(Protocol):
    scratch: Scratch

    def configure(self, settings: ChildSettings) -> None: ...

    def wait_until_ready(self) -> None: ...

    def start(self, limits: Limits) -> StreamLink: ...

    def end_all(self) -> None: ...

    def close(self) -> None: ...


def new_launcher(week: Week) -> Launcher:
    scratch = Scratch(week.assignment)
    if can_fork():
        from autograder.sandbox.zygote_client import Zygote

        return Zygote(scratch)
    from autograder.sandbox.spawned import Spawner

    return Spawner(scratch)
