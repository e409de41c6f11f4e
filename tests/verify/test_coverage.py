"""`verify` shows what a suite's inputs are too tame to catch."""

import numpy as np
import pytest
from support import autograder

from autograder.verify.calls import NotedCall
from autograder.verify.kinds import untried_kinds
from autograder.verify.mutation import cast_result, mutants

HALVE = """
def halve(x, times):
    for _ in range(times):
        x = x / 2
    return x
"""
TEST = """
@exercise("halve")
def test_halving(compare):
    compare(np.array([1.0, -3.0]), 2)
"""


def test_a_tame_suite_is_reported_until_it_has_the_cases(course):
    def append(path, text):
        (course / path).write_text((course / path).read_text() + text)

    suite = "tests/hidden/week01_basics/test_week01.py"
    append("solutions/week01_basics/week01.py", HALVE)
    append("assignments/week01_basics/week01.py", "\ndef halve(x, times):\n    pass\n")
    append(suite, TEST)
    command = "verify", "--mutants", "--seeds", 1, "--jobs", 1
    said = " ".join(autograder(*command, cwd=course, expect=1).split())
    assert "halve: a single row (x); over ten rows (x); integers (x); large values (x)" in said
    assert "for _ in range(times)[:10]:" in said
    assert "result.astype(x.dtype)" in said
    append(suite, "    compare(np.arange(9000, 9012), 11)\n    compare(np.array([1.0]), 0)\n")
    assert "halve:" not in autograder(*command, cwd=course)


@pytest.mark.parametrize(
    ("body", "tame", "telling"),
    [
        ("return x.argmin()", [2, 1], [2e6, 1e6]),
        ("return np.min(x)", [2, 1], [2e6, 1e6]),
        ("return min(x)", [2, 1], [2e6, 1e6]),
        ("return min(x, key=abs)", [2, 1], [2e6, 1e6]),
        ("return min(np.inf, *x)", [2, 1], [2e6, 1e6]),
        ("return len([v for v in x])", [2, 1], [1] * 11),
        ("n = 0\n    while (gap := x[0] - n):\n        n += 1\n    return n", [3], [11]),
    ],
)
def test_some_mutant_is_right_on_small_inputs_alone(body, tame, telling):
    def results(source):
        scope = {"np": np}
        exec(source, scope)
        return [scope["f"](np.array(x)) for x in (tame, telling)]

    source = f"def f(x):\n    {body}\n"
    limited = [m for m in mutants(source) if any(w in m.after for w in ("9999", "10"))]
    right, wrong = results(source), results(limited[-1].source)
    assert right[0] == wrong[0] and right[1] != wrong[1]


def test_a_mutant_does_not_run_into_the_word_before_it():
    assert [one.after for one in mutants("def f(x):\n    return-x\n")] == ["return x"]


def test_a_cast_truncates_only_the_arrays_of_a_method_that_is_given_integers():
    scope = {}
    source = "class A:\n    def f(self, x):\n        return x / 2, 0.5\n"
    exec(cast_result(source, "A.f", "x").source, scope)
    assert scope["A"]().f(np.array([3])) == ([1], 0.5)
    assert scope["A"]().f(x=np.array([3.0])) == ([1.5], 0.5)


def test_a_batch_size_that_always_divides_is_reported_and_two_classes_are_not():
    calls = [NotedCall({"y": np.ones(n), "size": size}, []) for n, size in [(1, 1), (24, 12)]]
    assert untried_kinds(calls) == {"a number that does not divide the rows": ["size"]}
    assert untried_kinds([*calls, NotedCall({"y": np.ones(5), "size": 2}, [])]) == {}
