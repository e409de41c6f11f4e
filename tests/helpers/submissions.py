"""Build submissions for the sample course, grade them with the real command, read the results."""

import json
import textwrap

from support import autograder

MSE = """
def mse(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)
"""
ENTROPY = """
def entropy(labels):
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(shares * np.log2(shares))
"""
GAIN = """
def information_gain(feature, labels):
    parts = [labels[feature == value] for value in np.unique(feature)]
    return entropy(labels) - sum(len(p) / len(labels) * entropy(p) for p in parts)
"""
RIGHT_VALUE = "np.mean((y_true - y_pred) ** 2)"


def script(mse=MSE, entropy=ENTROPY, gain=GAIN, before="", after=""):
    parts = ("import numpy as np", before, mse, entropy, gain, after)
    return "\n".join(textwrap.dedent(part) for part in parts) + "\n"


def with_mse(body, **parts):
    """A script whose `mse` runs `body`, and then returns the right value."""
    lines = textwrap.indent(f"{textwrap.dedent(body).strip()}\nreturn {RIGHT_VALUE}", "    ")
    return script(mse=f"def mse(y_true, y_pred):\n{lines}\n", **parts)


def notebook(*cells, **metadata):
    """Each cell is its code, or a whole dictionary."""
    filled = [
        cell
        if isinstance(cell, dict)
        else {"cell_type": "code", "source": cell.splitlines(True), "metadata": {}, "outputs": []}
        for cell in cells
    ]
    return json.dumps({"cells": filled, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def write_class(folder, submissions, file="week01.py"):
    """Each submission is a script's text, or a dictionary of files."""
    for student, files in submissions.items():
        for name, content in (files if isinstance(files, dict) else {file: files}).items():
            path = folder / student / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def need_pytest_for_each_student(course):
    """A test that touches `student` cannot be followed from a script, so it runs in a fork."""
    suite = course / "tests/hidden/week01_basics/test_week01.py"
    extra = '@exercise("information_gain", points=0)\ndef test_defined(student):\n'
    suite.write_text(f"{suite.read_text()}\n{extra}    student.information_gain\n")


def read_cards(out):
    cards = (json.loads(path.read_bytes()) for path in (out / "scorecards").glob("*.json"))
    return {c["student"]: c | {e["name"]: e for e in c["exercises"]} for c in cards}


def grade_class(course, submissions, *options, week=1, **keywords):
    """The scorecards by student, each with its exercises by name."""
    source = write_class(course.parent / "class", submissions, f"week{week:02}.py")
    out = course.parent / "out"
    autograder("grade", week, source, "--out", out, *options, cwd=course, **keywords)
    return read_cards(out)


def scores(card):
    return [exercise["score"] for exercise in card["exercises"]]
