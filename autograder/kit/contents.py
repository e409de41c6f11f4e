"""The files of a kit. All that is copied comes from `assignments/` and `student_template/`."""

import os
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.course import Course, Week
from autograder.errors import InputError
from autograder.files import files_below
from autograder.kit.handout import handout_html
from autograder.kit.imports import needed_packages
from autograder.kit.notebook import notebook
from autograder.kit.wheel import student_wheel
from autograder.marking.recorder import record
from autograder.marking.stubs import original
from autograder.marking.tasks import PUBLIC_SEED
from autograder.records import Files
from autograder.workspace.layout import KIT, RECORDING, SETTINGS, TEMPLATE, Kit, digest_of_tests

_CLUTTER = (".*", "__pycache__", "*.pyc", "*~", "*.orig", "*.bak", "Thumbs.db", "experiment.png")
_WANTED_DOT_FILES = (".gitignore", ".gitattributes", ".editorconfig", ".vscode")
#: Of the template, these are replaced by each kit. The rest are the student's, once copied.
_OURS = ("README.md", "pytest.ini")
#: Of a week's own files, the student gets copies of those that one might edit.
_NOT_FOR_EDITING = ("test_public.py", "conftest.py", "figure.py")


class KitContents(NamedTuple):
    files: Files  # by their paths in the workspace
    notebook: bytes  # empty for a week of several files


def sources(course: Course, week: Week) -> Files:
    """The course's files that go to students, by their paths in the course."""
    folders = (week.assignment, course.root / "student_template")
    return {
        f"{folder.relative_to(course.root).as_posix()}/{name}": content
        for folder in folders
        for name, content in files_in(folder).items()
    }


def contents(course: Course, week: Week, exercises: list[str]) -> KitContents:
    own, template = files_in(week.assignment), files_in(course.root / "student_template")
    own |= {name: original(week, name).read_bytes() for name in (*week.provided, *week.earlier)}
    server = course.settings.server.url
    made = {} if week.files else {f"{week.id}.ipynb": notebook(week, server)}
    made["handout.html"] = handout_html(week, course.settings.title).encode()
    if clash := sorted(own.keys() & made.keys()):
        raise InputError(f"{week.assignment / clash[0]} is made by `release`. Remove or rename it.")
    own |= made
    originals = [
        name
        for name in sorted(own)
        if name.endswith((".py", ".ipynb")) and name not in _NOT_FOR_EDITING
    ]
    wheel_name, wheel = student_wheel()
    drop = course.settings.drop_folder
    kit = Kit(
        week=msgspec.structs.replace(week, root="", release=None, due=None, deadlines={}),
        exercises=exercises,
        tests=digest_of_tests(week),
        originals=originals,
        wheel=wheel_name,
        requirements=needed_packages(week, own),
        drop_folder=os.path.normpath(course.root / Path(drop).expanduser()) if drop else "",
        server=server,
        given=[name for name in sorted(own) if not name.endswith((".py", ".ipynb"))],
    )
    hidden = {name: own.pop(name) for name in originals}
    hidden |= {f"{TEMPLATE}/{name}": data for name, data in template.items() if name not in _OURS}
    hidden[SETTINGS] = msgspec.json.format(msgspec.json.encode(kit)) + b"\n"
    hidden[RECORDING] = record(week, week.public_tests, PUBLIC_SEED)
    hidden[wheel_name] = wheel
    own |= {f"{KIT}/{name}": data for name, data in hidden.items()}
    files = {f"assignments/{week.name}/{name}": data for name, data in own.items()}
    files |= {name: template[name] for name in _OURS if name in template}
    files.setdefault("pytest.ini", b"[pytest]\naddopts = --import-mode=importlib\n")
    files["start.py"] = Path(__file__).with_name("start.py").read_bytes()
    return KitContents(files, made.get(f"{week.id}.ipynb", b""))


def files_in(folder: Path) -> Files:
    def wanted(name: str) -> bool:
        return name in _WANTED_DOT_FILES or not any(fnmatch(name, pattern) for pattern in _CLUTTER)

    paths = files_below(folder, wanted)
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return dict(sorted(files.items()))
