"""List a zip or a tar as a tree, within limits."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import MethodType
from typing import IO, Any, cast

from autograder.intake import limits
from autograder.intake.tree import CLUTTER, LINK, SPECIAL, Node, reading
from autograder.text import printable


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

    def __init__(self, stream: IO[bytes], allowance: Allowance, cost: Callable[[int], int]) -> None:
        self.stream, self.allowance, self.cost, self.listing = stream, allowance, cost, True

    def read(self, size: int = -1) -> bytes:
        if self.listing:
            self.allowance.index_bytes -= self.cost(size)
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
        is_tar = suffix in (*unpackers, "tar")
        metered = _Metered(stream, allowance, _tar_header_cost if is_tar else abs)
        members = _tar_members if is_tar else _zip_members
        for node in members(cast(IO[bytes], metered), allowance):
            allowance.count_entry()
            _insert(root, node, allowance)
        metered.listing = False
        # tarfile takes a damaged header for the end, and gzip checks its sum only at the very end.
        if is_tar and stream.read(limits.MB).strip(b"\0"):
            raise tarfile.ReadError
    return root


def _zip_members(stream: IO[bytes], allowance: Allowance) -> Iterator[Node]:
    archive = zipfile.ZipFile(stream)
    if len(archive.infolist()) > allowance.entries:
        raise limits.too_many_entries()
    open_member = archive.open
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS and Canvas write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        mode = stat.S_IFMT(member.external_attr >> 16)
        if name.endswith(("/", "\\")):
            yield Node(name, "folder", members={})
        elif mode == stat.S_IFLNK:
            yield Node(name, "bad", problem=LINK)
        elif member.flag_bits & 1:
            yield Node(name, "bad", problem="is encrypted. Zip it without a password.")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
            problem = "is compressed in an unusual way. Zip it with the default settings (Deflate)."
            yield Node(name, "bad", problem=problem)
        else:
            # A quarter the size of a `partial`, and a class's zip has one for every file.
            opener = MethodType(open_member, member)
            yield Node(name, "file", member.file_size, dated=member.date_time, open=opener)


def _tar_header_cost(size: int) -> int:
    """An honest header is one padded block. Older Pythons parse a long one in quadratic time."""
    if size < 0:
        raise tarfile.HeaderError
    return size // 8 if size <= tarfile.BLOCKSIZE else size * size // 32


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
            yield Node(member.name, "bad", problem=LINK if is_link else SPECIAL)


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
        if folder.members is None or (folder is not root and CLUTTER.fullmatch(folder.name)):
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
