"""Open a source, recognise its layout, and say whose each submission is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import Person, Roster
from autograder.intake.model import Intake, Submission
from autograder.intake.tree import Node, on_disk
from autograder.intake.unpack import unpack


@contextmanager
def collect(
    source: Path,
    week: Week,
    zone: ZoneInfo,
    roster: Roster | None = None,
    *,
    drop_folder: bool = False,
    known: Sequence[Person] = (),
) -> Iterator[Intake]:
    """The submissions in `source`, which can be read until the block ends.

    `zone` is for downloads whose times have none. `known` is everyone in the gradebook: they keep
    their ids, though the layout changes or a roster comes or goes.
    """
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    root = on_disk(str(source.resolve()))
    nodes = root.children() if root.kind == "folder" else [root]
    if not nodes:
        raise InputError(f"{source} holds no submissions.")

    def submission(node: Node) -> Submission:
        name = node.name if node.kind == "folder" else Path(node.name).stem
        return Submission([Person(name)], node.name, lambda _: unpack([node]).files)

    yield Intake("folder", [submission(node) for node in nodes])
