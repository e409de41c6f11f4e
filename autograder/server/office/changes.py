"""What changed between two attempts."""

import difflib
from typing import NamedTuple

from autograder.child.loader.sources import Unreadable, may_hold_code, read_cells
from autograder.records import Files

_MOST_LINES = 3000


class Changes(NamedTuple):
    hunks: list[list[tuple[str, str]]] | None  # each line's sign and text; None if it is too long
    others: list[str]  # files that differ, and hold no code


def changes(old: Files, new: Files) -> Changes:
    """All of the code is compared as one text, since a file is often renamed on the way."""
    names = sorted(name for name in {*old, *new} if not may_hold_code(name))
    others = [name for name in names if old.get(name) != new.get(name)]
    before, after = _lines(old), _lines(new)
    if max(len(before), len(after)) > _MOST_LINES:
        return Changes(None, others)
    hunks: list[list[tuple[str, str]]] = []
    for line in list(difflib.unified_diff(before, after))[2:]:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append((line[0], line[1:]))
    return Changes(hunks, others)


def _lines(files: Files) -> list[str]:
    lines = []
    for name in sorted(filter(may_hold_code, files)):
        try:
            texts = [cell.text for cell in read_cells(name, files[name])]
        except Unreadable as why:
            texts = [f"# It {why}"]
        lines += [f"# {name}", *(line for text in texts for line in text.splitlines())]
    return [line.rstrip() for line in lines if line.strip()]
