"""Week 3: the perceptron.

Replace each `raise NotImplementedError` with your code, then run `autograder check 3`.

`X` is an (n, d) numpy array of integers or floats, with n and d at least 1. `w` is a (d,) array of
floats, and `b` is a number. The score of a row x is w.x + b. Never round or truncate a result. You
may return a list in place of an array, and you may change an argument in place, but shapes matter:
(n, 1) is not (n,). In the tests, every score is either exactly zero or clearly not.
"""

import numpy as np


def perceptron_predict(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """A label for each row: +1 where its score is 0 or more, and -1 elsewhere.

    Returns (n,) labels, even when n is 1.

    >>> perceptron_predict(np.array([[2, 0], [0, 2], [0, 1]]), np.array([1.0, -1.0]), 1.0)
    array([ 1, -1,  1])
    """
    raise NotImplementedError


def perceptron_criterion(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The sum (not the mean) of -y * score over the rows that are mistakes; 0 if there are none.

    y: (n,) labels, each -1 or +1. A row is a mistake when y * score <= 0.

    >>> X = np.array([[2, 0], [0, 2], [1, 0]])
    >>> perceptron_criterion(X, np.array([-1, 1, 1]), np.array([1.0, -1.0]), 1.0)
    4.0
    """
    raise NotImplementedError


def perceptron_update(
    w: np.ndarray, b: float, x: np.ndarray, y: int, learning_rate: float
) -> tuple[np.ndarray, float]:
    """Learn from one row.

    The row is a mistake when y * score <= 0, so a score of zero is a mistake whatever the label.
    On a mistake, add learning_rate * y * x to w and learning_rate * y to b, once, even if the row
    is still a mistake afterwards. Otherwise leave both as they are.

    x: (d,) integers or floats.
    y: its label, -1 or +1.
    learning_rate: positive.
    Returns (w, b), changed or not: w is (d,) and b is one number.

    >>> perceptron_update(np.array([1.0, 0.0]), 0.0, np.array([1, 3]), -1, 0.5)
    (array([ 0.5, -1.5]), -0.5)
    """
    raise NotImplementedError


def train_perceptron(
    X: np.ndarray, y: np.ndarray, learning_rate: float, max_epochs: int
) -> tuple[np.ndarray, float]:
    """Train a perceptron, starting with w and b at zero.

    An epoch visits the rows in order, without shuffling, and applies the rule of
    `perceptron_update` to each before it looks at the next. Stop after an epoch without a mistake,
    or after `max_epochs` epochs. There may be no line that separates the classes.

    y: (n,) labels, each -1 or +1.
    learning_rate: positive.
    max_epochs: 0 or more.
    Returns the last (w, b), even if an earlier one was better: w is (d,) and b is one number.

    >>> train_perceptron(np.array([[2, 1], [1, 2], [0, 1]]), np.array([1, -1, -1]), 1.0, 10)
    (array([ 1., -1.]), 0.0)
    """
    raise NotImplementedError


def threshold_update(
    w: np.ndarray, b: float, x: np.ndarray, target: int, learning_rate: float
) -> tuple[np.ndarray, float]:
    """Learn from one row, for a unit whose output is 1 if the score is 0 or more, and otherwise 0.

    Take the output once, before anything moves. Add learning_rate * (target - output) * x to w,
    and do the same for b, whose input is always 1. Unlike in `perceptron_update`, a score of zero
    changes nothing when the target is 1.

    x: (d,) integers or floats.
    target: 0 or 1.
    learning_rate: positive.
    Returns (w, b), changed or not: w is (d,) and b is one number.

    >>> threshold_update(np.array([1.0, -1.0]), 0.0, np.array([1, 1]), 0, 0.5)
    (array([ 0.5, -1.5]), -0.5)
    """
    raise NotImplementedError


def train_threshold_unit(
    X: np.ndarray, targets: np.ndarray, learning_rate: float, max_epochs: int
) -> tuple[np.ndarray, float]:
    """Train a threshold unit, starting with w and b at zero.

    An epoch visits the rows in order and applies the rule of `threshold_update` to each before it
    looks at the next. Stop after an epoch in which every output equalled its target, or after
    `max_epochs` epochs. There may be no line that separates the classes.

    targets: (n,) integers, each 0 or 1.
    learning_rate: positive.
    max_epochs: 0 or more.
    Returns the last (w, b): w is (d,) and b is one number.

    >>> X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> train_threshold_unit(X, np.array([0, 1, 1, 1]), 1.0, 10)
    (array([1., 1.]), -1.0)
    """
    raise NotImplementedError
