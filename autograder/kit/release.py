"""Verify a week, build its kit, look through it for secrets, and write it out."""

import shutil
import zipfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from autograder.atomic import write_atomically
from autograder.course import Course, Week
from autograder.errors import GraderError, InputError
from autograder.formats.submit_archive import zipped
from autograder.kit.contents import contents, sources
from autograder.kit.leaks import leaks
from autograder.records import Files
from autograder.suite.recording import Recording
from autograder.workflows.verify import verify
from autograder.workspace.layout import RECORDING, refuse_whole_notebooks


class Released(NamedTuple):
    folder: Path
    archive: Path
    notebook: Path  # on its own, for Colab


def release(
    course: Course,
    week: Week,
    out: Path,
    early: bool,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> Released:
    refuse_whole_notebooks(week, "release")
    released = Released(out / week.name, out / f"{week.name}.zip", out / f"{week.id}.ipynb")
    _check_places(course, released)
    if week.release and week.release > datetime.now(course.zone) and not early:
        raise InputError(
            f"{week.name} is not to be released until {week.release:%Y-%m-%d %H:%M %Z}. "
            "To build its kit now, add --early."
        )
    _refuse_leaks(leaks(course, week, sources(course, week)))
    verified = verify(course, week, jobs=jobs, progress=progress)
    if verified.problems:
        lines = [f"{week.name} does not pass `verify`, so nothing was released."]
        raise GraderError("\n".join(lines + [f"- {problem}" for problem in verified.problems]))
    names = [*verified.tallies, *(question.name for question in week.written)]
    files, notebook = contents(course, week, names)
    _refuse_leaks(leaks(course, week, _made_from_secrets(files)))
    out.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(released.folder, ignore_errors=True)
    write_atomically(released.archive, zipped(files))
    write_atomically(released.notebook, notebook)
    for name, content in files.items():
        (released.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (released.folder / name).write_bytes(content)
    return released


def _made_from_secrets(files: Files) -> Files:
    """The recording, opened up: it is the one file that the solutions had a part in."""
    return {
        name: Recording.from_bytes(content).unpacked()
        for name, content in files.items()
        if name.endswith(f"/{RECORDING}")
    }


def _refuse_leaks(found: list[str]) -> None:
    if found:
        lines = ["Students must not see these, so nothing was released. Remove or rewrite them."]
        raise GraderError("\n".join(lines + [f"- {line}." for line in found]))


def keep_apart(course: Course, out: Path) -> None:
    for name in ("assignments", "solutions", "tests", "student_template"):
        if out.resolve().is_relative_to(course.root / name):
            raise InputError(f"{out} is among the course's own files. Give --out another folder.")


def _check_places(course: Course, released: Released) -> None:
    """An earlier release is replaced, but nothing else is: someone may have worked in it."""
    out = released.folder.parent
    keep_apart(course, out)
    if out.is_file():
        raise InputError(f"{out} is a file. Give --out a folder.")
    earlier: Files = {}
    if zipfile.is_zipfile(released.archive):
        with zipfile.ZipFile(released.archive) as archive:
            earlier = {name: archive.read(name) for name in archive.namelist()}
    expected = {released.folder / name: content for name, content in earlier.items()}
    for name, content in earlier.items():
        if name.endswith(f"/{released.notebook.name}"):
            expected[released.notebook] = content
    for path in (released.notebook, released.folder, *released.folder.rglob("*")):
        if path.is_file() and path.name != ".DS_Store" and expected.get(path) != path.read_bytes():
            whole = path if path == released.notebook else released.folder
            raise InputError(
                f"{path} is not as `release` left it, and may be someone's work. "
                f"Move or delete {whole}, or give --out another folder."
            )
