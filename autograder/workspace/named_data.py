"""A student's own small data files, which go with the code that names them."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.child.loader.magics import CHANGES_FOLDER
from autograder.child.loader.sources import Unreadable, may_hold_code, read_cells
from autograder.files import files_below
from autograder.records import Files
from autograder.workspace.layout import Assignment

_MOST_BYTES = 20 << 20
_MOST_FILES = 200
_TEXT = re.compile(r"""(?=["']([^"'\n]{1,200})["'])""")
_BELOW_HERE = re.compile(r"^(?:\.|\{[^}]*\})?/")  # as in `HERE + "/a.csv"` and `f"{HERE}/a.csv"`


def with_named_data(assignment: Assignment, code: Files, folder: Path) -> Files:
    """Not the week's own files, which the grader has already."""
    week = assignment.week
    folder = week.assignment if week.files else folder
    given = set(assignment.given_files())
    scripts = {name: content for name, content in code.items() if may_hold_code(name)}
    found = {path.relative_to(folder).as_posix(): path for path in _named(scripts, folder)}
    sizes = {
        name: path.stat().st_size
        for name, path in found.items()
        if name not in (*given, *code) and not name.endswith((".py", ".pyc", ".ipynb"))
    }
    smallest = sorted(sizes, key=lambda name: (sizes[name], name))[:_MOST_FILES]
    totals = itertools.accumulate(sizes[name] for name in smallest)
    fitting = [name for name, total in zip(smallest, totals, strict=True) if total <= _MOST_BYTES]
    return code | {name: found[name].read_bytes() for name in sorted(fitting)}


def _named(code: Files, folder: Path) -> Iterator[Path]:
    """Each quoted text is tried as a path, a folder, a pattern or an f-string."""
    texts: set[tuple[Path, str]] = set()
    for name, content in code.items():
        with contextlib.suppress(Unreadable):
            whole = "\n".join(cell.text for cell in read_cells(name, content))
            lines, here = whole.split("\n"), (folder / name).parent
            below = (here / to for _, to in CHANGES_FOLDER.findall(whole) if ".." not in to)
            quoted = {t for line in lines if "savefig" not in line for t in _TEXT.findall(line)}
            texts.update(itertools.product({folder, here, *below}, quoted))
    for start, text in texts:
        pattern = re.sub(r"\{[^}]*\}", "*", _BELOW_HERE.sub("", text))
        if re.match(r"\w|\*\.\w+$", pattern) and ".." not in pattern:
            with contextlib.suppress(OSError, ValueError, NotImplementedError):  # it is no path
                for path in start.glob(pattern):
                    inside = files_below(path) if path.is_dir() else [path]
                    yield from filter(Path.is_file, itertools.islice(inside, 10 * _MOST_FILES))
