from collections.abc import Callable
from typing import Any

import numpy as np

Model = Callable[[np.ndarray], np.ndarray]


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return ((np.asarray(A)[:, None] - B) ** 2).sum(axis=2)


def assign_clusters(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return squared_distances(X, centres).argmin(axis=1)


def update_centres(X: np.ndarray, assignments: np.ndarray, centres: np.ndarray) -> np.ndarray:
    moved = np.array(centres, dtype=float)
    for cluster in set(assignments):
        moved[cluster] = np.asarray(X)[np.equal(assignments, cluster)].mean(axis=0)
    return moved


def kmeans(X: np.ndarray, k: int, restarts: int, rng: np.random.Generator) -> np.ndarray:
    runs = []
    for _ in range(restarts):
        centres = rng.permutation(X)[:k]
        # Rounding could make two assignments alternate, so stop at any repeat.
        seen = set()
        while (assignments := tuple(assign_clusters(X, centres))) not in seen:
            seen.add(assignments)
            centres = update_centres(X, np.array(assignments), centres)
        runs.append(centres)
    return min(runs, key=lambda centres: squared_distances(X, centres).min(axis=1).sum())


def kde_log_density(X: np.ndarray, data: np.ndarray, bandwidth: float) -> np.ndarray:
    n, d = np.shape(data)
    exponents = -squared_distances(X, data) / (2 * bandwidth**2)
    log_scale = np.log(n) + d / 2 * np.log(2 * np.pi * bandwidth**2)
    return np.logaddexp.reduce(exponents, axis=1) - log_scale


def kde_sample(
    data: np.ndarray, bandwidth: float, n_samples: int, rng: np.random.Generator
) -> np.ndarray:
    return rng.normal(rng.choice(data, n_samples), bandwidth)


def is_novel(
    X: np.ndarray, data: np.ndarray, held_out: np.ndarray, bandwidth: float, false_alarm_rate: float
) -> np.ndarray:
    threshold = np.quantile(kde_log_density(held_out, data, bandwidth), false_alarm_rate)
    return np.asarray(kde_log_density(X, data, bandwidth)) < threshold


def self_train(
    fit: Callable[[np.ndarray, np.ndarray], Model],
    X: np.ndarray,
    y: np.ndarray,
    unlabelled: np.ndarray,
    confidence: float,
    max_rounds: int,
) -> dict[int, Any]:
    classes = np.unique(y)
    waiting = np.arange(len(unlabelled))
    given: dict[int, Any] = {}
    for _ in range(max_rounds):
        probabilities = fit(X, y)(unlabelled[waiting])
        sure = probabilities.max(axis=1) >= confidence
        labels = classes[probabilities[sure].argmax(axis=1)]
        given.update(zip(waiting[sure].tolist(), labels.tolist(), strict=True))
        if sure.all() or not sure.any():
            break
        X, y = np.vstack([X, unlabelled[waiting[sure]]]), np.concatenate([y, labels])
        waiting = waiting[~sure]
    return given
