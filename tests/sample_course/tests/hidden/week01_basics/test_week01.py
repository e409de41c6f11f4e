import numpy as np

from autograder import datasets, exercise


@exercise("mse", points=2)
def test_floats(compare, rng):
    """Arrays of several lengths."""
    for n in (30, 2, 7):  # CANARY-TEST
        compare(datasets.numbers(rng, n), datasets.numbers(rng, n) + 7)


@exercise("mse", points=1)
def test_one_row(compare):
    """A single row."""
    compare(np.array([1]), np.array([4]))


@exercise("entropy", points=3)
def test_entropy(compare, rng):
    """Two to four classes."""
    for classes in (2, 3, 4):
        compare(datasets.labels(rng, 9, range(classes)))


@exercise("information_gain", points=4)
def test_information_gain(compare, rng):
    """Branches of different sizes."""
    compare(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
    compare(datasets.labels(rng, 20, ("a", "b", "c")), datasets.labels(rng, 20, (0, 1)))
