from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

Tree = Any
Classifier = Callable[[np.ndarray], np.ndarray]
FitWeak = Callable[[np.ndarray, np.ndarray, np.ndarray], Classifier]


def best_split(X: np.ndarray, y: np.ndarray, features: np.ndarray) -> tuple[int, float] | None:
    best, lowest = None, np.inf
    for feature in features:
        values = sorted(set(X[:, feature].tolist()))
        for below, above in pairwise(values):
            threshold = (below + above) / 2
            left = X[:, feature] <= threshold
            cost = _spread(y[left]) + _spread(y[~left])
            if cost < lowest:
                best, lowest = (int(feature), threshold), cost
    return best


def _spread(y: np.ndarray) -> float:
    deviations = y - y.sum() / len(y)
    return float(deviations @ deviations)


def grow_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int, n_features: int, rng: np.random.Generator
) -> Tree:
    value = float(y.sum() / len(y))
    if max_depth == 0 or len(set(y)) == 1:
        return value
    split = best_split(X, y, rng.permutation(X.shape[1])[:n_features])
    if split is None:
        return value
    feature, threshold = split
    left = X[:, feature] <= threshold
    return {
        "feature": feature,
        "threshold": threshold,
        "left": grow_tree(X[left], y[left], max_depth - 1, n_features, rng),
        "right": grow_tree(X[~left], y[~left], max_depth - 1, n_features, rng),
        "value": value,
    }


def tree_predict(tree: Tree, X: np.ndarray) -> np.ndarray:
    predictions = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            node = node["left"] if row[node["feature"]] <= node["threshold"] else node["right"]
        predictions.append(node)
    return np.array(predictions)


def prune(tree: Tree, X: np.ndarray, y: np.ndarray) -> Tree:
    if not isinstance(tree, dict):
        return tree
    left = X[:, tree["feature"]] <= tree["threshold"]
    node = {
        **tree,
        "left": prune(tree["left"], X[left], y[left]),
        "right": prune(tree["right"], X[~left], y[~left]),
    }
    if np.sum((y - tree_predict(node, X)) ** 2) < np.sum((y - tree["value"]) ** 2):
        return node
    return tree["value"]


def random_forest(
    X: np.ndarray,
    y: np.ndarray,
    n_trees: int,
    max_depth: int,
    n_features: int,
    rng: np.random.Generator,
) -> list[Tree]:
    samples = rng.integers(len(y), size=(n_trees, len(y)))
    return [grow_tree(X[rows], y[rows], max_depth, n_features, rng) for rows in samples]


def exponential_loss(y: np.ndarray, scores: np.ndarray) -> float:
    return float(np.mean(np.exp(-y * scores)))


def adaboost(
    fit_weak: FitWeak, X: np.ndarray, y: np.ndarray, rounds: int
) -> list[tuple[float, Classifier]]:
    weights = np.ones(len(y)) / len(y)
    ensemble = []
    for _ in range(rounds):
        classifier = fit_weak(X, y, weights)
        predictions = classifier(X)
        error = weights[predictions != y].sum()
        alpha = float(0.5 * np.log((1 - error) / error))
        ensemble.append((alpha, classifier))
        weights = weights * np.exp(-alpha * y * predictions)
        weights /= weights.sum()
    return ensemble
