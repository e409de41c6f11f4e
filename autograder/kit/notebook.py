"""The week as a notebook, made from the handout, the stub and the experiment."""

import ast
import json
import re
import textwrap
import tokenize
from itertools import pairwise
from typing import Any

from autograder.course import Week
from autograder.kit.handout import readme
from autograder.suite.variants import parse_file

# Each is a function, so that none of its names can replace one that an answer uses.
_SET_UP = """\
# Run this cell first. On Colab, it asks for {zip}, the kit that came with this notebook.
def set_up_the_checker():
    import importlib.util, os, pathlib, shutil, subprocess, sys

    if not os.path.exists(".kit"):
        if not list(pathlib.Path().glob("{name}*.zip")) and "google.colab" in sys.modules:
            sys.modules["google.colab"].files.upload()
        kits = sorted(pathlib.Path().glob("{name}*.zip"), key=os.path.getmtime)
        if not kits:
            return print("Put {zip} beside this notebook, and run this cell again.")
        shutil.unpack_archive(kits[-1], "workspace")
        os.chdir("workspace/assignments/{name}")
    if not importlib.util.find_spec("autograder"):
        command = [sys.executable, "../../start.py", "--no-venv"]
        done = subprocess.run(command, capture_output=True, text=True)
        print(done.stdout + done.stderr)
        importlib.invalidate_caches()


set_up_the_checker()"""
_ABOUT_CHECKING = """\
### Check your work

Run your cells, and then this one, as often as you like.

To hand in, save the notebook and run `autograder submit {number}` in a terminal. On Colab, choose \
*File > Download > Download .ipynb*, and upload that file where your course asks for it."""


def notebook(week: Week) -> bytes:
    number = int(week.id[4:])
    sections = re.split(r"(?m)^(?=## )", _reworded(readme(week), week))
    tasks, trial = (_first_section(sections, word) for word in ("exercise", "experiment"))
    answers = [("code", _reworded(text, week)) for text in _stub_cells(week)]
    answers += [("markdown", _ABOUT_CHECKING.format(number=number))]
    answers += [("code", f"import autograder\n\nautograder.check({number})")]
    cells = [("code", _SET_UP.format(name=week.name, zip=f"{week.name}.zip"))]
    for index, section in enumerate(sections):
        cells.append(("markdown", section))
        if index == tasks:
            cells += answers
        if index == max(tasks, trial):
            cells += [("code", text) for text in _experiment_cells(week)]
    document = {
        "cells": [_cell(n, kind, text) for n, (kind, text) in enumerate(cells, 1) if text.strip()],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()


def _first_section(sections: list[str], word: str) -> int:
    """The first whose heading holds the word, or else the last."""
    headings = (section.partition("\n")[0].lower() for section in sections)
    found = (n for n, heading in enumerate(headings) if heading[:3] == "## " and word in heading)
    return next(found, len(sections) - 1)


def _reworded(text: str, week: Week) -> str:
    """The handout and the stub speak of files and commands."""
    text = re.sub(r"autograder check (?:week)?0*(\d+)", r"autograder.check(\1)", text)
    text = text.replace("`python experiment.py`", "the experiment's cell")
    return text.replace(f"`{week.stub.name}`", "this notebook")


def _stub_cells(week: Week) -> list[str]:
    """A cell for each definition and written answer, with the comments above it."""
    body = parse_file(week.stub).body
    with tokenize.open(week.stub) as file:
        lines = file.readlines()
    written = {question.name for question in week.written}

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
    body = parse_file(path).body
    with tokenize.open(path) as file:
        lines = file.readlines()
    for node in reversed(body):
        ours = []
        if isinstance(node, ast.ImportFrom) and node.module == week.id:
            ours = [f"{a.asname} = {a.name}\n" for a in node.names if a.asname]
        elif isinstance(node, ast.Import) and [a.name for a in node.names] == [week.id]:
            ours = [f"import __main__ as {node.names[0].asname or week.id}\n"]
        else:
            continue
        lines[node.lineno - 1 : node.end_lineno] = ours
    text = re.sub(r"(?m)^(\s+)global ", r"\1nonlocal ", "".join(lines)).strip()
    text = textwrap.indent(re.sub(r"\n{3,}", "\n\n", text), "    ")
    return [f"def run_the_experiment():\n{text}\n\n\nrun_the_experiment()"]


def _cell(number: int, kind: str, text: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {**cell, **unrun, "source": text.strip("\n").splitlines(keepends=True)}
