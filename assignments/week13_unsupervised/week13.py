"""Week 13: learning without labels.

Arrays may hold integers or floats; results are never rounded to integers. Shapes matter: (n, 1)
is not (n,). Distances are Euclidean and logarithms are natural. All randomness comes from `rng`,
and you may draw from it in any way you like.
Where you are asked to return an array, a list is fine too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Model = Callable[[np.ndarray], np.ndarray]


def assign_clusters(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each row, the index of the nearest centre: (n,) integers. Ties go to the lowest index.

    X: (n, d).
    centres: (k, d).

    >>> assign_clusters(np.array([[0], [2], [5]]), np.array([[4], [0]]))
    array([1, 0, 0])
    """
    raise NotImplementedError


def update_centres(X: np.ndarray, assignments: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The (k, d) new centres: each is the mean of the rows assigned to it.

    X: (n, d).
    assignments: (n,) integers from 0 to k - 1. Use them as given, nearest or not.
    centres: (k, d), the old centres. One that has no rows stays where it is.

    >>> update_centres(np.array([[0], [1], [5]]), np.array([0, 0, 2]), np.array([[1], [9], [4]]))
    array([[0.5], [9.0], [5.0]])
    """
    raise NotImplementedError


def kmeans(X: np.ndarray, k: int, restarts: int, rng: np.random.Generator) -> np.ndarray:
    """The (k, d) centres, in any order, from the best of `restarts` runs of k-means.

    X: (n, d), with no two rows equal.
    k: from 1 to n.
    restarts: the number of runs in all, 1 or more.

    Each run starts with k different rows of X as its centres, drawn afresh with every choice
    equally likely. It then assigns and updates, as above, until the assignments stop changing.
    The best run is any with the lowest inertia: the sum of the squared distances from each row to
    its nearest centre.

    >>> centres = kmeans(np.array([[0], [1], [10], [11]]), 2, 3, np.random.default_rng(0))
    >>> np.sort(centres, axis=0)
    array([[0.5], [10.5]])
    """
    raise NotImplementedError


def kde_log_density(X: np.ndarray, data: np.ndarray, bandwidth: float) -> np.ndarray:
    """The (m,) log densities of the rows of X, under a kernel density estimate fitted to `data`.

    X: (m, d).
    data: (n, d).
    bandwidth: positive. It is a standard deviation, not a variance.

    The density is the mean of n normal densities, one centred on each row of `data`, in which
    every feature is independent and has standard deviation `bandwidth`. A row of X may be a
    thousand bandwidths from all the data: its log density must still be finite and right.

    >>> kde_log_density(np.array([[0.0], [102.0]]), np.array([[0.0], [2.0]]), 1.0)
    array([-1.485, -5002.0])
    """
    raise NotImplementedError


def kde_sample(
    data: np.ndarray, bandwidth: float, n_samples: int, rng: np.random.Generator
) -> np.ndarray:
    """(n_samples, d) independent draws from the density that `kde_log_density` describes.

    data: (n, d).
    bandwidth: positive.
    n_samples: 1 or more, and perhaps more than n.

    Each draw is a row of `data`, all equally likely, plus normal noise with mean 0 and standard
    deviation `bandwidth`, drawn separately for each feature.

    >>> np.shape(kde_sample(np.array([[0, 0], [5, 5]]), 0.1, 3, np.random.default_rng(0)))
    (3, 2)
    """
    raise NotImplementedError


def is_novel(
    X: np.ndarray, data: np.ndarray, held_out: np.ndarray, bandwidth: float, false_alarm_rate: float
) -> np.ndarray:
    """(m,) booleans: whether each row of X has a log density below the threshold.

    X: (m, d), the rows to judge.
    data: (n, d). Every log density is under the estimate fitted to these rows alone.
    held_out: (h, d) ordinary rows, which set the threshold.
    false_alarm_rate: from 0 to 1.

    The threshold is that quantile of the held-out rows' log densities, interpolated in a straight
    line between neighbours as `np.quantile` does by default. No tested row is exactly on it.

    >>> data, held_out = np.array([[0.0], [1.0]]), np.array([[0.5], [2.0], [3.0]])
    >>> is_novel(np.array([[2.2], [2.8]]), data, held_out, 1.0, 0.25)
    array([False, True])
    """
    raise NotImplementedError


def self_train(
    fit: Callable[[np.ndarray, np.ndarray], Model],
    X: np.ndarray,
    y: np.ndarray,
    unlabelled: np.ndarray,
    confidence: float,
    max_rounds: int,
) -> dict[int, Any]:
    """The labels that self-training gives, as {index of a row in `unlabelled`: its label}.

    fit: fit(rows, labels) returns a model, and ignores the order of the rows. model(rows) returns
        probabilities: a row for each row, and a column for each class, in sorted order of label.
    X, y: (n, d) rows and their (n,) labels, which are any integers or strings.
    unlabelled: (m, d), with m >= 1.
    confidence: above 0.5, so two classes never tie for a row that reaches it.
    max_rounds: 0 or more.

    In each round, fit a model to X and all the rows labelled so far, each of them once. Then
    every row still without a label whose highest probability is `confidence` or more gets that
    class as its label, and keeps it for good. Stop after `max_rounds` rounds, after a round that
    labels nothing, or when no row is left. Rows that never get a label are not in the result.

    >>> def fit(rows, labels):
    ...     return lambda new: np.column_stack([new[:, 0], 1 - new[:, 0]])
    >>> X, y = np.array([[0.0], [1.0]]), np.array([7, 3])
    >>> self_train(fit, X, y, np.array([[0.9], [0.5], [0.25]]), 0.75, 5)
    {0: 3, 2: 7}
    """
    raise NotImplementedError
