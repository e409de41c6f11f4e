from itertools import combinations

import numpy as np


def standardise(X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
    # Rounding can leave a constant column with a tiny standard deviation, so ask the range.
    scale = np.where(np.ptp(X_train, axis=0) == 0, 1.0, X_train.std(axis=0))
    return (X - X_train.mean(axis=0)) / scale


def fill_missing(X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
    present = [column[~np.isnan(column)] for column in X_train.T]
    medians = [np.median(values) if len(values) else 0.0 for values in present]
    return np.where(np.isnan(X), medians, X)


def select_features(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    strengths = [abs(np.corrcoef(column, y)[0, 1]) if np.ptp(column) else 0.0 for column in X.T]
    return np.argsort(strengths)[::-1][:k]


def add_products(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, *(first * second for first, second in combinations(X.T, 2))])


def augment_images(images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    up, down, left, right = (np.zeros_like(images) for _ in range(4))
    up[:, :-1] = images[:, 1:]
    down[:, 1:] = images[:, :-1]
    left[:, :, :-1] = images[:, :, 1:]
    right[:, :, 1:] = images[:, :, :-1]
    return np.concatenate([images, up, down, left, right]), np.tile(labels, 5)


def nearest_neighbours(X_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    squared_distances = ((X[:, None] - X_train) ** 2).sum(axis=2)
    return np.argsort(squared_distances, axis=1, kind="stable")[:, :k]


def knn_predict(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    winners = []
    for neighbours in nearest_neighbours(X_train, X, k):
        labels, votes = np.unique(y_train[neighbours], return_counts=True)
        winners.append(labels[votes.argmax()])
    return np.array(winners)
