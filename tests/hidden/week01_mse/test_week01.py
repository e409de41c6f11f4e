"""No test or picture outside `mse` calls the student's `mse`, so a fault in it costs once."""

import numpy as np

from autograder import Sketch, as_array, as_list, as_number, datasets, exercise, picture

SHAPES = [(2, 1), (3, 2), (2, 3), (3, 3), (5, 2), (8, 4), (12, 1), (25, 5)]
SMALL_SHAPES = [(2, 1), (3, 2), (2, 2), (4, 3), (7, 2), (10, 4)]
THIN_SHAPES = [(1, 1), (1, 2), (1, 5), (3, 1), (6, 1), (2, 7)]


def model(rng, d):
    return datasets.nonzero_numbers(rng, d), float(datasets.nonzero_numbers(rng))


@exercise("predict", points=2)
def test_predict_floats(compare, rng):
    """Rows with one to five features."""
    for n, d in SHAPES:
        compare(datasets.nonzero_numbers(rng, n, d), *model(rng, d))


@exercise("predict", points=1)
def test_predict_integers(compare, rng):
    """Integer rows give predictions with fractions."""
    compare(np.array([[1], [2]]), np.array([0.5]), 0.25)
    compare(datasets.integers(rng, 3, 2), datasets.integers(rng, 2), 0.5)
    for n, d in SMALL_SHAPES[2:]:
        compare(datasets.integers(rng, n, d), *model(rng, d))


@exercise("predict", points=1)
def test_predict_thin(compare, rng):
    """One row, one feature, a row of zeros, and very large or very small values."""
    for n, d in THIN_SHAPES:
        compare(datasets.nonzero_numbers(rng, n, d), *model(rng, d))
    for X in datasets.awkward(rng, 3, 2)[1:3]:
        compare(X, np.array([2, 1]), -3)
    compare(np.array([[1.5, 2.0]]), np.zeros(2), 0.25)
    compare.within(rtol=1e-3, atol=0)(datasets.tiny(rng, 2, 2), np.array([0.5, 0.25]), 0.0)


@exercise("mse", points=2)
def test_mse_floats(compare, rng):
    """Residuals of both signs."""
    compare(np.array([1.0, 4.0]), np.array([2.0, 1.0]))
    for n in (2, 3, 4, 5, 8, 13, 20, 50):
        compare(datasets.numbers(rng, n), datasets.numbers(rng, n))


@exercise("mse", points=1)
def test_mse_integers(compare, rng):
    """Integer targets give a mean with a fraction."""
    compare(np.array([1, 5]), np.array([2, 3]))
    for n in (3, 10):
        compare(datasets.integers(rng, n), datasets.integers(rng, n))
        compare(datasets.integers(rng, n), datasets.numbers(rng, n))
    compare(np.array([0.5, -2.25]), np.array([1, 0]))


@exercise("mse", points=1)
def test_mse_extremes(compare, rng):
    """One row, a perfect fit, and very large or very small residuals."""
    compare(np.array([1.0]), np.array([4.0]))
    y = datasets.nonzero_numbers(rng, 4)
    compare(y, y)
    compare(y, -y)
    compare(y, np.zeros(4))
    compare(y, 1000.0 * datasets.integers(rng, 4))
    compare.within(rtol=1e-3, atol=0)(np.zeros(4), datasets.integers(rng, 4) / 10_000)
    compare(-datasets.large(rng, 3), datasets.large(rng, 3))


@exercise("mse_gradient", points=3)
def test_gradient_floats(compare, rng):
    """Rows with one to five features."""
    compare(np.array([[1.0], [2.0]]), np.array([1.0, 0.0]), np.array([1.0]), 0.5)
    for n, d in SHAPES[1:]:
        compare(*datasets.regression(rng, n, d), *model(rng, d))


@exercise("mse_gradient", points=1.5)
def test_gradient_integers(compare, rng):
    """Integer data and weights give a gradient with fractions."""
    compare(np.array([[1], [2], [4]]), np.array([0, 1, 1]), np.array([1]), 1)
    for n, d in SMALL_SHAPES[1:4]:
        compare(datasets.integers(rng, n, d), datasets.integers(rng, n), *model(rng, d))
    for n, d in SMALL_SHAPES[4:]:
        compare(
            datasets.integers(rng, n, d), datasets.integers(rng, n), datasets.integers(rng, d), -2
        )
    compare(np.array([[0.5, -1.25], [1.5, 0.75]]), np.array([1, -2]), np.array([2, 1]), 0)


@exercise("mse_gradient", points=1.5)
def test_gradient_thin(compare, rng):
    """One row, one feature, a row of zeros, a perfect fit, and extreme values."""
    for n, d in THIN_SHAPES:
        compare(*datasets.regression(rng, n, d), *model(rng, d))
    compare(np.array([[1.0], [3.0]]), np.array([1.5, 5.5]), np.array([2.0]), -0.5)
    for X in datasets.awkward(rng, 3, 2)[1:3]:
        compare(X, np.array([1.5, 0.0, 0.0]), np.array([2.0, 0.5]), -0.5)
    compare.within(rtol=1e-3, atol=0)(np.ones((2, 1)), datasets.tiny(rng, 2), np.zeros(1), 0.0)


@exercise("gradient_descent", points=2)
def test_descent_first_steps(compare, rng):
    """No steps, one step, two and three."""
    for steps in (1, 2, 0):
        compare(np.array([[1.0], [2.0]]), np.array([1.0, 3.0]), 0.1, steps)
    for n, d, steps in [(3, 2, 0), (3, 2, 1), (1, 3, 2), (3, 3, 2), (6, 4, 3)]:
        compare(*datasets.regression(rng, n, d), 0.02, steps)
    compare(*datasets.regression(rng, 70, 2), 0.02, 1)
    compare(np.array([[0.0], [0.5]]), datasets.large(rng, 2), 0.1, 2)
    # At first only b has a gradient, and then only w.
    compare(np.array([[-1.0], [2.0]]), np.array([2.0, 1.0]), 0.1, 2)
    compare(np.array([[1.0], [2.0]]), np.array([-1.0, 1.0]), 0.1, 2)


@exercise("gradient_descent", points=2)
def test_descent_integers(compare, rng):
    """Integer data gives weights with fractions."""
    compare(np.array([[1], [2]]), np.array([3, 4]), 0.05, 2)
    for steps, (n, d) in enumerate(SMALL_SHAPES[1:], start=2):
        compare(datasets.integers(rng, n, d), datasets.integers(rng, n), 0.01, steps)


@exercise("gradient_descent", points=2)
def test_descent_takes_every_step(compare, rng):
    """Longer runs, with tiny steps and with steps that overshoot."""
    X, y = np.array([[1.0], [2.0]]), np.array([1.0, 3.0])
    compare(X, y, 0.5, 4)
    compare(X, y, 2, 12)
    compare.within(rtol=1e-3, atol=0)(X, y, 1e-8, 10)
    compare.within(rtol=1e-3, atol=0)(X, y / 1e10, 0.1, 3)
    for n, d, rate, steps in [(4, 1, 0.04, 10), (6, 2, 0.03, 15), (20, 3, 0.02, 20)]:
        compare(*datasets.regression(rng, n, d), rate, steps)
    compare(*datasets.regression(rng, 5, 2), 0.002, 110)


@picture("gradient_descent", "The fitted line after 10 steps")
def fitted_line(answer, rng):
    X, y = datasets.regression(rng, 15, 1)
    w, b = as_list(answer.gradient_descent(X, y, 0.05, 10), 2)
    ends = np.array([X.min(), X.max()])
    line = np.column_stack([ends, as_array(w, (1,)) * ends + as_number(b)])
    return Sketch().points(np.column_stack([X, y])).line(line)
