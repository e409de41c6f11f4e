"""The tests behind `autograder check 3`. They carry no points; the graded tests use other data."""

import numpy as np

from autograder import exercise

X = np.array([[2, 0], [0, 3], [0, 1], [1, 1.5]])
w = np.array([1.0, -1.0])
CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@exercise("perceptron_predict")
def test_predict(compare):
    """Rows on each side of the boundary, and one on it."""
    compare(X, w, 1.0)


@exercise("perceptron_criterion")
def test_criterion(compare):
    """Two mistakes and two right rows."""
    compare(X, np.array([-1, 1, -1, 1]), w, 0.75)


@exercise("perceptron_update")
def test_update(compare):
    """A mistake, and a row that is already right."""
    for label in (-1, 1):
        compare(w, 0.5, np.array([3, 1]), label, 0.5)


@exercise("perceptron_update")
def test_update_at_zero(compare):
    """A score of exactly zero, with each label."""
    for label in (-1, 1):
        compare(w, 1.0, np.array([1, 2]), label, 0.5)


@exercise("train_perceptron")
def test_training(compare):
    """Separable classes, with two features and with three."""
    compare(CORNERS, np.array([-1, 1, 1, 1]), 0.5, 20)
    compare(np.array([[1, 0, 2], [1, 1, 2], [0, 3, 1]]), np.array([1, -1, -1]), 0.25, 20)


@exercise("train_perceptron")
def test_training_is_cut_short(compare):
    """No epochs, one and two, then classes that no line separates."""
    for epochs in (0, 1, 2):
        compare(CORNERS, np.array([-1, 1, 1, 1]), 0.5, epochs)
    compare(np.array([[0], [1], [2]]), np.array([-1, 1, -1]), 0.5, 4)


@exercise("threshold_update")
def test_threshold_update(compare):
    """A positive score, a negative one and zero, with each target."""
    for b in (2.5, -0.5, 1.0):
        compare(w, b, np.array([1, 2]), 0, 0.5)
        compare(w, b, np.array([1, 2]), 1, 0.5)


@exercise("train_threshold_unit")
def test_threshold_training(compare):
    """NOR and OR, with few epochs and with plenty."""
    for epochs in (0, 1, 20):
        compare(CORNERS, np.array([1, 0, 0, 0]), 0.5, epochs)
        compare(CORNERS, np.array([0, 1, 1, 1]), 0.5, epochs)
