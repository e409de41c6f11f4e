"""`import`: make a week of an nbgrader or Otter assignment, whole or not at all."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.atomic import write_atomically
from autograder.child.sources import Unreadable
from autograder.course import COURSE_FILE, Course, Week, load_course
from autograder.errors import InputError
from autograder.exchange.extras import require
from autograder.exchange.incoming import Incoming, read_json_notebook
from autograder.exchange.trying import Draft
from autograder.text import listed
from autograder.workflows.scaffold import free_week_name, with_week

_ACCEPTED = (
    "Name an nbgrader source assignment, an Otter master notebook, an Otter autograder zip, or a "
    "folder of Otter tests."
)


class Imported(NamedTuple):
    week: Week
    tested: dict[str, float]  # the exercises, with their points
    notes: list[str]  # what did not come across as it was


def import_week(course: Course, path: Path, wanted: str, solution: Path | None = None) -> Imported:
    name = free_week_name(course, wanted)
    for given in filter(None, (path, solution)):
        if not given.exists():
            raise InputError(f"There is no {given}. {_ACCEPTED}")
    target = Week(str(course.root), name, name, course.settings.libraries)
    for folder in _folders(target):
        if folder.exists():
            raise InputError(f"{folder} already exists. Move it away, or choose another name.")
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        unpacked, staged = Path(scratch, "unpacked"), Path(scratch, "course").resolve()
        unpacked.mkdir()
        try:
            incoming = _read(path.resolve(), solution and solution.resolve(), unpacked)
            questions = [question for book in incoming.books for question in book.questions]
            if not any(question.points for question in questions):
                raise InputError(f"Nothing in {path} carries points, so there is nothing to grade.")
            week = msgspec.structs.replace(target, root=str(staged), title=incoming.title)
            draft = Draft(incoming, week, course.settings.seed)
            draft.settle()
        except Unreadable as problem:
            raise InputError(f"A notebook in {path} {problem}.") from None
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Nothing was imported.") from None
        _install(course, draft.week, target)
    tested = {question.name: question.points for question in questions if question.cases}
    return Imported(load_course(course.root).week(name), tested, draft.notes)


def _read(path: Path, solution: Path | None, scratch: Path) -> Incoming:
    kind, path = _recognise(path)
    if solution and kind in ("nbgrader", "master"):
        raise InputError(f"{path} holds its own solution. Leave out --solution.")
    if kind == "nbgrader":
        require("nbgrader")
        from autograder.exchange.from_nbgrader import read_assignment

        return read_assignment(path)
    require("otter")
    from autograder.exchange import from_otter

    if kind == "master":
        return from_otter.read_master(path, scratch)
    if kind == "zip":
        return from_otter.read_zip(path, solution, scratch)
    return from_otter.read_test_files(path, solution)


def _recognise(path: Path) -> tuple[str, Path]:
    if path.is_file() and path.suffix.lower() in (".zip", ".py"):
        return "zip" if path.suffix.lower() == ".zip" else "tests", path
    notebooks = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    kinds = {one: _kind_of_notebook(one) for one in notebooks if one.suffix.lower() == ".ipynb"}
    masters = [one for one, kind in kinds.items() if kind == "master"]
    if "nbgrader" in kinds.values():
        return "nbgrader", path
    zips = [*path.glob("*autograder*.zip"), *path.glob("autograder/*autograder*.zip")]
    for kind, found in (("master", masters), ("zip", zips)):
        if len(found) > 1:
            raise InputError(f"{path} holds {listed(p.name for p in found)}. Name one of them.")
        if found:
            return kind, found[0]
    for folder in (path, path / "tests"):
        if any(
            re.search(rb"(?m)^(OK_FORMAT|test) *=", p.read_bytes()) for p in folder.glob("*.py")
        ):
            return "tests", folder
    inner = sorted(
        {
            one.parent
            for pattern in ("source/*/*.ipynb", "*/*.ipynb")
            for one in path.glob(pattern)
            if "source" in one.parts[-3:-2]
        }
    )
    if inner:
        raise InputError(f"Name one assignment at a time: {listed(map(str, inner[:10]), 'or')}.")
    raise InputError(f"{path} has neither nbgrader's metadata nor Otter's questions. {_ACCEPTED}")


def _kind_of_notebook(path: Path) -> str:
    cells = read_json_notebook(path)["cells"]
    begins = re.compile(r"(?im)^#\s+BEGIN\s+QUESTION\s*$")
    if any(cell["cell_type"] != "code" and begins.search(cell["source"]) for cell in cells):
        return "master"
    return "nbgrader" if any("nbgrader" in cell["metadata"] for cell in cells) else ""


def _install(course: Course, staged: Week, target: Week) -> None:
    """The week exists once course.yaml names it, so that is written last."""
    settings = course.root / COURSE_FILE
    extra = {
        "notebooks": staged.notebooks,
        "libraries": [name for name in staged.libraries if name not in target.libraries],
        "limits": msgspec.to_builtins(staged.limits),
        "written": [
            {"name": one.name, "points": int(one.points) if one.points % 1 == 0 else one.points}
            for one in staged.written
        ],
    }
    text = with_week(settings, target.name, staged.title, {k: v for k, v in extra.items() if v})
    try:
        for source, folder in zip(_folders(staged), _folders(target), strict=True):
            shutil.copytree(source, folder, ignore=shutil.ignore_patterns("__pycache__"))
        write_atomically(settings, text)
    except BaseException as error:
        for folder in _folders(target):
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise InputError(
                f"The course cannot be written to ({error}). Nothing was imported."
            ) from None
        raise


def _folders(week: Week) -> tuple[Path, Path, Path]:
    return week.assignment, week.solution, week.hidden
