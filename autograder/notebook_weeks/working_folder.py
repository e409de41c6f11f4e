"""The folder in which a notebook's tests run."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course import Week
from autograder.sandbox.scratch import folder_below
from autograder.wire.protocol import ABOVE

_LARGEST_COPY = 1 << 20
_MOST_COPIES = 50
_PREFIX = "autograder-"


@contextlib.contextmanager
def working_folder(week: Week) -> Iterator[Path]:
    """The week's files, and the tests' own, where a test that writes cannot harm the course."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder:
        top, own = Path(folder), (week.assignment, week.hidden / "files")
        if above := [one / ABOVE for one in own if (one / ABOVE).exists()]:
            _place(above, top / ABOVE)
        work, names = folder_below(top, top), {e.name for one in own for e in one.glob("*")}
        for name in names - {*week.notebooks, week.public_tests.name, "__pycache__", ABOVE}:
            _place([one / name for one in own if (one / name).exists()], work / name)
        yield work


def top_of(work: Path) -> Path:
    """What holds a working folder, and all that `..` is meant to reach from it."""
    return next(up for up in work.parents if up.name.startswith(_PREFIX))


def _place(sources: list[Path], target: Path) -> None:
    """Copy files or merge folders. What would be slow to copy for each student is linked."""
    last = sources[-1]
    inner = [entry for source in sources if source.is_dir() for entry in source.iterdir()]
    large = len(inner) > _MOST_COPIES or (last.is_file() and last.stat().st_size > _LARGEST_COPY)
    if large and len(sources) == 1 and os.name == "posix":
        target.symlink_to(last)
    elif last.is_file():
        shutil.copyfile(last, target)
    else:
        target.mkdir()
        for name in {entry.name for entry in inner}:
            _place([s / name for s in sources if (s / name).exists()], target / name)
