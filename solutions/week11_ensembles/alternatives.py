import math

import numpy as np
from week11 import best_split, grow_tree, tree_predict

from autograder import alternative


@alternative("best_split")
def last_tied_split_in_loops(X, y, features):
    best, lowest = None, math.inf
    for j in features:
        values = sorted({row[j] for row in X})
        for k in range(1, len(values)):
            threshold = (values[k - 1] + values[k]) / 2
            cost = 0
            for goes_left in (True, False):
                side = [y[i] for i in range(len(y)) if (X[i][j] <= threshold) == goes_left]
                mean = sum(side) / len(side)
                cost += sum((target - mean) ** 2 for target in side)
            if cost <= lowest:
                best, lowest = [j, threshold], cost
    return best


@alternative("best_split")
def running_sums_in_float32(X, y, features):
    candidates = []
    for j in features:
        order = np.argsort(X[:, j])
        column = np.float32(X[order, j])
        sums = np.cumsum(np.float32(y - y.mean())[order])
        for k in np.flatnonzero(np.diff(column)):
            gain = sums[k] ** 2 / ((k + 1) * (len(y) - k - 1))
            candidates.append((gain, j, column[k : k + 2].mean()))
    return max(candidates)[1:] if candidates else None


@alternative("grow_tree")
def breadth_first_in_loops(X, y, max_depth, n_features, rng):
    top = {}
    queue = [(top, "root", list(range(len(y))), 0)]
    for parent, side, rows, depth in queue:
        parent[side] = mean = sum(y[i] for i in rows) / len(rows)
        features = []
        while len(features) < n_features:
            j = int(rng.random() * X.shape[1])
            if j not in features:
                features.append(j)
        if depth < max_depth and any(y[i] != y[rows[0]] for i in rows):
            split = best_split(X[rows], y[rows], np.array(features))
            if split is not None:
                j, threshold = split
                parent[side] = node = {"value": mean, "feature": j, "threshold": threshold}
                queue.append((node, "right", [i for i in rows if X[i, j] > threshold], depth + 1))
                queue.append((node, "left", [i for i in rows if X[i, j] <= threshold], depth + 1))
    return top["root"]


@alternative("grow_tree")
def own_generator_and_float32(X, y, max_depth, n_features, rng):
    own = np.random.default_rng(rng.integers(2**63))
    features = np.sort(own.choice(X.shape[1], n_features, replace=False))
    split = best_split(X, y, features) if max_depth and y.max() > y.min() else None
    if not split:
        return np.float32(y.mean())
    right = X[:, split[0]] > split[1]
    tree = {"feature": np.int64(split[0]), "threshold": split[1], "value": np.float32(y.mean())}
    for side, rows in (("right", right), ("left", ~right)):
        tree[side] = own_generator_and_float32(X[rows], y[rows], max_depth - 1, n_features, own)
    return tree


@alternative("tree_predict")
def predict_in_loops(tree, X):
    def value_of(node, row):
        if isinstance(node, int | float):
            return node
        return value_of(node["right" if row[node["feature"]] > node["threshold"] else "left"], row)

    return [value_of(tree, row) for row in X.tolist()]


@alternative("tree_predict")
def both_sides_at_once(tree, X):
    if not isinstance(tree, dict):
        return np.full(len(X), tree, dtype=np.float32)
    left, right = both_sides_at_once(tree["left"], X), both_sides_at_once(tree["right"], X)
    return np.where(X[:, tree["feature"]] <= tree["threshold"], left, right)


@alternative("prune")
def in_place_in_loops(tree, X, y):
    def visit(node, rows):
        value = node["value"] if isinstance(node, dict) else node
        as_leaf = sum((y[i] - value) ** 2 for i in rows)
        if not isinstance(node, dict):
            return node, as_leaf
        left = [i for i in rows if X[i][node["feature"]] <= node["threshold"]]
        node["left"], left_error = visit(node["left"], left)
        node["right"], right_error = visit(node["right"], [i for i in rows if i not in left])
        as_node = left_error + right_error
        return (value, as_leaf) if as_leaf <= as_node else (node, as_node)

    return visit(tree, range(len(y)))[0]


@alternative("prune")
def by_mean_squared_error(tree, X, y):
    if not isinstance(tree, dict):
        return tree
    if len(y) == 0:
        return tree["value"]
    right = X[:, tree["feature"]] > tree["threshold"]
    tree["right"] = by_mean_squared_error(tree["right"], X[right], y[right])
    tree["left"] = by_mean_squared_error(tree["left"], X[~right], y[~right])
    worse = np.mean((tree_predict(tree, X) - y) ** 2) >= np.mean((tree["value"] - y) ** 2)
    return tree["value"] if worse else tree


@alternative("random_forest")
def forest_in_loops(X, y, n_trees, max_depth, n_features, rng):
    forest = []
    for _ in range(n_trees):
        rows = [int(rng.uniform(0, len(y))) for _ in y]
        forest.append(grow_tree(X[rows], y[rows], max_depth, n_features, rng))
    return forest


@alternative("random_forest")
def multinomial_counts(X, y, n_trees, max_depth, n_features, rng):
    own = np.random.default_rng(rng.integers(2**63))
    return tuple(
        grow_tree(X.repeat(counts, axis=0), y.repeat(counts), max_depth, n_features, own)
        for counts in own.multinomial(len(y), [1 / len(y)] * len(y), n_trees)
    )


@alternative("exponential_loss")
def loss_in_loops(y, scores):
    total = 0
    for i in range(len(y)):
        total += math.exp(-scores[i] if y[i] == 1 else scores[i])
    return total / len(y)


@alternative("exponential_loss")
def reciprocal_in_float32(y, scores):
    return (1 / np.exp(np.float32(y * scores))).mean()


@alternative("adaboost")
def half_to_the_mistakes_in_loops(fit_weak, X, y, rounds):
    weights = [1 / len(y)] * len(y)
    ensemble = []
    for _ in range(rounds):
        classifier = fit_weak(X, y, weights)
        wrong = [classifier(X[i : i + 1])[0] != y[i] for i in range(len(y))]
        error = sum(weights[i] for i in range(len(y)) if wrong[i])
        for i in range(len(y)):
            weights[i] /= 2 * (error if wrong[i] else 1 - error)
        ensemble.append([math.atanh(1 - 2 * error), classifier])
    return ensemble


@alternative("adaboost")
def weights_from_the_scores_in_float32(fit_weak, X, y, rounds):
    scores, ensemble = np.zeros(len(y)), ()
    for _ in range(rounds):
        losses = np.float32(np.exp(-y * scores))
        classifier = fit_weak(X, y, losses / losses.sum())
        error = losses @ (classifier(X) != y) / losses.sum()
        alpha = np.log((1 - error + 1e-10) / (error + 1e-10)) / 2
        scores += alpha * classifier(X)
        ensemble += ((alpha, lambda rows, classifier=classifier: classifier(rows)),)
    return ensemble
