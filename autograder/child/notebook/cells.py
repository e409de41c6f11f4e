"""A notebook's cells, and which cell of the handout each one is."""

import posixpath
from collections import Counter
from typing import Any, NamedTuple

import msgspec

from autograder.child.loader.sources import (
    Unreadable,
    check_size,
    decoded,
    is_notebook,
    notebook_as,
    read_cells,
    tidy,
)
from autograder.wire import encodable

MAX_CELLS = 2_000
ROLE_KEY = "autograder"
_TAGS_NOT_RUN = ("otter_ignore", "skip-execution")


class Role(msgspec.Struct, omit_defaults=True):
    """What a cell of the handout is for. It is kept in the cell's metadata."""

    #: "answer"; "locked", which runs as it was handed out; "test", which only marks the place of
    #: `tests`; "manual", which is only read by a person; or "" for any other cell.
    kind: str = ""
    tests: list[str] = []  # the exercises that are tested after this cell
    written: list[str] = []  # the questions whose marker reads this cell


class NotebookCell(NamedTuple):
    place: str
    is_code: bool
    text: str
    grade_id: str = ""
    id: str = ""
    ignored: bool = False
    output: str = ""  # the text that was saved with it
    role: Role = Role()


class _Cell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] = ""
    id: Any = ""
    metadata: Any = None
    outputs: Any = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


class Choice(NamedTuple):
    name: str
    cells: list[NotebookCell]
    attention: list[str]


def read_notebook(name: str, data: bytes, handout: bool = False) -> list[NotebookCell]:
    """Only a handout's roles count. A script is a notebook of one cell."""
    if not is_notebook(name):
        return [NotebookCell(cell.place, True, cell.text) for cell in read_cells(name, data)]
    found = notebook_as(_Notebook, decoded(data)).cells
    if len(found) > MAX_CELLS:
        raise Unreadable(f"holds more than {MAX_CELLS:,} cells")
    cells = [_cell(f"{name}, cell {n}", cell, handout) for n, cell in enumerate(found, 1)]
    check_size(cell.text for cell in cells if cell.is_code)
    return cells


def _recognise(cells: list[NotebookCell], handout: list[NotebookCell]) -> dict[int, int]:
    """From each handout cell's position to the student's, where metadata or text shows it."""
    found: dict[int, int] = {}
    for field in ("grade_id", "id", "text"):
        taken = set(found.values())
        keys = [getattr(cell, field).strip() for cell in handout]
        counts = Counter(keys)
        # Of several copies, the last counts.
        ours = {getattr(c, field).strip(): i for i, c in enumerate(cells) if i not in taken}
        for position, key in enumerate(keys):
            if key and counts[key] == 1 and key in ours:
                found.setdefault(position, ours[key])
    return found


def align(cells: list[NotebookCell], handout: list[NotebookCell]) -> dict[int, int]:
    """As `_recognise`. An answer that has lost its metadata is found by its neighbours."""
    found = _recognise(cells, handout)
    taken, start = set(found.values()), 0
    for position, original in enumerate(handout):
        if position not in found and (original.role.written or original.role.kind == "answer"):
            for index in range(start, len(cells)):
                if index in taken:
                    break
                if cells[index].is_code == original.is_code:
                    found[position] = index
                    taken.add(index)
                    break
        start = found.get(position, start - 1) + 1
    return found


def choose(
    files: dict[str, bytes], wanted: str, handout: list[NotebookCell], others: list[str]
) -> Choice:
    """The submitted file for the notebook `wanted`, whatever it is now called."""
    names = [n for n in sorted(files) if is_notebook(n) and posixpath.basename(n) not in others]
    names = names or [n for n in files if posixpath.basename(n) == _as_script(wanted)]
    if not names and not others and len(scripts := [n for n in files if n.endswith(".py")]) == 1:
        names = scripts
    original = {cell.text for cell in handout}
    ranked, attention = [], []
    for name in names:
        try:
            cells = read_notebook(name, files[name])
        except Unreadable as problem:
            attention.append(f"{name} {problem}.")
            continue
        base = posixpath.basename(name)
        shared = len(_recognise(cells, handout)) / max(len(handout), 1)
        named = wanted.rpartition(".")[0].lower() in base.lower()
        if named or shared > 0.5 or not others:
            worked_on = any(cell.text not in original for cell in cells)
            rank = (named or shared > 0.5, worked_on), base == wanted, shared, -len(name)
            ranked.append((rank, name, cells))
    if not ranked:
        return Choice("", [], attention or [f"The submission has no {wanted}. Submit it."])
    ranked.sort(key=lambda entry: entry[0], reverse=True)
    (best, name, cells), *rest = ranked
    for rank, other, theirs in rest[:5]:
        if rank[0] == best[0] and [c.text for c in theirs] != [c.text for c in cells]:
            attention.append(
                f"{name} and {other} could both be {wanted}, and they differ. {name} was graded. "
                "Submit only one."
            )
    return Choice(name, cells, attention)


def _as_script(notebook: str) -> str:
    return f"{notebook.rpartition('.')[0]}.py"


def _cell(place: str, cell: _Cell, handout: bool) -> NotebookCell:
    tags = _inside(cell.metadata, "tags")
    tagged = isinstance(tags, list) and any(tag in tags for tag in _TAGS_NOT_RUN)
    outputs = cell.outputs if isinstance(cell.outputs, list) else []
    shown = (_inside(out, "text") or _inside(out, "data", "text/plain") for out in outputs[:50])
    return NotebookCell(
        place,
        cell.cell_type == "code",
        tidy(_text(cell.source)),
        _text(_inside(cell.metadata, "nbgrader", "grade_id")),
        _text(cell.id),
        tagged or bool(_inside(cell.metadata, "otter", "ignore")),
        "".join(map(_text, shown))[:5_000],
        msgspec.convert(_inside(cell.metadata, ROLE_KEY) or {}, Role) if handout else Role(),
    )


def _inside(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    return encodable("".join(part for part in parts if isinstance(part, str)))
