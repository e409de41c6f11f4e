"""A week as an Otter master notebook."""

import textwrap
from typing import Any

import yaml

from autograder.exchange.export.answers import Code, Written, answers
from autograder.exchange.export.material import LOAD_CHECKER, Material, around, cell_name
from autograder.exchange.export.packs import HIDDEN_PACK
from autograder.kit.notebook import KitCell

_REGION = '''\
# BEGIN SOLUTION NO PROMPT
{solution}
# END SOLUTION
""" # BEGIN PROMPT
{stub}
""";  # END PROMPT'''
_CASE = '''\
""" # BEGIN TEST CONFIG
{config}""" # END TEST CONFIG
def {name}(env):
{body}


{name}(globals())'''


def master_cells(material: Material) -> list[KitCell]:
    week, cells = material.week, []
    for answer in answers(week, material.points, _region):
        if isinstance(answer, Written):
            model = KitCell("markdown", answer.answer or "No model answer.")
            inside = [KitCell("markdown", answer.prompt), *_block("SOLUTION", [model])]
            name, points = cell_name(answer.question.name), answer.question.points
            cells += _block("QUESTION", inside, name=name, points=points, manual=True)
        else:
            cells += _questions(material, answer)
    config = {
        "name": week.name,
        "files": list(material.given),
        "autograder_files": [HIDDEN_PACK],
        "requirements": material.requirements,
        "tests": {"files": True, "ok_format": False},
        "generate": {"show_hidden": True},  # hints, once the grades are published
        "export_cell": {"pdf": bool(week.written), "run_tests": False},
        "strip_solutions_from_all_cells": True,
    }
    return [_raw("ASSIGNMENT CONFIG", config), *around(week, cells, "grader.check_all()")]


def _questions(material: Material, answer: Code) -> list[KitCell]:
    """A class is one cell, so it goes with the first of its methods."""
    code = KitCell("code", answer.text)
    cells, solution = [], _block("SOLUTION", [code])
    for exercise in answer.exercises:
        tests = _block("TESTS", _cases(material, exercise))
        cells += _block("QUESTION", [*solution, *tests], name=cell_name(exercise))
        solution = []
    return cells or [code]


def _cases(material: Material, exercise: str) -> list[KitCell]:
    # With no points given, the public case has none beside the hidden ones, but has one alone:
    # `otter check` divides by the total.
    cases = [_case("test_public", f'checker.public("{exercise}", env)', hidden=False)]
    for number, points in enumerate(material.points[exercise], 1):
        body = f'checker.hidden("{exercise}", {number}, "{material.stamp}", env)'
        cases.append(_case(f"test_hidden_{number}", body, hidden=True, points=points))
    return cases


def _case(name: str, body: str, **config: Any) -> KitCell:
    body = textwrap.indent(f"{LOAD_CHECKER}\n{body}", "    ")
    return KitCell("code", _CASE.format(config=yaml.safe_dump(config), name=name, body=body))


def _region(solution: str, stub: str) -> str:
    return _REGION.format(solution=solution, stub=stub)


def _block(kind: str, cells: list[KitCell], **config: Any) -> list[KitCell]:
    return [_raw(f"BEGIN {kind}", config), *cells, _raw(f"END {kind}", {})]


def _raw(heading: str, config: dict[str, Any]) -> KitCell:
    return KitCell(
        "raw", f"# {heading}\n{yaml.safe_dump(config, sort_keys=False) if config else ''}"
    )
