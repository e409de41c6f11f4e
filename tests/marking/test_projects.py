"""A package of several files, modules that the course provides, and a week that builds on it."""

import re
import shutil
import zipfile

import pytest
from desk import StudentFolder
from msgspec.structs import replace
from own_weeks import code, write_course
from submissions import grade_class, read_cards, scores
from support import autograder

from autograder.workspace.copies import hand_out
from autograder.workspace.earlier_work import earlier_work
from autograder.workspace.layout import find_assignments

WEEKS = """
- name: week01
  files: [mini/ops.py, mini/stats.py]
  provided: [mini]
- name: week02
  builds_on: 1
  files: [mini/scalar.py]
"""
OPS = code('''
    from .tools import EPS

    def mul(a, b):
        """>>> mul(2, 3)
        6
        """
        return a * b  # CANARY

    def sum(items):
        total = 0 * EPS
        for item in items:
            total += item
        return total
''')
STATS = code(
    """
    from . import ops

    def dot(xs, ys):
        return ops.sum(map(ops.mul, xs, ys)) + sum([])
""".replace("map(ops.mul, xs, ys)", "[ops.mul(x, y) for x, y in zip(xs, ys)]")
)
SCALAR = code("""
    from mini.ops import mul

    class Scalar:
        def __init__(self, value):
            self.value = value

        def times(self, other):
            return Scalar(mul(self.value, other.value))

        def squared(self):
            return self.times(self)
""")
UNWRITTEN = "raise NotImplementedError\n"
FIRST = """
    from autograder import exercise

    @exercise("mul")
    def test_mul(compare):
        compare({0}, 4)

    @exercise("sum")
    def test_sum(compare):
        compare([{0}, 4])

    @exercise("dot")
    def test_dot(compare):
        compare([{0}, 2], [5, 7])
"""
SECOND = """
    from autograder import exercise, expect

    @exercise("Scalar.times")
    def test_times(student):
        expect(student.Scalar({0}).times(student.mini.scalar.Scalar(4)).value, 4 * {0})

    @exercise("Scalar.squared")
    def test_squared(student):
        expect(student.Scalar({0}).squared().value, {0} * {0})
"""
FILES = {
    "week01 given/mini/__init__.py": "from .ops import *\nfrom .tools import tools\n",
    "week01 given/mini/tools.py": "EPS = 1e-9\n\ndef tools():\n    return 'a name of its file'\n",
    "week01 given/mini/ops.py": OPS.partition("return")[0]
    + f"{UNWRITTEN}\ndef sum(items):\n    {UNWRITTEN}",
    "week01 given/mini/stats.py": STATS.partition("return")[0] + UNWRITTEN,
    "week01 given/test_public.py": code(FIRST.format(9)).replace("compare(", "_ = compare("),
    "week01 solved/mini/ops.py": OPS,
    "week01 solved/mini/stats.py": STATS,
    "week01 solved/mistakes.py": """
        from autograder import mistake

        @mistake("mul", "That is a sum.")
        def adds(a, b):
            return a + b
    """,
    "week01 hidden/test_week01.py": FIRST.format(3),
    "week02 given/mini/scalar.py": re.sub("return .*", UNWRITTEN, SCALAR),
    "week02 given/test_public.py": """
        from autograder import exercise

        @exercise("Scalar.times")
        def test_small(student):
            two = student.Scalar(2)
            assert two.times(student.Scalar(5)).value == 10, "Two times five is ten."
    """,
    "week02 solved/mini/scalar.py": SCALAR,
    "week02 hidden/test_week02.py": SECOND.format(3),
}
RIGHT = {"mini/ops.py": OPS, "mini/stats.py": STATS}
ADDS = OPS.replace("a * b", "a + b")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("projects") / "course", WEEKS, FILES)


def test_a_package_however_it_arrives(course):
    own_helper = "from .mine import product as mul\n" + OPS[OPS.index("def sum") :].replace(
        "EPS", "1"
    )
    submissions = {
        "right": RIGHT,
        "nested": {f"ml/assignments/week01/{name}": text for name, text in RIGHT.items()},
        "flattened": {
            "ops-1.py": own_helper,
            "Stats.py": STATS,
            "mine.py": "def product(a, b):\n    return b * a\n",
        },
        "experiment": RIGHT | {"mini/ops.py": OPS + "\nwhile True:\n    print(mul(1, 2))\n"},
        "tampered": RIGHT | {"mini/tools.py": "EPS = float('nan')\n"},
        "adds": RIGHT | {"mini/ops.py": ADDS},
        "typo": RIGHT | {"mini/ops.py": OPS.replace("total += item", "total +== item")},
        "renamed": RIGHT | {"mini/stats.py": STATS.replace("def dot", "def inner")},
        "lacking": {"mini/stats.py": STATS},
        "forged": {"<project>.py": OPS, "mini/tools.py": OPS + STATS, "week01.py": OPS},
    }
    cards = grade_class(course, submissions, "--jobs", 1)
    full = dict.fromkeys(("right", "nested", "flattened", "experiment", "tampered"), [1, 1, 1])  # noqa: RUF024
    assert {name: scores(card) for name, card in cards.items()} == full | {
        "adds": [0, 1, 1],
        "typo": [1, 0, 1],
        "renamed": [1, 1, 0],
        "lacking": [0, 0, 1],
        "forged": [0, 0, 0],
    }
    assert cards["adds"]["mul"]["hint"] == "That is a sum."
    assert cards["typo"]["sum"]["failure"]["location"] == "mini/ops.py, line 12"
    assert "does not define dot" in cards["renamed"]["dot"]["feedback"]
    assert any("differs from the course's" in note for note in cards["tampered"]["notes"])
    assert any("lacks mini/ops.py" in note for note in cards["lacking"]["notes"])


def test_last_weeks_mistake_does_not_cost_again(course, tmp_path):
    peeks = (
        "raise ValueError(mul.__code__.co_code == (lambda a, b: a * b).__code__.co_code and 'SEEN')"
    )
    submissions = {
        "right": RIGHT | {"mini/scalar.py": SCALAR},
        "adds": {
            "mini/ops.py": ADDS + "def mine(x):\n    return x\n",
            "mini/scalar.py": SCALAR.replace("import mul", "import mine, mul").replace(
                "other.value", "mine(other.value)"
            ),
        },
        "absent": {"mini/scalar.py": SCALAR},
        "wrong": {"mini/ops.py": ADDS, "mini/scalar.py": SCALAR.replace("other.value", "1")},
        "peeks": {"mini/scalar.py": SCALAR.replace("return Scalar(", f"mul(1, 1); {peeks}; (")},
    }
    moved = course.rename(tmp_path / "course")  # so that the class has a folder of its own
    try:
        cards = grade_class(moved, submissions, "--jobs", 1, week=2)
    finally:
        moved.rename(course)
    assert [scores(cards[name]) for name in submissions] == [[1, 1]] * 3 + [[0, 1]] * 2
    assert "replaced" not in cards["right"]["Scalar.times"]
    assert "mini/ops.py" in cards["adds"]["Scalar.times"]["replaced"]
    assert "ValueError: SEEN" not in str(cards["peeks"])
    assert cards["peeks"]["Scalar.times"]["failure"]["location"] == "mini/scalar.py, line 8"


def test_last_weeks_notebook_becomes_a_script(desk):
    hand_out(find_assignments(desk.root)[0])
    desk.write_notebook(
        "%time\nimport numpy as np\nHALF = int('1')\nK = 2 * HALF\nx = np.loadtxt('lost.csv')",
        "def mse(a, b):\n    return K\nx = mse(1, 2)\nfor _ in 'ab':\n    !ls",
    )
    [first] = find_assignments(desk.root)
    week = replace(first.week, name="week02", earlier={"week01.py": first.week.name})
    shutil.copytree(first.kit_folder, week.assignment / ".kit", ignore=lambda *_: ["week.json"])
    names = {}
    exec(earlier_work(first._replace(week=week))["week01.py"], names)
    assert (names["mse"](0, 0), "x" in names) == (2, False)


def test_the_kit_keeps_the_students_files(course, tmp_path):
    for week in (1, 2):
        autograder("release", week, "--out", tmp_path / "kits", "--jobs", 1, cwd=course)
    kit = zipfile.ZipFile(tmp_path / "kits/week02.zip")
    assert not any(b"CANARY" in kit.read(name) for name in kit.namelist())
    desk = StudentFolder(home := tmp_path / "home").unpack(tmp_path / "kits/week01.zip")
    first, second = home / "assignments/week01", home / "assignments/week02"
    hand_out(find_assignments(home)[0])  # as start.py does
    (first / "mini/ops.py").write_text(ADDS)
    (first / "mini/stats.py").write_text(STATS)
    assert "That is a sum." in autograder("check", cwd=home, expect=1)
    desk.unpack(tmp_path / "kits/week02.zip")
    hand_out(find_assignments(home)[1])
    assert (second / "mini/ops.py").read_text() == ADDS
    (second / "mini/scalar.py").write_text(SCALAR)
    (first / "mini/mine.py").write_text(OPS)  # a helper of their own goes along
    (first / "mini/ops.py").write_text("from .mine import mul, sum\n")
    assert "Every public test passes" in autograder("submit", 2, "--student", "ann", cwd=home)
    autograder("grade", 2, home / "week02-ann.zip", "--out", tmp_path / "out", cwd=course)
    graded = read_cards(tmp_path / "out")["ann"]["Scalar.times"]
    assert (graded["score"], graded.get("replaced")) == (1, None)
