"""Exports of the sample course: awkward answers, awkward weeks, and refusals."""

import sys

import pytest
from other_graders import Nbgrader, own_home, sample_with_a_helper  # noqa: F401
from submissions import script, with_mse
from support import autograder

from autograder.course import load_course
from autograder.errors import GraderError
from autograder.exchange.export.answers import script as assembled
from autograder.exchange.export.packs import Pack, hidden_pack, stamp_of
from autograder.files import write_files

ON_ONE_ROW = "import os, sys, time, warnings\nif len(y_true) == 1:\n    "
#: What `mse` does in its second test, the points that it should keep, and what it is told.
AWKWARD = {
    "warns": ("warnings.warn('x'); print('x', file=sys.stderr); os.write(2, b'x')", 3, "3 of 3"),
    "loops": ("for _ in range(10**9): pass", 2, "processor time"),
    "sleeps": ("time.sleep(20)", 2, "Is it waiting"),
    "ends the process": ("os._exit(0)", 2, "ended or crashed"),
    "exits": ("sys.exit()", 2, "SystemExit"),
    "asks": ("input()", 2, "nobody can type"),
}
OTHERS = {
    "where from": (
        "mse",
        with_mse("import autograder\nassert 'checker.pyz' in autograder.__file__"),
    ),
    "own helpers": (
        "mse",
        "import importlib, pathlib\npathlib.Path('helpers.py').write_text('MINE = 1')\n"
        "importlib.invalidate_caches()\nimport helpers\npathlib.Path('helpers.py').unlink()\n"
        + with_mse("from helpers import MINE"),
    ),
    "wrong entropy": ("entropy", script(entropy="def entropy(labels):\n    return 7")),
    "built on it": ("information_gain", ""),
    "no hidden tests": ("mse", "import os\nos.rename('../../hidden_tests', '../../moved')"),
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    pytest.importorskip("nbgrader")
    top = tmp_path_factory.mktemp("export")
    course = load_course(sample_with_a_helper(top))
    (course.week("1").assignment / "by_mistake.csv").write_text("1")
    return Nbgrader(course, course.week("1"), top)


@pytest.fixture(scope="module")
def marked(exported):
    if sys.platform != "linux":
        pytest.skip("only a fork survives these answers")
    answers = {name: ("mse", with_mse(ON_ONE_ROW + one[0])) for name, one in AWKWARD.items()}
    answers |= OTHERS
    return dict(zip(answers, exported.mark(list(answers.values())), strict=True))


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_answer_costs_what_it_costs_here(marked, name):
    score, said = marked[name]
    assert score == AWKWARD[name][1] and AWKWARD[name][2] in said, said


def test_the_tests_run_on_the_framework_that_the_export_carries(marked):
    assert marked["where from"][0] == 3, marked["where from"]


def test_the_suite_and_the_student_each_get_their_own_helpers(marked):
    assert marked["own helpers"][0] == 3, marked["own helpers"]


def test_an_answer_that_builds_on_a_wrong_one_is_told_so(marked):
    assert "Fix entropy first" in marked["built on it"][1]


def test_a_fault_of_ours_is_named_as_one(marked):
    assert "GRADER ERROR" in marked["no hidden tests"][1]


def test_an_export_is_replaced_only_while_nobody_has_edited_it(exported):
    command = "export", "nbgrader", 1, "--out", exported.out, "--jobs", 1
    path = exported.source / "week01.ipynb"
    before = path.read_bytes()
    autograder(*command, cwd=exported.week.root)
    assert path.read_bytes() == before
    (exported.week.assignment / "by_mistake.csv").unlink()
    (exported.source / "added.csv").write_text("1")
    autograder(*command, cwd=exported.week.root)
    assert {file.name for file in exported.source.glob("*.csv")} == {"added.csv", "table.csv"}
    assert "pandas" in (exported.source / "checker-requirements.txt").read_text()
    path.write_bytes(path.read_bytes().replace(b"In bits.", b"In bits, please."))
    assert "may be someone's work" in autograder(*command, cwd=exported.week.root, expect=2)
    assert b"please" in path.read_bytes()


@pytest.mark.parametrize(
    ("tool", "out", "words"),
    [
        ("otter", "assignments/week01_basics/otter", "among the course's own files"),
        ("otter", ".", "holds other files"),
        ("nbgrader", "course.yaml", "is a file"),
        ("gradescope", "mine.zip", "was not made by `export`"),
    ],
)
def test_a_bad_place_is_refused(course, tool, out, words):
    (course / "mine.zip").write_text("mine")
    assert words in autograder("export", tool, 1, "--out", out, cwd=course, expect=2)


@pytest.mark.parametrize(
    ("file", "addition", "words"),
    [
        ("tests/hidden/week01_basics/test_week01.py", "# CANARY-SEED", "holds the course's seed"),
        (
            "solutions/week01_basics/mistakes.py",
            '@mistake("mse", "Hint.")\ndef right(a, b):\n    return np.average((b - a) ** 2)',
            "does not pass `verify`",
        ),
    ],
    ids=["leak", "weak suite"],
)
def test_a_faulty_week_is_not_exported(course, file, addition, words):
    with open(course / file, "a") as opened:
        opened.write(f"\n\n{addition}\n")
    out = course.parent / "out"
    assert words in autograder(
        "export", "otter", 1, "--out", out, "--jobs", 1, cwd=course, expect=1
    )
    assert not out.exists()


def test_all_that_only_the_reference_has_goes_inside_the_regions(course):
    week = load_course(course).week("1")
    week.stub.write_text(
        "def one(x): pass\n"
        'def two(x):\n    """Only a docstring."""\n'
        "class Box:\n    def three(self, x):\n        y = x + 1\n        return y\n"
        "four = None\n"
    )
    week.reference.write_text(
        "from math import floor\nSECRET = 5\ndef helper(x):\n    return floor(x) + SECRET\n"
        "def one(x):\n    return helper(x)\n"
        "def two(x):\n    return 2 * helper(x)\n"
        "class Box:\n    def own(self):\n        return SECRET\n"
        "    def three(self, x):\n        return self.own() * x\n"
        "four = helper(4.5)\n"
    )
    exercises, names = ["one", "two", "Box.three", "four"], {}
    exec(assembled(week, exercises, lambda solution, stub: solution), names)
    values = names["one"](1.5), names["two"](1.5), names["Box"]().three(3), names["four"]
    assert values == (6, 12, 15, 9)
    released = assembled(week, exercises, lambda solution, stub: stub)
    exec(released, {})
    assert "y = x + 1" in released
    assert not any(word in released for word in ("SECRET", "helper", "own", "floor"))


def test_only_the_exports_own_hidden_tests_are_used(course, tmp_path):
    pack = Pack(load_course(course).week("1"), "seed", "t.py", {"t.py": b"CANARY"}, b"")
    folder, content = tmp_path / "autograded/ada/week01", pack.to_bytes()
    write_files(tmp_path, {"hidden_tests/week01.bin": content})
    write_files(folder, {"hidden_tests.bin": b"handed in by a student"})
    assert hidden_pack(folder, "week01", stamp_of(content)) == pack
    with pytest.raises(GraderError, match="another export"):
        hidden_pack(folder, "week01", stamp_of(b"an earlier one"))
