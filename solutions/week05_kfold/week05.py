from collections.abc import Callable, Sequence

import numpy as np

Split = tuple[np.ndarray, np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], np.ndarray]]
Loss = Callable[[np.ndarray, np.ndarray], float]


def holdout_split(n: int, n_test: int, rng: np.random.Generator) -> Split:
    rows = rng.permutation(n)
    return rows[n_test:], rows[:n_test]


def kfold_split(n: int, k: int, rng: np.random.Generator) -> list[Split]:
    if not 2 <= k <= n:
        raise ValueError(f"k must be from 2 to {n}, not {k}")
    rows = np.arange(n)
    fold_of = rng.permutation(rows % k)
    return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(k)]


def cross_validate(
    fit: Fit, loss: Loss, X: np.ndarray, y: np.ndarray, folds: Sequence[Split]
) -> float:
    losses = []
    for train, validation in folds:
        model = fit(X[train], y[train])
        losses.append(loss(y[validation], model(X[validation])))
    return float(np.mean(losses))


def leave_one_out_split(n: int) -> list[Split]:
    rows = np.arange(n)
    return [(rows[rows != row], np.array([row])) for row in rows]


def time_split(n: int, k: int, size: int) -> list[Split]:
    first = n - k * size
    if first < 1:
        raise ValueError(f"{k} blocks of {size} leave none of the {n} rows to train on")
    return [(np.arange(start), np.arange(start, start + size)) for start in range(first, n, size)]


def select_model(
    fits: Sequence[Fit], loss: Loss, X: np.ndarray, y: np.ndarray, folds: Sequence[Split]
) -> int:
    return int(np.argmin([cross_validate(fit, loss, X, y, folds) for fit in fits]))


def error_rate(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    return float(np.mean(np.asarray(y_true) != np.asarray(y_pred)))


def select_and_test(
    fits: Sequence[Fit],
    X: np.ndarray,
    y: np.ndarray,
    folds: Sequence[Split],
    X_test: np.ndarray,
    y_test: np.ndarray,
) -> tuple[int, float]:
    winner = select_model(fits, error_rate, X, y, folds)
    model = fits[winner](X, y)
    return winner, 1 - error_rate(y_test, model(X_test))
