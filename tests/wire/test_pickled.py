"""A library's object goes to an answer whole, and takes nothing of the test's with it."""

import numpy as np
import pytest
import scipy.special
import scipy.stats

from autograder.authoring.comparison import Mismatch, as_array
from autograder.child.loader.prepare import prepare
from autograder.sandbox.connection import Connection
from autograder.sandbox.handles import seeded_generator
from autograder.sandbox.local import LocalLink

ANSWER = b"""
import itertools
def kind(value): return type(value).__name__
def state(frozen): return frozen.random_state.bit_generator.state["state"]["inc"]
def same(one, other): return one is other
class Endless:
    def __len__(self): return 10**12
    def __iter__(self): return itertools.count()
    def __getitem__(self, index): return [5, 6][index]
"""


@pytest.fixture
def answer():
    links = []

    def load(*libraries):
        links.append(LocalLink())
        connection = Connection(links[-1])
        connection.load(prepare({"w.py": ANSWER}, "w", ["kind"]).plan, "kind", list(libraries))
        return connection.module

    yield load
    for link in links:
        link.close()


def test_only_the_courses_libraries_are_copied(answer):
    frozen = scipy.stats.norm(1, 2)
    assert answer("scipy").kind(frozen) == type(frozen).__name__
    assert answer("scipy").same(frozen, frozen)
    assert answer("numpy").kind(np.random.RandomState(1)) == "RandomState"
    assert answer("numpy").kind(scipy.special.logsumexp) == "TestFunction"
    with pytest.raises(TypeError, match="scipy is not under `libraries`"):
        answer("numpy").kind(frozen)


def test_the_tests_own_objects_and_generator_stay_outside(answer):
    class Expected:
        pass

    student, frozen, rng = answer("scipy"), scipy.stats.norm(), seeded_generator("secret")
    frozen.random_state = rng
    assert student.state(frozen) != rng.bit_generator.state["state"]["inc"]
    for part in (rng.bit_generator, np.random.RandomState(rng.bit_generator)):
        with pytest.raises(TypeError, match="pass `rng` itself"):
            student.kind(part)
    frozen.note = Expected()
    for value in (frozen.note, frozen):
        with pytest.raises(TypeError, match="Make it inside a scenario"):
            student.kind(value)


def test_a_handle_is_read_only_as_far_as_the_test_asks(answer):
    endless = answer().Endless()
    items = iter(endless)
    assert (len(endless), endless[-1], next(items), next(items)) == (10**12, 6, 0, 1)
    with pytest.raises(IndexError):
        endless[2]
    for value in (endless, [endless]):
        with pytest.raises(Mismatch):
            as_array(value)
