"""Hints for mistakes that nobody listed, and blame for a helper that its own tests pass."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from submissions import grade_class

from autograder import expect
from autograder.marking.diagnosis.conditions import condition
from autograder.marking.diagnosis.laws import Compared
from autograder.marking.diagnosis.patterns import pattern, right_parts
from autograder.marking.diagnosis.relations import relation

REFERENCE = {
    "residuals": "(X, y, w):\n    return X @ w - y",
    "gradient": (
        "(X, y, w):\n    r = residuals(X, y, w)\n    return 2 * X.T @ r / len(X), r.mean()"
    ),
    "descend": (
        "(X, y, w, rate, steps):\n    for _ in range(steps):\n"
        "        w = w - rate * gradient(X, y, w)[0]\n    return w"
    ),
    "sides": "(scores):\n    return np.where(scores >= 0, 1, -1)",
    "counts": "(labels):\n    return np.unique(labels, return_counts=True)[1]",
    "commonest": "(labels):\n    return np.unique(labels)[np.argmax(counts(labels))]",
    "scaled": "(x, scale):\n    return x / scale",
    "pick": "(items, rng):\n    return rng.choice(items)",
}
LINE = """class Line:
    def __init__(self, slope, height):
        self.slope, self.height = slope, height

    def at(self, x):
        {}"""
SUITE = """
import numpy as np
from autograder import datasets, exercise, expect
from autograder.properties import cause

def problems(rng):
    for n, d in [(1, 1), (2, 2), (3, 2), (5, 3), (8, 3)]:
        yield datasets.numbers(rng, n, d), datasets.numbers(rng, n), datasets.numbers(rng, d)

@exercise("residuals")
def test_residuals(compare, rng):
    for problem in problems(rng):
        compare(*problem)
    compare(np.array([[1, 2], [3, 5]]), np.array([1, 4]), np.array([0.25, 1.5]))

@exercise("gradient")
def test_gradient(compare, rng):
    for problem in problems(rng):
        compare(*problem)

@exercise("descend")
def test_descend(compare, rng):
    for steps, problem in enumerate(problems(rng)):
        compare(*problem, 0.02, steps + 1)

@exercise("descend")
def test_no_steps(compare, rng):
    compare(*next(problems(rng)), 0.02, 0)

@exercise("sides")
def test_sides(compare, rng):
    for n in (2, 3, 5, 9):
        compare(datasets.nonzero_numbers(rng, n))
    compare(np.array([0.0, -1.0]))

@exercise("counts")
def test_counts(compare):
    for labels in ([0], [1, 0, 1], [0, 2, 1, 1], [3, 1, 0, 2, 2]):
        compare(np.array(labels))

@exercise("commonest")
def test_commonest(compare):
    for labels in ([0], [1, 0, 1], [0, 2, 1, 1], [1, 1, 0], [-1, 0, 0], [-2, 1, 1]):
        compare(np.array(labels))

@exercise("scaled")
def test_scaled(student, rng):
    x = datasets.nonzero_numbers(rng, 5)
    for scale in (1.0, 4.0):
        expect(student.scaled(x, scale), x / scale)

@exercise("pick")
def test_pick(student, rng):
    items = [10, 20, 30]
    picked = {student.pick(items, rng) for _ in range(60)}
    first = cause((picked == {10}, "You always take the first."))
    assert picked == set(items), f"You picked {sorted(map(int, picked))}." + first

def check_line(student, slope, height):
    expect(student.Line(slope, height).at(1.75), slope * 1.75 + height)

@exercise("Line.at")
def test_rising(student):
    check_line(student, 2.5, 0.0)
    check_line(student, 0.5, 3.25)

@exercise("Line.at")
def test_falling(student):
    check_line(student, -1.5, 0.75)
"""
MISTAKES = """
import numpy as np
from autograder import mistake

@mistake("gradient", "Keep the residuals' signs.")
def absolute(X, y, w):
    r = np.abs(X @ w - y)
    return 2 * X.T @ r / len(X), r.mean()

@mistake("pick", "That is its position.")
def position(items, rng):
    return int(rng.random() * len(items))
"""
LOOP = "for _ in range(steps):\n        w = w - rate * "
ABSOLUTE = "r = np.abs(X @ w - y)\n    "
#: For each student: the exercise, its wrong body, and words of its hint.
WRONG = {
    "sign": ("residuals", "return y - X @ w", "your result has the opposite sign"),
    "offset": ("residuals", "return X @ w - y + 1", "is 1 more than the expected one"),
    "reversed": ("residuals", "return (X @ w - y)[::-1]", "in reverse order"),
    "column": ("residuals", "return (X @ w - y)[:, None]", "right values, in another shape"),
    "cut off": ("residuals", "return (X @ w - y).astype(y.dtype)", "fractions cut off"),
    "integers": ("residuals", "return X @ w.astype(X.dtype) - y", "same numbers as floats"),
    "unused": ("residuals", "return X @ w", "line 3. Your code never uses `y`."),
    "cancelled": ("residuals", "return X @ w - y + y", "`y` were all zeros"),
    "broadcast": ("residuals", "return X @ w - y[:, None]", "(n, 1) and (n,) combine"),
    "shapes": ("residuals", "return X @ np.append(w, 1) - y", "the last size of A must equal"),
    "half": (
        "gradient",
        "r = X @ w - y\n    return X.T @ r / len(X), r.mean()",
        "your `grad_w` is half the expected one. Your `mean` is right in every call",
    ),
    "summed": (
        "gradient",
        "r = X @ w - y\n    return 2 * X.T @ r, r.sum()",
        "each of your `grad_w` and `mean` is the expected one times `len(X)`",
    ),
    "swapped": (
        "gradient",
        "r = X @ w - y\n    return r.mean(), 2 * X.T @ r / len(X)",
        "You return `mean` first",
    ),
    "nearly known": (
        "gradient",
        ABSOLUTE + "return 2 * X.T @ r / len(X), r.mean() + (len(X) == 8)",
        "wrong results are those of a known mistake. Keep the residuals' signs.",
    ),
    "short": (
        "descend",
        LOOP.replace("steps", "steps - 1") + "gradient(X, y, w)[0]\n    return w",
        "would be right if `steps` were one less",
    ),
    "small steps": ("descend", LOOP + "gradient(X, y, w)[0] / 2\n    return w", "`rate` were half"),
    "inline": (
        "descend",
        LOOP + "2 * X.T @ np.abs(X @ w - y) / len(X)\n    return w",
        "the work of `gradient`",
    ),
    "zero": ("sides", "return np.where(scores > 0, 1, -1)", "ties and exact zeros"),
    "labels": ("sides", "return np.where(scores >= 0, 1, 0)", "has 0 wherever -1 is expected"),
    "carried over": (
        "descend",
        "start = w\n    " + LOOP + "gradient(X, y, start)[0]\n    return w",
        "right once `steps` is changed to 1",
    ),
    "one number": (
        "residuals",
        "return np.prod(X * w, axis=1) - y",
        "right once `X` is cut down to one column",
    ),
    "by columns": (
        "residuals",
        "return X.sum(0) * w - y[0]",
        "has the shape `(X.shape[1],)`, where the shape `(len(X),)` is expected",
    ),
    "clipped": ("residuals", "return np.clip(X @ w - y, -0.5, 0.5)", "never goes below -0.5"),
    "none at times": (
        "sides",
        "if len(scores) > 2:\n        return np.sign(scores)",
        "None in 2 of",
    ),
    "refuses": ("sides", "assert scores.all()\n    return np.sign(scores)", "Your own check"),
    "expect": ("scaled", "return x / scale**2", "is the expected one times `1 / scale`"),
    "method": ("Line.at", "return self.slope * x", "would be right if `height` were 0"),
    "indented": (
        "descend",
        LOOP + "gradient(X, y, w)[0]\n        return w\n    return w",
        "line 13. This always ends the loop in its first round.",
    ),
    "test's own": ("pick", "return items[rng.integers(1)]", "You always take the first."),
    "other draws": ("pick", "return rng.integers(len(items))", "known mistake does. That is its"),
    "negative": ("commonest", "return np.bincount(labels).argmax()", "holds a negative number"),
}
SKIPS_NEGATIVES = "return np.array([np.sum(labels == v) for v in range(labels.max() + 1)])"


def answer(**bodies):
    line = LINE.format(bodies.pop("Line.at", "return self.slope * x + self.height"))
    heads = {name: f"def {name}{text}" for name, text in REFERENCE.items()}
    wrong = {name: heads[name].split("\n")[0] + f"\n    {body}" for name, body in bodies.items()}
    return "\n\n".join(["import numpy as np", *(heads | wrong).values(), line]) + "\n"


@pytest.fixture(scope="module")
def cards(module_course):
    stubs = dict.fromkeys([*REFERENCE, "Line.at"], "raise NotImplementedError")
    stubs["gradient"] = '"""Returns (grad_w, mean)."""'
    stub = answer(**stubs).replace("gradient(X, y, w):", "gradient(X, y, w) -> tuple:")
    for path, text in {
        "assignments/week01_basics/week01.py": stub,
        "solutions/week01_basics/week01.py": answer(),
        "solutions/week01_basics/mistakes.py": MISTAKES,
        "tests/hidden/week01_basics/test_week01.py": SUITE,
    }.items():
        (module_course / path).write_text(text)
    students = {student: answer(**{name: body}) for student, (name, body, _) in WRONG.items()}
    students["helper"] = answer(counts=SKIPS_NEGATIVES)
    students["both"] = answer(counts=SKIPS_NEGATIVES, commonest="return counts(labels).argmin()")
    students["none"] = answer(sides="return [1 if s >= 0 else None for s in scores]")
    students["odd"] = answer(residuals="return np.sin(X @ w * 9) * y")
    return grade_class(module_course, students, "--jobs", 1, env={"AUTOGRADER_DEBUG": "1"})


@pytest.mark.parametrize("student", WRONG)
def test_a_mistake_that_nobody_listed_is_described(cards, student):
    name, _, words = WRONG[student]
    assert words in cards[student][name]["hint"]
    lost = [e["name"] for e in cards[student]["exercises"] if e["status"] in ("failed", "error")]
    assert lost == [name]


def test_nothing_is_said_where_nothing_is_seen(cards):
    assert cards["odd"]["residuals"]["status"] == "failed"
    assert "hint" not in cards["odd"]["residuals"]


def test_tiny_numbers_and_flat_arrays_do_not_bear_out_every_relation():
    tiny = Compared(np.array(3e-9), np.array(1e-9), {})
    flat = Compared(np.array([1.5, 1.5, 1.5]), np.array([1.5, 6.5, 2.5]), {})
    right = [Compared(np.arange(5.0), np.arange(5.0), {})]
    assert "sign" not in relation([tiny], right)
    assert "order" not in relation([flat], right)
    assert "sign" not in relation([Compared(np.array(-690.0), np.array(-np.inf), {})], right)
    assert "sum" not in relation([Compared(np.array(2.0), np.array(1.0), {})], right)


def test_tables_are_read_by_label_and_by_column():
    def call(actual, expected):
        same = agree_by_label(actual, expected)
        known = {"returned": True, "arguments": {}, "accepts": agree_by_label}
        return SimpleNamespace(actual=actual, expected=expected, right=same, **known)

    def agree_by_label(actual, expected):
        with contextlib.suppress(AssertionError):
            expect(actual, expected)
            return True
        return False

    table = pd.DataFrame({"rooms": [1, 2, 3, 4], "rent": [7.5, np.nan, 9.25, 11.0]})
    filled = [call(table.fillna(0)[::-1], table)]
    assert pattern(filled, ()) == "Your `rent` is wrong only where nan is expected: it has 0 there."
    assert right_parts(filled, ()).startswith("Your `rooms` is right in every call.")
    assert "right, but some are missing" in pattern([call(table.dropna(), table)], ())
    assert "and others too" in pattern([call({1: 2, 3: 4}, {1: 2})], ())


def test_what_the_wrong_calls_have_in_common_is_said_only_against_long_odds():
    def calls(sizes, wrong):
        given = ({"x": np.full(3, size), "k": 2} for size in sizes)
        return [
            SimpleNamespace(arguments=one, expected=1.0, right=size not in wrong)
            for one, size in zip(given, sizes, strict=True)
        ]

    sizes = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 700.0, 900.0]
    assert condition(calls(sizes, {700.0, 900.0})).startswith(
        "You are right in 6 calls, and wrong in the 2 calls in which `x` reaches a size of 700"
    )
    assert not condition(calls(sizes, {1.0, 900.0}))
    assert not condition(calls([1.0, 900.0], {900.0}))


def test_a_tests_hint_is_not_in_its_message_too(cards):
    assert cards["test's own"]["pick"]["failure"]["message"] == "You picked [10]."


def test_messages_name_the_place_as_the_stub_does(cards):
    assert cards["half"]["gradient"]["feedback"].startswith("Your grad_w[0] is ")
    assert "] is None, but should be a number." in cards["none"]["sides"]["feedback"]


def test_a_right_caller_does_not_pay_for_a_helper_that_passed(cards, module_course):
    card = cards["helper"]
    assert card["commonest"]["status"] == card["counts"]["status"] == "passed"
    assert card["commonest"]["replaced"] == ["counts"]
    [note] = card["notes"]
    assert "`counts` passed its own tests, but is wrong" in note
    assert "counts(np.array([-1, 0, 0]))" in note
    assert "passed its own tests" in (module_course.parent / "out/report.html").read_text()


def test_a_wrong_caller_is_not_mended_by_a_right_helper(cards):
    assert cards["both"]["commonest"]["score"] == 0
    assert not cards["both"]["notes"]
