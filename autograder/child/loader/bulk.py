"""Keep a huge file quick to read: its bulk is pasted data or output, which few answers name."""

import re
from collections.abc import Iterable, Iterator

from autograder.child.loader.sources import Cell

_ROOMY = 100_000  # characters: ten times a long submission
_MOST_OF_ONE_NAME = 200
_PIECE = re.compile(
    r"""(?s)#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2|[][(){}]|"""
    r"\n(?=(?P<sure>def |class )|(?!(?:else|elif|except|finally)\b)[^\W\d]|[@%!])"
)
_SUBJECT = re.compile(r"(?m)^(?:(?:async +)?def +|class +)?([^\W\d]\w*)")
_ALWAYS_KEPT = ("", "import", "from", "try", "if", "with", "for", "while")


def without_bulk(cells: list[Cell], names: Iterable[str]) -> list[Cell]:
    """The cells, with blank lines for the statements that `names` do not lead to."""
    if sum(len(cell.text) for cell in cells) <= _ROOMY:
        return cells
    chunks = [(n, chunk) for n, cell in enumerate(cells) for chunk in _statements(cell.text)]
    about: dict[str, list[int]] = {}
    for index, (_, chunk) in enumerate(chunks):
        subject = _SUBJECT.search(chunk)
        about.setdefault(subject[1] if subject else "", []).append(index)
    kept, pending = set(), [*names, *_ALWAYS_KEPT]
    while pending:
        indices = about.pop(pending.pop(), [])
        for index in {*indices[:_MOST_OF_ONE_NAME], *indices[-_MOST_OF_ONE_NAME:]}:
            kept.add(index)
            pending += set(re.findall(r"[^\W\d]\w*", chunks[index][1]))
    texts: list[list[str]] = [[] for _ in cells]
    for index, (number, chunk) in enumerate(chunks):
        texts[number].append(chunk if index in kept else "\n" * chunk.count("\n"))
    return [Cell(cell.place, "".join(text)) for cell, text in zip(cells, texts, strict=True)]


def _statements(text: str) -> Iterator[str]:
    """Roughly, and far faster than Python's own parser."""
    start = depth = 0
    for piece in _PIECE.finditer(text):
        if piece[0] != "\n":
            depth += (piece[0] in "([{") - (piece[0] in ")]}")
        elif depth <= 0 or piece["sure"]:
            depth, line = 0, text[text.rfind("\n", 0, piece.start()) + 1 : piece.start()]
            if not line.startswith("@") and not line.endswith("\\"):
                yield text[start : piece.end()]
                start = piece.end()
    yield text[start:]
