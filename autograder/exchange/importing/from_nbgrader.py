"""Read an nbgrader source assignment, with nbgrader's own validator and preprocessors."""

import copy
import logging
import re
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from nbgrader import preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SCHEMA_VERSION, MetadataValidator
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.authoring.decorators import MAX_POINTS
from autograder.child.loader.parsing import parse
from autograder.errors import InputError
from autograder.exchange.importing.data_files import files_under, take_files_above, take_named_files
from autograder.exchange.importing.incoming import (
    Book,
    Incoming,
    IncomingQuestion,
    IncomingTest,
    as_node,
    read_json_notebook,
    role_of,
)
from autograder.files import inside
from autograder.notebook_weeks.snippets import BEGIN_HIDDEN, END_HIDDEN
from autograder.text import shorten

_CONFIG_FILE = "nbgrader_config.py"
_SECONDS_IF_UNLIMITED = 600
_QUIET = logging.Logger("nbgrader", logging.CRITICAL)


def read_assignment(path: Path) -> Incoming:
    """`path` is `source/<assignment>`, or one notebook."""
    folder = path if path.is_dir() else path.parent
    paths = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    root = next((up for up in (folder, *folder.parents[:2]) if (up / _CONFIG_FILE).is_file()), None)
    config, ignored, seconds = _configuration(root)
    with inside(root or folder.parent.parent):  # where nbgrader looks for headers and autotests
        books = [_book(one, config) for one in paths]
    _tell_apart(books)
    incoming = Incoming(path.stem if path.is_file() else path.name, books)
    incoming.cell_seconds = seconds if seconds and seconds > 0 else _SECONDS_IF_UNLIMITED
    if path.is_dir():
        incoming.files = files_under(path, path)
    else:
        take_named_files(incoming, folder.iterdir())
    for name in (*(one.name for one in paths), "autotests.yml", _CONFIG_FILE):
        incoming.files.pop(name, None)
    _hold_back(incoming, ignored)
    take_files_above(incoming, folder)
    return incoming


def _configuration(root: Path | None) -> tuple[Any, list[str], int | None]:
    """A course may have its own markers, files that are not released, and limit for a cell."""
    try:
        config = PyFileConfigLoader(_CONFIG_FILE, str(root)).load_config() if root else Config()
        seconds = preprocessors.Execute(config=config, log=_QUIET).timeout
        return config, CourseDirectory(config=config, log=_QUIET).ignore, seconds
    except Exception as error:
        raise InputError(f"{root}/{_CONFIG_FILE} cannot be read ({error!r}). Fix it.") from None


def _hold_back(incoming: Incoming, ignored: list[str]) -> None:
    """Students get no file that nbgrader would keep from them."""
    reasons = {}
    for name in list(incoming.files):
        for place in (Path(name), *Path(name).parents[:-1]):
            if any(fnmatch(place.name, pattern) for pattern in ignored):
                reasons[place.as_posix()] = "nbgrader's `CourseDirectory.ignore` lists it"
            elif place.suffix.lower() == ".ipynb":
                reasons[place.as_posix()] = "it is not among the assignment's notebooks"
            else:
                continue
            del incoming.files[name]
            break
    incoming.notes += [f"{place} was left out: {why}." for place, why in reasons.items()]


def _book(path: Path, config: Any) -> Book:
    source: Any = as_node(read_json_notebook(path))
    _validate(source, path)
    places = {id(cell): f"cell {number}" for number, cell in enumerate(source.cells, 1)}
    resources = {"metadata": {"path": str(path.parent)}}
    for step in (preprocessors.IncludeHeaderFooter, preprocessors.InstantiateTests):
        try:
            source, _ = step(config=config, log=_QUIET).preprocess(source, resources)
        except Exception as error:
            cause = shorten(str(error).strip() or type(error).__name__, 300)
            raise InputError(f"{path}: nbgrader's {step.__name__} step failed: {cause}") from None
    hide, *others = (
        step(config=config, log=_QUIET)
        for step in (
            preprocessors.ClearHiddenTests,
            preprocessors.LockCells,
            preprocessors.ClearSolutions,
            preprocessors.ClearOutput,
            preprocessors.ClearMarkScheme,
            preprocessors.ComputeChecksums,
        )
    )
    handout, solution = ({**source, "cells": []} for _ in range(2))
    questions = []
    for cell in source.cells:
        place = places.get(id(cell), "the header or footer")
        try:
            solved = _through([hide], cell, source)
            blank = _through(others, solved, source)
        except Exception as error:
            cause = str(error).strip().split("\n")[0].rstrip(".")
            raise InputError(f"{path}, {place}: {cause}.") from None
        solution["cells"].append(solved)
        handout["cells"].append(blank)
        code = cell.source.replace(hide.begin_test_delimeter, BEGIN_HIDDEN)
        code = code.replace(hide.end_test_delimeter, END_HIDDEN)
        if question := _give_role(blank, code, f"{path.name}, {place}"):
            questions.append(question)
    return Book(path.name, handout, solution, questions)


def _through(steps: list[Any], cell: Any, notebook: Any) -> Any:
    """One cell at a time, so that an error has a place."""
    alone: Any = as_node({"metadata": notebook.metadata, "cells": []})
    alone.cells.append(copy.deepcopy(cell))
    for step in steps:
        alone, _ = step.preprocess(alone, {})
    return alone.cells[0]


def _validate(notebook: Any, path: Path) -> None:
    validator = MetadataValidator()
    validator.log = _QUIET
    seen: dict[str, int] = {}
    for number, cell in enumerate(notebook.cells, 1):
        place = f"{path}, cell {number}"
        try:
            if cell.metadata.get("nbgrader", {}).get("schema_version", 0) < SCHEMA_VERSION:
                validator.upgrade_cell_metadata(cell)
            cell.metadata.get("nbgrader", {}).pop("cell_type", None)
            validator.validate_cell(cell)
            details = cell.metadata.get("nbgrader", {})
            if utils.is_task(cell) or utils.is_grade(cell):
                if not 0 <= details["points"] < MAX_POINTS:
                    raise ValueError(f"{details['points']} is not a number of points")
                details["grade_id"].strip()  # raises unless it is text
        except Exception as error:
            cause = shorten(str(getattr(error, "message", error)).split("\n")[0], 200)
            cause = f"it lacks {error}" if isinstance(error, KeyError) else cause
            raise InputError(
                f"{place}: its nbgrader metadata is broken ({cause}). Set the cell's type again "
                "in nbgrader's toolbar."
            ) from None
        if any(details.get(kind) for kind in ("grade", "solution", "locked", "task")):
            if (name := details["grade_id"]) in seen:
                raise InputError(
                    f"{place} has the id {name!r}, as cell {seen[name]} does. Give one another id."
                )
            seen[name] = number
    answers = [c for c in notebook.cells if c.cell_type == "code" and utils.is_solution(c)]
    if answers and all("checksum" in c.metadata.nbgrader and _is_blank(c.source) for c in answers):
        raise InputError(
            f"{path} has no solutions: this is the students' version. Import the assignment "
            "from nbgrader's `source` folder."
        )


def _is_blank(code: str) -> bool:
    stub = re.search(r"(?m)^\s*raise NotImplementedError", code)
    return bool(stub) and "BEGIN SOLUTION" not in code


def _give_role(cell: Any, code: str, place: str) -> IncomingQuestion | None:
    details = cell.metadata.get("nbgrader", {})
    name, points = details.get("grade_id", ""), float(details.get("points") or 0)
    if utils.is_task(cell) or (utils.is_grade(cell) and utils.is_solution(cell)):
        role_of(cell).update(kind="manual", written=[name])
        return IncomingQuestion(name, place, points)
    if utils.is_grade(cell):
        role_of(cell).update(kind="test", tests=[name])
        first: Any = next(iter(parse(cell.source).statements), None)
        title = getattr(getattr(first, "value", None), "value", None)
        title = title.strip().split("\n")[0] if isinstance(title, str) else ""
        case = IncomingTest("cell", title or f"The test cell {name}", points, code, cell.source)
        return IncomingQuestion(name, place, points, [case])
    if utils.is_solution(cell) or utils.is_locked(cell):
        role_of(cell)["kind"] = "answer" if utils.is_solution(cell) else "locked"
    return None


def _tell_apart(books: list[Book]) -> None:
    """An id need only be unique within its notebook."""
    counts = Counter(question.name for book in books for question in book.questions)
    for book in books:
        stem = book.name.removesuffix(".ipynb")
        renamed = {q.name: f"{stem}/{q.name}" for q in book.questions if counts[q.name] > 1}
        for question in book.questions:
            question.name = renamed.get(question.name, question.name)
        for cell in book.handout["cells"]:
            for names in cell["metadata"].get("autograder", {}).values():
                if isinstance(names, list):
                    names[:] = [renamed.get(name, name) for name in names]
