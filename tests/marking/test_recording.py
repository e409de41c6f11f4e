from autograder.course import load_course
from autograder.marking.collection import with_suite
from autograder.marking.exercise import Examiner
from autograder.marking.recorder import record
from autograder.marking.recording import Recording, ReplayingOracle
from autograder.marking.submission import Marker
from autograder.marking.tasks import Task
from autograder.sandbox.local import LocalHost

TESTS = """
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
"""
REFERENCE = """
def scale(v): return 2 * v
def twice(f, x): return f(f(x))
class Box:
    def __init__(self, side): self.side = side
    def area(self): return self.side ** 2
"""


def test_a_replay_needs_neither_the_reference_nor_the_same_random_numbers(course):
    week = load_course(course).week("1")
    week.reference.write_text(REFERENCE)
    week.public_tests.write_text(TESTS)
    (week.solution / "mistakes.py").unlink()
    data = record(week, week.public_tests, "one seed")
    week.reference.unlink()

    def statuses(code):
        def mark(suite):
            examiner = Examiner(suite, ReplayingOracle(Recording.from_bytes(data)), "another seed")
            marker = Marker(
                week, examiner, LocalHost(), Task({"week01.py": code.encode()}, ""), None
            )
            return [marked.result.status for marked in marker.mark(list(suite.exercises), [])]

        return with_suite(week.public_tests, mark)

    assert statuses(REFERENCE) == ["passed"] * 3
    assert statuses(REFERENCE.replace("2", "3").replace("f(f(x))", "f(x)")) == ["failed"] * 3
