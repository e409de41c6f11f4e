"""The code in a script or a notebook, as cells of text."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import msgspec

from autograder.wire import encodable

T = TypeVar("T")

MAX_CODE_CHARACTERS = 1_000_000

_CODE_FILE = re.compile(r"(?i)(\.(py|pyw|ipynb|txt)|\.ipynb\.json|(^|/)[^./]+)$")
# Colab's export comments out the whole of a cell that starts with a magic such as %%time.
_COLAB_TIMED_CELL = re.compile(r"(?m)^# %%(?:time|capture)\b.*\n(?:#(?: .*)?(?:\n|\Z))*")
_WRITES_A_MODULE = re.compile(r"\s*%%(?:write)?file +(-a +)?(?:\./|/content/)?(\S+\.py) *\n")


class Cell(NamedTuple):
    place: str  # "week01.py", or "week01.ipynb, cell 3"
    text: str


class Unreadable(Exception):
    """The text completes "<file> ..."."""


class _NotebookCell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell]


def may_hold_code(name: str) -> bool:
    return bool(_CODE_FILE.search(name))


def read_cells(name: str, data: bytes) -> list[Cell]:
    text = decoded(data)
    if is_notebook(name) or text.lstrip().startswith("{"):
        notebook = notebook_as(_Notebook, text)
        cells = [
            Cell(f"{name}, cell {number}", tidy("".join(cell.source)))
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        ]
    else:
        cells = [Cell(name, _COLAB_TIMED_CELL.sub(_uncomment, tidy(text)))]
    check_size(cell.text for cell in cells)
    return cells


def decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace")


def notebook_as(shape: type[T], text: str) -> T:
    try:
        # Jupyter saves NaN in the outputs of some plots, which only Python's own reader accepts.
        return msgspec.convert(json.loads(text), shape)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        raise Unreadable("is not a notebook that Jupyter can open") from None


def check_size(code: Iterable[str]) -> None:
    if sum(map(len, code)) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"holds more than {MAX_CODE_CHARACTERS:,} characters of code")


def written_modules(cells: list[Cell]) -> dict[str, str]:
    """The files that `%%writefile` cells would make."""
    modules: dict[str, str] = {}
    for cell in cells:
        if found := _WRITES_A_MODULE.match(cell.text):
            earlier = modules.get(found[2], "") if found[1] else ""
            modules[found[2]] = f"{earlier}{cell.text[found.end() :]}\n"
    return modules


def is_notebook(name: str) -> bool:
    return ".ipynb" in name.lower()


def tidy(text: str) -> str:
    return encodable(text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _uncomment(cell: re.Match[str]) -> str:
    return "\n" + re.sub(r"(?m)^# ?", "", cell[0].partition("\n")[2])
