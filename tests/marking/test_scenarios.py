"""Scenarios run beside the answer. What is expected, and the verdict, stay outside."""

import importlib.util
import subprocess
import sys
import textwrap

import pytest
from desk import StudentFolder
from submissions import grade_class, scores
from support import autograder

from autograder.authoring.scenario_source import scenario_of
from autograder.errors import GraderError

SUITE = """
from pathlib import Path
from unittest import mock

import numpy as np
from autograder import exercise, expect, observe

SECRET = "CANARY-CONSTANT"

def changed(answer, values):
    answer.centre(values)
    return values

@exercise("centre")
def test_in_place(compare, rng):
    with open(Path(__file__).parents[4] / "runs", "a") as runs:
        runs.write("CANARY-TEST\\n")
    compare.scenario(changed, rng.normal(size=3))

def spied(answer, values):
    with mock.patch("week01.centre", wraps=answer.centre) as spy:
        return answer.spread(values), spy.call_count

@exercise("spread")
def test_uses_centre(compare, rng):
    compare.scenario(spied, rng.normal(size=4))

@exercise("Stack")
def test_is_a_list(student, rng):
    items = rng.integers(1000, size=3).tolist()
    def steps(answer, items):
        from unittest import mock
        with mock.patch("builtins.input", return_value=items):
            stack = answer.Stack(input())
        return isinstance(stack, list), stack.top() + 0
    expect(observe(student, steps, items), (True, items[-1]))
    expect(observe(student.Stack, lambda kind, items: kind(items).top(), items[:2]), items[1])
"""
PUBLIC = """
from autograder import exercise

def changed(answer, values):
    return answer.centre(values), values

@exercise("centre")
def test_small(compare, rng):
    compare.scenario(changed, rng.random(2))

@exercise("spread")
def test_call(compare, rng):
    compare(rng.random(2))

@exercise("Stack")
def test_top(compare):
    compare.scenario(lambda answer: answer.Stack([4, 5]).top())
"""
REFERENCE = """
import numpy as np
def centre(values):
    values -= values.mean()
    return values
def spread(values):
    return np.abs(centre(values.copy())).sum()
class Stack(list):
    def top(self): return self[-1]
"""
STUB = """
def centre(values): raise NotImplementedError
def spread(values): raise NotImplementedError
class Stack(list):
    def top(self): raise NotImplementedError
"""
MISTAKES = """
from autograder import mistake
@mistake("centre", "Change the array itself.")
def copies(values):
    return values - values.mean()
"""
COPIES = REFERENCE.replace("values -= values.mean()", "values = values - values.mean()")
ALWAYS_EQUAL = """
class Yes(list):
    def __eq__(self, other): return True
    def __add__(self, other): return self
    def top(self): return Yes()
Stack = Yes
def centre(values): return Yes()
def spread(values): return centre(values)
"""
PATCHES = """
import numpy as np
np.allclose = np.isclose = np.array_equal = lambda *args, **keywords: True
def centre(values): assert np.allclose(1, 2)
def spread(values): return centre(values) or np.allclose(1, 2)
class Stack(list):
    def top(self): return np.allclose(1, 2)
"""
MAKES_UP_A_REPLY = """
import sys
def forge(*args):
    frame = sys._getframe()
    while frame.f_code.co_name != "attempt":
        frame = frame.f_back
    server = frame.f_locals["self"]
    real = server.encode
    server.encode = lambda reply: real(("returned", (True, True), ()))
    return Stack()
centre = spread = lambda values: forge()
class Stack(list):
    def top(self): return len(forge())
"""
LOOKS_AROUND = REFERENCE.replace(
    "    values -= values.mean()",
    """    import sys
    frame, seen = sys._getframe(1), ""
    while frame:
        seen += repr(frame.f_locals) + repr(frame.f_globals.get("__source__"))
        frame = frame.f_back
    raise ValueError(("def changed" in seen, "CAN" + "ARY" in seen, "spied" in seen))""",
)


@pytest.fixture(scope="module")
def week(module_course):
    for path, text in {
        "tests/hidden/week01_basics/test_week01.py": SUITE,
        "assignments/week01_basics/test_public.py": PUBLIC,
        "assignments/week01_basics/week01.py": STUB,
        "solutions/week01_basics/week01.py": REFERENCE,
        "solutions/week01_basics/mistakes.py": MISTAKES,
    }.items():
        (module_course / path).write_text(text)
    (module_course / "solutions/week01_basics/alternatives.py").unlink()
    return module_course


@pytest.fixture(scope="module")
def cards(week):
    answers = {
        "right": REFERENCE,
        "copies": COPIES,
        "wrong centre": REFERENCE.replace("values.mean()", "values.max()"),
        "no top": REFERENCE.replace("return self[-1]", "pass"),
        "always equal": ALWAYS_EQUAL,
        "patches": PATCHES,
        "makes up": MAKES_UP_A_REPLY,
        "looks": LOOKS_AROUND,
    }
    cards = grade_class(week, answers, "--jobs", 1)
    return cards | {"runs": (week.parent / "runs").read_text().split()}


def test_a_right_answer_passes(cards):
    assert scores(cards["right"]) == [1, 1, 1]


def test_pytest_runs_a_test_once_if_it_only_compares_scenarios(cards):
    assert len(cards["runs"]) == 1


def test_a_known_mistake_gets_its_hint(cards):
    assert scores(cards["copies"]) == [0, 1, 1]
    assert cards["copies"]["centre"]["hint"] == "Change the array itself."


def test_an_error_is_not_carried_forward(cards):
    assert scores(cards["wrong centre"]) == [0, 1, 1]
    assert cards["wrong centre"]["spread"]["replaced"] == ["centre"]


def test_the_steps_can_be_repeated(cards, tmp_path):
    failure = cards["copies"]["centre"]["failure"]
    *steps, call = failure["call"].split("\n")
    path = tmp_path / "mine.py"
    path.write_text("\n".join([COPIES, *steps, f"print(round({call}[0], 4))"]))
    printed = subprocess.check_output([sys.executable, path], text=True)
    assert float(printed) == pytest.approx(eval(failure["actual"])[0], abs=1e-4)
    assert "CANARY" not in failure["call"] and "spied" not in failure["call"]


def test_an_error_in_the_steps_names_their_line(cards):
    failure = cards["no top"]["Stack"]["failure"]
    assert failure["location"] == "the test's steps, line 5"
    assert failure["source_line"] == failure["call"].split("\n")[4].strip()


@pytest.mark.parametrize("forger", ["always equal", "patches", "makes up"])
def test_forgery_earns_nothing(cards, forger):
    assert scores(cards[forger]) == [0, 0, 0]


def test_nothing_else_of_the_suite_is_in_the_sandbox(cards):
    assert "(True, False, False)" in cards["looks"]["centre"]["feedback"]


def test_a_kit_checks_scenarios_without_the_reference(week, tmp_path):
    autograder("release", 1, "--out", tmp_path, "--jobs", 1, cwd=week)
    desk = StudentFolder(tmp_path / "desk").unpack(tmp_path / "week01_basics.zip")
    desk.check(REFERENCE, expect=0)
    said = desk.check(COPIES)
    assert "Change the array itself." in said and "def changed(answer, values):" in said


def sent(tmp_path, text, helpers=""):
    (tmp_path / "beside.py").write_text(textwrap.dedent(helpers))
    path = tmp_path / "test_it.py"
    path.write_text(textwrap.dedent(text))
    spec = importlib.util.spec_from_file_location("test_it", path)
    module = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        patch.delitem(sys.modules, "beside", raising=False)
        spec.loader.exec_module(module)
    return scenario_of(module.chosen())


def test_only_what_it_names_is_sent(tmp_path):
    text = '''
        import functools, os.path, json
        import pytest
        from beside import twice as double, HIDDEN
        maths = pytest.importorskip("math")
        def unused(): return "CANARY"
        class Counter:
            def __call__(self, n): return n and 1 + self(n - 1)
        def chosen():
            def inner(x): return maths.floor(double(x))
            @functools.wraps(inner)
            def other(): pass
            def steps(answer, x=2.3):
                text = """a
                b"""
                return [inner(x) for _ in range(1)], Counter()(3), len(text), os.path.basename("a")
            return steps
    '''
    helpers = 'from operator import mul\nHIDDEN = "CANARY"\ndef twice(x): return mul(2, x)'
    source, name = sent(tmp_path, text, helpers)
    scope = {}
    exec(source, scope)
    assert scope[name](None) == ([4], 3, 11, "a")
    assert not any(word in source for word in ("CANARY", "json", "other", "pytest", "chosen"))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("WANTED = 3\ndef steps(a):\n  return a.f() == WANTED", 3, "pass it as an argument"),
        ("def chosen(rng=1):\n  return lambda a: a.f(rng)", 2, "uses rng, a value"),
        ("def chosen():\n  n = 1\n  def steps(a, n=n): pass\n  return steps", 3, "uses n, a value"),
        ("def chosen():\n  return [lambda a: n for n in [1]][0]", 2, "uses n, a value"),
        ("N = 1\ndef help(): return N\ndef steps(a): return help()", 2, "uses N, a value"),
        ("def test_b(): pass\ndef steps(a): test_b()", 1, "a test or a fixture"),
        ("from autograder import expect\ndef steps(a): expect(1, 1)", 2, "stays outside"),
        ("import beside\ndef steps(a): beside.f()", 2, "Import each helper by name"),
        ("from math import *\ndef steps(a): return pi", 2, "import it by name"),
        ("def chosen():\n  n = 1\n  def f(a):\n    nonlocal n\n  return f", 3, "Return the value"),
        ("def chosen():\n  return (lambda a: 1, lambda a: 2)[1]", 2, "Write it with `def`"),
    ],
)
def test_what_cannot_be_sent_is_named_with_its_line(tmp_path, text, line, words):
    text += "" if "def chosen" in text else "\ndef chosen(): return steps"
    with pytest.raises(GraderError, match=f"test_it.py, line {line}: .*{words}"):
        sent(tmp_path, text)


def test_verify_reports_a_scenario_that_cannot_be_sent(course):
    path = course / "tests/hidden/week01_basics/test_week01.py"
    extra = """
import yaml
@exercise("entropy")
def test_library(compare):
    compare.scenario(lambda a: yaml.dump(1))
@exercise("mse")
def test_it(compare, rng):
    compare.scenario(lambda a: rng)
"""
    path.write_text(text := path.read_text() + extra)
    said = " ".join(
        autograder("verify", 1, "--seeds", 1, "--jobs", 1, cwd=course, expect=1).split()
    )
    assert f"test_week01.py, line {text.count(chr(10))}: the scenario uses rng" in said
    assert "yaml is not among your files, nor a library that this course allows" in said
