"""Data and rates are multiples of powers of two, so every right answer gets the same scores."""

import numpy as np

from autograder import Sketch, as_array, as_list, as_number, datasets, exercise, picture

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
SHAPES = [(1, 1), (1, 3), (3, 1), (3, 2), (3, 3), (8, 4), (20, 6)]


def halves(rng, *shape):
    """Multiples of 0.5, none of them zero."""
    return np.round(2 * datasets.nonzero_numbers(rng, *shape)) / 2


def model(rng, d):
    """A bias that is an odd number of eighths keeps the score of any row of halves off zero."""
    return halves(rng, d), float(halves(rng)) + 0.125


def signs(rng, n):
    return datasets.labels(rng, n, (-1, 1))


def row_with_score(rng, d, score, values=halves):
    """`(w, b, x)`."""
    w, x = halves(rng, d), values(rng, d)
    return w, float(score - w @ x), x


def separable(rng, n, d):
    X, y = datasets.separable(rng, n, d, margin=0.75)
    return np.round(2 * X) / 2, y


def zero_one(labels):
    return (labels + 1) // 2


@exercise("perceptron_predict", points=2)
def test_predict(compare, rng):
    """Rows on both sides of the boundary."""
    compare(np.array([[1.0], [3.0]]), np.array([0.5]), -1.0)
    compare(np.array([[1], [2]]), np.array([-0.25]), 0.375)
    for n, d in SHAPES:
        compare(halves(rng, n, d), *model(rng, d))
    compare(datasets.integers(rng, 6, 2), *model(rng, 2))
    compare(np.array([[0, 0], [4_000_000, 0], [-4_000_000, 1]]), np.array([0.5, 2.0]), -1)
    compare(np.array([[1.0], [-1.0]]), np.array([2.0**-10]), 0.0)


@exercise("perceptron_predict", points=1)
def test_predict_on_the_boundary(compare, rng):
    """A score of exactly zero predicts +1."""
    compare(np.array([[2.0], [1.0]]), np.array([1.0]), -2.0)
    compare(datasets.integers(rng, 3, 2), np.zeros(2), 0.0)
    for d in (2, 4):
        w, b, x = row_with_score(rng, d, 0)
        compare(np.array([x - w, x, x + w]), w, b)


@exercise("perceptron_criterion", points=2)
def test_criterion(compare, rng):
    """Some rows are mistakes and some are not."""
    compare(np.array([[1.0], [3.0]]), np.array([-1, 1]), np.array([2.0]), 0.5)
    for n, d in SHAPES:
        compare(halves(rng, n, d), signs(rng, n), *model(rng, d))


@exercise("perceptron_criterion", points=1)
def test_criterion_extremes(compare, rng):
    """Rows that are all mistakes, all right, on the boundary, at the origin or far away."""
    X, w = np.array([[1], [2]]), np.array([1.5])
    compare(X, np.array([1, -1]), w, -1.75)
    compare(X, np.array([-1, 1]), w, -1.75)
    compare(X, np.array([1, -1]), w, -1.5)
    compare(datasets.integers(rng, 4, 3), signs(rng, 4), np.zeros(3), 0.0)
    compare(datasets.integers(rng, 9, 3), signs(rng, 9), *model(rng, 3))
    compare(np.array([[0], [4_000_000]]), np.array([1, -1]), w, -2)
    compare(np.array([[0.0, 0.0]]), np.array([-1]), np.array([1.0, 2.0]), 2.0**-10)


@exercise("perceptron_update", points=1.5)
def test_update_on_a_mistake(compare, rng):
    """A mistake moves w and b towards the label, once."""
    compare(np.array([1.0]), 0.5, np.array([2.0]), -1, 0.25)
    for d, rate in [(2, 0.5), (3, 2.0), (5, 0.125)]:
        for y in (-1, 1):
            compare(*row_with_score(rng, d, -y * 1.25), y, rate)
            compare(*row_with_score(rng, d, -y * 9.5, datasets.integers), y, rate)
    compare(np.array([1.0, -1.0]), 1, np.array([0, 0]), -1, 0.5)
    compare(np.array([1.0]), 0, np.array([-4_000_000]), 1, 2)
    compare(np.array([0.0]), -1.0, np.array([3.0]), 1, 2.0**-10)


@exercise("perceptron_update", points=1.5)
def test_update_only_on_a_mistake(compare, rng):
    """A row that is right, however narrowly, changes nothing."""
    for y in (-1, 1):
        compare(np.array([1.0]), -2.5, np.array([2.0]), y, 1.0)
        for d, score in [(2, 0.125), (3, -0.125), (4, 6.0)]:
            compare(*row_with_score(rng, d, score), y, 1.0)
    compare(np.array([2.0**-10]), 0.0, np.array([1.0]), 1, 1.0)


@exercise("perceptron_update", points=1)
def test_update_at_zero(compare, rng):
    """A score of exactly zero is a mistake for both labels."""
    for y in (-1, 1):
        compare(np.zeros(1), 0.0, np.array([2.0]), y, 1.0)
        compare(*row_with_score(rng, 3, 0), y, 1.0)


@exercise("train_perceptron", points=2)
def test_training_to_the_end(compare, rng):
    """Separable classes, with enough epochs to separate them."""
    compare(np.array([[1], [2]]), np.array([-1, 1]), 0.5, 20)
    compare(np.array([[1], [0]]), np.array([1, -1]), 1.0, 20)
    compare(np.array([[1], [2], [5]]), np.array([-1, 1, 1]), 1.0, 30)
    compare(CORNERS, np.array([-1, -1, -1, 1]), 0.25, 20)
    for n, d, rate in [(1, 2, 0.5), (4, 2, 2.0), (8, 3, 0.5), (14, 5, 0.25)]:
        compare(*separable(rng, n, d), rate, 40)
    compare(np.array([[0], [1]]), np.array([1, -1]), 1, 20)
    compare(np.array([[1.5], [-2.5]]), np.array([-1, -1]), 1, 20)
    compare(np.array([[4096], [-8192]]), np.array([-1, 1]), 0.5, 20)
    compare(np.array([[1], [2]]), np.array([-1, 1]), 2.0**-10, 20)
    # Rows this close, and this far from the origin, take more than 100 epochs.
    compare(np.array([[8], [9]]), np.array([-1, 1]), 1.0, 200)


@exercise("train_perceptron", points=2)
def test_training_is_cut_short(compare, rng):
    """Training stops after max_epochs, which may be 0."""
    for epochs in (1, 0, 2, 3):
        compare(np.array([[1.0], [2.0]]), np.array([-1, 1]), 0.5, epochs)
    for n, d, epochs in [(3, 2, 0), (6, 2, 1), (10, 3, 2)]:
        compare(*separable(rng, n, d), 0.5, epochs)


@exercise("train_perceptron", points=1)
def test_training_without_a_separator(compare, rng):
    """Classes that no line separates."""
    compare(np.array([[1], [2], [3]]), np.array([1, -1, 1]), 0.5, 3)
    compare(np.zeros((2, 2)), np.array([1, -1]), 1.0, 4)
    compare(CORNERS, np.array([-1, 1, 1, -1]), 1.0, 5)
    compare(halves(rng, 14, 2), signs(rng, 14), 0.5, 12)


@exercise("threshold_update", points=1.5)
def test_threshold_update(compare, rng):
    """Each pairing of target and output."""
    for target in (0, 1):
        compare(np.array([1.0]), 0.5, np.array([2.0]), target, 0.25)
        for d, score in [(2, 0.125), (2, -0.125), (3, 4.5), (5, -4.5)]:
            compare(*row_with_score(rng, d, score), target, 0.5)
        compare(*row_with_score(rng, 3, -1.5, datasets.integers), target, 0.25)
    compare(np.array([1.0, -1.0]), 1, np.array([0, 0]), 0, 0.5)
    compare(np.array([1.0]), 0, np.array([-4_000_000]), 1, 2)
    compare(np.array([2.0**-10]), 0.0, np.array([-1.0]), 1, 2.0**-10)


@exercise("threshold_update", points=1)
def test_threshold_update_at_zero(compare, rng):
    """A score of exactly zero gives an output of 1."""
    for target in (0, 1):
        compare(np.zeros(1), 0.0, np.array([2.0]), target, 1.0)
        compare(*row_with_score(rng, 3, 0), target, 1.0)


@exercise("train_threshold_unit", points=1.5)
def test_threshold_training(compare, rng):
    """NOT, AND, NAND and other separable targets."""
    compare(np.array([[0], [1]]), np.array([1, 0]), 0.5, 20)
    compare(np.array([[1], [2], [5]]), np.array([0, 1, 1]), 1.0, 30)
    compare(CORNERS, np.array([0, 0, 0, 1]), 0.5, 20)
    compare(CORNERS, np.array([1, 1, 1, 0]), 2.0, 20)
    for n, d in [(5, 2), (12, 4)]:
        X, y = separable(rng, n, d)
        compare(X, zero_one(y), 0.25, 40)
    # The first epoch moves b and leaves w where it was.
    compare(np.array([[1], [0]]), np.array([1, 0]), 1, 20)
    compare(np.array([[1.5], [-2.5]]), np.array([0, 0]), 1, 20)
    compare(np.array([[4096], [-8192]]), np.array([0, 1]), 0.5, 20)
    compare(np.array([[1], [2]]), np.array([0, 1]), 2.0**-10, 20)
    # Rows this close, and this far from the origin, take more than 100 epochs.
    compare(np.array([[8], [9]]), np.array([0, 1]), 1.0, 200)


@exercise("train_threshold_unit", points=1)
def test_threshold_training_is_cut_short(compare, rng):
    """Training stops after max_epochs, even on XOR, which no unit can learn."""
    for epochs in (1, 0, 2):
        compare(np.array([[1.0], [2.0]]), np.array([0, 1]), 0.5, epochs)
    compare(CORNERS, np.array([0, 1, 1, 0]), 1.0, 6)
    compare(halves(rng, 14, 3), zero_one(signs(rng, 14)), 0.5, 8)


@picture("perceptron_predict", "The label that each part of the plane gets")
def predicted_regions(answer, rng):
    w = halves(rng, 2)
    return Sketch().regions(
        lambda grid: as_array(answer.perceptron_predict(grid, w, 1.5), (len(grid),)),
        6 * CORNERS - 3,
    )


@picture("train_perceptron", "The boundary after training on separable classes")
def trained_boundary(answer, rng):
    X, y = separable(rng, 24, 2)
    w, b = as_list(answer.train_perceptron(X, y, 0.5, 40), 2)
    return Sketch().points(X, y).boundary(as_array(w, (2,)), as_number(b))


@picture(
    "train_threshold_unit", "The boundary after training on AND; a point on the line outputs 1"
)
def and_gate(answer, rng):
    targets = np.array([0, 0, 0, 1])
    w, b = as_list(answer.train_threshold_unit(CORNERS, targets, 0.5, 20), 2)
    return Sketch().points(CORNERS, targets).boundary(as_array(w, (2,)), as_number(b))
