from pathlib import Path

import pytest

from autograder.course import load_course
from autograder.marking.collection import with_suite
from autograder.marking.exercise import Examiner
from autograder.marking.recorder import record
from autograder.marking.recording import Recording, ReplayingOracle
from autograder.marking.submission import Marker
from autograder.marking.tasks import Task
from autograder.sandbox.local import LocalHost

TESTS = """
import pandas as pd
from autograder import exercise, expect

@exercise("scale")
def test_drawn(compare, rng):
    compare(rng.normal(size=3))

@exercise("twice")
def test_callback(compare):
    calls = []
    compare(lambda x: calls.append(x) or x + 1, 5)
    assert len(calls) == 4, "two for each side"

@exercise("Box")
def test_objects(student, reference):
    expect(student.Box(3).area(), reference.Box(3).area())

@exercise("totals")
def test_table(compare, student, reference, rng):
    rows = pd.MultiIndex.from_tuples([("a", 1), ("b", 1), ("a", 3)])
    table = pd.DataFrame({"n": pd.array([1, None, 3], "Int64"), "t": ["x", None, "z"]}, rows)
    compare(table, pd.Timestamp("2020-05-01"), rng)
    many = [1] * 2000
    expect(student.totals(table, many, 0), reference.totals(table, many, 0))
"""
REFERENCE = """
def scale(v): return 2 * v
def twice(f, x): return f(f(x))
class Box:
    def __init__(self, side): self.side = side
    def area(self): return self.side ** 2
def totals(table, when, rng): return 2 * table["n"].groupby(level=0).sum(), str(when)[:9]
"""


@pytest.mark.parametrize("stored", [None, "recording-v1.bin"])
def test_a_replay_needs_neither_the_reference_nor_the_same_random_numbers(course, stored):
    """The stored one is of these tests, in format 1."""
    week = load_course(course).week("1")
    week.reference.write_text(REFERENCE)
    week.public_tests.write_text(TESTS)
    (week.solution / "mistakes.py").unlink()
    data = (
        Path(__file__).with_name(stored).read_bytes()
        if stored
        else record(week, week.public_tests, "one seed")
    )
    week.reference.unlink()

    def statuses(code):
        def mark(suite):
            examiner = Examiner(suite, ReplayingOracle(Recording.from_bytes(data)), "another seed")
            marker = Marker(
                week, examiner, LocalHost(), Task({"week01.py": code.encode()}, ""), None
            )
            return [marked.result.status for marked in marker.mark(list(suite.exercises), [])]

        return with_suite(week.public_tests, mark)

    assert statuses(REFERENCE) == ["passed"] * 4
    assert statuses(REFERENCE.replace("2", "3").replace("f(f(x))", "f(x)")) == ["failed"] * 4
