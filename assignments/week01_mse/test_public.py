"""The tests behind `autograder check 1`. They carry no points; the graded tests use other data."""

import numpy as np

from autograder import exercise

X = np.array([[1.0, 2.0], [3.0, -1.0], [0.5, 4.0]])
y = np.array([2.0, -1.0, 5.0])
w = np.array([0.5, -1.5])


@exercise("predict")
def test_predict(compare):
    """Three rows with two features, then one row."""
    compare(X, w, 2.0)
    compare(X[:1], w, -1.0)


@exercise("predict")
def test_predict_integers(compare):
    """Integer rows."""
    compare(np.array([[1], [4]]), np.array([0.5]), 0.25)


@exercise("mse")
def test_mse(compare):
    """Residuals of both signs, as floats and as integers."""
    compare(y, np.array([2.5, -3.0, 6.0]))
    compare(np.array([1, 0]), np.array([4, -2]))


@exercise("mse_gradient")
def test_gradient(compare):
    """Three rows with two features."""
    compare(X, y, w, 2.0)


@exercise("mse_gradient")
def test_gradient_integers(compare):
    """Integer data and weights."""
    compare(np.array([[1], [2], [2]]), np.array([0, 1, 2]), np.array([2]), 1)


@exercise("gradient_descent")
def test_first_steps(compare):
    """No steps, one step and two."""
    for steps in (0, 1, 2):
        compare(X, y, 0.05, steps)


@exercise("gradient_descent")
def test_longer_runs(compare):
    """Twenty steps on integer data, large and tiny."""
    rows, targets = np.array([[1], [2], [3]]), np.array([2, 3, 7])
    compare(rows, targets, 0.05, 20)
    compare.within(rtol=1e-3, atol=0)(rows, targets, 1e-7, 20)
