"""Week 7: basis functions and regularisation.

Arrays may hold integers or floats, and are never empty. Results are floats, never truncated.
Where you are asked to return an array, a list is fine too.

Phi is an (n, m) table of features, with no column of ones, and y holds the (n,) targets. A model
is a pair (w, b): (m,) weights and one number, the bias. It predicts Phi @ w + b, and its
residuals are y minus those predictions. The columns of Phi need not be centred or scaled.
"""

import numpy as np


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The (n, degree) table whose columns are x, x**2, ..., x**degree. There is no x**0.

    x: (n,). degree: 1 or more. Powers may be as large as 1e30, which no integer array can hold.

    >>> polynomial_features(np.array([2, -1]), 3)
    array([[2.0, 4.0, 8.0], [-1.0, 1.0, -1.0]])
    """
    raise NotImplementedError


def radial_features(x: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    """The (n, m) table of exp(-(x[i] - centres[j])**2 / (2 * width**2)).

    x: (n,). centres: (m,), in any order. width: above 0.

    >>> radial_features(np.array([1]), np.array([1, 3]), 2.0)
    array([[1.0, 0.6065]])
    """
    raise NotImplementedError


def sigmoid_features(x: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    """The (n, m) table of 1 / (1 + exp(-z)), where z is (x[i] - centres[j]) / width.

    x: (n,). centres: (m,), in any order. width: above 0.

    z may be in the thousands, of either sign. The result must then be (very nearly) 0 or 1: not
    nan, and not an exception. An overflow warning from numpy costs nothing.

    >>> sigmoid_features(np.array([1, -5000]), np.array([1, 3]), 2.0)
    array([[0.5, 0.2689], [0.0, 0.0]])
    """
    raise NotImplementedError


def least_squares(Phi: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The (w, b) with the smallest sum of squared residuals.

    The tests always have exactly one minimiser, and any method of solving for it is fine.

    >>> least_squares(np.array([[0], [1], [2]]), np.array([1, 2, 6]))
    (array([2.5]), 0.5)
    """
    raise NotImplementedError


def gaussian_log_likelihood(y_true: np.ndarray, y_pred: np.ndarray, sigma: float) -> float:
    """The natural log of the joint density of y_true, given y_pred and independent normal noise.

    y_true, y_pred: (n,). sigma: the noise's standard deviation, above 0.

    This is a total over the rows, with every constant included. It must stay finite and accurate
    for thousands of rows, and for a residual of thousands of standard deviations.

    >>> gaussian_log_likelihood(np.array([1, 2, 6]), np.array([0.5, 3.0, 5.5]), 0.5)
    -3.677
    """
    raise NotImplementedError


def ridge(Phi: np.ndarray, y: np.ndarray, l2: float) -> tuple[np.ndarray, float]:
    """The (w, b) that minimise 0.5 * sum(residuals**2) + 0.5 * l2 * sum(w**2).

    l2: 0 or more. The bias is not penalised. When l2 is above 0, Phi may have repeated or constant
    columns, or more columns than rows. The tests always have exactly one minimiser, and any
    method of solving for it is fine.

    >>> ridge(np.array([[0], [1], [2]]), np.array([1, 2, 6]), 3.0)
    (array([1.0]), 2.0)
    """
    raise NotImplementedError


def elastic_net(
    Phi: np.ndarray, y: np.ndarray, l1: float, l2: float, sweeps: int
) -> tuple[np.ndarray, float]:
    """The (w, b) that minimise

        0.5 * sum(residuals**2) + l1 * sum(abs(w)) + 0.5 * l2 * sum(w**2)

    l1, l2: 0 or more; with l2 = 0 this is the lasso. The bias is not penalised. No column of Phi
    is constant, and the tests always have exactly one minimiser.

    Use `sweeps` sweeps of coordinate descent, as in the handout. The tests always allow enough
    sweeps to converge, and check only that each number is within 0.001 of the minimiser's. So
    the order of the updates is yours, and you may stop once nothing moves.

    >>> elastic_net(np.array([[0], [1], [2]]), np.array([1, 2, 6]), 1.0, 0.0, 100)
    (array([2.0]), 1.0)
    """
    raise NotImplementedError


# Written question (2 points, marked by a person). Run experiment.py first.
#
# As the degree of the polynomial grows, what happens to the error on the training points and to
# the error on new points, and why? Why does a ridge penalty help at a high degree, and what goes
# wrong if it is too large? Answer in about 100 to 150 words, between the triple quotes.
overfitting_explanation = """"""
