"""The stub never replaces good work, however its tests fail."""

import json

import pytest
from imported import answer, bring, check, locked, new_course, save

from autograder.course import Week, load_course
from autograder.gradebook.results import is_blank
from autograder.kit.notebook import notebook
from autograder.marking.untouched import is_untouched
from autograder.workers.pool import Pool


def test_a_stub_is_blank_though_it_fails_as_a_wrong_answer_does(course):
    week = load_course(course).week("1")
    stub = week.stub.read_text().replace("raise NotImplementedError", "return 0.0 + None")
    week.stub.write_text(stub)
    (week.assignment / "README.md").write_text("# Basics")
    cells = notebook(week).decode()
    again = "def mse(y_true, y_pred):\\n    return -1\\nimport autograder"
    blanks = [("week01.py", stub), ("mine.py", stub.replace("\n", "\r\n")), ("week01.ipynb", cells)]
    attempts = [
        ("week01.py", stub.replace("0.0 + None", "-1", 1)),
        ("week01.ipynb", cells.replace("0.0 + None", "-1", 1)),
        ("week01.ipynb", cells.replace("import autograder", again)),
    ]
    with Pool(week, jobs=1) as pool:
        results = [pool.grade({name: text.encode()}, "seed") for name, text in blanks + attempts]
    assert not any(one.score for result in results for one in result.exercises)
    assert [is_blank(result, week.id) for result in results] == [True] * 3 + [False] * 3


def test_a_whole_notebook_is_touched_by_an_answer_in_any_cell(tmp_path):
    def saved(code="x = ...", prose="Your answer", **more):
        cells = [{"cell_type": "code", "source": code}, {"cell_type": "markdown", "source": prose}]
        return json.dumps({"cells": cells, **more}).encode()

    week = Week(str(tmp_path), "week01", "", [], notebooks=["hw.ipynb"])
    week.assignment.mkdir(parents=True)
    week.stub.write_bytes(saved())
    sent = [saved(nbformat=4), saved(code="x = 1"), saved(prose="Because."), b"{"]
    verdicts = [is_untouched(week, {"mine.ipynb": one}, "mine.ipynb", ["q1"]) for one in sent]
    assert verdicts == [True, False, False, False]
    assert not is_untouched(week, {"hw.ipynb": saved(code="  x = ...")}, "hw.ipynb", ["q1"])
    (week.assignment / "util.py").write_bytes(b"y = ...")
    folders = [{"hw.ipynb": saved(), "util.py": util} for util in (b"y = ...", b"y = 1")]
    assert [is_untouched(week, one, "hw.ipynb", ["q1"]) for one in folders] == [True, False]


def test_a_handout_that_earns_points_is_still_blank(tmp_path):
    pytest.importorskip("nbgrader")
    solved = answer("a", "x = 0\n### BEGIN SOLUTION\nx = 1\n### END SOLUTION")
    free = [locked("b", "y = 2"), check("free", "assert y == 2")]
    source = save(tmp_path / "ps/hw.ipynb", [*free, solved, check("earned", "assert x == 1")])
    bring(course := new_course(tmp_path / "course"), source.parent, "week01")
    week = load_course(course).week("1")
    with Pool(week, jobs=1) as pool:
        results = [pool.grade({"hw.ipynb": p.read_bytes()}, "seed") for p in (week.stub, source)]
    assert [[one.score for one in result.exercises] for result in results] == [[1, 0], [1, 1]]
    assert [is_blank(result, week.id) for result in results] == [True, False]
