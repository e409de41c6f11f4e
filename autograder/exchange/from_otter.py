"""Read an Otter assignment: its master notebook, its autograder zip, or its test files."""

import itertools
import json
import re
import shutil
import warnings
import zipfile
from pathlib import Path
from typing import Any

from otter.assign import Assignment
from otter.assign.blocks import (
    BlockType,
    extract_all_fenced_otter_cells,
    get_cell_config,
    is_block_boundary_cell,
)
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.output import write_output_dir
from otter.assign.solutions import ANSWER_CELL_TAG, SOLUTION_CELL_TAG
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import is_ignore_cell

from autograder.errors import InputError
from autograder.exchange.incoming import (
    MAX_DATA_BYTES,
    MAX_DATA_FILES,
    Book,
    Incoming,
    Json,
    Question,
    as_node,
    files_under,
    read_json_notebook,
    role_of,
)
from autograder.exchange.otter_tests import is_test_file, read_tests
from autograder.folders import inside
from autograder.text import shorten

_NOT_APPLIED = {
    "plugins": "Otter's plugins are not run.",
    "points_possible": "`points_possible` is not applied: export grades with --out-of.",
    "score_threshold": "`score_threshold` is not applied: students get the points that they earn.",
    "grade_from_log": "`grade_from_log` is not applied: the notebooks themselves are run.",
}


def read_master(path: Path, scratch: Path) -> Incoming:
    """Does what `otter assign` does, short of building PDFs and a zip."""
    master: Any = as_node(read_json_notebook(path))
    assignment = Assignment(require_valid_keys=True)
    assignment.master, assignment.result, assignment.lang = path, scratch, "python"
    tests = AssignmentTestsManager(assignment)
    manual: dict[str, Question] = {}
    try:
        with inside(path.parent), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            places = _find_questions(master, path, manual)
            transformed = NotebookTransformer(assignment, tests).transform_notebook(master)
            _claim_inserted_answers(transformed.transformed_nb.cells)
            assignment.requirements, assignment.environment = None, None
            assignment.student_files = []
            for version, blank in (("autograder", False), ("student", True)):
                (scratch / version).mkdir()
                write_output_dir(transformed, scratch / version, assignment, blank)
        questions = read_tests([*Path(assignment.generate_tests_dir).glob("*.py")], path.name)
    except InputError:
        raise
    except Exception as error:
        cause = shorten(" ".join(str(error).split()) or type(error).__name__, 400)
        raise InputError(f"{path}: `otter assign` cannot use it. {cause}") from None
    finally:
        if assignment.generate_tests_dir:
            shutil.rmtree(assignment.generate_tests_dir)
    tested = {question.name: question for question in questions}
    for question in questions:
        question.place = places[question.name]
    handout, solution = (
        read_json_notebook(scratch / v / path.name, roles=True) for v in ("student", "autograder")
    )
    ordered = [one for name in places if (one := tested.get(name) or manual.get(name))]
    config = assignment.get_otter_config() if assignment.generate else {}
    config["plugins"] = config.get("plugins") or assignment.plugins
    if assignment.seed.variable:
        config |= {
            "seed": assignment.seed.autograder_value,
            "seed_variable": assignment.seed.variable,
        }
    incoming = _assembled(
        assignment.name or path.stem, path.name, handout, solution, ordered, config
    )
    incoming.files = files_under(scratch / "student", scratch / "student")
    del incoming.files[path.name]
    for name in assignment.autograder_files:
        if not (path.parent / name).exists():
            raise InputError(f"{path} lists {name} under autograder_files, but it is missing.")
        incoming.test_files |= files_under(path.parent / name, path.parent)
    incoming.notes += [
        f"{place} ({name}) has no tests and is not marked `manual`, so it carries no points."
        for name, place in places.items()
        if name not in tested and name not in manual
    ]
    incoming.notes += [
        f"{places[name]} ({name}) is `manual` but has tests. Its points come from those."
        for name in manual
        if name in tested
    ]
    return incoming


def read_zip(path: Path, solution: Path | None, scratch: Path) -> Incoming:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_DATA_FILES or sum(e.file_size for e in entries) > MAX_DATA_BYTES:
                raise InputError(f"{path} is far larger than an autograder zip should be.")
            archive.extractall(scratch)
        settings = scratch / "otter_config.json"
        config = dict(json.loads(settings.read_bytes())) if settings.exists() else {}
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
    name = config.get("assignment_name") or path.stem.partition("-autograder")[0]
    incoming, public = _around(path.parent, name, read_tests(tests), solution, config)
    in_tests, in_cells = _texts(incoming.books[0])
    for name, file in files_under(scratch / "files", scratch / "files").items():
        # Otter lets a notebook read them all, so one is held back only on evidence.
        for_tests = bool(incoming.books[0].solution) and name in in_tests and name not in in_cells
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
    tests = [one for one in path.glob("*.py") if is_test_file(one)] if path.is_dir() else [path]
    settings = folder.parent / "otter_config.json"
    try:
        config = dict(json.loads(settings.read_bytes())) if settings.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{settings} is damaged ({error}). Mend or remove it.") from None
    name = config.get("assignment_name") or folder.parent.name
    incoming, public = _around(folder.parent, name, read_tests(tests), solution, config)
    in_tests, in_cells = _texts(incoming.books[0])
    for entry in folder.parent.iterdir():
        word = re.compile(rf"\b{re.escape(entry.name.removesuffix('.py'))}\b")
        if entry != folder and entry.suffix != ".ipynb" and not entry.name.startswith("."):
            if (public / entry.name).exists() if public else word.search(in_cells):
                incoming.files |= files_under(entry, folder.parent)
            elif word.search(in_tests):
                incoming.test_files |= files_under(entry, folder.parent)
    return incoming


def _around(
    folder: Path, title: str, questions: list[Question], solved: Path | None, config: Json
) -> tuple[Incoming, Path | None]:
    """With the notebooks that `otter assign` leaves near its tests. Also the students' folder."""
    blank = None
    for path in (*sorted(folder.glob("*.ipynb")), *sorted(folder.parent.glob("student/*.ipynb"))):
        data = path.read_bytes()
        belongs = any(f'check(\\"{question.name}\\")'.encode() in data for question in questions)
        if belongs and SOLUTION_CELL_TAG.encode() in data:
            solved = solved or path
        elif belongs and path != solved and path.parent.name == "student":
            blank = blank or path
    name = (blank or solved or Path(re.sub(r"\W+", "_", str(title)) + ".ipynb")).name
    cell = {"cell_type": "markdown", "metadata": {}, "source": "Put the students' notebook here."}
    handout = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    handout = read_json_notebook(blank) if blank else handout
    solution = read_json_notebook(solved) if solved else None
    incoming = _assembled(str(title), name, handout, solution, questions, config)
    if blank:  # what `grader.check` needs
        incoming.files = files_under(blank.parent / "tests", blank.parent)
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


def _assembled(
    title: str,
    name: str,
    handout: Json,
    solution: Json | None,
    questions: list[Question],
    config: Json,
) -> Incoming:
    tested = {question.name for question in questions if question.cases}
    order = []
    for cell in handout["cells"]:
        checked = re.findall(r"""(?m)^\w+\.check\(["'](.+?)["']\)""", cell["source"])
        after = cell["metadata"].get("otter", {}).get("tests", [])
        if found := [one for one in (*checked, *after) if one in tested]:
            role_of(cell)["tests"] = found
            order += found
        if set(cell["metadata"].get("autograder", {}).get("written", ())) & tested:
            del role_of(cell)["written"], role_of(cell)["kind"]
        if ANSWER_CELL_TAG in cell["metadata"].get("tags", ()):
            role_of(cell).setdefault("kind", "answer")
    if solution:
        solution["metadata"].pop("otter", None)  # a second copy of the tests
    questions.sort(key=lambda one: order.index(one.name) if one.name in order else len(order))
    seed = config.get("seed")
    if seed is not None and (type(seed) is not int or not 0 <= seed < 1 << 32):
        raise InputError(f"Otter's seed is {seed!r}. Make it a whole number from 0 to 2**32 - 1.")
    book = Book(name, handout, solution, questions, seed, config.get("seed_variable") or "")
    return Incoming(title, [book], notes=[_NOT_APPLIED[k] for k in _NOT_APPLIED if config.get(k)])


def _find_questions(master: Any, path: Path, manual: dict[str, Question]) -> dict[str, str]:
    """Each question's place. The cells of those that people mark are given their role."""
    places: dict[str, str] = {}
    name, answering = "", False
    for number, whole in enumerate(master.cells, 1):
        place = f"{path.name}, cell {number}"
        for cell in [] if is_ignore_cell(whole) else extract_all_fenced_otter_cells([whole]):
            if is_block_boundary_cell(cell, BlockType.QUESTION):
                try:
                    config = get_cell_config(cell)
                    name = str(config["name"])
                    if config.get("manual"):
                        manual[name] = Question(name, place, float(config.get("points") or 0))
                    usable = re.fullmatch(r"\w[\w.\- ]*", name) and config["name"] == name
                except Exception:
                    usable = False
                if not usable or not 0 <= manual.get(name, Question("", "", 0)).points < 1e6:
                    raise InputError(
                        f"{path}, cell {number}: the question's settings cannot be read. They "
                        "are YAML, with a line like `name: q1`, and a number for `points`."
                    )
                if name in places:
                    raise InputError(
                        f"{path}, cell {number}: {places[name]} is named {name!r} too. Rename one."
                    )
                places[name] = place
            blocks = (BlockType.PROMPT, BlockType.SOLUTION)
            if any(is_block_boundary_cell(cell, b, end) for b in blocks for end in (False, True)):
                answering = any(is_block_boundary_cell(cell, block) for block in blocks)
            elif answering and name in manual:
                role_of(cell).update(kind="manual", written=[name])
    return places


def _claim_inserted_answers(cells: list[Any]) -> None:
    """Otter adds a cell for a written answer, just before the solution that it takes out."""
    for cell, following in itertools.pairwise(cells):
        inserted = ANSWER_CELL_TAG in cell.metadata.get("tags", ()) and not role_of(cell)
        if inserted and cell.source.startswith("_Type your answer"):
            role_of(cell).update(following.metadata.get("autograder", {}))


def _texts(book: Book) -> tuple[str, str]:
    """All of the tests' code, and all of the cells'."""
    tests = (case.code for question in book.questions for case in question.cases)
    cells = (cell["source"] for cell in (book.solution or book.handout)["cells"])
    return "\n".join(tests), "\n".join(cells)
