"""The week as a notebook, made from the handout, the stub and the experiment."""

import ast
import json
import re
import textwrap
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course import Week
from autograder.errors import InputError
from autograder.kit.handout import readme
from autograder.marking.stubs import parse_file

_HELPERS = "autograder.student.experiment"
# Each is a function, so that none of its names can replace one that an answer uses.
_SET_UP = """\
# Run this cell first. On Colab, it asks for {zip}, the kit that came with this notebook.
def set_up_the_checker():
    import importlib.metadata, os, pathlib, shutil, subprocess, sys

    if not os.path.exists(".kit"):
        if not list(pathlib.Path().glob("{name}*.zip")) and "google.colab" in sys.modules:
            sys.modules["google.colab"].files.upload()
        kits = sorted(pathlib.Path().glob("{name}*.zip"), key=os.path.getmtime)
        if not kits:
            return print("Put {zip} beside this notebook, and run this cell again.")
        shutil.unpack_archive(kits[-1], "workspace")
        os.chdir("workspace/assignments/{name}")
    if not list(importlib.metadata.distributions(name="ml-course-autograder")):
        command = [sys.executable, "../../start.py", "--no-venv"]
        done = subprocess.run(command, capture_output=True, text=True)
        print(done.stdout + done.stderr)
        importlib.invalidate_caches()


set_up_the_checker()"""
_ABOUT_CHECKING = """\
### Check your work

Run your cells, and then this one, as often as you like.

"""
_ABOUT_THE_SERVER = """\
To hand in, run all your cells and then `autograder.submit({number})` in a new one. It asks for \
your personal link the first time. Or upload this notebook at {server}."""
_ABOUT_UPLOADING = """\
To hand in, save the notebook and run `autograder submit {number}` in a terminal. On Colab, choose \
*File > Download > Download .ipynb*, and upload that file where your course asks for it."""


class KitCell(NamedTuple):
    kind: str
    text: str
    metadata: Mapping[str, Any] = {}


def notebook(week: Week, server: str = "") -> bytes:
    answers = [KitCell("code", reworded(text, week)) for text in stub_cells(week)]
    about = _ABOUT_CHECKING + (_ABOUT_THE_SERVER if server else _ABOUT_UPLOADING)
    answers += [KitCell("markdown", about.format(number=week.number, server=server))]
    answers += [KitCell("code", f"import autograder\n\nautograder.check({week.number})")]
    set_up = KitCell("code", _SET_UP.format(name=week.name, zip=f"{week.name}.zip"))
    return document([set_up, *lesson(week, reworded(readme(week), week), answers)])


def lesson(
    week: Week, handout: str, answers: list[KitCell], **about_experiment: Any
) -> list[KitCell]:
    """The handout, with the answers and the experiment each below its section."""
    sections = re.split(r"(?m)^(?=## )", handout)
    tasks, trial = (_first_section(sections, word) for word in ("exercise", "experiment"))
    cells = []
    for index, section in enumerate(sections):
        cells.append(KitCell("markdown", section))
        if index == tasks:
            cells += answers
        if index == max(tasks, trial):
            cells += [KitCell("code", text, about_experiment) for text in _experiment_cells(week)]
    return cells


def document(cells: list[KitCell], **metadata: Any) -> bytes:
    content = {
        "cells": [_cell(n, cell) for n, cell in enumerate(cells, 1) if cell.text.strip()],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
            **metadata,
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()


def _first_section(sections: list[str], word: str) -> int:
    """The first whose heading holds the word, or else the last."""
    headings = (section.partition("\n")[0].lower() for section in sections)
    found = (n for n, heading in enumerate(headings) if heading[:3] == "## " and word in heading)
    return next(found, len(sections) - 1)


def reworded(text: str, week: Week, check: str = r"autograder.check(\1)") -> str:
    """The handout and the stub speak of files and commands."""
    text = re.sub(r"autograder check (?:week)?0*(\d+)", check, text)
    text = text.replace("`python experiment.py`", "the experiment's cell")
    return text.replace(f"`{week.stub.name}`", "this notebook")


def stub_cells(week: Week) -> list[str]:
    """A cell for each definition and written answer, with the comments above it."""
    body, lines = _statements_and_lines(week.stub)
    written = week.written_names

    def stands_alone(node: ast.stmt) -> bool:
        assigned = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in written
        return assigned or isinstance(node, ast.FunctionDef | ast.ClassDef)

    cuts = [
        before.end_lineno or 0
        for before, node in pairwise(body)
        if stands_alone(before) or stands_alone(node)
    ]
    return ["".join(lines[a:b]) for a, b in zip([0, *cuts], [*cuts, len(lines)], strict=True)]


def _experiment_cells(week: Week) -> list[str]:
    path = week.assignment / "experiment.py"
    if not path.exists():
        return []
    body, lines = _statements_and_lines(path)
    uses_helpers = any(getattr(node, "module", "") == _HELPERS for node in body)
    for node in reversed(body):
        if (ours := _in_a_notebook(node, week, uses_helpers)) is not None:
            lines[node.lineno - 1 : node.end_lineno] = ours
    text = re.sub(r"(?m)^(\s+)global ", r"\1nonlocal ", "".join(lines)).strip()
    text = textwrap.indent(re.sub(r"\n{3,}", "\n\n", text), "    ")
    own_name = f'__file__="./{path.name}"' if "__file__" in text else ""
    cell = f"def run_the_experiment({own_name}):\n{text}\n\n\nrun_the_experiment()"
    try:
        compile(cell, path, "exec")
    except SyntaxError as error:
        raise InputError(
            f"{path} runs inside a function in the week's notebook, and there it fails: "
            f"{error.msg}. Rewrite that line."
        ) from None
    return [cell]


def _in_a_notebook(node: ast.stmt, week: Week, uses_helpers: bool) -> list[str] | None:
    """Lines in place of a statement, if it must change.

    The answers are already defined there, and a figure appears below its cell.
    """
    match node:
        case ast.ImportFrom(module=week.id):
            return [f"{a.asname} = {a.name}\n" for a in node.names if a.asname]
        case ast.Import(names=[ast.alias(name=week.id, asname=asname)]):
            return [f"import __main__ as {asname or week.id}\n"]
        case ast.ImportFrom(module=module) if module == _HELPERS:
            return []
        case ast.Expr(ast.Call(ast.Name("show"))) if uses_helpers:
            return []
        case ast.With([ast.withitem(ast.Call(ast.Name("your_answers")))]) if uses_helpers:
            lines = []
            for inner in node.body:
                ours = _in_a_notebook(inner, week, uses_helpers)
                lines += [f"{ast.unparse(inner)}\n"] if ours is None else ours
            return lines
    return None


def _statements_and_lines(path: Path) -> tuple[list[ast.stmt], list[str]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return parse_file(path).body, file.readlines()


def _cell(number: int, given: KitCell) -> dict[str, Any]:
    kind, text, metadata = given
    cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": dict(metadata)}
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {**cell, **unrun, "source": text.strip("\n").splitlines(keepends=True)}
