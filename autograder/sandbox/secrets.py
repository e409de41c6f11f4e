"""The places that student code must not read."""

import contextlib
import logging
import stat
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from autograder.course import COURSE_FILE, Week
from autograder.sandbox.availability import refusal


def secret_paths(week: Week, others: Iterable[Path]) -> list[Path]:
    root = Path(week.root)
    course = [root / name for name in (COURSE_FILE, ".autograder", "solutions", "tests")]
    histories = [folder / ".git" for folder in (root, *root.parents)]
    found = [*course, week.reference, week.hidden, *histories, *others]
    return [path.resolve() for path in found if path.exists()]


def folders_to_close(paths: Iterable[Path]) -> list[Path]:
    """Without Landlock, file modes are all that keeps a throwaway user out. Python stays open."""
    installed = (sys.prefix, sys.base_prefix, sysconfig.get_path("purelib"))
    needed = [Path(path).resolve() for path in installed]
    pending, found = list(paths), set()
    for path in pending:
        if path.is_symlink() or path in needed or not _open_to_others(path):
            continue
        if any(folder.is_relative_to(path) for folder in needed):
            pending += path.iterdir()
        else:
            found.add(path)
    return sorted(path for path in found if found.isdisjoint(path.parents))


def close_to_other_users(paths: list[Path]) -> None:
    """All or none. They stay closed: another run may be relying on it."""
    modes = {path: path.stat().st_mode for path in paths}
    for path, mode in modes.items():
        with contextlib.suppress(OSError):
            path.chmod(mode & ~stat.S_IRWXO)
        if path.stat().st_mode & stat.S_IRWXO:
            for closed in paths[: paths.index(path)]:
                closed.chmod(modes[closed])
            raise refusal(f"there is no Landlock, and {path} cannot be closed to other users")
    logging.getLogger("autograder").warning(
        "This kernel has no Landlock, so other users' access was taken away (chmod o-rwx) from:%s",
        "".join(f"\n  {path} (was {stat.S_IMODE(mode):o})" for path, mode in modes.items()),
    )


def _open_to_others(path: Path) -> bool:
    reachable = path.exists() and all(up.stat().st_mode & stat.S_IXOTH for up in path.parents)
    return reachable and bool(path.stat().st_mode & stat.S_IRWXO)
