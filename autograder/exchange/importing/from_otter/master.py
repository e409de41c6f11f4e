"""Read an Otter master notebook."""

import itertools
import os
import re
import shutil
import warnings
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
from otter.assign.solutions import ANSWER_CELL_TAG
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import is_ignore_cell

from autograder.authoring.decorators import MAX_POINTS
from autograder.errors import InputError
from autograder.exchange.importing.data_files import files_under, take_files_above
from autograder.exchange.importing.from_otter.assembly import assembled
from autograder.exchange.importing.from_otter.questions import read_tests
from autograder.exchange.importing.incoming import (
    Incoming,
    IncomingQuestion,
    as_node,
    read_json_notebook,
    role_of,
)
from autograder.files import inside
from autograder.text import shorten


def read_master(path: Path, scratch: Path) -> Incoming:
    """Does what `otter assign` does, short of building PDFs and a zip."""
    master: Any = as_node(read_json_notebook(path))
    assignment = Assignment(require_valid_keys=True)
    assignment.master, assignment.result, assignment.lang = path, scratch, "python"
    tests = AssignmentTestsManager(assignment)
    try:
        with inside(path.parent), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            places, manual = _find_questions(master, path)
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
        read_json_notebook(scratch / v / path.name, keep_roles=True)
        for v in ("student", "autograder")
    )
    ordered = [one for name in places if (one := tested.get(name) or manual.get(name))]
    config = assignment.get_otter_config() if assignment.generate else {}
    config["plugins"] = config.get("plugins") or assignment.plugins
    if assignment.seed.variable:
        config |= {
            "seed": assignment.seed.autograder_value,
            "seed_variable": assignment.seed.variable,
        }
    incoming = assembled(
        assignment.name or path.stem, path.name, handout, solution, ordered, config
    )
    incoming.files = files_under(scratch / "student", scratch / "student")
    del incoming.files[path.name]
    take_files_above(incoming, path.parent)
    for name in assignment.autograder_files:
        file = Path(os.path.normpath(path.parent / name))
        if not (file.exists() and file.is_relative_to(path.parent)):
            raise InputError(
                f"{path} lists {name} under autograder_files, but that is not in its folder."
            )
        incoming.test_files |= files_under(file, path.parent)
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


def _find_questions(master: Any, path: Path) -> tuple[dict[str, str], dict[str, IncomingQuestion]]:
    """Each question's place, and those that people mark, whose cells are given their role."""
    places: dict[str, str] = {}
    manual: dict[str, IncomingQuestion] = {}
    name, answering = "", False
    for number, whole in enumerate(master.cells, 1):
        place = f"{path.name}, cell {number}"
        for cell in [] if is_ignore_cell(whole) else extract_all_fenced_otter_cells([whole]):
            if is_block_boundary_cell(cell, BlockType.QUESTION):
                try:
                    config = get_cell_config(cell)
                    name = str(config["name"])
                    points = float(config.get("points") or 0) if config.get("manual") else 0
                    usable = re.fullmatch(r"\w[\w.\- ]*", name) and config["name"] == name
                except Exception:
                    usable = False
                if not usable or not 0 <= points < MAX_POINTS:
                    raise InputError(
                        f"{path}, cell {number}: the question's settings cannot be read. They "
                        "are YAML, with a line like `name: q1`, and a number for `points`."
                    )
                if name in places:
                    raise InputError(
                        f"{path}, cell {number}: {places[name]} is named {name!r} too. Rename one."
                    )
                places[name] = place
                if config.get("manual"):
                    manual[name] = IncomingQuestion(name, place, points)
            blocks = (BlockType.PROMPT, BlockType.SOLUTION)
            if any(is_block_boundary_cell(cell, b, end) for b in blocks for end in (False, True)):
                answering = any(is_block_boundary_cell(cell, block) for block in blocks)
            elif answering and name in manual:
                role_of(cell).update(kind="manual", written=[name])
    return places, manual


def _claim_inserted_answers(cells: list[Any]) -> None:
    """Otter adds a cell for a written answer, just before the solution that it takes out."""
    for cell, following in itertools.pairwise(cells):
        inserted = ANSWER_CELL_TAG in cell.metadata.get("tags", ()) and not role_of(cell)
        if inserted and cell.source.startswith("_Type your answer"):
            role_of(cell).update(following.metadata.get("autograder", {}))
