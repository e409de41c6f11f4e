"""Read what Otter has built already: an autograder zip, test files, or a released notebook."""

import json
import re
import zipfile
from pathlib import Path

from otter.assign.solutions import SOLUTION_CELL_TAG

from autograder.errors import InputError
from autograder.exchange.importing.data_files import (
    MAX_DATA_BYTES,
    MAX_DATA_FILES,
    files_under,
    take_files_above,
    take_named_files,
)
from autograder.exchange.importing.from_otter.assembly import assembled
from autograder.exchange.importing.from_otter.questions import read_tests
from autograder.exchange.importing.incoming import (
    Incoming,
    IncomingQuestion,
    Json,
    read_json_notebook,
)
from autograder.exchange.importing.recognising import is_otter_test

_SETTINGS = "otter_config.json"


def read_zip(path: Path, solution: Path | None, scratch: Path) -> Incoming:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_DATA_FILES or sum(e.file_size for e in entries) > MAX_DATA_BYTES:
                raise InputError(f"{path} is far larger than an autograder zip should be.")
            archive.extractall(scratch)
        config = _settings_in(scratch)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} is damaged ({error}). Build it again.") from None
    tests = sorted((scratch / "tests").glob("*.py"))
    if not tests:
        raise InputError(
            f"{path} has no Python tests in tests/. Name the zip that `otter assign` or "
            "`otter generate` built from a Python assignment."
        )
    title = path.stem.partition("-autograder")[0]
    incoming, public = _around(path.parent, title, read_tests(tests), solution, config)
    [book] = incoming.books
    in_tests, in_cells = book.test_text, book.cell_text
    for name, file in files_under(scratch / "files", scratch / "files").items():
        # Otter lets a notebook read them all, so one is held back only on evidence.
        for_tests = bool(book.solution) and name in in_tests and name not in in_cells
        secret = not (public / name).exists() if public else for_tests
        (incoming.test_files if secret else incoming.files)[name] = file
    if not public and incoming.files:
        incoming.notes.append(
            "A zip does not say which of its files are secret. Move any that only tests should "
            "read from this week's folder in assignments/ to files/ beside its hidden tests."
        )
    return incoming


def read_test_files(path: Path, solution: Path | None) -> Incoming:
    folder = path if path.is_dir() else path.parent
    scripts = sorted(path.glob("*.py"))
    tests = [one for one in scripts if is_otter_test(one)] if path.is_dir() else [path]
    beside = folder.parent
    try:
        config = _settings_in(beside)
    except (ValueError, TypeError) as error:
        raise InputError(f"{beside / _SETTINGS} is damaged ({error}). Mend or remove it.") from None
    incoming, public = _around(beside, beside.name, read_tests(tests), solution, config)
    take_named_files(incoming, (entry for entry in beside.iterdir() if entry != folder), public)
    incoming.notes += [
        f"{one.name} was left out: it sets neither `OK_FORMAT` nor `test`, so it is no test file."
        for one in scripts
        if one not in tests and one.name != "__init__.py"
    ]
    return incoming


def read_released(path: Path, solution: Path | None, scratch: Path) -> Incoming:
    """A notebook with its tests in its metadata: the students' version, or the solved one."""
    notebook, folder = read_json_notebook(path), path.parent
    (scratch / path.name).mkdir()
    try:
        for name, test in notebook["metadata"]["otter"]["tests"].items():
            if not re.fullmatch(r"\w[\w.\- ]*", name):
                raise ValueError(f"{name!r} is not a question's name")
            text = test if isinstance(test, str) else f"test = {test!r}"
            text += f"\nOK_FORMAT = {not isinstance(test, str)}"
            (scratch / path.name / f"{name}.py").write_text(text, "utf-8")
        config = _settings_in(folder)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: Otter's tests or settings are damaged ({error}).") from None
    questions = read_tests([*(scratch / path.name).iterdir()])
    if SOLUTION_CELL_TAG.encode() in path.read_bytes() and folder.name == "autograder":
        incoming, public = _around(folder, path.stem, questions, solution or path, config)
    elif any(not case.visible for question in questions for case in question.cases):
        raise InputError(
            f"{path} holds hidden tests, so students cannot have it. Import the master."
        )
    else:
        incoming, public = _around(folder, path.stem, questions, solution, config, path)[0], None
        incoming.notes.append(
            "A released notebook holds only the public tests. For the hidden ones, import the "
            "master notebook or the autograder zip."
        )
    take_named_files(incoming, (public or folder).iterdir())
    return incoming


def _settings_in(folder: Path) -> Json:
    path = folder / _SETTINGS
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _around(
    folder: Path,
    title: str,
    questions: list[IncomingQuestion],
    solved: Path | None,
    config: Json,
    blank: Path | None = None,
) -> tuple[Incoming, Path | None]:
    """With the notebooks that `otter assign` leaves near its tests. Also the students' folder."""
    title = str(config.get("assignment_name") or title)
    for path in (*sorted(folder.glob("*.ipynb")), *sorted(folder.parent.glob("student/*.ipynb"))):
        data = path.read_bytes()
        belongs = any(f'check(\\"{question.name}\\")'.encode() in data for question in questions)
        if belongs and SOLUTION_CELL_TAG.encode() in data and path != blank:
            solved = solved or path
        elif belongs and path != solved and path.parent.name == "student":
            blank = blank or path
    name = (blank or solved or Path(re.sub(r"\W+", "_", title) + ".ipynb")).name
    cell = {"cell_type": "markdown", "metadata": {}, "source": "Put the students' notebook here."}
    handout = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    handout = read_json_notebook(blank) if blank else handout
    solution = read_json_notebook(solved) if solved else None
    incoming = assembled(title, name, handout, solution, questions, config)
    if blank and blank.parent.name == "student":  # what `grader.check` needs
        incoming.files = files_under(blank.parent / "tests", blank.parent)
    if blank or solved:
        take_files_above(incoming, (blank or solved or folder).parent)
    if not solution:
        incoming.notes.append(
            "No solution was found, so the tests have not been tried. To try them, import with "
            "--solution NOTEBOOK."
        )
    incoming.notes.append(
        "Otter's tests say nothing of questions that people mark. If there are any, import the "
        "master notebook."
    )
    return incoming, blank and blank.parent
