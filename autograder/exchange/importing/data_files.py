"""The files that come with an assignment's notebooks, and who may have each."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from autograder.child.loader.sources import is_notebook
from autograder.errors import InputError
from autograder.exchange.importing.incoming import Incoming
from autograder.files import files_below
from autograder.wire.protocol import ABOVE

MAX_DATA_BYTES = 1 << 30
MAX_DATA_FILES = 20_000
#: "../data/rows.csv", also in parts: join("..", "data") or Path("..") / "data".
_JOINT = re.compile(r"""["']\)?\s*[,/]\s*["']""")
_PATH_ABOVE = re.compile(r"""["'](?:\./)?((?:\.\./){1,5})([^"'{}*%\n]+)""")


def files_under(path: Path, root: Path) -> dict[str, Path]:
    """A file, or those in a folder, by their paths from `root`. Clutter is left out."""
    found = [path] if path.is_file() else list(islice(files_below(path), MAX_DATA_FILES + 1))
    if len(found) > MAX_DATA_FILES:
        raise InputError(f"{path} holds over {MAX_DATA_FILES:,} files. Is it one assignment?")
    if sum(file.stat().st_size for file in found) > MAX_DATA_BYTES:
        raise InputError(f"{path} holds over {MAX_DATA_BYTES >> 30} GB. Is it one assignment?")
    return {file.relative_to(root).as_posix(): file for file in sorted(found) if file.is_file()}


def take_named_files(
    incoming: Incoming, entries: Iterable[Path], handed_out: Path | None = None
) -> None:
    """Students get those that a cell names, or else those that are in `handed_out`, if it is given.

    One that only tests name is kept for the tests.
    """
    [book] = incoming.books
    cells, tests = book.cell_text, book.test_text
    for entry in entries:
        if is_notebook(entry.name) or entry.name.startswith("."):
            continue
        if (handed_out / entry.name).exists() if handed_out else _is_named(entry, cells):
            incoming.files |= files_under(entry, entry.parent)
        elif _is_named(entry, tests):
            incoming.test_files |= files_under(entry, entry.parent)


def take_files_above(incoming: Incoming, folder: Path) -> None:
    """What the cells or the tests reach by `..`. Students get only what a cell names."""
    for book in incoming.books:
        for text, files in (book.cell_text, incoming.files), (book.test_text, incoming.test_files):
            for up, rest in _paths_above(text, folder):
                root = (folder / up).resolve()
                parts = Path(rest).parts
                # The longest part that exists, since the end may be filled in by the code.
                paths = (root.joinpath(*parts[:n]) for n in range(len(parts), 0, -1))
                path = next((one for one in paths if os.path.exists(one)), root)
                if any(part.startswith(".") for part in parts) or folder.is_relative_to(path):
                    continue
                found = {
                    f"{ABOVE}/" * up.count("/") + name: file
                    for name, file in files_under(path, root).items()
                    if not is_notebook(name)
                }
                if new := found.keys() - incoming.files.keys() - files.keys():
                    files.update({name: found[name] for name in new})
                    whose = "students and tests" if files is incoming.files else "the tests"
                    shown = up + path.relative_to(root).as_posix()
                    incoming.notes.append(f"{shown} was copied into the week, for {whose}.")


def _paths_above(text: str, folder: Path) -> list[tuple[str, str]]:
    """Each as its steps up and the rest. `sys.path.append("..")` names the modules there."""
    found = set(_PATH_ABOVE.findall(_JOINT.sub("/", text)))
    for steps in re.findall(r"""path\.(?:append|insert)\(.*?["']((?:\.\./?){1,5})["']""", text):
        up = "../" * steps.count("..")
        packages = (file.parent for file in (folder / up).glob("*/__init__.py"))
        modules = (*(folder / up).glob("*.py"), *packages)
        found |= {(up, module.name) for module in modules if _is_named(module, text)}
    return sorted(found)


def _is_named(entry: Path, text: str) -> bool:
    """As a file, a path or a module. The word "solution" must not hand out `solution.py`."""
    name, module = re.escape(entry.name), re.escape(entry.name.removesuffix(".py"))
    as_path = rf"(?<![\w.-]){name}(?!\w)" if entry.suffix else rf"""["'(/]{name}["'/]"""
    as_module = rf"(?:^|[;:])[ \t>.]*(?:from {module}\b\S* import|import (?:.*, *)?{module}\b)"
    return bool(re.search(f"(?m){as_path}|{as_module}", text))
