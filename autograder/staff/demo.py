"""`demo`: invent a class, and grade it for real."""

import shutil
import tempfile
from pathlib import Path

from autograder.course import find_course, load_course
from autograder.errors import InputError
from autograder.files import write_files
from autograder.sandbox.availability import can_confine_freely
from autograder.staff.demo_class import made_up_class
from autograder.staff.grade import Graded, grade
from autograder.staff.scaffold import start_course
from autograder.staff.service import Progress
from autograder.workspace.layout import refuse_whole_notebooks

#: Marks a folder as the demo's own, which the next demo may write over.
_MARKER = ".demo"


def demo(
    folder: Path | None,
    wanted: str | None,
    students: int,
    out: Path,
    jobs: int | None,
    progress: Progress,
) -> Graded:
    """Outside any course, the warm-up week is used. The course's gradebook is never opened."""
    if out.exists() and not (out / _MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is in use. Give --out a new or empty folder.")
    with tempfile.TemporaryDirectory(prefix="autograder-demo-") as scratch:
        if not folder and not find_course(Path.cwd()):
            folder = Path(scratch, "course")
            start_course(folder)
        course = load_course(folder)
        first = next(
            (week.name for week in course.weeks if not (week.notebooks or week.files)), "1"
        )
        week = course.week(wanted or first)
        refuse_whole_notebooks(week, "demo")
        if week.files:
            raise InputError(f"{week.name} has several files, and `demo` makes up only scripts.")
        submissions = out / "submissions"
        shutil.rmtree(submissions, ignore_errors=True)
        write_files(out, {_MARKER: ""})
        for student, files in made_up_class(week, students):
            write_files(submissions / student, files)
        Path(scratch, "gradebook").mkdir()
        return grade(
            course,
            week,
            submissions,
            out,
            jobs=jobs,
            confined=can_confine_freely(),
            gradebook=Path(scratch, "gradebook", "gradebook.sqlite"),
            progress=progress,
        )
