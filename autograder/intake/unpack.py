"""Turn one submission's uploads into its files, within limits."""

import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, cast

from autograder.formats import submit_archive
from autograder.intake import limits
from autograder.intake.archives import Allowance, open_archive
from autograder.intake.model import Refused
from autograder.intake.tree import ARCHIVE, Node, reading, shown
from autograder.records import Files

Place = tuple[str, ...]


@dataclass
class Work:
    files: Files
    claim: str = ""  # the id in a `submit` archive
    receipt: str = ""


def unpack(uploads: list[Node], most_bytes: int | None = None) -> Work:
    """Archives become folders, and the folders that enclose everything are dropped."""
    with ExitStack() as stack:
        found = list(_Walk(stack, most_bytes or limits.KEPT_BYTES).files(uploads, (), 0))
        # Every limit has been checked by now, so a bomb is refused before it is read.
        found.sort(key=lambda item: item[1].offset)
        contents = {place: node.read(node.size + 1) for place, node in found}
    manifests = [place for place in contents if place[-1] == submit_archive.MANIFEST]
    claims = [submit_archive.read_manifest(contents.pop(place)) for place in manifests]
    work = Work(_below(_shared_folder(list(contents)), contents))
    if len(manifests) == 1:
        work.claim = shown(claims[0].student.strip()) if claims[0] else ""
        work.receipt = submit_archive.receipt(_below(manifests[0][:-1], contents))
    return work


def _below(folder: Place, contents: dict[Place, bytes]) -> Files:
    inside = sorted(place for place in contents if place[: len(folder)] == folder)
    return {"/".join(place[len(folder) :]): contents[place] for place in inside}


def _shared_folder(places: list[Place]) -> Place:
    shared = []
    for names in zip(*(place[:-1] for place in places), strict=False):
        if len(set(names)) > 1:
            break
        shared.append(names[0])
    return tuple(shared)


class _Walk:
    def __init__(self, stack: ExitStack, most_bytes: int) -> None:
        self.stack = stack
        self.most_bytes = most_bytes
        self.allowance = Allowance()
        self.count = self.kept_bytes = self.archive_bytes = 0

    def files(self, nodes: list[Node], folder: Place, depth: int) -> Iterator[tuple[Place, Node]]:
        taken: set[str] = set()
        for node in sorted(nodes, key=lambda node: node.is_archive):
            name = _unused(ARCHIVE.sub("", node.name) if node.is_archive else node.name, taken)
            place = (*folder, name)
            self.count += 1
            if self.count > limits.KEPT_FILES:
                raise limits.too_many_files()
            if node.kind == "bad" or len(place) > limits.FOLDER_DEPTH:
                raise Refused(f"{shown(node.name)} {node.problem or limits.TOO_DEEP}")
            if node.kind == "folder":
                yield from self.files(node.children(), place, depth)
            elif node.is_archive:
                yield from self.files(self._open(node, depth).children(), place, depth + 1)
            else:
                self.kept_bytes += node.size
                if self.kept_bytes > self.most_bytes:
                    subject = f"With {shown(node.name)}, the submission holds"
                    raise limits.too_large(subject, self.most_bytes)
                yield place, node

    def _open(self, node: Node, depth: int) -> Node:
        if depth >= limits.ARCHIVE_DEPTH:
            raise Refused(f"{shown(node.name)} is inside {depth} other archives. Zip it only once.")
        with reading(node.name):
            stream = self.stack.enter_context(node.open())
            if not node.path:
                # Seeking backwards in a compressed member starts it again, so work on a copy.
                self.archive_bytes += node.size
                if self.archive_bytes > limits.ARCHIVE_BYTES:
                    raise limits.too_large("The archives hold", limits.ARCHIVE_BYTES)
                room = io.BytesIO if node.size <= self.most_bytes else TemporaryFile
                copy = self.stack.enter_context(room())
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                stream = cast(IO[bytes], copy)
        return open_archive(node.name, stream, self.allowance)


def _unused(name: str, taken: set[str]) -> str:
    """Two uploads may have one name, and an archive may sit beside its own contents."""
    stem, dot, suffix = name.partition(".")
    if not name.strip("."):
        name = "archive"
    if name in taken:
        name = f"{stem} ({len(taken) + 1}){dot}{suffix}"
    while name in taken:
        name = f"_{name}"
    taken.add(name)
    return name
