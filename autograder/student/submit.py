"""`submit`: pack a student's work, and deliver it if the course has a drop folder."""

import json
import os
import secrets
import stat
import sys
from pathlib import Path

from autograder.errors import GraderError, InputError
from autograder.files import write_atomically
from autograder.formats import submit_archive
from autograder.records import Files
from autograder.workspace import work
from autograder.workspace.layout import Assignment
from autograder.workspace.named_data import with_named_data

_ID_FILE = ".student-id"
_MAX_ID_CHARACTERS = 50


def files_to_send(assignment: Assignment, chosen: Path) -> Files:
    content = chosen.read_bytes()
    if chosen.suffix == ".ipynb":
        figures = [question.figure for question in assignment.week.written if question.figure]
        content = _without_outputs(content, figures)
    code = work.gathered(assignment.week, chosen.name, content, chosen.parent)
    return with_named_data(assignment, code, chosen.parent)


def remembered_id(assignment: Assignment) -> str:
    path = Path(assignment.week.root, _ID_FILE)
    return path.read_text("utf-8-sig", "replace").strip() if path.exists() else ""


def remember_id(assignment: Assignment, student: str) -> str:
    student = student.strip()
    if not student or len(student) > _MAX_ID_CHARACTERS or not student.isprintable():
        raise InputError(f"{student!r} is not a student id. Give yours with --student ID.")
    write_atomically(Path(assignment.week.root, _ID_FILE), student + "\n")
    return student


def pack(assignment: Assignment, files: Files, student: str) -> tuple[Path, str]:
    """The archive, at the top of the workspace, and its receipt."""
    week = assignment.week
    path = Path(week.root, submit_archive.file_name(week.id, student))
    return path, submit_archive.write(path, files, week=week.id, student=student)


def deliver(archive: Path, folder: Path) -> None:
    """Under a name that nobody can guess, so that nobody can take it first."""
    name = f"{archive.stem}-{secrets.token_hex(16)}.zip"
    partial = folder / f".{name}"  # `grade` passes over it until it is whole
    try:
        with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(archive.read_bytes())
            file.flush()
            os.fsync(file.fileno())
        partial.chmod(_private_mode(folder))
        partial.rename(folder / name)
    except OSError as error:
        raise GraderError(
            f"Your work was NOT delivered to {folder}: {error.strerror}. Run `submit` on a "
            f"computer that has that folder, or send {archive} to the staff."
        ) from None


def _private_mode(folder: Path) -> int:
    """The narrowest mode that still lets the folder's owners read the file."""
    status = folder.stat()
    if sys.platform != "win32":
        if status.st_mode & stat.S_ISGID and status.st_gid not in (*os.getgroups(), os.getegid()):
            return 0o640  # the file takes the staff's group
        if status.st_uid not in (0, os.geteuid()) and not os.access(folder, os.R_OK):
            return 0o644  # students cannot list the folder, and so cannot learn the name
    return 0o600


def _without_outputs(content: bytes, figures: list[str]) -> bytes:
    """Plots are nearly all of a notebook's size. Those that are marked may be nowhere else."""
    try:
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            if "outputs" in cell and not any(name in "".join(cell["source"]) for name in figures):
                cell.update(outputs=[], execution_count=None)
        return json.dumps(notebook, indent=1).encode()
    except (ValueError, KeyError, TypeError, AttributeError):
        return content  # the check says what is wrong with it
