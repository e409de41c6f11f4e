"""A child's working folder: the week's files to read, and a few files of its own."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

MAX_FILES = 16


class Scratch:
    def __init__(self, week_folder: Path) -> None:
        self._home = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self.path = self._home / "work"
        # Copies, so that a child needs no way into the course. Links keep them out of the one
        # folder whose files it may write. On Windows, links need a privilege.
        self.given = self._home / "given" if os.name == "posix" else self.path
        clutter = shutil.ignore_patterns("__pycache__", ".*", "*.py")
        shutil.copytree(week_folder, self.given, ignore=clutter)
        self.path.mkdir(exist_ok=True)
        #: Where the reference runs. No child can read what it writes there.
        self.private = self._home / "private"
        self.private.mkdir(0o700)
        for entry in (self._home, self.path, self.given, *self.given.rglob("*")):
            entry.chmod(0o755)
        self._given_names = set(os.listdir(self.given))
        for folder in (self.path, self.private) if os.name == "posix" else ():
            for name in self._given_names:
                (folder / name).symlink_to(self.given / name)
        if os.name != "posix":
            shutil.copytree(self.given, self.private, dirs_exist_ok=True)
        self.in_use = False

    def create(self, name: str) -> None:
        """Children cannot create files. They ask, which is what bounds the number."""
        self.in_use = True
        if len(self._made()) < MAX_FILES and os.path.basename(name) == name:
            with contextlib.suppress(OSError, ValueError):
                (self.path / name).touch(0o600, exist_ok=False)

    def empty(self, regardless: bool = False) -> None:
        for name in self._made() if self.in_use or regardless else ():
            with contextlib.suppress(OSError):
                (self.path / name).unlink()
        self.in_use = False

    def remove(self) -> None:
        os.chdir(self._home.parent)  # Windows cannot remove the current folder
        shutil.rmtree(self._home, ignore_errors=True)

    def _made(self) -> set[str]:
        return set(os.listdir(self.path)) - self._given_names
