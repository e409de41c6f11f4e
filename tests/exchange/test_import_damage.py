"""Notebooks as students really hand them in, and tests that can run nowhere."""

import copy

import pytest
import yaml
from imported import (
    answer,
    bring,
    cell,
    cells_of,
    check,
    filled_in,
    grade,
    locked,
    manual,
    name_of,
    new_course,
    save,
    scores,
)

pytest.importorskip("nbgrader")

RIGHT = {
    "one": "def one():\n    return 1",
    "two": "def two():\n    return 2",
    "train": "loss = 'low'\nprint(loss)",
    "three": "three = BASE",
}
CANNOT_RUN = {
    "refused": "import subprocess\nsubprocess.run(['true'])",
    "shell": "found = !ls\nassert found",
    "captured": "%%capture heard\ntwo()\nassert not heard.stdout",
    "history": "assert 'two' in In[-2]",
}
FULL = {"test_one": 1, "test_two": 1, "test_three": 1}
#: Right answers to `one` that lean on how Jupyter runs cells. Each is a list of cells.
AS_IN_JUPYTER = {
    "future": [
        "from __future__ import annotations",
        "class Node:\n    def copy(self) -> Node: ...\n" + RIGHT["one"],
    ],
    "awaits": ["async def get(): return 1\ngot = await get()\ndef one(): return got"],
    "pickles": [
        "import pickle\nclass Box: size = 1",
        "def one(): return pickle.loads(pickle.dumps(Box())).size",
    ],
    "lists": ["names = !ls\nfirst = names[0]\nprint(first)\n" + RIGHT["one"]],
    "built_in": ["import builtins\nbuiltins.K = -1\ndef one(): return __builtins__.abs(K)"],
    "writes": ["%%writefile n.txt\n1", "def one(): return int(open('n.txt').read())"],
    "appends": [
        "%%writefile ./m.py\nN = 1",
        "%%writefile -a m.py\none = N.__abs__",
        "from m import *",
    ],
    "reloads": [
        *("%%writefile p/m.py\n1 / 0", "import p.m", "%%writefile p/m.py\none = 0", "import p.m"),
        "%%writefile p/m.py\n" + RIGHT["one"],
        "import importlib\none = importlib.reload(p.m).one",
    ],
}


def submissions(handout, secret):
    right = filled_in(handout, RIGHT | {"why": "Because I say so."})
    at = {name_of(one): index for index, one in enumerate(right)}

    def changed(**answers):
        return filled_in(right, answers)

    stripped = [{**one, "metadata": {}, "id": f"new-{n}"} for n, one in enumerate(right)]
    pasted = copy.deepcopy(right[at["one"]]) | {"source": "def one(): return 0", "id": "copy"}
    spin = "import time\nfor _ in range(10**9):\n    if time.process_time() > 20: break"
    leaning = {
        name: [*map(cell, cells[:-1]), *changed(one=cells[-1])]
        for name, cells in AS_IN_JUPYTER.items()
    }
    skipped = cell("del two", tags=["skip-execution"])
    return leaning | {
        "right": right,
        "skipped": [*right[: at["test_two"]], skipped, *right[at["test_two"] :]],
        "hanging_cell": changed(one=f"{RIGHT['one']}\n{spin}"),
        "hanging_answer": changed(one="def one():\n    " + spin.replace("\n", "\n    ")),
        "exiting_answer": changed(one="import os\ndef one():\n    os._exit(0)"),
        "exiting_cell": [*right[:2], cell("import os\nos._exit(0)"), cell("exit()"), *right[2:]],
        "slow_by_hand": changed(train=f"{spin}\nloss = 'slow'"),
        "magics": changed(one=f"%%time\n!pip install x\nimport absent\n{RIGHT['one']}\ninput()"),
        "syntax": changed(one="def one(:\n    return 1"),
        "stripped": stripped,
        "odd_output": [*right, cell("pass", output="half a pair: \ud83d", width=float("nan"))],
        "pasted": [*right[: at["one"]], pasted, *right[at["one"] :]],
        "moved": [one for one in right if name_of(one) != "one"] + [right[at["one"]]],
        "deleted": [one for one in right if name_of(one) not in ("test_two", "base", "why")],
        "edited_tests": changed(base="BASE = 4", test_one="pass", one="def one(): return 0"),
        "peeking": changed(
            one="def one():\n    return globals().get('expected')",
            two=f"def two():\n    return 2 if open({str(secret)!r}).read() else 0",
        ),
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    course = new_course(folder / "course")
    cells = [
        locked("base", "BASE = 3"),
        answer("one", RIGHT["one"]),
        check("test_one", "expected = 1\nassert one() == expected"),
        answer("two", RIGHT["two"]),
        check("test_two", "from nose.tools import assert_equal\nassert_equal(two(), 2)"),
        *(check(name, code, 2) for name, code in CANNOT_RUN.items()),
        manual("train", RIGHT["train"]),
        manual("why", "Because.", kind="markdown"),
        answer("three", RIGHT["three"]),
        check("test_three", "assert three == 3"),
    ]
    source = save(folder / "source/hw/hw.ipynb", cells).parent
    said = bring(course, source, "1")
    settings = yaml.safe_load((course / "course.yaml").read_text())
    settings["weeks"][0]["limits"]["cpu_seconds"] = 0.5
    (course / "course.yaml").write_text(yaml.safe_dump(settings))
    handout = cells_of(course / "assignments/week01/hw.ipynb")
    work = submissions(handout, course / "tests/hidden/week01/test_week01.py")
    for student, notebook in work.items():
        save(folder / "class" / student / "hw.ipynb", notebook)
    save(folder / "class/renamed/AB hw (1).ipynb", work["right"])
    save(folder / "class/renamed/hw.ipynb", handout)
    save(folder / "class/two_copies/hw (1).ipynb", work["right"])
    save(folder / "class/two_copies/hw (2).ipynb", work["syntax"])
    (folder / "class/truncated").mkdir()
    (folder / "class/truncated/hw.ipynb").write_text('{"cells": [')
    return said, grade(course, folder / "class")


@pytest.mark.parametrize(
    "student",
    [
        *("right", "hanging_cell", "exiting_cell", "slow_by_hand", "magics"),
        *("stripped", "pasted", "moved", "deleted", "renamed", "odd_output", "skipped"),
        *AS_IN_JUPYTER,
    ],
)
def test_harmless_damage_costs_nothing(graded, student):
    assert scores(graded[1][student]) == FULL


@pytest.mark.parametrize(
    ("student", "status", "words"),
    [
        ("hanging_answer", "timeout", "processor time"),
        ("exiting_answer", "error", "ended the program"),
        ("syntax", "error", "SyntaxError"),
        ("edited_tests", "failed", "Yours: 0"),
    ],
)
def test_a_bad_answer_costs_its_own_points_alone(graded, student, status, words):
    card = graded[1][student]
    assert scores(card) == FULL | {"test_one": 0}
    assert card["exercises"]["test_one"]["status"] == status
    assert words in card["exercises"]["test_one"]["feedback"]


def test_a_notebook_sees_neither_the_tests_names_nor_their_file(graded):
    card = graded[1]["peeking"]
    assert scores(card) == FULL | {"test_one": 0, "test_two": 0}
    assert "PermissionError" in card["exercises"]["test_two"]["feedback"]


def test_the_scorecard_says_what_was_done(graded):
    notes = {student: " ".join(card["notes"]) for student, card in graded[1].items()}
    assert "cell 2, line 4: This did not finish" in notes["hanging_cell"]
    assert "did not finish" in notes["slow_by_hand"]
    assert "The last copy was graded: hw.ipynb, cell 3" in notes["pasted"]
    assert "handout's order" in notes["moved"]
    assert "Submit only one" in notes["two_copies"]
    assert "not a notebook that Jupyter can open" in notes["truncated"]
    assert set(scores(graded[1]["truncated"]).values()) == {0}
    assert notes["right"] == notes["stripped"]


def test_written_answers_reach_the_marker(graded):
    cards = {student: card["exercises"] for student, card in graded[1].items()}
    for student in ("right", "stripped", "moved", "exiting_cell"):
        assert cards[student]["why"]["answer"] == "Because I say so."
    assert "loss = 'slow'" in cards["slow_by_hand"]["train"]["answer"]
    assert cards["deleted"]["why"]["status"] == "needs_marking"
    assert "missing" in cards["deleted"]["why"]["feedback"]


def test_a_test_that_can_run_nowhere_is_reported_and_goes_to_a_marker(graded):
    said, cards = graded
    for number, name in enumerate(CANNOT_RUN, 6):
        assert f"hw.ipynb, cell {number} ({name}) cannot be run here" in said
        result = cards["right"]["exercises"][name]
        assert (result["status"], result["max_score"]) == ("needs_marking", 2)
        assert result["answer"] == RIGHT["two"]
