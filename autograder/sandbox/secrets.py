"""The places that student code must not read."""

import contextlib
import os
import stat
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from autograder.course import COURSE_FILE, Week


def secret_paths(week: Week, others: Iterable[Path]) -> list[Path]:
    root = Path(week.root)
    course = [root / name for name in (COURSE_FILE, ".autograder", "solutions", "tests")]
    histories = [folder / ".git" for folder in (root, *root.parents)]
    found = [*course, week.reference, week.hidden, *histories, *others]
    return [path.resolve() for path in found if path.exists()]


def close_to_other_users(paths: Iterable[Path]) -> None:
    """Without Landlock, file modes are all that keeps a throwaway user out.

    The folders stay closed: another run may be relying on it. Their owner and group lose nothing.
    """
    os.umask(os.umask(0) | stat.S_IRWXO)
    installed = (sys.prefix, sys.base_prefix, sysconfig.get_path("purelib"))
    needed = [Path(path).resolve() for path in installed]
    pending = list(paths)
    for path in pending:
        if path.is_symlink() or path in needed or not _open_to_others(path):
            continue
        if any(folder.is_relative_to(path) for folder in needed):
            pending += path.iterdir()
        else:
            with contextlib.suppress(OSError):  # the probe will tell if it mattered
                path.chmod(path.stat().st_mode & ~stat.S_IRWXO)


def _open_to_others(path: Path) -> bool:
    reachable = path.exists() and all(up.stat().st_mode & stat.S_IXOTH for up in path.parents)
    return reachable and bool(path.stat().st_mode & stat.S_IRWXO)
