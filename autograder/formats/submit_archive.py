"""The archive that `submit` writes: the work, and a manifest that says whose it claims to be.

Students run this module, so it needs only the standard library and msgspec. The archive holds no
time and no receipt, since we could trust neither: the receipt is computed again from the bytes.
"""

import hashlib
import re
from pathlib import Path

import msgspec

from autograder.files import write_atomically, zipped
from autograder.records import Files

MANIFEST = "autograder-submission.json"
MAX_MANIFEST_BYTES = 4096


class Manifest(msgspec.Struct, frozen=True):
    student: str  # only a claim
    week: str  # "week01"
    format: int = 1


def receipt(files: Files) -> str:
    """A short hash of the work's names and bytes, such as `3f9a-07c2-b1d4-5e68`."""
    digest = hashlib.sha256()
    for path in sorted(files):
        for part in (path.encode(errors="backslashreplace"), files[path]):
            digest.update(len(part).to_bytes(8, "big"))
            digest.update(part)
    return "-".join(re.findall("....", digest.hexdigest()[:16]))


def file_name(week: str, student: str) -> str:
    """`week01-aquill.zip`, the form of name that a drop folder is searched for."""
    safe = re.sub(r"[^\w.@-]", "_", student)[:50]
    return f"{week}-{safe}.zip"


def pack(files: Files, *, week: str, student: str) -> bytes:
    """The archive's bytes, which depend on nothing but the arguments."""
    manifest = msgspec.json.encode(Manifest(student, week))
    return zipped({**files, MANIFEST: manifest})


def write(path: Path, files: Files, *, week: str, student: str) -> str:
    """Write the archive and return its receipt. `week` is like `week01`."""
    write_atomically(path, pack(files, week=week, student=student))
    return receipt(files)


def read_manifest(content: bytes) -> Manifest | None:
    """None if it is damaged, which costs the claim and never the work."""
    if len(content) > MAX_MANIFEST_BYTES:
        return None
    try:
        return msgspec.json.decode(content, type=Manifest)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
