from typing import Any

import numpy as np

Tree = Any


def entropy(labels: np.ndarray) -> float:
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(-shares @ np.log2(shares))


def information_gain(feature: np.ndarray, labels: np.ndarray) -> float:
    branches = [np.asarray(labels)[feature == value] for value in np.unique(feature)]
    return entropy(labels) - sum(len(rows) * entropy(rows) for rows in branches) / len(labels)


def id3(X: np.ndarray, y: np.ndarray) -> Tree:
    def grow(X: np.ndarray, y: np.ndarray, unused: list[int]) -> Tree:
        classes, counts = np.unique(y, return_counts=True)
        majority = classes[counts.argmax()].item()
        if len(classes) == 1 or not unused:
            return majority
        best = max(unused, key=lambda j: information_gain(X[:, j], y))
        rest = [j for j in unused if j != best]
        children = {}
        for value in np.unique(X[:, best]).tolist():
            rows = X[:, best] == value
            children[value] = grow(X[rows], y[rows], rest)
        return {"feature": best, "children": children, "default": majority}

    return grow(X, y, list(range(X.shape[1])))


def tree_predict(tree: Tree, X: np.ndarray) -> np.ndarray:
    predictions = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            node = node["children"].get(row[node["feature"]], node["default"])
        predictions.append(node)
    return np.array(predictions)


def gain_ratio(feature: np.ndarray, labels: np.ndarray) -> float:
    if len(set(feature)) == 1:
        return 0.0
    return information_gain(feature, labels) / entropy(feature)


def limit_depth(tree: Tree, max_depth: int) -> Tree:
    if not isinstance(tree, dict):
        return tree
    if max_depth == 0:
        return tree["default"]
    children = {v: limit_depth(child, max_depth - 1) for v, child in tree["children"].items()}
    return {**tree, "children": children}
