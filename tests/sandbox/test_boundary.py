"""What a suite can do through the boundary, and what it never becomes."""

import subprocess
import sys

import pytest
from submissions import ENTROPY, grade_class, scores, script, with_mse
from support import autograder

SUITE = '''
import numpy as np
import pytest
from autograder import as_number, exercise, expect, repeat

SEEN = []

@exercise("apply")
def test_a_function_goes_in_and_one_comes_out(student):
    calls = []
    def double(x):
        """Twice its argument."""
        assert x >= 0, "Call it on the points that you were given."
        calls.append(x)
        return 2 * x
    expect(student.apply(double)(4), 8)
    assert calls == [4]

@exercise("draw")
def test_generators(student, rng):
    own = np.random.default_rng(7)
    expect([student.draw(own), own.random()], np.random.default_rng(7).random(2))
    assert len({*repeat(student.draw, 5, rng), student.draw(rng)}) == 6

@exercise("peek")
def test_the_tests_own_generator_stays_secret(student, rng):
    state = rng.bit_generator.state["state"]
    seen = student.peek(rng)
    assert len(seen) == 2 and not {*seen.values()} & {*state.values()}

@exercise("Model.scale")
def test_an_object(student):
    model = student.Model(2)
    model.weights = [3.0]
    expect(model.scale(2), 6)

@exercise("Model.step")
def test_a_method_that_builds_on_another(student):
    model = student.Model(2)
    model.step()
    expect(model.weights, [4])

@exercise("refuse")
def test_exceptions(student):
    expect(student.refuse(1), 1)
    with pytest.raises(ValueError):
        student.refuse(-1)

@exercise("pair", points=2)
@pytest.mark.parametrize("n", [1, 2])
def test_trips_over_a_malformed_answer(student, n):
    SEEN.append(n)
    assert len(SEEN) == n, "State was carried over from another student."
    assert list(map(student.pair, [n]))[0][1] == n

@exercise("keep")
def test_lend(student):
    expect(student.keep(lambda: 1), 1)

@exercise("keep")
def test_lend_again(student):
    expect(student.keep(lambda: 1), 1)
'''
REFERENCE = """
def apply(f): return lambda x: f(x)
def draw(rng): return rng.random()
def peek(rng): return rng.bit_generator.state["state"]
class Model:
    def __init__(self, w): self.weights = [w]
    def scale(self, x):
        return self.weights[0] * x
    def step(self): self.weights = [self.scale(2)]
def refuse(x):
    if x < 0: raise ValueError
    return x
def pair(n): return (0, n)
def keep(f): return f()
"""
CHANGES = {
    "swallows a failed check": ("lambda x: f(x)", "lambda x: (quiet(f), f(x))[1]"),
    "wrong method": ("self.weights[0] * x", "self.weights[0] + x + 5"),
    "broken method": ("self.weights[0] * x", "self.weights[0] * * x"),
    "does not raise": ("raise ValueError", "pass"),
    "malformed": ("(0, n)", "(0, n) if n == 1 else 5"),
    "ends the loop": ("return (0, n)", "raise StopIteration"),
    "keeps a function": (
        "def keep(f): return f()",
        "K = []\ndef keep(f): K.append(f); return K[0]()",
    ),
}
QUIET = "def quiet(f):\n    try: f(-1)\n    except Exception: pass\n"


def rewrite(course, suite, reference=None):
    (course / "tests/hidden/week01_basics/test_week01.py").write_text(suite)
    if reference:
        (course / "solutions/week01_basics/week01.py").write_text(reference)
        (course / "solutions/week01_basics/mistakes.py").unlink()


@pytest.fixture(scope="module")
def cards(module_course):
    rewrite(module_course, SUITE, REFERENCE)
    changed = {name: QUIET + REFERENCE.replace(*change) for name, change in CHANGES.items()}
    return grade_class(module_course, {"right": REFERENCE, **changed}, "--jobs", 1)


@pytest.mark.parametrize(
    ("student", "exercise", "lost", "words"),
    [
        ("swallows a failed check", "apply", 1, "Call it on the points"),
        (
            "wrong method",
            "Model.scale",
            1,
            "my_model = Model(2)\nmy_model.weights = [3.0]\nmy_model.scale(2)",
        ),
        ("broken method", "Model.scale", 1, "SyntaxError"),
        ("does not raise", "refuse", 1, "should raise ValueError"),
        ("malformed", "pair", 1, "could not use your answer"),
        ("ends the loop", "pair", 2, "StopIteration"),
        ("keeps a function", "keep", 1, "came from an earlier test"),
    ],
)
def test_one_exercise_is_lost_with_a_reason(cards, student, exercise, lost, words):
    assert cards["right"]["score"] == 10
    assert cards[student]["score"] == 10 - lost
    assert words in cards[student][exercise]["feedback"]


def test_plain_pytest_runs_a_hidden_suite_on_the_reference(cards, module_course):
    command = [sys.executable, "-m", "pytest", "-q", "tests/hidden"]
    done = subprocess.run(command, cwd=module_course, capture_output=True, text=True)
    assert "10 passed" in done.stdout, done.stdout


@pytest.mark.parametrize(
    "body", ["assert 1 == 2", "pytest.skip()", "undefined_name", "__import__('os')._exit(0)"]
)
def test_a_broken_test_is_never_a_zero(course, body):
    path = course / "tests/hidden/week01_basics/test_week01.py"
    extra = f'\nimport pytest\n@exercise("entropy", points=0)\ndef test_broken():\n    {body}\n'
    rewrite(course, path.read_text() + extra)
    card = grade_class(course, {"ada": script()}, expect=1)["ada"]
    assert scores(card) == [3, None, 4]
    assert (card["score"], card["entropy"]["status"]) == (None, "grader_error")


def test_comparing_what_is_not_data_is_our_fault(course):
    """The two ends may describe their objects in the same words, which proves nothing."""
    suite = 'from autograder import exercise\n@exercise("adder")\ndef test_it(compare): compare(2)'
    rewrite(course, suite, "def adder(n): return lambda x: x + n")
    card = grade_class(course, {"ada": "def adder(n): return lambda x: 0"}, expect=1)["ada"]
    assert card["adder"]["status"] == "grader_error"
    assert "not plain data" in (course.parent / "out/report.html").read_text(encoding="utf-8")


def test_the_first_to_need_pandas_is_graded_like_the_next(course):
    """Its warm process starts part-way through that submission, here for the reference's sake."""
    path = course / "tests/hidden/week01_basics/test_week01.py"
    call = "student.information_gain(np.arange(2), np.arange(2))"
    extra = f'@exercise("information_gain")\ndef test_direct(student):\n    assert {call} == 1\n'
    suite = path.read_text().partition('@exercise("information_gain"')[0] + extra
    by_pandas = ENTROPY.replace("len(labels)", "len(pd.Series(labels))")
    rewrite(course, suite, script(before="import pandas as pd", entropy=by_pandas))
    answer = with_mse(
        "assert K",
        before="K = 1\nK = int('two')",
        entropy=ENTROPY.replace("log2", "log"),
    )
    cards = grade_class(course, {"ada": answer, "bo": answer + "# the next"}, "--jobs", 1)
    assert scores(cards["ada"]) == scores(cards["bo"]) == [3, 0, 1]
    assert cards["ada"]["notes"] == cards["bo"]["notes"] != []


def test_a_missing_library_is_our_fault(course):
    with (course / "course.yaml").open("a") as file:
        file.write("libraries: [numpy, not_installed]\n")
    said = autograder("grade", 1, "solutions/week01_basics/week01.py", cwd=course, expect=1)
    assert "not_installed, but it is not installed here" in said
