"""Verify a week, build its kit, look through it for secrets, and write it out."""

import contextlib
import shutil
import zipfile
import zlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from autograder.course import Course, Week, check_out_folder
from autograder.errors import GraderError, InputError
from autograder.files import write_files, zipped
from autograder.kit.contents import contents, sources
from autograder.kit.leaks import leaks
from autograder.marking.recording import Recording
from autograder.records import Files
from autograder.verify.week import verify
from autograder.workspace.layout import KIT, RECORDING, SETTINGS, refuse_whole_notebooks


class Released(NamedTuple):
    folder: Path
    archive: Path
    notebook: Path  # on its own, for Colab. A week of several files has none.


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
    _check_places(course, week, released)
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
    names = [*verified.tallies, *week.written_names]
    files, notebook = contents(course, week, names)
    _refuse_leaks(leaks(course, week, _made_from_secrets(files)))
    shutil.rmtree(released.folder, ignore_errors=True)
    write_files(out, {released.archive.name: zipped(files)})
    write_files(out, {released.notebook.name: notebook} if notebook else {})
    write_files(released.folder, files)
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


def _check_places(course: Course, week: Week, released: Released) -> None:
    """An earlier release is replaced, but nothing else is: someone may have worked in it."""
    out = released.folder.parent
    check_out_folder(course, out)
    earlier = _earlier_kit(week, released.archive) if released.archive.exists() else {}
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


def _earlier_kit(week: Week, path: Path) -> Files:
    """A download of the class's work, or a student's zipped workspace, may have the same name."""
    folder = f"assignments/{week.name}"
    with contextlib.suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        working_copy = f"{folder}/{week.answer_files[0]}"
        if f"{folder}/{KIT}/{SETTINGS}" in names and working_copy not in names:
            return {name: archive.read(name) for name in names}
    raise InputError(
        f"{path} is not a kit that `release` built, and may be someone's work. "
        "Move or delete it, or give --out another folder."
    )
