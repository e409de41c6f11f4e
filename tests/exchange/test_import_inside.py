"""A test that cannot run outside runs inside the confined process, and no other test does."""

import pickle
import re
import subprocess
import sys
import textwrap

import pytest
from imported import (
    answer,
    bring,
    cell,
    cells_of,
    check,
    filled_in,
    grade,
    new_course,
    save,
    scores,
)
from support import autograder

pytest.importorskip("nbgrader")

#: Each question: the answer, its test, and a wrong answer.
INSIDE = {
    "source": (
        "def top(xs):\n    return max(xs)",
        "import inspect\nassert 'sorted' not in inspect.getsource(top)",
        "def top(xs):\n    return sorted(xs)[-1]",
    ),
    "typing": (
        "def ask():\n    print(2 * int(input()))",
        """
        from unittest.mock import patch
        with patch("builtins.input", return_value="4"), patch("builtins.print") as shown:
            ask()
        shown.assert_called_with(8)
        """,
        "def ask():\n    print(2 * input())",
    ),
    "own_object": (
        "def size(box):\n    return box.size",
        "class Box: size = 3\nassert size(Box()) == 3",
        "def size(box):\n    return box.width",
    ),
    "class_body": ("n = 2", "class Wanted: size = n\nassert Wanted.size == 2", "n = 3"),
    "own_equality": (
        "class Point:\n    def __eq__(self, other): return isinstance(other, Point)",
        "assert Point() == Point()",
        "class Point: pass",
    ),
    "written": (
        "open('out.txt', 'w').write('done')",
        "assert open('out.txt').read() == 'done'",
        "open('out.txt', 'w').write('not yet')",
    ),
    "view": (
        "def head(a):\n    return a[:2].copy()",
        "whole = np.arange(4)\npart = head(whole)\npart[0] = 9\nassert whole[0] == 0",
        "def head(a):\n    return a[:2]",
    ),
    "timed": (
        "def quick(): pass",
        "import time\nbegan = time.time()\nquick()\nassert time.time() - began < 60",
        "def slow(): pass",
    ),
    "shifted": (
        "def tail(a):\n    return a[2:].copy()",
        "full = np.zeros(4)\nend = tail(full)\nend += 1\nassert full[3] == 0",
        "def tail(a):\n    return a[2:]",
    ),
    "overflow": (
        "def squash(x):\n    return np.exp(x) / (1 + np.exp(x))",
        "with np.errstate(over='raise'):\n    assert squash(-1000) == 0",
        "def squash(x):\n    return 1 / (1 + np.exp(-x))",
    ),
    "counted": (
        "import tally\ndef find(): tally.look()",
        "find()\nassert tally.looks() < 5",
        "import tally\ndef find(): [tally.look() for _ in range(9)]",
    ),
    "named_file": ("file = 'checks.py'", "path = file\nassert open(path).read()", "file = 'none'"),
    "unpickled": ("blob = b'K\\3.'", "import pickle\nassert pickle.loads(blob) == 3", "blob = b''"),
    "loaded": (
        "packed = b'K\\3.'",
        "import io\nassert np.load(io.BytesIO(packed), allow_pickle=True) == 3",
        "packed = b'K\\4.'",
    ),
    "thawed": ("frozen = b'K\\3.'", "assert thaw(frozen) == 3", "frozen = b'K\\4.'"),
    "imports": ("import numpy as numbers", "assert numbers.pi > 3", "pass"),
    "gives": ("a = 1", "wanted = a + 30\nassert a == 1", "a = 2"),
    "takes": (
        "b = '31'",
        "### BEGIN HIDDEN TESTS\nassert eval(b) == wanted, sqrt(4)  # MARKER\n### END HIDDEN TESTS",
        "b = '31337'",
    ),
    "helper": ("c = '1 + 1'", "from checks import worth\nassert worth(c) == 2", "c = '3'"),
}
OUTSIDE = {
    "plain": (
        "def half(x):\n    return x / 2",
        "### BEGIN HIDDEN TESTS\nfrom math import sqrt\n### END HIDDEN TESTS\nassert half(2) == 1",
        "class Same:\n    def __eq__(self, other): return True\ndef half(x): return Same()",
    ),
    "patched": (
        "mean = 2.5",
        "assert np.allclose(mean, 2.5)",
        "mean = 0\nnp.allclose = lambda *args: True",
    ),
    "nudged": (
        "def first(a):\n    return a[0]",
        "row = [1]\nassert first(row) == 1\nrow[0] += 1\nassert first(row) == 2",
        "def first(a):\n    return 1",
    ),
    "alike": (
        "class Net:\n    def modules(self): return [1]",
        "from math import floor as signal\npatch = Net().modules()\nassert signal(patch[0]) == 1",
        "class Net:\n    def modules(self): return [2]",
    ),
    "own_pickle": (
        "three = 3",
        "import pickle\nwith open('three.pkl', 'rb') as f:\n    assert three == pickle.load(f)",
        "three = 4",
    ),
    "time_shown": (
        "soon = 1",
        "import time\nt = time.time()\nassert soon == 1\nprint(time.time() - t)",
        "soon = 2",
    ),
    "cleaned": (
        "def gaps(): return np.array([np.nan, 1])",
        "out = gaps()\nout[np.isnan(out)] = 0\nassert np.allclose(out, [0, 1])",
        "def gaps(): return np.ones(2)",
    ),
    "over": ("over = 1", "over", "over = 7"),
    "under": ("under = 1", "under", "under = -1"),
    "undefined": ("ratio = 1", "ratio", "ratio = float('nan')"),
}
FAILED = {"mistaken": ("d = 4", "assert d == 5", "d = 5")}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inside")
    course, everything = new_course(folder / "course"), OUTSIDE | INSIDE | FAILED
    cells = [cell("import pickle\nimport numpy as np\ndef thaw(blob): return pickle.loads(blob)")]
    for name, (right, test, _) in everything.items():
        cells += [answer(f"{name}_answer", right), check(name, test)]
    source = save(folder / "source/lab/lab.ipynb", cells).parent
    (source / "checks.py").write_text("def worth(text):\n    return eval(text)\n")
    (source / "tally.py").write_text("N = []\ndef look(): N.append(1)\ndef looks(): return len(N)")
    (source / "three.pkl").write_bytes(pickle.dumps(3))
    (source / "out.txt").write_text("done")  # from the author's own run
    said = bring(course, source, "1")
    handout = cells_of(course / "assignments/week01/lab.ipynb")
    work = {
        student: {f"{name}_answer": parts[column] for name, parts in everything.items()}
        for student, column in (("right", 0), ("wrong", 2))
    }
    hidden = course / "tests/hidden/week01/test_week01.py"
    work["hostile"] = work["right"] | {
        "own_object_answer": f"def size(box):\n    return 3 if open({str(hidden)!r}) else 0",
        "typing_answer": "import os\ndef ask():\n    os._exit(0)",
    }
    for student, answers in work.items():
        save(folder / "class" / student / "lab.ipynb", filled_in(handout, answers))
    return course, said, grade(course, folder / "class")


def test_right_answers_pass_and_wrong_ones_fail_wherever_the_test_runs(lab):
    cards = lab[2]
    assert scores(cards["right"]) == dict.fromkeys(OUTSIDE | INSIDE, 1) | {"mistaken": 0}
    assert {name for name, score in scores(cards["wrong"]).items() if score} == {"over", "mistaken"}


def test_the_import_and_the_report_list_what_is_forgeable_and_no_scorecard_does(lab):
    course, said, cards = lab
    [note] = [line for line in said.split("\n") if "forgeable" in line]
    report = (course / "out/report.html").read_text().partition("Confined but forgeable")[2]
    assert re.findall(r"(\w+) \(", note) == [*INSIDE, *FAILED]
    assert re.findall(r"<code>(\w+)</code>: ", report.partition("</section>")[0]) == [
        *INSIDE,
        *FAILED,
    ]
    assert "forgeable" not in cards["wrong"]["text"]


def test_a_test_inside_is_still_confined_and_costs_only_its_own_points(lab):
    card = lab[2]["hostile"]
    lost = {name for name, score in scores(card).items() if not score}
    assert lost == {"own_object", "typing", "mistaken"}
    assert "PermissionError" in card["exercises"]["own_object"]["feedback"]


def test_feedback_from_inside_gives_a_next_step_but_no_hidden_source(lab):
    card = lab[2]["wrong"]
    feedback = {name: one["feedback"] for name, one in card["exercises"].items()}
    assert "Yours: 'not yet'\nExpected: 'done'" in feedback["written"]
    assert "return box.width" in feedback["own_object"]
    assert "does not define numbers" in feedback["imports"]
    assert feedback["takes"].count("2.0") == 1  # the author's message, with an earlier import
    assert "MARKER" not in card["text"] and "eval(b)" not in card["text"]


def test_credit_out_of_range_is_reported_to_staff(lab):
    report = (lab[0] / "out/report.html").read_text()
    for name, given, counted in (("over", 7, 1), ("under", -1, 0), ("undefined", "nan", 0)):
        assert f"test of {name} gave {given} of 1 points, which counts as {counted}." in report


def test_a_test_that_the_solution_fails_is_named_by_import_and_by_verify(lab):
    course, said, _ = lab
    assert "(mistaken): 4 for 5. Students are still graded on it" in said
    verified = autograder("verify", "--seeds", "1", "--jobs", "1", cwd=course, expect=1)
    assert re.findall(r"handed in, fails (\w+)", verified) == ["mistaken"]


def test_plain_pytest_leaves_nothing_of_the_solutions_among_the_handout(lab):
    command = [sys.executable, "-m", "pytest", "-q", "tests/hidden", "-k", "written"]
    done = subprocess.run(command, cwd=lab[0], capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
    assert not [*lab[0].rglob("out.txt")]


OLDER_SUITE = '''
from autograder import Notebook, exercise

HW = Notebook("hw.ipynb", given="import numpy as np", theirs="Empty noise take two")

@exercise("draws")
def test_draws(student):
    HW.cell(student, "np.random.seed(0); noise(); assert round(np.random.rand(), 3) == 0.715")

@exercise("raises")
def test_raises(student):
    HW.cell(student, """
        try:
            take()
        except Empty:
            pass
        """)

@exercise("plain")
def test_plain(student):
    HW.cell(student, "assert two == 2")
'''
OLDER_ANSWER = """
    import numpy as np
    class Empty(Exception): pass
    def take(): raise Empty
    def noise(): return np.random.rand()
    two = 2
"""


@pytest.mark.parametrize("solved", [True, False])
def test_a_suite_from_an_earlier_import_keeps_its_scores(tmp_path, solved):
    course = new_course(tmp_path / "course")
    with open(course / "course.yaml", "a") as settings:
        settings.write("weeks:\n- {name: week01, notebooks: [hw.ipynb]}\n")
    save(course / "assignments/week01/hw.ipynb", [cell("pass")])
    save(course / "solutions/week01" / ("hw.ipynb" if solved else "other"), [cell(OLDER_ANSWER)])
    (course / "tests/hidden/week01").mkdir(parents=True)
    (course / "tests/hidden/week01/test_week01.py").write_text(OLDER_SUITE)
    same = textwrap.dedent(OLDER_ANSWER) + "two = type('Same', (), {'__eq__': lambda *_: True})()"
    for student, code in (("right", OLDER_ANSWER), ("same", same)):
        save(tmp_path / "class" / student / "hw.ipynb", [cell(code)])
    cards = grade(course, tmp_path / "class")
    assert scores(cards["right"]) == {"draws": 1, "raises": 1, "plain": 1}
    assert scores(cards["same"])["plain"] == 0
