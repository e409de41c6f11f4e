from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

Label = Any
Scorer = Callable[[np.ndarray], np.ndarray]
FitBinary = Callable[[np.ndarray, np.ndarray], Scorer]


def one_hot(y: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return (y[:, None] == classes).astype(float)


def fit_one_vs_rest(fit_binary: FitBinary, X: np.ndarray, y: np.ndarray) -> dict[Label, Scorer]:
    return {label: fit_binary(X, np.where(y == label, 1, -1)) for label in np.unique(y).tolist()}


def predict_one_vs_rest(scorers: dict[Label, Scorer], X: np.ndarray) -> np.ndarray:
    labels = sorted(scorers)
    scores = np.column_stack([scorers[label](X) for label in labels])
    return np.array(labels)[scores.argmax(axis=1)]


def fit_one_vs_one(
    fit_binary: FitBinary, X: np.ndarray, y: np.ndarray
) -> dict[tuple[Label, Label], Scorer]:
    scorers = {}
    for a, b in combinations(np.unique(y).tolist(), 2):
        rows = (y == a) | (y == b)
        scorers[a, b] = fit_binary(X[rows], np.where(y[rows] == a, 1, -1))
    return scorers


def predict_one_vs_one(scorers: dict[tuple[Label, Label], Scorer], X: np.ndarray) -> np.ndarray:
    labels = np.unique(list(scorers))
    votes = np.zeros((len(X), len(labels)))
    for (a, b), scorer in scorers.items():
        votes += np.where(scorer(X)[:, None] > 0, labels == a, labels == b)
    return labels[votes.argmax(axis=1)]


def fit_least_squares(
    X: np.ndarray, y: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    design = np.column_stack([np.ones(len(X)), X])
    solution = np.linalg.lstsq(design, one_hot(y, classes), rcond=None)[0]
    return solution[1:], solution[0]


def predict_least_squares(
    X: np.ndarray, W: np.ndarray, b: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    order = np.argsort(classes)
    return classes[order][(X @ W + b)[:, order].argmax(axis=1)]
