import random

import numpy as np
from week05 import cross_validate, holdout_split

from autograder import alternative


@alternative("holdout_split")
def draws_rows_in_a_loop(n, n_test, rng):
    train, test = list(range(n)), []
    while len(test) < n_test:
        test.append(train.pop(rng.integers(len(train))))
    return train, test


@alternative("holdout_split")
def chooses_then_sorts(n, n_test, rng):
    chosen = np.zeros(n, dtype=bool)
    chosen[rng.choice(n, n_test, replace=False)] = True
    return [np.flatnonzero(~chosen), np.flatnonzero(chosen).astype(np.int32)]


@alternative("kfold_split")
def deals_rows_in_loops(n, k, rng):
    if k < 2 or k > n:
        raise ValueError
    rows = list(range(n))
    random.Random(int(rng.integers(2**62))).shuffle(rows)
    for fold in range(k):
        yield [row for row in rows if row not in rows[fold::k]], rows[fold::k]


@alternative("kfold_split")
def cuts_a_shuffle(n, k, rng):
    if k not in range(2, n + 1):
        raise ValueError("bad k")
    parts = np.array_split(np.argsort(rng.random(n)), k)
    return tuple([np.concatenate(parts[:i] + parts[i + 1 :]), parts[i]] for i in range(k))


@alternative("kfold_split")
def repeated_holdout(n, k, rng):
    if not 1 < k <= n:
        raise ValueError("bad k")
    left, folds = np.arange(n), []
    for remaining in range(k, 1, -1):
        kept, taken = holdout_split(len(left), len(left) // remaining, rng)
        folds.append(left[taken])
        left = left[kept]
    return [(np.delete(np.arange(n), fold), fold) for fold in [*folds, left]]


@alternative("cross_validate")
def lists_in_loops(fit, loss, X, y, folds):
    total = 0
    for train, validation in folds:
        model = fit([X[i] for i in train], [y[i] for i in train])
        predictions = [model(X[i : i + 1])[0] for i in validation]
        total += loss([y[i] for i in validation], predictions) / len(folds)
    return total


@alternative("cross_validate")
def fits_every_model_first(fit, loss, X, y, folds):
    folds = [(np.sort(train), np.sort(held)) for train, held in reversed(folds)]
    models = [fit(X[train], y[train]) for train, _ in folds]
    losses = [loss(y[held], model(X[held])) for model, (_, held) in zip(models, folds, strict=True)]
    return np.mean(losses, dtype=np.float32)


@alternative("leave_one_out_split")
def leaves_out_in_loops(n):
    pairs = []
    for row in range(n):
        pairs.append([[other for other in range(n) if other != row], [row]])
    return pairs


@alternative("leave_one_out_split")
def rows_of_an_identity_matrix(n):
    return ((np.flatnonzero(~row), np.flatnonzero(row)) for row in np.eye(n, dtype=bool))


@alternative("time_split")
def backwards_in_a_loop(n, k, size):
    pairs = []
    for _ in range(k):
        n -= size
        if n <= 0:
            raise ValueError
        pairs.insert(0, (list(range(n)), list(range(n, n + size))))
    return pairs


@alternative("time_split")
def reshapes_the_tail(n, k, size):
    if k * size >= n:
        raise ValueError("too few rows")
    return tuple((range(block[0]), block) for block in np.arange(n)[-k * size :].reshape(k, size))


@alternative("select_model")
def best_so_far_in_a_loop(fits, loss, X, y, folds):
    best, best_loss = None, None
    for position, fit in enumerate(fits):
        value = cross_validate(fit, loss, X, y, folds)
        if best is None or value < best_loss:
            best, best_loss = position, value
    return best


@alternative("select_model")
def totals_fold_by_fold(fits, loss, X, y, folds):
    table = [[cross_validate(fit, loss, X, y, [fold]) for fit in fits] for fold in folds]
    return np.sum(table, axis=0).argmin()


@alternative("select_and_test")
def counts_in_loops(fits, X, y, folds, X_test, y_test):
    def accuracy(y_true, y_pred):
        return sum(1 for i in range(len(y_true)) if y_true[i] == y_pred[i]) / len(y_true)

    scores = [cross_validate(fit, accuracy, X, y, folds) for fit in fits]
    winner = scores.index(max(scores))
    return [winner, accuracy(y_test, fits[winner](X, y)(X_test))]


@alternative("select_and_test")
def fits_every_candidate_first(fits, X, y, folds, X_test, y_test):
    models = [fit(X[::-1], y[::-1]) for fit in fits]
    errors = [
        np.mean([np.mean(fit(X[train], y[train])(X[held]) != y[held]) for train, held in folds])
        for fit in fits
    ]
    winner = np.argmin(errors)
    return np.array([winner, np.mean(models[winner](X_test) == y_test)], dtype=np.float32)
