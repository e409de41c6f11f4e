"""An answer's working folder: the week's files, those handed in, and a few that it makes."""

import contextlib
import errno
import os
import posixpath
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.records import Files
from autograder.wire.protocol import ABOVE

MAX_FILES = 32  # and as many folders
TOO_MANY = f"keep more than {MAX_FILES} files, or as many folders"
_MOST_LINKS = 200  # a larger folder is linked whole, and so cannot be added to
_MOST_DEPTH = 16  # far short of what could not be removed


def is_data(name: str) -> bool:
    return not name.endswith((".py", ".pyc", ".ipynb"))


def data_files(files: Files, graded: str, scripts: bool = False) -> Files:
    """What was handed in besides code, by its path from the file that is graded.

    With `scripts`, the other scripts too, for `exec(open("helpers.py").read())`.
    """
    beside = posixpath.join(posixpath.dirname(graded), "")
    names = [n for n in files if is_data(n) or (scripts and n.endswith(".py") and n != graded)]
    names.sort(key=lambda name: name.startswith(beside))
    return {name.removeprefix(beside): files[name] for name in names}


def folder_below(given: Path, home: Path) -> Path:
    """A new, empty folder in `home`, from which `../x` leads to `given/_above/x`."""
    if (given / ABOVE).is_dir():
        home = folder_below(given / ABOVE, home)
        for entry in (given / ABOVE).iterdir():
            (home / entry.name).symlink_to(entry)
    work = home / "work"
    while work.exists():
        work = work.with_name(f"{work.name}_")
    _make_folder(work)
    return work


class Scratch:
    """A confined child cannot make, move or remove anything. It asks, which bounds the space."""

    def __init__(self, week_folder: Path, only: Collection[str] | None = None) -> None:
        """`only` names the week's files, for an answer that may read them where they lie."""
        self._home = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._home.chmod(0o755)
        self._spare = self._home / "spare"
        #: Where the reference runs. No child can read what it writes there.
        self.private = self._home / "private"
        for folder in (self._spare, self.private):
            folder.mkdir(0o700)
        self.given = week_folder
        if only is None:
            # Copies, so that a child needs no way into the course. Links to them keep them out of
            # the one folder whose files it may write.
            self.given = self._home / "given"
            clutter = shutil.ignore_patterns("__pycache__", ".*", "*.py")
            shutil.copytree(week_folder, self.given, ignore=clutter)
            for entry in (self.given, *self.given.rglob("*")):
                entry.chmod(0o755)
            _mirror(self.given, self.private, None)
        self.path = folder_below(self.given, self._home)
        self.path.chmod(0o700)
        self._weeks_own = set(_mirror(self.given, self.path, only))
        self.in_use = False
        #: Whether it is the kernel that keeps the answer from changing things for itself.
        self.guarded = False
        self._files = self._folders = 0

    def open_to(self, group: int) -> None:
        os.chown(self.path, -1, group)
        self.path.chmod(0o750)

    def provide(self, files: Files) -> None:
        """The week's own files win. These are read-only until the answer asks to write one."""
        for name, content in files.items():
            self.in_use, path = True, self.path / name
            with contextlib.suppress(OSError, ValueError):
                if self._may_change(path):
                    for folder in reversed(path.parents[: name.count("/")]):
                        _make_folder(folder, exist_ok=True)
                    path.write_bytes(content)
                    path.chmod(0o444 if self.guarded else 0o644)

    def change(self, operation: str, names: list[str], open_files: list[int]) -> int | str:
        """0, an error's number, or else what is refused. Unless `guarded`, nothing is done."""
        self.in_use = True
        paths = [self.path / name for name in names]
        try:
            for name, path in zip(names, paths, strict=True):
                if operation == "mkdir" and os.path.lexists(path):
                    return errno.EEXIST
                if self._depth(path) > _MOST_DEPTH:
                    return errno.ENAMETOOLONG
                if not self._may_change(path):
                    return f"change the week's own {name}"
            return self._change(operation, open_files, *paths)
        except OSError as error:
            return error.errno or errno.EINVAL
        except (ValueError, IndexError):
            return errno.EINVAL

    def empty(self, regardless: bool = False) -> None:
        if self.in_use or regardless:
            for path in (*self._made(self.path), *self._spare.iterdir()):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path, ignore_errors=True)
                else:
                    with contextlib.suppress(OSError):
                        path.unlink()
        self.in_use, self._files, self._folders = False, 0, 0

    def remove(self) -> None:
        os.chdir(self._home.parent)  # Windows cannot remove the current folder
        shutil.rmtree(self._home, ignore_errors=True)

    def _may_change(self, path: Path) -> bool:
        """The only links are those to the week's files, and `..` does not resolve to itself."""
        inside = self.path in path.parents and Path(os.path.realpath(path)) == path
        return inside and path not in self._weeks_own and self._depth(path) <= _MOST_DEPTH

    def _depth(self, path: Path) -> int:
        return len(path.parts) - len(self.path.parts)

    def _change(self, operation: str, open_files: list[int], path: Path, *to: Path) -> int | str:
        if operation == "write":
            return self._admit(path, open_files)
        if operation == "mkdir":
            if self._folders >= MAX_FILES:
                return TOO_MANY
            path.parent.stat()
            self._folders += 1
            if self.guarded:
                _make_folder(path)
            return 0
        path.stat()
        if operation == "remove":
            self._retire(path)
        elif operation == "rmdir":
            if self.guarded:
                path.rmdir()
            self._folders = max(self._folders - 1, 0)
        elif operation == "rename" and path != to[0]:
            moved = (to[0] / inner.relative_to(path) for inner in path.rglob("*"))
            if any(self._depth(inner) > _MOST_DEPTH for inner in moved):
                return errno.ENAMETOOLONG
            if path.is_file() and to[0].is_file():
                self._retire(to[0])
            if self.guarded:
                path.rename(*to)
        return 0

    def _admit(self, path: Path, open_files: list[int]) -> int | str:
        if _is_writable(path):
            return 0
        path.parent.stat()
        spares = () if path.exists() else self._spare.iterdir()
        if spare := next((one for one in spares if int(one.name) not in open_files), None):
            os.truncate(spare, 0)
            spare.rename(path)
            return 0
        if self._files >= MAX_FILES:
            return TOO_MANY
        self._files += 1
        if self.guarded:
            path.touch()
            path.chmod(0o600)
        return 0

    def _retire(self, path: Path) -> None:
        """A child could hold a removed file open, space and all. So it is used for the next one."""
        if not self.guarded:
            self._files -= 1
        elif path.is_file() and _is_writable(path):
            path.rename(self._spare / str(path.stat().st_ino))
        else:
            path.unlink()

    def _made(self, folder: Path) -> Iterator[Path]:
        for path in folder.iterdir():
            if path not in self._weeks_own:
                yield path
            elif path.is_dir() and not path.is_symlink():
                yield from self._made(path)


def _is_writable(path: Path) -> bool:
    return path.exists() and bool(path.stat().st_mode & stat.S_IWUSR)


def _make_folder(path: Path, exist_ok: bool = False) -> None:
    path.mkdir(exist_ok=exist_ok)
    path.chmod(0o755)


def _mirror(source: Path, target: Path, only: Collection[str] | None) -> list[Path]:
    """Make folders and links, and list them. On Windows links need a privilege, so it copies."""
    made = []
    for name in os.listdir(source) if only is None else {one.partition("/")[0] for one in only}:
        original, mirrored = source / name, target / name
        if not original.exists():
            continue
        made.append(mirrored)
        if original.is_dir() and (os.name == "nt" or len(os.listdir(original)) <= _MOST_LINKS):
            _make_folder(mirrored)
            below = only and [one[len(name) + 1 :] for one in only if one.startswith(f"{name}/")]
            made += _mirror(original, mirrored, below)
        elif os.name == "nt":
            shutil.copyfile(original, mirrored)
        else:
            mirrored.symlink_to(original)
    return made
