"""Small helpers for text that people read."""

import re
from collections.abc import Iterable

# Control characters, lone surrogates, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with anything that could steer a terminal or break an encoder spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def counted(count: float, noun: str, plural: str = "") -> str:
    """`1 row`, `2 rows`."""
    number = count if isinstance(count, int) else f"{count:g}"  # a million is not 1e+06
    return f"{number} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Iterable[str], joiner: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} {joiner} {last}" if first else last
