"""Week 11: trees and ensembles.

X is an (n, d) array and y is (n,). Both may hold integers or floats, and neither is empty. Results
are never truncated. Where you are asked to return an array, a list is fine too. All randomness
comes from rng, in any order and by any method.

A regression tree is either a leaf, which is just a number, or a node, which is a dictionary:

    {"feature": column of X, "threshold": number, "left": tree, "right": tree, "value": number}

A row goes left if row[feature] <= threshold, and right otherwise. "value" is what the node would
predict if it were a leaf.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Tree = Any  # a number, or a dictionary as above
Classifier = Callable[[np.ndarray], np.ndarray]
FitWeak = Callable[[np.ndarray, np.ndarray, np.ndarray], Classifier]


def best_split(X: np.ndarray, y: np.ndarray, features: np.ndarray) -> tuple[int, float] | None:
    """The (feature, threshold) whose split has the lowest cost, or None if there is no split.

    features: the columns of X that may be used, at least one, in any order. The feature that you
    return is a column number of X, not a position in this array.

    A threshold is the midpoint of two neighbouring distinct values in its column. The cost is the
    sum, over both sides, of the squared differences between each target and its side's mean. If
    several splits tie (within 1e-9), any of them is right. Return the best even if it is no better
    than not splitting. Return None only if each of the allowed columns is constant.

    >>> best_split(np.array([[0, 1], [0, 2], [0, 5]]), np.array([1, 2, 9]), np.array([0, 1]))
    (1, 3.5)
    """
    raise NotImplementedError


def grow_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int, n_features: int, rng: np.random.Generator
) -> Tree:
    """Grow a regression tree in which no row is asked more than max_depth (0 or more) questions.

    At each node, look only at the rows that reach it.

    - Make a leaf if the node is at depth max_depth (the root is at 0), or if its targets are all
      equal. The whole tree may be one leaf.
    - Otherwise draw n_features (1 to d) different columns from all d, every set equally likely and
      afresh for this node. Take the best_split among them, even if it improves nothing. If there
      is none, make a leaf. A column may be used again further down.
    - A leaf, and a node's "value", is the mean of its rows' targets.

    >>> grow_tree(np.array([[1], [2], [5]]), np.array([1, 2, 9]), 1, 1, np.random.default_rng(0))
    {'feature': 0, 'threshold': 3.5, 'left': 1.5, 'right': 9.0, 'value': 4.0}
    """
    raise NotImplementedError


def tree_predict(tree: Tree, X: np.ndarray) -> np.ndarray:
    """The (n,) predictions for the rows of X. The tree may be a single leaf.

    >>> tree = {"feature": 0, "threshold": 3.5, "left": 1.5, "right": 9.0, "value": 4.0}
    >>> tree_predict(tree, np.array([[0.0], [3.5], [3.6]]))
    array([1.5, 1.5, 9.0])
    """
    raise NotImplementedError


def prune(tree: Tree, X: np.ndarray, y: np.ndarray) -> Tree:
    """The tree, without the splits that do not help on the validation rows X and targets y.

    Work from the bottom up. Prune a node's children first. Then take the validation rows that
    reach the node, and compare two sums of squared errors: that of the node with its pruned
    children, and that of predicting its "value". Unless the first is strictly lower, replace the
    node by its "value". So a node that no row reaches becomes a leaf.

    No number in the tree is refitted. The tree may be a single leaf. You may build a new tree or
    change this one; either way, return it.

    >>> tree = {"feature": 0, "threshold": 3.5, "left": 1.5, "right": 9.0, "value": 4.0}
    >>> prune(tree, np.array([[1], [6]]), np.array([3, 5]))
    4.0
    """
    raise NotImplementedError


def random_forest(
    X: np.ndarray,
    y: np.ndarray,
    n_trees: int,
    max_depth: int,
    n_features: int,
    rng: np.random.Generator,
) -> list[Tree]:
    """A list of n_trees (1 or more) trees, each grown as by grow_tree on its own bootstrap sample.

    A bootstrap sample is n rows, with their targets, drawn uniformly and independently from the n
    rows of X. A row that is drawn twice counts twice. max_depth and n_features are as in grow_tree.

    >>> X, y = np.array([[1], [2], [5]]), np.array([7, 7, 7])
    >>> random_forest(X, y, 2, 3, 1, np.random.default_rng(0))
    [7.0, 7.0]
    """
    raise NotImplementedError


def exponential_loss(y: np.ndarray, scores: np.ndarray) -> float:
    """The mean, over all the rows, of exp(-y * score).

    y: (n,) labels, -1 or +1. scores: (n,) numbers from -50 to 50.

    >>> exponential_loss(np.array([1, -1]), np.array([0.0, 1.0]))
    1.859
    """
    raise NotImplementedError


def adaboost(
    fit_weak: FitWeak, X: np.ndarray, y: np.ndarray, rounds: int
) -> list[tuple[float, Classifier]]:
    """A pair (alpha, classifier) for each of exactly `rounds` (0 or more) rounds, in order.

    y holds -1 and +1. fit_weak(X, y, weights) returns a classifier: a function from (m, d) rows
    to their (m,) labels, -1 or +1. Call it once in each round, with all the rows in their given
    order, and (n,) weights that sum to 1. The weights start equal. In each round:

    - error is the total weight of the rows that the new classifier gets wrong;
    - alpha is 0.5 * ln((1 - error) / error);
    - each weight is multiplied by exp(-alpha * y * prediction), and all are rescaled to sum to 1.

    The error is never 0 or 1, so never stop early. If it is above 0.5, alpha is negative: keep it.

    >>> def fit_weak(X, y, weights):
    ...     return lambda rows: np.ones(len(rows))
    >>> [alpha for alpha, _ in adaboost(fit_weak, np.zeros((4, 1)), np.array([1, 1, 1, -1]), 2)]
    [0.5493, 0.0]
    """
    raise NotImplementedError
