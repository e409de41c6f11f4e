"""A suite with its recorded answers, as one file that needs no course beside it."""

import hashlib
import zlib

import msgspec
from msgspec import Struct

from autograder.course import Week
from autograder.errors import GraderError
from autograder.records import Files

CHECKER = "checker.pyz"  # the framework, with the public pack inside it
PUBLIC_PACK = "public_tests.bin"
HIDDEN_PACK = "hidden_tests.sealed"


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


def seal(pack: Pack) -> tuple[str, bytes]:
    """A key, and a file that says nothing without it: nbgrader releases every file of a source.

    The key is a hash of the content, secret seed and all, so no key stream is ever used twice.
    """
    content = pack.to_bytes()
    key = _key_of(content)
    return key, _with_key_stream(content, key)


def unseal(sealed: bytes, key: str) -> Pack:
    content = _with_key_stream(sealed, key)
    if _key_of(content) != key:
        raise GraderError(f"{HIDDEN_PACK} is damaged, or is from another export of this week.")
    return Pack.from_bytes(content)


def _key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _with_key_stream(data: bytes, key: str) -> bytes:
    stream = hashlib.shake_256(key.encode()).digest(len(data))
    return bytes(one ^ other for one, other in zip(data, stream, strict=True))
