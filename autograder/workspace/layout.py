"""Where `check` finds a week: in a student's unpacked kits, or in the course itself.

A kit keeps the originals of every file that a student edits in a folder of their own, and the
student works on copies. So unpacking a kit can never write over anyone's work.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.course import COURSE_FILE, Week, load_course, names_week
from autograder.course.projects import KIT as KIT
from autograder.errors import InputError
from autograder.files import files_below

#: In the kit's folder, with the originals and the wheel.
SETTINGS, RECORDING, TEMPLATE = "week.json", "recording.bin", "template"
UNPACK_AGAIN = "Run `python start.py` with this week's zip, which leaves your work as it is."


class Kit(msgspec.Struct):
    """What a student's commands know of a week. The seed is not among it."""

    week: Week
    exercises: list[str]  # all of them, even those with no public test
    tests: str  # the digest of the public tests that were recorded
    originals: list[str]  # the files that the student gets copies of
    wheel: str
    requirements: list[str]  # the libraries that this week's files import
    drop_folder: str = ""
    server: str = ""  # the course server's address, if course.yaml gives one
    given: list[str] | None = None  # the week's other files. Older kits do not say.


class Assignment(NamedTuple):
    week: Week
    kit: Kit | None  # None in the course itself

    @property
    def kit_folder(self) -> Path:
        return self.week.assignment / KIT

    @property
    def notebook(self) -> Path:
        return self.week.assignment / f"{self.week.id}.ipynb"

    def given_files(self) -> list[str]:
        """The week's own data, which the grader has too."""
        if self.kit and self.kit.given is not None:
            return self.kit.given
        folder = self.week.assignment
        names = (path.relative_to(folder).as_posix() for path in files_below(folder))
        return [name for name in names if not name.endswith((".py", ".ipynb"))]

    def recording(self) -> bytes:
        assert self.kit
        if digest_of_tests(self.week) != self.kit.tests:
            raise InputError(
                f"{self.week.public_tests} has been changed, so it no longer fits the recorded "
                f"answers. Keep tests of your own in another file. {UNPACK_AGAIN}"
            )
        return (self.kit_folder / RECORDING).read_bytes()


def refuse_whole_notebooks(week: Week, command: str) -> None:
    if week.notebooks:
        raise InputError(
            f"{week.name} is a week of whole notebooks, with no stub script for "
            f"`{command}` to use. Run `verify`, hand out the files in {week.assignment} as they "
            "are, and `grade` the notebooks that come back, or use `export gradescope`."
        )


def digest_of_tests(week: Week) -> str:
    """Blind to line endings, which git may change."""
    return hashlib.sha256(b"\n".join(week.public_tests.read_bytes().splitlines())).hexdigest()


def find_assignments(start: Path) -> list[Assignment]:
    """The weeks of the nearest workspace or course, at or above `start`."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / COURSE_FILE).is_file():
            return [Assignment(week, None) for week in load_course(folder).weeks]
        if found := sorted(folder.glob(f"assignments/*/{KIT}/{SETTINGS}")):
            return [_read(folder, path) for path in found]
    raise InputError(
        f"There is no week in {start}, or above it. Go to the folder that you unpacked the kit "
        "into, which holds start.py, or name it with --course DIR."
    )


def named(assignments: list[Assignment], wanted: str) -> Assignment:
    for assignment in assignments:
        if names_week(wanted, assignment.week.name):
            return assignment
    names = ", ".join(assignment.week.name for assignment in assignments) or "none"
    add = " To add one, run `python start.py` with its zip." * any(a.kit for a in assignments)
    raise InputError(f"There is no week {wanted!r} here. The weeks are: {names}.{add}")


def _read(root: Path, path: Path) -> Assignment:
    try:
        kit = msgspec.json.decode(path.read_bytes(), type=Kit)
    except msgspec.MsgspecError:
        raise InputError(f"{path} is damaged, or is for another version. {UNPACK_AGAIN}") from None
    return Assignment(msgspec.structs.replace(kit.week, root=str(root)), kit)
