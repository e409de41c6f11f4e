"""Where an export goes. An earlier one is replaced, but nobody's work is."""

import hashlib
import json
import zipfile
from pathlib import Path

from autograder.errors import InputError
from autograder.exchange.export.gradescope_run import SETTINGS
from autograder.files import write_files
from autograder.kit.notebook import KitCell, document
from autograder.records import Files

#: In the notebook's metadata: a digest of its cells, and the files that were written beside it.
_STAMP, _FILES = "autograder_export", "autograder_export_files"


def check_zip(path: Path) -> None:
    if path.exists() and not (zipfile.is_zipfile(path) and zipfile.Path(path, SETTINGS).exists()):
        raise InputError(f"{path} was not made by `export`. Move it, or give --out another name.")


def check_notebook(notebook: Path) -> None:
    folder = notebook.parent
    if notebook.exists():
        try:
            content = notebook.read_bytes()
            unedited = json.loads(content)["metadata"][_STAMP] == _digest(content)
        except (ValueError, LookupError, TypeError):
            unedited = False
        if not unedited:
            raise InputError(
                f"{notebook} is not as `export` left it, and may be someone's work. "
                f"Move or delete {folder}, or give --out another folder."
            )
    elif any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} holds other files. Give --out a new or empty folder.")


def write_notebook(notebook: Path, cells: list[KitCell], beside: Files) -> None:
    """A file that has left the week is removed, or nbgrader would go on releasing it."""
    folder = notebook.parent
    if notebook.exists():
        stale = set(json.loads(notebook.read_bytes())["metadata"].get(_FILES, ())) - beside.keys()
        for path in list(folder.rglob("*")):
            if path.relative_to(folder).as_posix() in stale:
                path.unlink()
    stamps = {_STAMP: _digest(document(cells)), _FILES: sorted(beside)}
    write_files(folder, beside | {notebook.name: document(cells, **stamps)})


def _digest(notebook: bytes) -> str:
    """Of what an author would edit. Running the notebook changes none of it."""
    cells = json.loads(notebook)["cells"]
    edited = [("".join(cell["source"]), cell["metadata"].get("nbgrader")) for cell in cells]
    return hashlib.sha256(json.dumps(edited, sort_keys=True).encode()).hexdigest()[:16]
