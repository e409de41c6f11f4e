"""A suite with its recorded answers, as one file that needs no course beside it."""

import hashlib
import os
import zlib
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.course import Week
from autograder.errors import GraderError
from autograder.records import Files

CHECKER = "checker.pyz"  # the framework, with the public pack inside it
PUBLIC_PACK = "public_tests.bin"
HIDDEN_PACK = "hidden_tests.bin"


class Pack(Struct):
    week: Week  # with no root
    seed: str
    tests: str  # a file or folder among `files`
    files: Files  # by their paths in the course
    recording: bytes

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 9)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Pack":
        return msgspec.msgpack.decode(zlib.decompress(data), type=cls)


def stamp_of(content: bytes) -> str:
    """Ties a notebook's test cells to their own export. It is no secret, and opens nothing."""
    return hashlib.blake2s(content, digest_size=6).hexdigest()


def outside_the_assignment(week: str) -> str:
    """From nbgrader's course folder. nbgrader releases every file of an assignment's own."""
    return f"hidden_tests/{week}.bin"


def hidden_pack(folder: Path, week: str, stamp: str) -> Pack:
    """Otter puts it in the notebook's folder, and nbgrader grades below its course's."""
    kept = outside_the_assignment(week)
    places = (folder / HIDDEN_PACK, *(above / kept for above in folder.parents))
    found = [path.read_bytes() for path in places if os.path.isfile(path)]
    for content in found:
        if stamp_of(content) == stamp:
            return Pack.from_bytes(content)
    if found:
        raise GraderError("The hidden tests are damaged, or are from another export of this week.")
    raise GraderError(f"The hidden tests are missing. nbgrader's course folder needs {kept}.")
