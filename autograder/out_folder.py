"""Where a command may put what it writes."""

from pathlib import Path

from autograder.course import Course
from autograder.errors import InputError


def check_out_folder(course: Course, out: Path) -> None:
    for name in ("assignments", "solutions", "tests", "student_template"):
        if out.resolve().is_relative_to(course.root / name):
            raise InputError(f"{out} is among the course's own files. Give --out another folder.")
    for path in (out, *out.parents):
        if path.is_file():
            raise InputError(f"{path} is a file. Give --out a folder.")
