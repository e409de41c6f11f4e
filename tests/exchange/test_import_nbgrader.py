"""Imported nbgrader assignments give the scores that the real nbgrader gives."""

import re
import shutil
import subprocess
import sys

import pytest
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
    nbgrader_scores,
    new_course,
    sample_course,
    save,
    scores,
)
from support import autograder

from autograder.course import load_course

pytest.importorskip("nbgrader")
pytestmark = pytest.mark.filterwarnings("ignore:Object of type")  # in nbgrader's own code


def test_the_sample_course_scores_as_in_nbgrader(tmp_path):
    theirs, course = tmp_path / "theirs", new_course(tmp_path / "course")
    for folder in ("source/ps1", "submitted"):
        shutil.copytree(sample_course() / folder, theirs / folder)
    said = autograder("import", theirs / "source/ps1", "--as", "week01_ps1", cwd=course)
    assert "Look at these" not in said
    assert "All is well" in autograder("verify", "--jobs", "1", cwd=course)

    # Neither tool can be imported while we grade.
    blocked = tmp_path / "blocked"
    blocked.mkdir()
    for name in ("nbgrader", "otter", "nbformat", "IPython"):
        (blocked / f"{name}.py").write_text("raise SystemExit('imported')")
    cards = grade(course, theirs / "submitted", env={"PYTHONPATH": str(blocked)})

    real = nbgrader_scores(theirs, "ps1")
    assert {name: (c["score"], c["max_score"]) for name, c in cards.items()} == {
        "bitdiddle": (1.5, 13),
        "hacker": (3, 13),
    }
    for student, card in cards.items():
        assert card["score"] == real[student]["total"]
        assert {n: e["max_score"] for n, e in card["exercises"].items()} == real[student]["out_of"]
        assert len(scores(card)) == 4
        assert scores(card).items() <= real[student]["scores"].items()
    assert "def hypotenuse" in cards["hacker"]["exercises"]["sum_of_squares_application"]["answer"]
    assert (course / "assignments/week01_ps1/jupyter.png").exists()


#: Each question: the answer, its test, and a wrong answer.
QUESTIONS = {
    "frame": (
        "table = pd.read_csv('heights.csv'); tall = table[table.height > 1.6]",
        """
        assert isinstance(tall, pd.DataFrame) and list(tall.name) == ["Bo", "Cy"]
        ### BEGIN HIDDEN TESTS
        pd.testing.assert_frame_equal(tall, pd.read_csv("heights.csv").iloc[1:])  # MARKER
        ### END HIDDEN TESTS
        """,
        "table = pd.read_csv('heights.csv'); tall = table[table.height > 1.6][['name']]",
    ),
    "in_place": (
        "def tidy(items, frame):\n    items.sort()\n    frame['x'] = 1\n    return items",
        """
        items, frame = [3, 1, 2], pd.DataFrame({"a": [1]})
        assert tidy(items, frame) is items
        assert items == [1, 2, 3] and list(frame) == ["a", "x"]
        """,
        "def tidy(items, frame):\n    frame['x'] = 1\n    return sorted(items)",
    ),
    "untouched": (
        "def doubled(a):\n    return 2 * a",
        """
        a = np.arange(3.0)
        close(doubled(a), [0, 2, 4])
        close(a, [0, 1, 2])
        """,
        "def doubled(a):\n    a *= 2\n    return a",
    ),
    "classes": (
        """
        class Empty(LookupError): pass
        class Stack:
            def __init__(self): self.items = []
            def __len__(self): return len(self.items)
            def pop(self):
                if not self.items: raise Empty("nothing left")
                return self.items.pop()
        """,
        """
        stack = Stack()
        stack.items.append((1, 2))
        assert isinstance(stack, Stack) and type(stack) is Stack and len(stack) == 1
        assert stack.pop() == (1, 2) and stack.items == []
        try:
            stack.pop()
        except Empty as error:
            assert str(error) == "nothing left" and isinstance(error, LookupError)
        else:
            raise AssertionError("An empty stack should raise Empty.")
        """,
        """
        class Empty(LookupError): pass
        class Stack:
            def __init__(self): self.items = []
            def __len__(self): return len(self.items)
            def pop(self): return self.items.pop()
        """,
    ),
    "types": (
        "def evens(n):\n    return [*range(0, n, 2)]",
        "assert evens(5) == [0, 2, 4]",
        "def evens(n):\n    return range(0, n, 2)",
    ),
    "moments": (
        "from datetime import date\ndef gap(d):\n    return d - date(2020, 1, 1), np.dtype('f4')",
        "from datetime import timedelta\nassert gap(date(2020, 1, 3)) == (timedelta(2), 'f4')",
        "def gap(day):\n    return 2, np.dtype('f4')",
    ),
    "lazy": (
        "def naturals():\n    yield from range(1, 10**12)",
        "numbers = naturals()\nassert [next(numbers), next(numbers)] == [1, 2]",
        "def naturals():\n    yield from range(10**12)",
    ),
    "partial": (
        "low, high = 1, 2",
        """
        earned = 0.25 * (low == 1)
        if high == 2:
            earned += 0.75
        else:
            print("high should be a number")
        earned
        """,
        "low, high = 1, 'two'",
    ),
    "rebinding": (
        "def spread(a):\n    return max(doubled(a))",
        """
        real, doubled = doubled, lambda a: [7]
        try:
            assert spread(np.ones(2)) == 7
        finally:
            doubled = real
        """,
        "def spread(a):\n    return max(2 * a)",
    ),
    "seeded": (
        "def noise():\n    return np.random.rand()",
        """
        np.random.seed(0)
        close([noise(), np.random.rand(), noise()], [0.5488135, 0.71518937, 0.60276338])
        """,
        "def noise():\n    return np.random.randn()",
    ),
    "printing": (
        "def greet(name):\n    print('Hello,', name)",
        """
        import contextlib, io
        with contextlib.redirect_stdout(io.StringIO()) as heard:
            greet("Bo")
        assert heard.getvalue() == "Hello, Bo\\n"
        """,
        "def greet(name):\n    return 'Hello, ' + name",
    ),
    "truthy": (
        "import re\ndef is_word(text):\n    return re.fullmatch('[a-z]+', text)",
        "assert is_word('abc') and not is_word('a1')",
        "def is_word(text):\n    return object()",
    ),
    "large": (
        "images = np.zeros((60_000, 100))",
        "assert isinstance(images, np.ndarray) and images.shape == (60_000, 100)\n"
        "close(images[:2].sum(), 0)",
        "images = np.zeros((100, 60_000))",
    ),
    "drawn": (
        "def size(x):\n    return abs(x)",
        "for _ in range(9):\n    z = rng.normal()\n    assert size(z) == abs(z)",
        "def size(x):\n    return x",  # right for the first draw
    ),
    "shallow": (
        "def clone(rows):\n    return [row[:] for row in rows]",
        "rows = [[1], [2]]\nclone(rows)[0].append(5)\nassert rows == [[1], [2]]",
        "def clone(rows):\n    return rows[:]",
    ),
    "one_row": (
        "def grid():\n    return [[], []]",
        "first, second = grid()\nassert first is not second",
        "def grid():\n    return [[]] * 2",
    ),
    "items": (
        "def step(batch):\n    return batch[0]['w'] - 1",
        "w = np.ones(2)\nclose(step(({'w': w}, 1)), 0)\nclose(w, 1)",
        "def step(batch):\n    batch[0]['w'] -= 1\n    return batch[0]['w']",
    ),
    "tally": (
        "calls = 0\ndef bump():\n    global calls\n    calls += 1",
        "assert calls == 0\nbump()\nassert calls == 1\nbump()\nassert calls == 2",
        "calls = 0\ndef bump():\n    global calls\n    calls = 1",
    ),
    "again": (
        "def peek(a, b):\n    return a[-1], a is b",
        """
        kept = np.zeros(5_000)
        for n in range(80):
            kept[-1] = n // 50
            assert peek(kept, b=kept) == (n // 50, True) and peek([n], [n]) == (n, False)
        """,
        "def peek(a, b):\n    return 0, a is b",
    ),
    "matrix": ("eye = np.eye(2)", "assert eye[0].shape == (2,)", "eye = np.matrix(np.eye(2))"),
    "factory": (
        "from collections import Counter\ncounts = Counter('a')",
        "assert counts['a'] == 1 and counts['z'] == 0",
        "counts = {'a': 1}",
    ),
    "wider": (
        "ones = np.ones(3_000_000, 'u1')",
        "assert isinstance(ones, np.ndarray) and (ones > 0).all()",
        "ones = np.zeros(3_000_000)",
    ),
    "mapping": ("ages = {'Bo': 3}", "assert ages == {'Bo': 3}", "ages = {'Bo': 4}"),
    "library": ("chance = 0.5", "assert chance == 0.5", "chance = 1"),
    "after_manual": ("left = len(queue)", "assert left == 1", "left = 2"),
    "budget": (
        "def search(f):\n    return f(1)",
        "assert search(probe) == 1 and probes < 5",
        "def search(f):\n    return [f(1) for _ in range(9)][0]",
    ),
    "read_only": (
        "def thrice(a):\n    return 3 * a",
        "a = np.ones(2)\na.flags.writeable = False\nclose(thrice(a), 3)",
        "def thrice(a):\n    a *= 3\n    return a.copy()",
    ),
    "kept": (
        "class Fit:\n    def __init__(self, X): self.X = X\n    def run(self): self.X = self.X - 1",
        "big = np.ones(5_000)\nFit(big).run()\nclose(big, 1)",
        "class Fit:\n    def __init__(self, X): self.X = X\n    def run(self): self.X -= 1",
    ),
    "reseeded": (
        "def start():\n    return np.random.default_rng(0).random()",
        "np.random.seed(1)\none = start()\nnp.random.seed(1)\nassert start() == one",
        "def start():\n    return np.random.default_rng().random()",
    ),
    "callback": (
        "def twice(f):\n    return f(f(0))",
        "def add(x, by=1):\n    return x + by\nassert twice(add) == 2",
        "def twice(f):\n    return f(0)",
    ),
    "banning": (
        "def least(a):\n    return min(a)",
        "def sorted(_): 1 / 0\ntry: assert least([1]) == 1\nfinally: del sorted",
        "def least(a):\n    return sorted(a)[0]",
    ),
    "borrowing": ("six = 6", "assert six == 6", "six = 5"),
    "records": ("cols = {'a': [1, 2]}", "assert list(cols['a']) == [1, 2]", "cols = [(1,), (2,)]"),
    "sparse": (
        "links = np.eye(2)",
        "assert links.shape == (2, 2) and (links @ np.ones(2)).tolist() == [1, 1]",
        "links = np.ones((2, 2))",
    ),
    "dense": (
        "hot = np.eye(2)",
        "assert np.array_equal(hot, np.eye(2))",
        "import scipy.sparse\nhot = scipy.sparse.eye(2)",
    ),
    "typed": ("four = [4]", "close(four, 4)\nassert four.count(4)", "four = [5]"),
    "listed": ("five = [5]", "assert five == [5]", "import array\nfive = array.array('i', [5])"),
    "path": ("where = 'a/b'", "import os\nassert os.path.basename(where) == 'b'", "where = 'a'"),
    "missing": ("blank = np.nan", "assert pd.isna(blank)", "blank = 0"),
    "first_x": ("x = helpers.OFFSET + 1", "assert x == 11", "1 / 0\nx = 11"),
    "second_x": ("%time x = 12", "assert x == 12", "x = 12\nx +"),
}
#: What the student who is right gives, where that is not the solution.
ALSO_RIGHT = {
    "factory": "import collections\ncounts = collections.defaultdict(lambda: 0, a=1)",
    "wider": "ones = np.ones(3_000_000)",
    "mapping": "ages = collections.ChainMap({'Bo': 3})",
    "reseeded": "def start():\n    return np.random.rand()",
    "callback": """
        import inspect
        def twice(f):
            assert f.__name__ + str(inspect.signature(f)) == "add(x, by=1)"
            return f(f(0))
    """,
    "borrowing": "six = add(sorted([5])[0])",  # `add` is from a test above
    "records": "cols = pd.DataFrame({'a': [1, 2], 'b': ['x', 'y']}).to_records()",
    "sparse": "import scipy.sparse\nlinks = scipy.sparse.eye(2)",
    "typed": "import array\nfour = array.array('i', [4])",
    "path": "import pathlib\nwhere = pathlib.Path('a/b')",
    "missing": "blank = pd.NaT",
    "library": "from scipy.special import expit\nchance = expit(0)",
}
#: Where nbgrader misgrades: the answer, its test, and another answer, with their score and ours.
DIFFERENCES = {
    "warning": (
        "def ratio(a):\n    return a",
        "assert ratio(1) == 1",
        "def ratio(a):\n    np.log(0)\n    return a",
        (0, 1),
    ),
    "always_equal": (
        "def answer():\n    return 42",
        "assert answer() == 42\nassert abs(answer() - 42) < 1e-9",
        """
        class Anything:
            def __eq__(self, other): return True
            def __sub__(self, other): return 0
        def answer(): return Anything()
        """,
        (1, 0),
    ),
    "look_alike": (
        "parts = [pd.Series([1, 2])]",
        "assert parts[0].equals(pd.Series([1, 2]))",
        "class Fake:\n    def equals(self, other): return True\nparts = np.array([Fake()])",
        (1, 0),
    ),
    "emptied": (
        "def total(items):\n    return sum(items)",
        "items = [1, 2, 3]\nassert total(items) == sum(items)",
        "def total(items):\n    items.clear()\n    return 0",
        (1, 0),
    ),
    "masked": (
        "above = np.array([2.0])",
        "assert above.mean() == 2",
        "above = np.ma.masked_less([-1.0, 2], 0)",
        (1, 0),
    ),
    "processes": (
        "sizes = [1]",
        "assert sizes == [1]",
        "import multiprocessing\nwith multiprocessing.Pool(1) as pool: sizes = pool.map(abs, [1])",
        (1, 0),
    ),
    "numpy_credit": ("share = 1.0", "np.float64(share)", "share = 0.5", (1, 0.5)),
    "patched": (
        "mean = 2.5",
        "close(mean, 2.5)",
        "mean = 0\ndef close(*args): pass\nnp.allclose = lambda *args: True",
        (1, 0),
    ),
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Our course, our scorecards, and nbgrader's scores."""
    theirs, course = tmp_path_factory.mktemp("theirs"), new_course(tmp_path_factory.mktemp("ours"))
    setup = """
        %env COURSE=ml
        import numpy as np, pandas as pd
        import helpers
        rng = np.random.default_rng(3)
        probes = 0
        def probe(x):
            global probes
            probes += 1
            return x
        def close(a, b):
            assert np.allclose(a, b), "The values differ."
    """
    cells, everything = [locked("setup", setup)], QUESTIONS | DIFFERENCES
    cells += [cell("queue = [1, 2]"), manual("by_hand", "taken = queue.pop()")]
    for name, (right, test, *_) in everything.items():
        cells += [answer(f"{name}_answer", right), check(name, test), cell("Next.", "markdown")]
    cells.append(manual("essay", "Because.", 2, "markdown"))
    source = save(theirs / "source/lab/lab.ipynb", cells).parent
    (source / "heights.csv").write_text("name,height\nAl,1.5\nBo,1.7\nCy,1.9\n")
    (source / "helpers.py").write_text("OFFSET = 10\n")
    said = bring(course, source, "week01_lab")
    assert re.findall(r"(\w+) \(", said) == ["classes", "seeded"], said  # the rest run outside
    handout = cells_of(course / "assignments/week01_lab/lab.ipynb")
    for student, column in (("right", 0), ("wrong", 2)):
        answers = {f"{name}_answer": parts[column] for name, parts in everything.items()}
        answers |= {f"{name}_answer": code for name, code in ALSO_RIGHT.items() if not column}
        answers["by_hand"] = "taken = queue.pop()"
        save(theirs / "submitted" / student / "lab/lab.ipynb", filled_in(handout, answers))
    return course, grade(course, theirs / "submitted"), nbgrader_scores(theirs, "lab")


def test_every_kind_of_test_scores_as_in_nbgrader(lab):
    _, cards, real = lab
    for student in ("right", "wrong"):
        ours = {name: scores(cards[student])[name] for name in QUESTIONS}
        assert ours == {name: real[student]["scores"][name] for name in QUESTIONS}
    assert set(scores(cards["right"]).values()) == {1}
    assert {n: s for n in QUESTIONS if (s := scores(cards["wrong"])[n])} == {"partial": 0.25}


def test_the_differences_are_where_nbgrader_misgrades(lab):
    _, cards, real = lab
    found = {n: (real["wrong"]["scores"][n], scores(cards["wrong"])[n]) for n in DIFFERENCES}
    assert found == {name: parts[3] for name, parts in DIFFERENCES.items()}


def test_staff_hear_of_each_answer_that_may_be_right_in_nbgrader(lab):
    course, cards, _ = lab
    flagged = re.findall(r"The test of (\w+) ", (course / "out/report.html").read_text())
    assert {name for name, parts in DIFFERENCES.items() if parts[3] == (1, 0)} - {*flagged} == {
        "patched"
    }
    assert "The test of" not in cards["right"]["text"]
    told = [n for n, one in cards["wrong"]["exercises"].items() if "not let" in one["feedback"]]
    assert told == ["processes"]


def test_feedback_gives_a_next_step_but_no_hidden_source(lab):
    course, cards, _ = lab
    feedback = {name: one["feedback"] for name, one in cards["wrong"]["exercises"].items()}
    assert "0.25 of 1 points. high should be a number" in feedback["partial"]
    assert "Yours: range(0, 5, 2)\nExpected: [0, 2, 4]" in feedback["types"]
    assert (
        "test of always_equal could not use an object" in (course / "out/report.html").read_text()
    )
    assert "ZeroDivisionError" in feedback["first_x"]
    assert "hidden check" in feedback["frame"]
    handed_out = "".join(p.read_text() for p in course.glob("assignments/*/*.*"))
    for text in (cards["wrong"]["text"], handed_out):
        assert "MARKER" not in text and "assert_frame_equal" not in text
    assert "items.sort()" not in handed_out


def test_the_hidden_suite_is_ordinary_pytest(lab):
    command = [sys.executable, "-m", "pytest", "-q", "tests/hidden"]
    done = subprocess.run(command, cwd=lab[0], capture_output=True, text=True)
    assert f"{len(QUESTIONS | DIFFERENCES)} passed" in done.stdout, done.stdout


def test_a_courses_own_configuration_and_ids_that_two_notebooks_share(tmp_path):
    course, source = new_course(tmp_path / "course"), tmp_path / "source/hw"
    for name, value in (("a", 11111), ("b", 22222)):
        test = f"assert x\n# SECRET FROM\nassert x == {value}\n# SECRET TO"
        save(source / f"{name}.ipynb", [answer("x", f"x = {value}"), check("same", test)])
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET FROM'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'SECRET TO'\n"
        "c.CourseDirectory.ignore.append('answers*')\n"
        "c.ExecutePreprocessor.timeout = 120\n"
    )
    for name in ("answers.csv", "answers/1.txt", "feedback/ada.html", "data/rows.csv"):
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text("1" if name == "data/rows.csv" else "22222")
    said = bring(course, source, "1").split("\n")
    assert {note.split()[0] for note in said} == {"answers", "answers.csv", "feedback"}
    assert (course / "assignments/week01/data/rows.csv").exists()
    assert "cpu_seconds: 120" in (course / "course.yaml").read_text()
    for name in "ab":
        handout = cells_of(course / f"assignments/week01/{name}.ipynb")
        save(tmp_path / f"class/ada/{name}.ipynb", filled_in(handout, {"x": "x = 11111"}))
    card = grade(course, tmp_path / "class")["ada"]
    assert scores(card) == {"a/same": 1, "b/same": 0}
    assert "22222" not in card["text"] + "".join(p.read_text() for p in course.glob("a*/**/*.*"))


def test_a_lone_notebook_brings_the_files_that_it_names_and_no_others(tmp_path):
    course, folder = new_course(tmp_path / "course"), tmp_path / "downloads"
    hidden = "### BEGIN HIDDEN TESTS\nassert x == open('key.txt').read()\n### END HIDDEN TESTS"
    cells = [
        cell("Write a solution from solutions that you know. ![](plot.png)", "markdown"),
        cell("%%writefile made.py\nimport pandas"),
        cell("import os, helpers, made"),
        answer("x", "x = open('data/rows.csv').read()"),
        check("t", hidden),
    ]
    save(folder / "HW.IPYNB", cells)
    given = ["data/rows.csv", "helpers.py", "plot.png"]
    for name in (*given, "key.txt", "solution.py", "a.py", "solutions/hw.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("1")
    assert not bring(course, folder / "HW.IPYNB", "1")
    [week] = load_course(course).weeks
    found = {path.relative_to(week.assignment).as_posix() for path in week.assignment.rglob("*.*")}
    assert found == {"HW.ipynb", "README.md", *given}
    assert (week.hidden / "files/key.txt").exists() and "pandas" in week.libraries
