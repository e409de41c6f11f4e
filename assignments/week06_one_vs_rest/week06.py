"""Week 6: many classes.

X is an (n, d) array of integers or floats. Labels are any integers or strings, and there are at
least two classes. "Smallest" is by Python's `<`. The order of a dictionary never matters, and you
may not rely on it. Where you are asked to return an array, a list is fine too.

A scorer is a function from an (m, d) array of rows to their (m,) real scores, of any sign and size.

fit_binary(X, t) trains on the (n, d) rows X, in any order, and their (n,) targets t, which must be
the numbers -1 and +1. It returns a new scorer, whose scores are higher for rows like the +1 ones.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Label = Any  # an integer or a string
Scorer = Callable[[np.ndarray], np.ndarray]
FitBinary = Callable[[np.ndarray, np.ndarray], Scorer]


def one_hot(y: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """An (n, K) table with 1 where y[i] is classes[k], and 0 elsewhere. Booleans count.

    y: (n,) labels, each of them in classes.
    classes: (K,) distinct labels. They need not be sorted, and some may be absent from y.

    >>> one_hot(np.array(["cat", "ant", "cat"]), np.array(["cat", "bee", "ant"]))
    array([[1, 0, 0], [0, 0, 1], [1, 0, 0]])
    """
    raise NotImplementedError


def fit_one_vs_rest(fit_binary: FitBinary, X: np.ndarray, y: np.ndarray) -> dict[Label, Scorer]:
    """{label: scorer}, with an entry for each distinct label in the (n,) array y.

    Each scorer is trained on all the rows, with its own label as +1 and every other as -1.
    Two classes get two scorers.

    >>> def fit_binary(X, t):
    ...     return lambda rows: rows @ (t @ X)
    >>> scorers = fit_one_vs_rest(fit_binary, np.eye(3), np.array([5, 2, 9]))
    >>> scorers[2](np.eye(3))
    array([-1.0, 1.0, -1.0])
    """
    raise NotImplementedError


def predict_one_vs_rest(scorers: dict[Label, Scorer], X: np.ndarray) -> np.ndarray:
    """The (n,) labels: for each row of X, the one whose scorer gives the highest score.

    That holds even if every score is negative. Ties (exactly equal scores) go to the smallest
    of the tied labels. Text labels may differ in length.

    >>> scorers = {9: lambda rows: rows[:, 0], 2: lambda rows: rows[:, 1]}
    >>> predict_one_vs_rest(scorers, np.array([[-1, -3], [0, 4], [1, 1]]))
    array([9, 2, 2])
    """
    raise NotImplementedError


def fit_one_vs_one(
    fit_binary: FitBinary, X: np.ndarray, y: np.ndarray
) -> dict[tuple[Label, Label], Scorer]:
    """{(a, b): scorer}, with an entry for each pair of labels a < b in the (n,) array y.

    Each scorer is trained on the rows of those two classes alone, with a as +1 and b as -1.

    >>> def fit_binary(X, t):
    ...     return lambda rows: rows @ (t @ X)
    >>> scorers = fit_one_vs_one(fit_binary, np.eye(3), np.array([5, 2, 9]))
    >>> sorted(scorers)
    [(2, 5), (2, 9), (5, 9)]
    >>> scorers[2, 5](np.eye(3))
    array([-1.0, 1.0, 0.0])
    """
    raise NotImplementedError


def predict_one_vs_one(scorers: dict[tuple[Label, Label], Scorer], X: np.ndarray) -> np.ndarray:
    """The (n,) labels: for each row of X, the one with the most votes.

    scorers has an entry for each pair of labels a < b. A score above 0 is one vote for a. Any
    other score, 0 included, is one vote for b. Ties go to the smallest of the tied labels. Text
    labels may differ in length.

    >>> scorers = {(2, 5): lambda rows: rows[:, 0]}
    >>> predict_one_vs_one(scorers, np.array([[0.1], [0.0], [-3.0]]))
    array([2, 5, 5])
    """
    raise NotImplementedError


def fit_least_squares(
    X: np.ndarray, y: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(W, b) that minimise the sum of squared differences between X @ W + b and the targets.

    The targets are one_hot(y, classes): zeros and ones, with y and classes as described there.
    W is (d, K) and b is (K,), in the order of classes. They are floats, even if X is not.
    The data always has exactly one minimiser, and any method of solving for it is fine.

    >>> fit_least_squares(np.array([[1], [3]]), np.array(["ant", "bee"]), np.array(["bee", "ant"]))
    (array([[0.5, -0.5]]), array([-0.5, 1.5]))
    """
    raise NotImplementedError


def predict_least_squares(
    X: np.ndarray, W: np.ndarray, b: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """The (n,) labels: for each row of X @ W + b, the class of its highest entry.

    W is (d, K) and b is (K,), in the order of the (K,) classes, which need not be sorted.
    Ties (exactly equal scores) go to the smallest of the tied labels, wherever it is in classes.

    >>> W, b = np.array([[0.5, -0.5]]), np.array([-0.5, 1.5])
    >>> predict_least_squares(np.array([[1], [2], [3]]), W, b, np.array(["bee", "ant"]))
    array(['ant', 'ant', 'bee'])
    """
    raise NotImplementedError
