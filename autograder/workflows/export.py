"""`export`: verify a week, build it for another tool, and write it out."""

import hashlib
import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.atomic import write_atomically
from autograder.course import Course, Week
from autograder.errors import GraderError, InputError
from autograder.exchange.export.gradescope_results import Visibility
from autograder.exchange.export.gradescope_run import SETTINGS
from autograder.exchange.export.material import gather
from autograder.exchange.export.to_gradescope import autograder_zip
from autograder.exchange.export.to_nbgrader import source_cells
from autograder.exchange.export.to_otter import master_cells
from autograder.kit.notebook import Cell, document
from autograder.kit.release import keep_apart
from autograder.suite.pool import Pool
from autograder.workflows.verify import verify

Progress = Callable[[int, int], None]

_STAMP = "autograder_export"


class Exported(NamedTuple):
    path: Path  # the notebook, or the zip
    points: float  # without the written questions


def export_notebook(
    course: Course, week: Week, tool: str, out: Path, jobs: int | None, progress: Progress
) -> Exported:
    """For nbgrader, `out` is its course folder. For Otter, it is the master notebook's folder."""
    if week.notebooks:
        raise InputError(
            f"{week.name} was imported as whole notebooks, so it has no stub to export. "
            "Use the assignment that it came from, or `export gradescope`."
        )
    folder = out / "source" / week.name if tool == "nbgrader" else out
    notebook = folder / f"{week.id}.ipynb"
    keep_apart(course, folder)
    _check_folder(out, notebook)
    material = gather(course, week, _verified_seed(course, week, tool, jobs, progress))
    cells = source_cells(material) if tool == "nbgrader" else master_cells(material)
    files = material.given | material.sealed | {notebook.name: _stamped(cells)}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    return Exported(notebook, sum(map(sum, material.points.values())))


def export_gradescope(
    course: Course,
    week: Week,
    out: Path,
    visibility: Visibility,
    jobs: int | None,
    progress: Progress,
) -> Exported:
    """`out` is the zip, or a folder for it."""
    path = out if out.suffix.lower() == ".zip" else out / f"{week.name}-gradescope.zip"
    keep_apart(course, path)
    _refuse_file(path.parent)
    if path.exists() and not (zipfile.is_zipfile(path) and zipfile.Path(path, SETTINGS).exists()):
        raise InputError(f"{path} was not made by `export`. Move it, or give --out another name.")
    seed = _verified_seed(course, week, "gradescope", jobs, progress)
    with Pool(week, seed, 1, confined=False) as pool:  # no answer runs
        points = sum(pool.outline().values()) - sum(one.points for one in week.written)
    archive = autograder_zip(week, seed, visibility)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, archive)
    return Exported(path, points)


def export_seed(course: Course, week: Week, tool: str) -> str:
    """Slow to derive, so that guessing a weak course seed from it is slow too."""
    purpose = f"export {tool} {week.id}".encode()
    return hashlib.pbkdf2_hmac("sha256", course.settings.seed.encode(), purpose, 200_000).hex()


def _verified_seed(
    course: Course, week: Week, tool: str, jobs: int | None, progress: Progress
) -> str:
    seed = export_seed(course, week, tool)
    settings = msgspec.structs.replace(course.settings, seed=seed)
    reseeded = msgspec.structs.replace(course, settings=settings)
    if problems := verify(reseeded, week, seeds=1, jobs=jobs, progress=progress).problems:
        lines = [
            f"{week.name} does not pass `verify` on the export's data, so nothing was written."
        ]
        raise GraderError("\n".join(lines + [f"- {problem}" for problem in problems]))
    return seed


def _check_folder(out: Path, notebook: Path) -> None:
    """An earlier export is replaced, unless someone has edited its notebook."""
    _refuse_file(out)
    folder = notebook.parent
    if notebook.exists():
        try:
            content = json.loads(notebook.read_bytes())
            unedited = content["metadata"][_STAMP] == _digest(notebook.read_bytes())
        except (ValueError, LookupError, TypeError):
            unedited = False
        if not unedited:
            raise InputError(
                f"{notebook} is not as `export` left it, and may be someone's work. "
                f"Move or delete {folder}, or give --out another folder."
            )
    elif any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} holds other files. Give --out a new or empty folder.")


def _refuse_file(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")


def _stamped(cells: list[Cell]) -> bytes:
    return document(cells, **{_STAMP: _digest(document(cells))})


def _digest(notebook: bytes) -> str:
    """Of what an author would edit. Running the notebook changes none of it."""
    cells = json.loads(notebook)["cells"]
    edited = [("".join(cell["source"]), cell["metadata"].get("nbgrader")) for cell in cells]
    return hashlib.sha256(json.dumps(edited, sort_keys=True).encode()).hexdigest()[:16]
