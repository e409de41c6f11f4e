"""A folder, a zip or a tar as one kind of tree, listed without reading files or following links."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any, Literal, cast

from autograder.intake import limits
from autograder.intake.model import Refused
from autograder.text import printable, shorten

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar(?:-\d+)?\.(?:gz|bz2|xz))$", re.IGNORECASE)
_CLUTTER = re.compile(
    r"__macosx|__pycache__|\.ipynb_checkpoints|\.git|\.hg|\.svn|\.venv|site-packages|node_modules"
    r"|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.idea|\.vscode|\.virtual_documents"
    r"|\.ds_store|thumbs\.db|desktop\.ini|\._[^/]*|[^/]*\.pyc|\.otter_log|__zip_filename__",
    re.IGNORECASE,
)
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(ValueError, NotImplementedError, OverflowError, RecursionError),
)
_LINK = "is a link. Submit the file itself."
_SPECIAL = "is not an ordinary file. Leave it out."


@dataclass(slots=True)
class Node:
    name: str
    kind: Literal["file", "folder", "bad"]
    size: int = 0
    problem: str = ""  # why it is bad: the rest of a sentence that starts with its name
    offset: int = 0  # in its archive; a compressed tar is only quick to read in this order
    open: Callable[[], IO[bytes]] = io.BytesIO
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
        return sorted((n for n in found if not _CLUTTER.fullmatch(n.name)), key=lambda n: n.name)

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
    problem = _LINK if stat.S_ISLNK(status.st_mode) else _SPECIAL
    return Node(name, "bad", problem=problem, path=path, status=status)


def _open_unchanged(path: str, listed: os.stat_result) -> IO[bytes]:
    """A file that was swapped or edited after the listing must not inherit its owner and time."""
    extra = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    stream = open(path, "rb", opener=lambda name, flags: os.open(name, flags | extra))  # noqa: SIM115
    now = os.fstat(stream.fileno())
    if any(getattr(now, f) != getattr(listed, f) for f in ("st_ino", "st_size", "st_ctime_ns")):
        stream.close()
        name = shown(os.path.basename(path))
        raise Refused(f"{name} changed while it was being collected. Ask for it to be regraded.")
    return stream


class Allowance:
    """What the archives of one submission may use between them."""

    def __init__(self, scale: int = 1) -> None:
        self.entries = limits.ARCHIVE_ENTRIES * scale
        self.index_bytes = limits.INDEX_BYTES * scale
        self.tar_bytes = limits.TAR_BYTES

    def count_entry(self) -> None:
        self.entries -= 1
        if self.entries < 0:
            raise limits.too_many_entries()


class _Metered:
    """A stream that stops zipfile and tarfile from reading an index of any size they are told."""

    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self.stream, self.allowance, self.listing = stream, allowance, True

    def read(self, size: int = -1) -> bytes:
        if self.listing:
            # A tar pads each header to a block. An honest one says much less than that.
            self.allowance.index_bytes -= 64 if size == tarfile.BLOCKSIZE else max(size, 0)
            if self.allowance.index_bytes < 0:
                raise limits.too_many_entries()
        return self.stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def open_archive(name: str, stream: IO[bytes], allowance: Allowance) -> Node:
    """The archive as a folder, which can be read for as long as `stream` is open."""
    root = Node(name, "folder", members={})
    with reading(name):
        suffix = name.lower().rpartition(".")[2]
        unpackers: dict[str, Any] = {"gz": gzip, "tgz": gzip, "bz2": bz2, "xz": lzma}
        if suffix in unpackers:
            stream = unpackers[suffix].open(stream)
        metered = _Metered(stream, allowance)
        members = _tar_members if suffix in (*unpackers, "tar") else _zip_members
        for node in members(cast(IO[bytes], metered), allowance):
            allowance.count_entry()
            _insert(root, node, allowance)
        metered.listing = False
    return root


def _zip_members(stream: IO[bytes], allowance: Allowance) -> Iterator[Node]:
    archive = zipfile.ZipFile(stream)
    if len(archive.infolist()) > allowance.entries:
        raise limits.too_many_entries()
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS and Canvas write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        mode = stat.S_IFMT(member.external_attr >> 16)
        if name.endswith(("/", "\\")):
            yield Node(name, "folder", members={})
        elif mode == stat.S_IFLNK:
            yield Node(name, "bad", problem=_LINK)
        elif member.flag_bits & 1:
            yield Node(name, "bad", problem="is encrypted. Zip it without a password.")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
            problem = "is compressed in an unusual way. Zip it with the default settings (Deflate)."
            yield Node(name, "bad", problem=problem)
        else:
            yield Node(name, "file", member.file_size, open=partial(archive.open, member))


def _tar_members(stream: IO[bytes], allowance: Allowance) -> Iterator[Node]:
    archive = tarfile.open(fileobj=stream, mode="r:")  # noqa: SIM115
    for member in archive:
        allowance.tar_bytes -= abs(member.size)
        if allowance.tar_bytes < 0:
            raise limits.too_large("The archive unpacks to", limits.TAR_BYTES)
        if member.isdir():
            yield Node(member.name, "folder", members={})
        elif member.isreg() and member.size >= 0 and not member.issparse():
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, member))
            yield Node(member.name, "file", member.size, offset=member.offset, open=opener)
        else:
            is_link = member.issym() or member.islnk()
            yield Node(member.name, "bad", problem=_LINK if is_link else _SPECIAL)


def _insert(root: Node, node: Node, allowance: Allowance) -> None:
    """Put `node` where its path says. A bad path spoils only the folder that it starts in."""
    path = printable(node.name[: limits.PATH_LENGTH + 1]).replace("\n", " ")
    parts = [part for part in re.split(r"[/\\]", node.name) if part not in ("", ".")]
    if not parts:
        return
    escapes = "points outside the submission. Zip your work from inside its own folder."
    if re.match(r"[/\\]|[A-Za-z]:[/\\]", path):
        parts, node = [path], Node("", "bad", problem=escapes)
    elif ".." in parts:
        start = min(parts.index(".."), limits.FOLDER_DEPTH)
        parts, node = [*parts[:start], "/".join(parts[start:])], Node("", "bad", problem=escapes)
    elif len(parts) > limits.FOLDER_DEPTH or len(node.name) > limits.PATH_LENGTH:
        parts, node = parts[: limits.FOLDER_DEPTH], Node("", "bad", problem=limits.TOO_DEEP)
    *folders, node.name = (printable(part[: limits.PATH_LENGTH]) for part in parts)
    folder = root
    for name in folders:
        if folder.members is None or (folder is not root and _CLUTTER.fullmatch(folder.name)):
            return
        if name not in folder.members:
            allowance.count_entry()
            folder.members[name] = Node(name, "folder", members={})
        folder = folder.members[name]
        if folder.kind == "file":
            folder.kind, folder.problem = "bad", "is both a file and a folder. Zip it again."
    if folder.members is None:
        return
    earlier = folder.members.setdefault(node.name, node)
    if earlier.kind == "file" == node.kind or node.kind == "bad":
        folder.members[node.name] = node  # as when unzipping, the later copy stands
    elif earlier.kind not in (node.kind, "bad"):
        earlier.kind, earlier.problem = "bad", "is both a file and a folder. Zip it again."
