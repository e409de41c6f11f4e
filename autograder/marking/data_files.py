"""Find the data files that a week asks for, among whatever was handed in."""

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from autograder.course import Week
from autograder.records import Files

#: A file may be saved as any other of its kind.
_KINDS = ((".csv", ".tsv", ".txt", ".xlsx", ".ods"), (".png", ".jpg", ".jpeg"))
#: What a browser or an LMS adds to the name of a second copy.
_COPY = r"(?:[ _-]*\(?(\d{1,3})\)?)?"


class DataFile(NamedTuple):
    path: str  # as it was handed in
    content: bytes


def wanted_names(week: Week) -> list[str]:
    return [*week.hand_in, *(question.figure for question in week.written if question.figure)]


def file_of(week: Week, exercise: str) -> str:
    """The data file that an exercise is named after, if any: `weights.npz` for `weights`."""
    return next((name for name in week.hand_in if name.partition(".")[0] == exercise), "")


def best_match(wanted: str, paths: Collection[str]) -> str | None:
    """The exact name, in any case, or else a copy's. Nearest the top, and then the latest copy."""
    stem, suffix = posixpath.splitext(wanted.lower())
    kind = next((kind for kind in _KINDS if suffix in kind), (suffix,))
    pattern = re.compile(rf"{re.escape(stem)}{_COPY}(?:{'|'.join(map(re.escape, kind))}){{1,2}}")
    ranked = []
    for path in paths:
        name = posixpath.basename(path).lower()
        if found := pattern.fullmatch(name):
            other_kind, copy = not name.endswith(suffix), int(found[1] or 0)
            ranked.append((path.count("/"), name != wanted.lower(), other_kind, -copy, path))
    return min(ranked)[-1] if ranked else None


def find_data(week: Week, files: Files) -> dict[str, DataFile | None]:
    """By the names that the week gives them."""
    names = wanted_names(week)
    found: dict[str, str | None] = {}
    for name in names:
        others = [path for path in files if posixpath.basename(path) not in set(names) - {name}]
        found[name] = best_match(name, others)
    for name in (name for name in names if not found[name]):
        # Under a name of the student's own, it can be told only if nothing else is of its type.
        suffix = posixpath.splitext(name)[1].lower()
        alike = [
            path
            for path in files
            if path.lower().endswith(suffix)
            and path not in found.values()
            and not (week.assignment / posixpath.basename(path)).exists()
        ]
        if len(alike) == 1 == sum(other.lower().endswith(suffix) for other in names):
            found[name] = alike[0]
    return {name: DataFile(path, files[path]) if path else None for name, path in found.items()}
