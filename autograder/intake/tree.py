"""Folders and archives as one kind of tree, listed without reading files or following links."""

import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Literal

from autograder.intake.model import Refused
from autograder.text import printable, shorten

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar(?:-\d+)?\.(?:gz|bz2|xz))$", re.IGNORECASE)
CLUTTER = re.compile(
    r"__macosx|__pycache__|\.ipynb_checkpoints|\.git|\.hg|\.svn|\.venv|site-packages|node_modules"
    r"|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.idea|\.vscode|\.virtual_documents"
    r"|\.ds_store|thumbs\.db|desktop\.ini|\._[^/]*|\.otter_log|__zip_filename__|\.course-login",
    re.IGNORECASE,
)
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(ValueError, NotImplementedError, OverflowError, RecursionError),
)
LINK = "is a link. Submit the file itself."
SPECIAL = "is not an ordinary file. Leave it out."


@dataclass(slots=True)
class Node:
    name: str
    kind: Literal["file", "folder", "bad"]
    size: int = 0
    problem: str = ""  # why it is bad: the rest of a sentence that starts with its name
    offset: int = 0  # in its archive; a compressed tar is only quick to read in this order
    open: Callable[[], IO[bytes]] = io.BytesIO
    dated: tuple[int, ...] = ()  # in a zip: the year to the second, in no stated zone
    members: "dict[str, Node] | None" = None  # a folder in an archive
    path: str = ""  # anything on disk
    status: os.stat_result | None = None

    @property
    def is_archive(self) -> bool:
        return self.kind == "file" and bool(ARCHIVE.search(self.name))

    @property
    def is_clone(self) -> bool:
        if self.members is not None:
            return ".git" in self.members
        return self.kind == "folder" and os.path.lexists(os.path.join(self.path, ".git"))

    def renamed(self, name: str) -> "Node":
        return replace(self, name=name)

    def children(self) -> "list[Node]":
        """What a folder holds, in order of name and without clutter."""
        if self.kind != "folder":
            return []
        if self.members is not None:
            found = list(self.members.values())
        else:
            with reading(self.name), os.scandir(self.path) as entries:
                found = [on_disk(entry.path) for entry in entries]
        if any(node.name in _ENVIRONMENT_MARKS for node in found):
            found = _work_in_environment(found)
        return sorted((n for n in found if not CLUTTER.fullmatch(n.name)), key=lambda n: n.name)

    def read(self, limit: int) -> bytes:
        """At most `limit` bytes from the start."""
        with reading(self.name), self.open() as stream:
            return stream.read(limit)


def _work_in_environment(nodes: list[Node]) -> list[Node]:
    """Nothing, unless `python -m venv .` put the environment in with the work."""
    own = {"bin", "scripts", "lib", "lib64", "include", "share", "etc", *_ENVIRONMENT_MARKS}
    rest = [node for node in nodes if node.name.lower() not in own]
    return rest if any(re.match(r"week\d", node.name.lower()) for node in rest) else []


def shown(name: str) -> str:
    return shorten(printable(name).replace("\n", " "), 120)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a damaged file makes a library raise into a refusal."""
    try:
        yield
    except PermissionError:
        raise Refused(f"{shown(name)} cannot be read: permission was denied.") from None
    except _DAMAGE:
        fix = "Make it again, check that it opens, and submit it again."
        raise Refused(f"{shown(name)} is damaged or incomplete. {fix}") from None


def on_disk(path: str) -> Node:
    name = printable(os.path.basename(path))
    try:
        status = os.lstat(path)
    except OSError as error:
        return Node(name, "bad", problem=f"cannot be read: {error.strerror}.")
    if stat.S_ISDIR(status.st_mode):
        return Node(name, "folder", path=path)
    if stat.S_ISREG(status.st_mode):
        opener = partial(_open_unchanged, path, status)
        return Node(name, "file", status.st_size, open=opener, path=path, status=status)
    problem = LINK if stat.S_ISLNK(status.st_mode) else SPECIAL
    return Node(name, "bad", problem=problem, path=path, status=status)


def _open_unchanged(path: str, listed: os.stat_result) -> IO[bytes]:
    """A file that was swapped or edited after the listing must not inherit its owner and time."""
    extra = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    stream = open(path, "rb", opener=lambda name, flags: os.open(name, flags | extra))  # noqa: SIM115
    # On Windows, `fstat` and `lstat` mean different things by `st_ctime`.
    now, fields = os.lstat(path), ("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
    swapped = os.fstat(stream.fileno()).st_ino != listed.st_ino
    if swapped or any(getattr(now, field) != getattr(listed, field) for field in fields):
        stream.close()
        name = shown(os.path.basename(path))
        raise Refused(f"{name} changed while it was being collected. Ask for it to be regraded.")
    return stream
