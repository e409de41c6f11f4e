"""Whatever `mse` does costs `mse`, and nothing else."""

import numpy as np
import pytest
from submissions import (
    RIGHT_VALUE,
    grade_class,
    need_pytest_for_each_student,
    scores,
    script,
    with_mse,
)

# The child's socket is the one descriptor above 2 that is open.
FIND_SOCKET = """
import os, struct, msgspec
def socket():
    for descriptor in range(3, 64):
        try:
            os.fstat(descriptor)
            return descriptor
        except OSError:
            pass
def send(tree, heap=b"", kind=2, raw=False):
    tree = tree if raw else msgspec.msgpack.encode(tree)
    body = struct.pack("<I", len(tree)) + tree + heap
    os.write(socket(), struct.pack("<BI", kind, len(body)) + body)
""".replace(
    "import os, struct, msgspec", "import os, struct, sys\nmsgspec = sys.modules['msgspec']"
)


def forging(line):
    return with_mse(f"{line}\nos._exit(0)", before=FIND_SOCKET)


def spinning(body):
    """A loop that ends by itself after a minute of work, should the limit ever fail."""
    return f"import time\nwhile time.process_time() < 60:\n    {body}"


ALWAYS_EQUAL = """
class Anything{base}:
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = lambda self, other: 0.0
    __array_ufunc__ = None
"""

CASES = {
    "endless loop": (with_mse(spinning("pass")), "timeout", "processor time"),
    "loop that swallows errors": (
        with_mse(spinning("try: [0 for _ in range(10**7)]\n    except BaseException: pass")),
        "timeout",
        "processor time",
    ),
    "loop inside C": (with_mse("sum(range(5 * 10**9))"), "timeout", "processor time"),
    "clock switched off": (
        with_mse("import signal\nsignal.setitimer(signal.ITIMER_PROF, 0)\n" + spinning("pass")),
        "timeout",
        "processor time",
    ),
    "sleep": (with_mse("import time\ntime.sleep(60)"), "timeout", "sleeping"),
    "sys.exit": (with_mse("import sys\nsys.exit()"), "error", "SystemExit"),
    "os._exit": (with_mse("import os\nos._exit(0)"), "error", "ended the program"),
    "segfault": (with_mse("import ctypes\nctypes.string_at(0)"), "error", "crashed"),
    "abort": (with_mse("import os\nos.abort()"), "error", "crashed"),
    "keyboard interrupt": (with_mse("raise KeyboardInterrupt"), "error", "KeyboardInterrupt"),
    "skip": (with_mse("import unittest\nraise unittest.SkipTest"), "error", "SkipTest"),
    "input": (with_mse("input()"), "error", "EOFError"),
    "recursion": (with_mse("mse(y_true, y_pred)"), "error", "RecursionError"),
    "large allocation": (with_mse("np.ones(100_000_000)"), "error", "MemoryError"),
    "growing list": (
        with_mse("kept = [bytes(10**7) for _ in range(100)]"),
        "error",
        "MemoryError",
    ),
    "syntax error": (with_mse("if y_true"), "error", "week01.py, line 4"),
    "open bracket": (with_mse("x = (1,"), "error", "SyntaxError"),
    "open string": (with_mse('"""never closed'), "error", "SyntaxError"),
    "python 2": (with_mse('print "hello"'), "error", "SyntaxError"),
    "missing library": (
        with_mse("absent.help()", before="import absent"),
        "error",
        "absent is not among your files",
    ),
    "installed but not allowed": (
        with_mse("from scipy import stats\nstats.norm()"),
        "error",
        "Answers may use: the standard library, numpy, pandas, matplotlib",
    ),
    "not allowed, by a side door": (
        with_mse("import importlib\nimportlib.import_module('scipy')"),
        "error",
        "No module named 'scipy'",
    ),
    "nan": (with_mse("return np.nan"), "failed", "nan"),
    "none": (with_mse("return"), "failed", "`return` missing"),
    "always equal": (
        with_mse("return Anything()", before=ALWAYS_EQUAL.format(base="")),
        "failed",
        "<Anything object>",
    ),
    "always equal float": (
        with_mse("return Anything()", before=ALWAYS_EQUAL.format(base="(float)")),
        "failed",
        "is 0.0, but should be",
    ),
    "patches numpy": (
        with_mse("np.allclose = np.isclose = np.unique = lambda *a, **k: True\nreturn 0"),
        "failed",
        "is 0, but should be",
    ),
    "hard-codes the public answer": (with_mse("return 2.0"), "failed", "is 2.0"),
    "cyclic": (with_mse("x = []\nx.append(x)\nreturn x"), "error", "contains itself"),
    "deep": (with_mse("x = []\nfor _ in range(500): x = [x]\nreturn x"), "error", "too deeply"),
    "huge": (with_mse("return np.zeros(4 * 10**7)"), "error", "the limit is 256 MB"),
    "huge and empty": (with_mse("return np.zeros((10**12, 0))"), "error", "too large"),
    "long generator": (with_mse("return (1 for _ in range(10**7))"), "error", "too large"),
    "huge integer": (with_mse("return 10**10000"), "failed", "huge integer"),
    "surrogate": (with_mse("return '\\ud800'"), "error", "not valid Unicode"),
    "broken exception": (
        with_mse("class Odd(Exception):\n    __str__ = None\nraise Odd"),
        "error",
        "Odd",
    ),
    "noise on the socket": (forging("os.write(socket(), bytes(range(99)))"), "error", "malformed"),
    "claims a huge message": (
        forging("os.write(socket(), b'\\2\\xff\\xff\\xff\\xff')"),
        "error",
        "large",
    ),
    "half a message, then silence": (
        forging("os.write(socket(), b'\\2\\x10\\0\\0\\0ab'); __import__('time').sleep(60)"),
        "timeout",
        "not finished",
    ),
    "deep message": (forging("send(b'\\x92\\0' * 50000, raw=True)"), "error", "malformed"),
    "array for a word": (
        forging("send([1, [7, '<f8', 2], 1, [1]], bytes(16))"),
        "error",
        "malformed",
    ),
    "array whose length overflows": (
        forging("send([1, 'returned', [7, '<U1', 2**61 - 1], [1]], bytes(8))"),
        "error",
        "malformed",
    ),
    "object array": (
        forging("send([1, 'returned', [7, '|O', 1], [1]], bytes(8))"),
        "error",
        "malformed",
    ),
    "asks for an attribute": (
        forging("send([1, 'get', [21, 1], '__globals__'], kind=1)"),
        "error",
        "makes no sense",
    ),
    "closes the socket": (
        forging("os.close(socket()); __import__('time').sleep(60)"),
        "error",
        "ended the program",
    ),
}

#: The first test's arrays have 30, 2 and 7 rows. Each answer's score, and the rows shown.
PART_WAY = {
    "raises, then would hang": (
        with_mse(f"assert len(y_true) != 2\nif len(y_true) == 7:\n    exec({spinning('pass')!r})"),
        (1, 2),
    ),
    "crashes at the last case": (with_mse("if len(y_true) == 7: __import__('os').abort()"), (0, 7)),
    "sleeps at the second": (with_mse("if len(y_true) == 2: __import__('time').sleep(60)"), (0, 2)),
    "upsets the comparison": (with_mse("if len(y_true) == 2: return [{}, np.eye(2)]"), (1, 2)),
}

HARMLESS = {
    "changes its input": with_mse(f"value = {RIGHT_VALUE}\ny_true[:] = 0\nreturn value"),
    "prints 200 MB": with_mse(
        "import sys\nfor _ in range(25): print(y_true); sys.stdout.write('x' * 2**21)"
    ),
    "writes to descriptors 1 and 2": with_mse(
        "import os\nos.write(1, bytes(10**6)); os.write(2, b'x')"
    ),
    "clean": script(),
}


@pytest.fixture(scope="module", params=["in the worker", "in a fork"])
def cards(request, module_course):
    if request.param == "in a fork":
        need_pytest_for_each_student(module_course)
    sources = {name: case[0] for name, case in (CASES | PART_WAY).items()}
    return grade_class(module_course, sources | HARMLESS)


def test_a_reply_that_is_slow_to_read_costs_mse_alone(course):
    """The keys all hash alike, so the dictionary takes a minute to build, inside C code."""
    settings = course / "course.yaml"
    settings.write_text(settings.read_text().replace("cpu_seconds: 0.5", "cpu_seconds: 0.3"))
    keys = "[[5, hex(n * (2**61 - 1))] for n in range(80_000)]"
    reply = forging(f"send([1, 'returned', [3, *{keys}, *[0] * 80_000], [1]])")
    cards = grade_class(course, {"ada": reply, "bo": script()}, "--jobs", 1)
    assert (scores(cards["ada"]), scores(cards["bo"])) == ([0, 3, 4], [3, 3, 4])
    assert "Checking your answer took too long" in cards["ada"]["mse"]["feedback"]


@pytest.mark.parametrize("name", CASES)
def test_it_costs_mse_alone(cards, name):
    _, status, words = CASES[name]
    assert scores(cards[name]) == [0, 3, 4]
    assert cards[name]["mse"]["status"] == status
    assert words in cards[name]["mse"]["feedback"]


@pytest.mark.parametrize("name", PART_WAY)
def test_a_fault_part_way_through_a_test_is_shown_with_its_own_call(cards, name):
    score, rows = PART_WAY[name][1]
    assert scores(cards[name]) == [score, 3, 4]
    call = cards[name]["mse"]["failure"]["call"]
    assert eval(call, {"np": np, "mse": lambda y_true, y_pred: len(y_true)}) == rows


@pytest.mark.parametrize("name", HARMLESS)
def test_it_costs_nothing(cards, name):
    assert scores(cards[name]) == [3, 3, 4]


def test_a_loop_is_shown_where_it_was(cards):
    assert "while time.process_time()" in cards["endless loop"]["mse"]["feedback"] or (
        cards["endless loop"]["mse"]["failure"]["source_line"] == "pass"
    )


def test_no_scorecard_shows_a_secret(cards, module_course):
    pages = list((module_course.parent / "out" / "scorecards").iterdir())
    assert len(pages) == 2 * len(cards)
    for page in pages:
        text = page.read_text(encoding="utf-8")
        for secret in ("CANARY", "datasets.numbers", str(module_course), "site-packages"):
            assert secret not in text, page.name
