"""Tell which tool an assignment comes from, and in what form."""

import re
from pathlib import Path
from typing import Literal

from autograder.errors import InputError
from autograder.exchange.importing.incoming import read_json_notebook
from autograder.text import listed

#: An nbgrader assignment, or one of Otter's four forms.
Kind = Literal["nbgrader", "master", "zip", "tests", "released"]

ACCEPTED = (
    "Name an nbgrader source assignment, an Otter master or released notebook, an Otter "
    "autograder zip, or a folder of Otter tests."
)
_BEGINS_A_QUESTION = re.compile(r"(?im)^#\s+BEGIN\s+QUESTION\s*$")


def recognise(path: Path) -> tuple[Kind, Path]:
    """Its kind, and the file or folder to read, which may lie inside `path`."""
    if path.is_file() and path.suffix.lower() in (".zip", ".py"):
        return "zip" if path.suffix.lower() == ".zip" else "tests", path
    notebooks = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    kinds = {one: _kind_of_notebook(one) for one in notebooks if one.suffix.lower() == ".ipynb"}
    if "nbgrader" in kinds.values():
        return "nbgrader", path
    candidates: dict[Kind, list[Path]] = {
        "master": [one for one, kind in kinds.items() if kind == "master"],
        "zip": [*path.glob("*autograder*.zip"), *path.glob("autograder/*autograder*.zip")],
        "released": [one for one, kind in kinds.items() if kind == "released"],
    }
    for kind, found in candidates.items():
        if len(found) > 1:
            raise InputError(f"{path} holds {listed(p.name for p in found)}. Name one of them.")
        if found:
            return kind, found[0]
    for folder in (path, path / "tests"):
        if any(map(is_otter_test, folder.glob("*.py"))):
            return "tests", folder
    source = path if path.name == "source" else path / "source"
    if inner := sorted({one.parent for one in source.glob("*/*.ipynb")}):
        raise InputError(f"Name one assignment at a time: {listed(map(str, inner[:10]), 'or')}.")
    raise InputError(f"{path} has neither nbgrader's metadata nor Otter's questions. {ACCEPTED}")


def is_otter_test(path: Path) -> bool:
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    return bool(re.search(r"(?m)^OK_FORMAT *=|^test *= *(\{|dict\()", text))


def _kind_of_notebook(path: Path) -> Kind | None:
    notebook = read_json_notebook(path)
    cells, otter = notebook["cells"], notebook["metadata"].get("otter")
    if any(c["cell_type"] != "code" and _BEGINS_A_QUESTION.search(c["source"]) for c in cells):
        return "master"
    if isinstance(otter, dict) and otter.get("tests"):
        return "released"
    return "nbgrader" if any("nbgrader" in cell["metadata"] for cell in cells) else None
