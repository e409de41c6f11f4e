"""File names for students, which are safe on any file system and never shared."""

import hashlib
import re
import unicodedata

_UNSAFE = re.compile(r"[^\w.@+ -]+")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)")
_MAX_BYTES = 100


def plain_stem(student: str) -> str:
    """The id itself if any file system would take it, or else its `tagged_stem`."""
    safe = (
        student
        and not _UNSAFE.search(student)
        and student == student.strip(". -")
        and len(student.encode()) <= _MAX_BYTES
        and not _WINDOWS_DEVICE.match(folded(student))
    )
    return student if safe else tagged_stem(student)


def tagged_stem(student: str) -> str:
    """A readable part of the id, then a hash of all of it. No plain stem holds a `~`."""
    readable = re.sub(r"\W+", "_", unicodedata.normalize("NFC", student)).strip("_")[:30]
    digest = hashlib.sha256(student.encode(errors="surrogatepass")).hexdigest()
    return f"{readable or 'student'}~{digest[:16]}"


def folded(stem: str) -> str:
    """Equal for any two names that some file system takes to be the same."""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", stem).upper().casefold())
