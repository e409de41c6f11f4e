"""Bad input gets a message that names the cell or the fix, and nothing is half imported."""

import copy
import json
import sys
import zipfile

import pytest
from imported import answer, cell, check, graded, new_course, save
from support import autograder

from autograder.course import load_course
from autograder.errors import InputError
from autograder.exchange.importing.import_week import import_week

pytest.importorskip("nbgrader")
pytest.importorskip("otter")

GOOD = [answer("a", "x = 1"), check("t", "assert x == 1")]
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def with_metadata(**details):
    broken = copy.deepcopy(GOOD[1])
    broken["metadata"]["nbgrader"] |= details
    broken["metadata"]["nbgrader"] = {
        key: value for key, value in broken["metadata"]["nbgrader"].items() if value is not None
    }
    return [GOOD[0], broken]


def question(settings="name: q1", end=True):
    return [cell(f"# BEGIN QUESTION\n{settings}", "raw"), *[cell("# END QUESTION", "raw")] * end]


def refusal(tmp_path, source):
    """In this process, since each tool takes seconds to load."""
    course = new_course(tmp_path / "course")
    before = (course / "course.yaml").read_text()
    with pytest.raises(InputError) as raised:
        import_week(load_course(course), source, "week01_hw")
    assert [path.name for path in course.rglob("*") if path.is_file()] == ["course.yaml"]
    assert (course / "course.yaml").read_text() == before
    return str(raised.value)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([*GOOD, GOOD[1]], "cell 3 has the id 't', as cell 2 does"),
        (with_metadata(points=None), "cell 2: its nbgrader metadata is broken"),
        (with_metadata(points="two"), "cell 2: its nbgrader metadata is broken"),
        (with_metadata(points=float("nan")), "cell 2: its nbgrader metadata is broken"),
        (with_metadata(grade_id=None), "cell 2: its nbgrader metadata is broken"),
        (with_metadata(schema_version=9), "cell 2: its nbgrader metadata is broken"),
        ([GOOD[0], cell("pass", nbgrader="test")], "cell 2: its nbgrader metadata is broken"),
        ([answer("a", "### BEGIN SOLUTION\nx = 1"), GOOD[1]], "cell 1: no end solution"),
        ([GOOD[0], check("t", "### BEGIN HIDDEN TESTS\nx")], "cell 2: No end hidden tests"),
        ([GOOD[0], {**GOOD[1], "source": 5}], "cell 2 is damaged"),
        ([GOOD[0], check("t", "assert get_ipython()")], "None of the tests can be run"),
        ([answer("a", "import absent\nx = absent.x"), GOOD[1]], "imports absent, which is not"),
        ([answer("a", "from absent import *\nx = one"), GOOD[1]], "imports absent, which is not"),
        ([graded("a", STUB, solution=True, checksum="0" * 32), GOOD[1]], "the students' version"),
        ([GOOD[0]], "carries points"),
        ([cell("x = 1"), GOOD[1]], "passes every test as it is"),
        ([cell("x = 1")], "neither nbgrader's metadata nor Otter's questions"),
        (question() + question(), "cell 3: hw.ipynb, cell 1 is named 'q1' too"),
        (question("points: 2"), "cell 1: the question's settings cannot be read"),
        (question("name: [q"), "cell 1: the question's settings cannot be read"),
        (question("name: ../q1"), "cell 1: the question's settings cannot be read"),
        (question(end=False) + question("name: q2"), "cell number 2"),
        ([cell("# ASSIGNMENT CONFIG\nautograder_files: [..]", "raw"), *question()], "not in its"),
    ],
)
def test_a_broken_notebook(tmp_path, cells, words):
    assert words in refusal(tmp_path, save(tmp_path / "source/hw/hw.ipynb", cells))


def test_other_things_that_are_not_an_assignment(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    in_r = {"cells": [], "metadata": {"kernelspec": {"language": "R"}}}
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("hw.ipynb", "{}")
    save(tmp_path / "all/source/ps1/hw.ipynb", GOOD)
    for source, words in (
        (tmp_path / "absent", "There is no"),
        (file("cut.ipynb", '{"cells": ['), "is not a notebook"),
        (file("r.ipynb", json.dumps(in_r)), "Only Python"),
        (file("cut.zip", "PK"), "is damaged"),
        (tmp_path / "work.zip", "has no Python tests"),
        (file("q1.py", "OK_FORMAT = True\ntest = {"), "q1.py is not a test file that Otter can"),
        (tmp_path / "all", "Name one assignment at a time"),
    ):
        assert words in refusal(tmp_path, source)


@pytest.mark.parametrize(("extra", "cells"), [("nbgrader", GOOD), ("otter", question())])
def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch, extra, cells):
    monkeypatch.setitem(sys.modules, extra, None)
    said = refusal(tmp_path, save(tmp_path / "hw.ipynb", cells))
    assert f"pip install {extra}" in said


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    course = new_course(tmp_path / "course")
    (course / "tests").write_text("in the way")
    with pytest.raises(InputError, match="Nothing was imported"):
        import_week(load_course(course), save(tmp_path / "hw.ipynb", GOOD), "1")
    assert not load_course(course).weeks
    assert not [*course.glob("*/week01")]


def test_the_commands_that_cannot_use_the_week_say_so(tmp_path):
    course, source = new_course(tmp_path / "course"), save(tmp_path / "hw.ipynb", GOOD)
    import_week(load_course(course), source, "1")
    for command in (("release", "1"), ("check", "1")):
        assert "a week of whole notebooks" in autograder(*command, cwd=course, expect=2)
    assert "already has week01" in autograder("import", source, "--as", "1", cwd=course, expect=2)

    handout = course / "assignments/week01/hw.ipynb"
    handout.write_text(handout.read_text().replace("raise NotImplementedError()", "x = 1"))
    assert "Take the answers out" in autograder("verify", "--jobs", "1", cwd=course, expect=1)
