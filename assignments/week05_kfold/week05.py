"""Week 5: cross-validation.

Replace each `raise NotImplementedError` with your code, then run `autograder check 5`.

A split is a pair of flat arrays (or lists) of row numbers, counted from 0: not rows of data, and
not masks of True and False. `X` is an (n, d) numpy array and `y` is (n,). Either may hold integers,
but never round or truncate a result.

`fit(X, y)` trains a new model and returns it as a function from (m, d) rows to (m,) predictions.
`loss(y_true, y_pred)` returns a finite number of any sign and size, and lower is better. The order
of its two arguments matters. Neither `fit` nor `loss` cares about the order of the rows.

`rng` is a `numpy.random.Generator`. Take all of your randomness from it, by any method, so that the
same seed gives the same result.
"""

from collections.abc import Callable, Sequence

import numpy as np

Split = tuple[np.ndarray, np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], np.ndarray]]
Loss = Callable[[np.ndarray, np.ndarray], float]


def holdout_split(n: int, n_test: int, rng: np.random.Generator) -> Split:
    """Split the rows 0..n-1 at random into (train, test), with exactly `n_test` of them in test.

    Every row is in exactly one part, and every choice of test rows is equally likely. The order
    within a part does not matter.

    n_test: from 1 to n - 1. You need not check this.

    >>> train, test = holdout_split(5, 2, np.random.default_rng(0))
    >>> len(test), sorted([*train, *test])
    (2, [0, 1, 2, 3, 4])
    """
    raise NotImplementedError


def kfold_split(n: int, k: int, rng: np.random.Generator) -> list[Split]:
    """The k pairs (train, validation) of k-fold cross-validation on the rows 0..n-1.

    Every row is in exactly one validation fold, and the folds' sizes differ by at most one. Every
    such way of dividing the rows is equally likely. Each `train` holds all the rows outside its
    own fold. The order of the pairs, and of the rows within them, does not matter.

    Raises ValueError unless 2 <= k <= n.

    >>> folds = kfold_split(7, 3, np.random.default_rng(0))
    >>> sorted((len(train), len(validation)) for train, validation in folds)
    [(4, 3), (5, 2), (5, 2)]
    """
    raise NotImplementedError


def cross_validate(
    fit: Fit, loss: Loss, X: np.ndarray, y: np.ndarray, folds: Sequence[Split]
) -> float:
    """The mean validation loss over the folds.

    For each pair (train, validation), call `fit` afresh on exactly the rows in `train`, and take
    `loss(y_true, y_pred)` on the rows in `validation`. Return the plain mean of these losses:
    each fold counts the same, whatever its size.

    folds: one or more pairs of integer arrays, none empty. `train` need not be all the other rows.

    >>> def fit_mean(X, y):
    ...     return lambda rows: np.full(len(rows), np.mean(y))
    >>> def worst_miss(y_true, y_pred):
    ...     return np.max(np.abs(y_true - y_pred))
    >>> folds = [(np.array([1, 2]), np.array([0])), (np.array([0]), np.array([1, 2]))]
    >>> cross_validate(fit_mean, worst_miss, np.zeros((3, 1)), np.array([1, 2, 5]), folds)
    3.25
    """
    raise NotImplementedError


def leave_one_out_split(n: int) -> list[Split]:
    """The n pairs (train, validation) in which each row is validated alone.

    Here order matters. Pair i validates row i, and its `train` is in increasing order. Each
    `validation` has shape (1,): it is not a bare number.

    n: 2 or more.

    >>> leave_one_out_split(3)
    [(array([1, 2]), array([0])), (array([0, 2]), array([1])), (array([0, 1]), array([2]))]
    """
    raise NotImplementedError


def time_split(n: int, k: int, size: int) -> list[Split]:
    """k pairs (train, validation) for n rows in time order, which never train on the future.

    The validation folds are the last k * size rows, cut into k consecutive blocks of `size` rows.
    Each `train` is every row before its own block. Here order matters: the earliest block comes
    first, and the rows in each array are in increasing order.

    k, size: 1 or more.
    Raises ValueError unless at least one row comes before the first block.

    >>> time_split(7, 2, 2)
    [(array([0, 1, 2]), array([3, 4])), (array([0, 1, 2, 3, 4]), array([5, 6]))]
    """
    raise NotImplementedError


def select_model(
    fits: Sequence[Fit], loss: Loss, X: np.ndarray, y: np.ndarray, folds: Sequence[Split]
) -> int:
    """The position in `fits` of the candidate with the lowest `cross_validate` loss on `folds`.

    fits: one or more candidates. If several tie for the lowest loss, choose the first of them.
        In the tests, losses are either exactly equal or clearly different.

    >>> def always(value):
    ...     return lambda X, y: lambda rows: np.full(len(rows), value)
    >>> def worst_miss(y_true, y_pred):
    ...     return np.max(np.abs(y_true - y_pred))
    >>> fits, folds = [always(0), always(3), always(9)], [(np.array([0]), np.array([1, 2]))]
    >>> select_model(fits, worst_miss, np.zeros((3, 1)), np.array([1, 2, 5]), folds)
    1
    """
    raise NotImplementedError


def select_and_test(
    fits: Sequence[Fit],
    X: np.ndarray,
    y: np.ndarray,
    folds: Sequence[Split],
    X_test: np.ndarray,
    y_test: np.ndarray,
) -> tuple[int, float]:
    """Choose a classifier by cross-validation, then measure it on rows that it has never met.

    Choose as `select_model` does, on X, y and `folds`, with the error rate (the share of
    predictions that are wrong) as the loss. Fit the winner afresh on all of X and y. Only then use
    the test set, to measure that model's accuracy: the share of its predictions that are right.

    y, y_test: labels, which may be any integers or strings.
    Returns (position, accuracy): the winner's position in `fits`, and its accuracy from 0 to 1.

    >>> def always(label):
    ...     return lambda X, y: lambda rows: np.full(len(rows), label)
    >>> X, y = np.zeros((3, 1)), np.array(["a", "b", "b"])
    >>> X_test, y_test = np.zeros((4, 1)), np.array(["a", "a", "a", "b"])
    >>> folds = [(np.array([0]), np.array([1, 2]))]
    >>> select_and_test([always("a"), always("b")], X, y, folds, X_test, y_test)
    (1, 0.25)
    """
    raise NotImplementedError
