"""An experiment finds the student's answers and says where its figure is, from any folder."""

import os
import subprocess
import sys

import nbformat
import pytest
from desk import RIGHT

from autograder.course import load_course
from autograder.kit.notebook import notebook
from autograder.workspace.copies import hand_out
from autograder.workspace.layout import find_assignments

EXPERIMENT = """\
import matplotlib.pyplot as plt
import numpy as np

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week01 import mse as loss

print("loss", loss(np.zeros(1), np.full(1, 3)), bool(open("table.csv").read()))
show(plt.figure())
"""


def run(desk, folder):
    hand_out(find_assignments(desk.root)[0])
    script = desk.week / "experiment.py"
    script.write_text(EXPERIMENT)
    environment = {**os.environ, "MPLBACKEND": "agg"}
    command = [sys.executable, script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("file", ["week01.py", "week01.ipynb"])
def test_it_uses_the_file_that_holds_the_answers(desk, tmp_path, file):
    if file == "week01.py":
        desk.script.write_text(RIGHT)
    else:
        desk.write_notebook("%matplotlib inline", RIGHT, "import autograder\nautograder.check(1)")
    done = run(desk, tmp_path)
    figure = desk.week.resolve() / "experiment.png"
    assert done.stdout.splitlines() == [
        f"Using your answers in {file}.",
        "loss 9.0 True",
        f"The figure is saved as {figure}",
    ]
    assert figure.exists() and not done.stderr


def test_an_answer_that_cannot_be_loaded_is_named(desk):
    desk.write_notebook(RIGHT.replace("def mse", "def mean_square"))
    assert "mse could not be loaded from week01.ipynb" in run(desk, desk.root).stderr


def test_its_cell_needs_only_what_the_notebook_defines(course, monkeypatch, capsys):
    week = load_course(course).week("1")
    (week.assignment / "experiment.py").write_text(EXPERIMENT)
    monkeypatch.chdir(week.assignment)
    cell = nbformat.reads(notebook(week).decode(), 4).cells[-1].source
    exec(cell, {"mse": lambda *_: 7})
    assert capsys.readouterr().out == "loss 7 True\n"
    assert "autograder" not in cell
