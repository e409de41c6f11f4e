from collections import Counter

import numpy as np
from week06 import one_hot

from autograder import alternative


@alternative("one_hot")
def one_hot_in_loops(y, classes):
    return [[1 if label == c else 0 for c in classes] for label in y]


@alternative("one_hot")
def rows_of_a_boolean_identity(y, classes):
    return np.eye(len(classes), dtype=bool)[[list(classes).index(label) for label in y]]


@alternative("fit_one_vs_rest")
def one_vs_rest_in_loops(fit_binary, X, y):
    scorers = {}
    for label in y:
        if label not in scorers:
            scorers[label] = fit_binary(X.tolist(), [1 if other == label else -1 for other in y])
    return scorers


@alternative("fit_one_vs_rest")
def positives_first_and_wrapped(fit_binary, X, y):
    def fit(own):
        t = np.repeat(np.float32([1, -1]), [own.sum(), (~own).sum()])
        scorer = fit_binary(np.vstack([X[own], X[~own]]).astype(np.float32), t)
        return lambda rows: scorer(rows)

    return {label: fit(y == label) for label in np.unique(y)[::-1]}


@alternative("predict_one_vs_rest")
def row_by_row_in_loops(scorers, X):
    predictions = []
    for row in X:
        scores = {label: scorer(np.array([row]))[0] for label, scorer in scorers.items()}
        predictions.append(min(scores, key=lambda label: (-scores[label], label)))
    return predictions


@alternative("predict_one_vs_rest")
def running_best(scorers, X):
    best, winners = np.full(len(X), -np.inf), np.empty(len(X), dtype=object)
    for label in sorted(scorers, reverse=True):
        scores = scorers[label](X).astype(np.float32)
        winners[scores >= best] = label
        best = np.maximum(best, scores)
    return winners


@alternative("fit_one_vs_one")
def one_vs_one_in_loops(fit_binary, X, y):
    scorers = {}
    for a in set(y):
        for b in set(y):
            if a < b:
                rows = [i for i in range(len(y)) if y[i] in (a, b)]
                scorers[a, b] = fit_binary(
                    [X[i] for i in rows], [1 if y[i] == a else -1 for i in rows]
                )
    return scorers


@alternative("fit_one_vs_one")
def stacked_classes(fit_binary, X, y):
    groups = [(label, X[y == label]) for label in np.unique(y)]
    return {
        (a, b): fit_binary(np.vstack([of_b, of_a]), np.r_[-np.ones(len(of_b)), np.ones(len(of_a))])
        for k, (b, of_b) in enumerate(groups)
        for a, of_a in groups[:k]
    }


@alternative("predict_one_vs_one")
def votes_in_loops(scorers, X):
    predictions = []
    for i in range(len(X)):
        votes = Counter(a if f(X[i : i + 1])[0] > 0 else b for (a, b), f in scorers.items())
        predictions.append(max(sorted(votes), key=votes.get))
    return tuple(predictions)


@alternative("predict_one_vs_one")
def fewest_defeats(scorers, X):
    losers = np.array([np.where(scorer(X) <= 0, *pair) for pair, scorer in scorers.items()])
    labels = sorted(set().union(*scorers))
    return np.array(labels)[np.argmin([(losers == label).sum(axis=0) for label in labels], axis=0)]


@alternative("fit_least_squares")
def elimination_in_loops(X, y, classes):
    size = X.shape[1] + 1
    rows = [[1.0, *x, *(float(label == c) for c in classes)] for x, label in zip(X, y, strict=True)]
    system = [[sum(r[i] * r[j] for r in rows) for j in range(len(rows[0]))] for i in range(size)]
    for i in range(size):
        pivot = [entry / system[i][i] for entry in system[i]]
        system = [[e - row[i] * p for e, p in zip(row, pivot, strict=True)] for row in system]
        system[i] = pivot
    return [row[size:] for row in system[1:]], system[0][size:]


@alternative("fit_least_squares")
def centred_inverse_in_float32(X, y, classes):
    X, targets = X.astype(np.float32), np.float32(one_hot(y, classes))
    centred = X - X.mean(axis=0)
    W = np.linalg.inv(centred.T @ centred) @ centred.T @ targets
    return [W, targets.mean(axis=0) - X.mean(axis=0) @ W]


@alternative("predict_least_squares")
def scores_in_loops(X, W, b, classes):
    predictions = []
    for row in X:
        ranking = []
        for k, label in enumerate(classes):
            ranking.append((-b[k] - sum(row[j] * W[j][k] for j in range(len(row))), label))
        predictions.append(min(ranking)[1])
    return predictions


@alternative("predict_least_squares")
def bias_as_a_row_in_float32(X, W, b, classes):
    scores = np.float32(np.c_[X, np.ones(len(X))]) @ np.float32(np.vstack([W, b]))
    return np.array([min(classes[row == row.max()]) for row in scores])
