"""`import`: make a week of an nbgrader or Otter assignment, whole or not at all."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.child.loader.sources import Unreadable
from autograder.course import COURSE_FILE, Course, Week, load_course
from autograder.errors import InputError
from autograder.exchange.extras import require
from autograder.exchange.importing.dry_run import Draft
from autograder.exchange.importing.incoming import Incoming
from autograder.exchange.importing.recognising import ACCEPTED, recognise
from autograder.files import write_atomically
from autograder.staff.scaffold import free_week_name, with_week


class Imported(NamedTuple):
    week: Week
    tested: dict[str, float]  # the exercises, with their points
    notes: list[str]  # what did not come across as it was


def import_week(course: Course, path: Path, wanted: str, solution: Path | None = None) -> Imported:
    name = free_week_name(course, wanted)
    for given in filter(None, (path, solution)):
        if not given.exists():
            raise InputError(f"There is no {given}. {ACCEPTED}")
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
    kind, path = recognise(path)
    if solution and kind in ("nbgrader", "master"):
        raise InputError(f"{path} holds its own solution. Leave out --solution.")
    if kind == "nbgrader":
        require("nbgrader")
        from autograder.exchange.importing.from_nbgrader import read_assignment

        return read_assignment(path)
    require("otter")
    from autograder.exchange.importing.from_otter import built, master

    if kind == "master":
        return master.read_master(path, scratch)
    if kind == "zip":
        return built.read_zip(path, solution, scratch)
    if kind == "released":
        return built.read_released(path, solution, scratch)
    return built.read_test_files(path, solution)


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
