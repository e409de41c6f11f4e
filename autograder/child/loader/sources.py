"""The code in a script or a notebook, as cells of text."""

import codecs
import contextlib
import io
import json
import posixpath
import re
import tokenize
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import msgspec

from autograder.child.loader.magics import exported_cells
from autograder.wire import encodable

T = TypeVar("T")

MAX_CODE_CHARACTERS = 1_000_000
#: In a week of several files, the grader adds this one, which imports the others' names.
PROJECT_MAIN = "<project>.py"

_CODE_FILE = re.compile(r"(?i)(\.(py|pyw|ipynb|txt)|\.ipynb\.json|(^|/)[^./]+)$")
# Colab's export comments out the whole of a cell that starts with a magic such as %%time.
_COLAB_TIMED_CELL = re.compile(
    r"(?m)^# Commented out IPython magic.*\n# %%(?:time|capture)\b.*\n((?:#(?: .*)?(?:\n|\Z))*)"
)
# It takes the second line of `print("%d"` and `% n)` for a magic too.
_COLAB_FORMATTING = re.compile(r"""(?m)(["'] *\n)# ( +% ?[(\w].*)""")
_WRITES_A_FILE = re.compile(
    r"(?:\s|#.*\n)*"  # Colab allows a `#@title` above it
    r"""%%(?:write)?file +(-a +|--append +)?["']?(?:\./|/content/)?([^\s"']+)["']? *\n"""
)
# What a browser or an LMS adds to the name of a second copy: `util (1).py`, `util-1.py`.
_COPY_NUMBER = re.compile(r"(?: ?\((\d+)\)|-(\d+))+(?=\.\w+$)")


class Cell(NamedTuple):
    place: str  # "week01.py", or "week01.ipynb, cell 3"
    text: str


class WrittenFile(NamedTuple):
    name: str
    appends: bool
    text: str


class Unreadable(Exception):
    """The text completes "<file> ..."."""


class _NotebookCell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] = ""
    input: str | list[str] = ""  # in format 3


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell] | None = None
    worksheets: "list[_Notebook]" = []  # in format 3

    def __post_init__(self) -> None:
        if self.cells is None and not self.worksheets:
            raise ValueError


def may_hold_code(name: str) -> bool:
    return bool(_CODE_FILE.search(name))


def read_cells(name: str, data: bytes, code: bool = True) -> list[Cell]:
    """Unless `code`, a notebook's other cells."""
    text = decoded(data)
    if is_notebook(name) or text.lstrip().startswith("{"):
        notebook = notebook_as(_Notebook, text)
        found = (cell for sheet in (notebook, *notebook.worksheets) for cell in sheet.cells or [])
        cells = [
            Cell(f"{name}, cell {number}", tidy("".join(cell.source or cell.input)))
            for number, cell in enumerate(found, 1)
            if (cell.cell_type == "code") == code
        ]
    else:
        text = tidy(text)
        if "%%" in text or "run_cell_magic" in text:
            text = tidy(exported_cells(_COLAB_TIMED_CELL.sub(_uncomment, text)))
        if "# Commented out IPython magic" in text:
            text = _COLAB_FORMATTING.sub(_if_it_closes, text)
        cells = [Cell(name, text)]
    check_size(cell.text for cell in cells if code)
    return cells


def decoded(data: bytes) -> str:
    """As Unicode if it is that, or else as its `# coding:` line says."""
    encoding = json.detect_encoding(data)
    with contextlib.suppress(UnicodeError):
        return data.decode(encoding)
    with contextlib.suppress(SyntaxError, LookupError, UnicodeError):
        declared = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        if codecs.lookup(declared).name != "punycode":  # which takes quadratic time
            return data.decode(declared)
    return data.decode(encoding, "replace")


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
        if (file := written_file(cell.text)) and file.name.endswith(".py"):
            modules[file.name] = (modules.get(file.name, "") if file.appends else "") + file.text
    return modules


def written_file(cell: str) -> WrittenFile | None:
    if not (found := _WRITES_A_FILE.match(cell)):
        return None
    return WrittenFile(found[2], bool(found[1]), cell[found.end() :].removesuffix("\n") + "\n")


def module_for(file: str) -> str:
    """The name under which `%run file` is kept. Its folder is left to `files_for`."""
    return re.sub(r"\.(py|ipynb)$", "", posixpath.basename(file)).replace(".", "_")


def files_for(module: str, names: Iterable[str]) -> list[str]:
    """The likeliest files for a module: by its own name, or else the last copy, or a notebook."""
    path = module.removeprefix("ipynb.fs.full.").removeprefix("ipynb.fs.defs.").replace(".", "/")
    found: dict[tuple[int, ...], list[str]] = {}
    last = path.rpartition("/")[2].lower()
    for name in (name for name in names if last in name.lower()):
        for plain in dict.fromkeys((name, _COPY_NUMBER.sub("", name))):
            endings = (f"/{path}{end}".lower() for end in (".py", "/__init__.py", ".ipynb"))
            if f"/{plain}".lower().replace("%%writefile/", "").endswith(tuple(endings)):
                copy = _COPY_NUMBER.search(name) if plain != name else None
                number = int((copy[1] or copy[2])[:9]) if copy else 0
                rank = is_notebook(name), bool(copy), -number, path not in name
                found.setdefault(rank, []).append(name)
    best = found[min(found)] if found else []
    return [name for name in best if f"{name[:-3]}/__init__.py" not in best]  # a package wins


def is_notebook(name: str) -> bool:
    """`week01.ipynb.json` is one, and `week01.ipynb.py` is its export."""
    return ".ipynb" in posixpath.basename(name.lower()) and not name.lower().endswith(".py")


def tidy(text: str) -> str:
    return encodable(text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _if_it_closes(line: re.Match[str]) -> str:
    return line[0] if line[2].count(")") <= line[2].count("(") else line[1] + line[2]


def _uncomment(cell: re.Match[str]) -> str:
    return "\n\n" + re.sub(r"(?m)^# ?", "", cell[1])
