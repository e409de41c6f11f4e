"""Rules catch what an answer does, under any name, and nothing that it only mentions."""

import shutil

import pytest
from desk import StudentFolder, run_in_a_kernel
from nbformat.v4 import new_code_cell, new_notebook
from own_weeks import code, edit, write_course
from submissions import grade_class, notebook
from support import autograder

REFERENCE = """
import numpy as np

def order(items):
    out = list(items)
    for end in range(1, len(out)):
        while end and out[end - 1] > out[end]:
            out[end - 1], out[end], end = out[end], out[end - 1], end - 1
    return out

def slow_norms(X):
    return np.array([row @ row for row in X])

def norms(X):
    return np.sum(X * X, axis=1)

def has_twins(items):
    seen = set()
    for item in items:
        seen.add(item)
    return len(seen) < len(items)

class Model:
    def fit(self, X):
        self.centre = sum(row for row in X) / len(X)

    def predict(self, X):
        return slow_norms(X - self.centre)
"""
STUB = "".join(
    f"def {head}:\n    raise NotImplementedError\n"
    for head in ("order(items)", "slow_norms(X)", "norms(X)", "has_twins(items)")
)
STUB += "class Model:\n    def fit(self, X):\n        self.centre = sum(r for r in X) / len(X)\n"
STUB += "    def predict(self, X):\n        raise NotImplementedError\n"
SUITE = """
import numpy as np
from autograder import exercise, expect, rules

@exercise("order")
@rules(forbid=["sorted", "list.sort", "numpy.sort", "heapq"])
def test_order(compare):
    compare([3, 1, 2])

@exercise("slow_norms")
def test_slow(compare, rng):
    compare(rng.normal(size=(4, 2)))

@exercise("norms", points=2)
@rules(loops=False, forbid=["numpy.linalg.norm", "numpy.square"], cost=0.5)
def test_norms(compare, rng):
    compare(rng.normal(size=(4, 2)))

@exercise("has_twins")
@rules(work=10)
def test_twins(compare):
    compare([*range(200)])
    compare([1, 2, 1])

@exercise("Model.predict")
@rules(loops=False)
def test_predict(student):
    model = student.Model()
    model.fit(np.eye(2))
    expect(model.predict(np.eye(2)), [0.5, 0.5])
"""
FILES = {
    "week01 given/week01.py": STUB,
    "week01 given/test_public.py": """
        from autograder import exercise

        @exercise("order")
        def test_two(compare):
            compare([2, 1])
    """,
    "week01 solved/week01.py": REFERENCE,
    "week01 solved/mistakes.py": """
        from autograder import mistake

        @mistake("has_twins", "Do not compare every pair.")
        def pairs(items):
            return any(a == b for n, a in enumerate(items) for b in items[:n])
    """,
    "week01 hidden/test_week01.py": SUITE,
}
BY_HAND = "def order(items):\n    rest = list(items)\n    {}\n    return {}\n"
PICKED = "[rest.pop(rest.index(min(rest))) for _ in items]"
NORMS = "def norms(X):\n    "

#: Each is added below the reference.
FAIR = {
    "a comment": BY_HAND.format('"sorted(items)"  # sorted(items)', PICKED),
    "an experiment": "assert order([2, 1]) == sorted([2, 1])\n"
    "for n in range(3):\n    norms(np.eye(2))",
    "a variable": BY_HAND.format(f"sorted = {PICKED}", "list(sorted)"),
    "their own": "sorted = order\ndef order(items):\n    return sorted(items)",
    "their own method": "mine = order\nclass L(list):\n"
    "    def sort(self):\n        self[:] = mine(self)\n"
    + BY_HAND.format("rest = L(rest); rest.sort()", "list(rest)"),
    "a branch not taken": BY_HAND.format("if len(items) < 0: print(sorted(items))", PICKED),
    "an unused import": "import heapq\nfrom numpy.linalg import norm",
    "inside a library": BY_HAND.format(
        "np.median(items); __import__('statistics').median(items)", PICKED
    ),
    "a constant": "ONES = [1 for _ in range(2)]\n" + NORMS + "return X**2 @ ONES",
    "written out": NORMS + "a, b = map(np.asarray, (X, X))\n"
    "    a, b = [m * 1 for m in (a, b)]\n    return (a * b).sum(1)",
    "einsum": "@__import__('functools').singledispatch\n"
    + NORMS
    + "return np.einsum('ij,ij->i', X, X)",
    "a long sum": NORMS + "return (X * X).sum(1)" + " + 0" * 300,
    "eval": NORMS + "return eval('(X * X).sum(1)')",
    "super": "class Model(Model):\n    def predict(self, X):\n        return super().predict(X)",
    "little helpers": "def add(s, x):\n    s.add(x)\ndef has_twins(items):\n    s = set()\n"
    "    [add(s, x) for x in items]\n    return len(s) < len(items)",
}
#: The exercise, its score, the code, and a part of the line that must be shown.
UNFAIR = {
    "plainly": ("order", 0, "def order(items):\n    return sorted(items)", "sorted(items)"),
    "the method": ("order", 0, BY_HAND.format("rest.sort()", "rest"), "rest.sort()"),
    "renamed": (
        "order",
        0,
        "from numpy import sort as s\n" + BY_HAND.format("", "s(rest)"),
        "s(rest)",
    ),
    "starred": (
        "order",
        0,
        "from heapq import *\n" + BY_HAND.format("", "nsmallest(9, rest)"),
        "nsm",
    ),
    "in C": (
        "order",
        0,
        "import heapq\n" + BY_HAND.format("heapq.heapify(rest)", PICKED),
        "heapify",
    ),
    "an alias": ("order", 0, "order = sorted", "order = sorted"),
    "passed on": ("order", 0, BY_HAND.format("", "next(map(sorted, [rest]))"), "map(sorted"),
    "getattr": ("order", 0, BY_HAND.format("", "getattr(np, 'so' + 'rt')(rest)"), "getattr"),
    "evaluated": ("order", 0, BY_HAND.format("", "eval('sor' + 'ted(rest)')"), "eval("),
    "partial": (
        "order",
        0,
        "import functools\nf = functools.partial(sorted)\n" + BY_HAND.format("", "f(rest)"),
        "f(rest)",
    ),
    "no tracing": (
        "order",
        0,
        "import sys\n" + BY_HAND.format("sys.settrace(None); sys.setprofile(None)", "sorted(rest)"),
        "sorted",
    ),
    "a ufunc": ("norms", 1, NORMS + "return np.square(X).sum(1)", "np.square"),
    "a submodule": (
        "norms",
        1,
        "import numpy.linalg as la\n" + NORMS + "return la.norm(X, axis=1) ** 2",
        "la.norm",
    ),
    "a loop": (
        "norms",
        1,
        NORMS + "out = []\n    for r in X:\n        out.append(r @ r)\n    return out",
        "for r in X:",
    ),
    "lazily": ("norms", 1, NORMS + "return (r @ r for r in X)", "for r in X"),
    "a lazy helper": (
        "norms",
        1,
        "def g(X):\n    return (r @ r for r in X)\n" + NORMS + "return g(X)",
        "for r in X",
    ),
    "another exercise": ("norms", 1, NORMS + "return slow_norms(X)", "for row in X"),
    "disguised": (
        "norms",
        1,
        NORMS + "return np.apply_along_axis(lambda r: r @ r, 1, X)",
        "apply_along",
    ),
    "a decorator": (
        "norms",
        1,
        "def d(f):\n    return lambda X: f(X)\n@d\n" + NORMS + "return [r @ r for r in X]",
        "for r in X",
    ),
    "a method": (
        "Model.predict",
        0,
        "Model.predict = lambda self, X: [0.5 for r in X]",
        "for r in X",
    ),
    "quadratic": (
        "has_twins",
        0,
        "def has_twins(a):\n    return any(x == y for n, x in enumerate(a) for y in a[:n])",
        "for y in",
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("rules") / "course", "- name: week01", FILES)


@pytest.fixture(scope="module")
def cards(course):
    added = FAIR | {name: case[2] for name, case in UNFAIR.items()}
    submissions = {name: f"{code(REFERENCE)}\n{text}\n" for name, text in added.items()}
    importing = "import tools\ndef order(items):\n    return tools.arrange(items)\n"
    submissions["in a helper"] = {
        "week01.ipynb": notebook(code(REFERENCE), importing),
        "tools.py": "def arrange(items):\n    return sorted(items)\n",
    }
    return grade_class(course, submissions, "--jobs", 1)


@pytest.mark.parametrize("name", FAIR)
def test_no_penalty(cards, name):
    assert [e["feedback"] for e in cards[name]["exercises"] if e["status"] != "passed"] == []


@pytest.mark.parametrize("name", UNFAIR)
def test_a_breach_shows_its_line_and_costs_once(cards, name):
    exercise, score, _, line = UNFAIR[name]
    lost = [e for e in cards[name]["exercises"] if e["status"] != "passed"]
    assert [(e["name"], e["score"], e.get("broke_rule")) for e in lost] == [(exercise, score, True)]
    assert line in lost[0]["failure"]["source_line"]


def test_a_helper_in_another_file(cards):
    assert cards["in a helper"]["order"]["failure"]["location"] == "tools.py, line 2"


def test_check_shows_the_line(course, tmp_path):
    autograder("release", 1, "--out", tmp_path / "kits", "--jobs", 1, cwd=course)
    StudentFolder(home := tmp_path / "home").unpack(tmp_path / "kits/week01.zip")
    (home / "assignments/week01/week01.py").write_text(UNFAIR["plainly"][2])
    printed = autograder("check", cwd=home, expect=1)
    assert "This line uses `sorted`" in printed
    assert "week01.py, line 2\n    return sorted(items)" in printed
    cells = [UNFAIR["plainly"][2], code(REFERENCE)]
    cells = [new_code_cell(f"{cell}\nimport autograder; autograder.check()") for cell in cells]
    broken, mended = run_in_a_kernel(new_notebook(cells=cells), home / "assignments/week01")
    assert "return sorted(items)" in broken and "Every public test passes" in mended


def test_the_authors_errors(course, tmp_path):
    copy = shutil.copytree(course, tmp_path / "course")
    edit(copy / "tests/hidden/week01/test_week01.py", '"numpy.sort"', '"np.sort"')
    edit(copy / "solutions/week01/week01.py", "X * X", "np.square(X)")
    printed = autograder("verify", 1, "--seeds", 1, "--jobs", 1, cwd=copy, expect=1)
    assert "'np.sort' is not a function" in printed
    assert "breaks a rule of norms, at solutions/week01/week01.py, line 14" in printed
