"""A fingerprint of everything that could change a submission's result."""

import functools
import hashlib
import os
import sys
import time
from pathlib import Path

import msgspec

from autograder.course import Week
from autograder.files import files_below

_PACKAGE = Path(__file__).parents[1]
#: `formats` reads the predictions that students hand in.
_ENGINE = "authoring child course formats marking notebook_weeks sandbox wire workers"
_UNUSED_BY_GRADING = ("README.md", "figure.py", "figure.png", "experiment.py", "test_public.py")


def framework_version() -> str:
    """Of the framework's own code, wherever it is installed."""
    return _digest(_PACKAGE, [path for path in files_in(_PACKAGE) if path.suffix == ".py"])


@functools.cache
def _engine_version() -> str:
    """Of the code that grades, as this process loaded it. Reports and the like change no result."""
    parts = (_PACKAGE / part for part in _ENGINE.split())
    inner = (path for part in parts for path in files_in(part) if path.suffix == ".py")
    return _digest(_PACKAGE, [*sorted(_PACKAGE.glob("*.py")), *inner])


def suite_version(week: Week, seed: str, confined: bool) -> str:
    parts = material_version(week, seed), confined, _engine_version(), sys.version, _installed()
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def material_version(week: Week, seed: str) -> str:
    """Of the course's own part in a result, which stays the same on another machine."""
    handed_in = week.answer_files, week.hand_in, week.provided, week.earlier
    settings = week.limits, week.libraries, week.written, week.bonus, handed_in, seed
    parts = _digest(Path(week.root), material_files(week)), settings
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def material_files(week: Week) -> list[Path]:
    unused = {week.assignment / name for name in _UNUSED_BY_GRADING}
    return [path for folder in week.folders for path in files_in(folder) if path not in unused]


def files_in(folder: Path) -> list[Path]:
    """Those behind links too, since a suite can read them."""
    return sorted(filter(Path.is_file, files_below(folder)))


def _digest(root: Path, files: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        digest.update(path.relative_to(root).as_posix().encode())
        digest.update(content_digest(path))
    return digest.hexdigest()


def content_digest(path: Path) -> bytes:
    """A server asks for every upload, and a data set may be large. A clock's tick may hide a
    second write, so a file that has just changed is read each time."""
    status = path.stat()
    settled = time.time() - max(status.st_ctime, status.st_mtime) > 3
    read = _read_digest if settled else _read_digest.__wrapped__
    return read(path, status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)


@functools.lru_cache(maxsize=10_000)
def _read_digest(path: Path, *status: int) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _installed() -> list[str]:
    """Each installed package with its version, from the names of their metadata folders."""
    folders = [entry for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry)]
    return sorted(
        name for folder in folders for name in os.listdir(folder) if name.endswith("-info")
    )
