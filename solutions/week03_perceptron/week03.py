from collections.abc import Callable

import numpy as np


def perceptron_predict(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return np.where(X @ w + b >= 0, 1, -1)


def perceptron_criterion(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    return float(np.maximum(-y * (X @ w + b), 0).sum())


def perceptron_update(
    w: np.ndarray, b: float, x: np.ndarray, y: int, learning_rate: float
) -> tuple[np.ndarray, float]:
    if y * (x @ w + b) <= 0:
        return w + learning_rate * y * x, b + learning_rate * y
    return w, b


def apply_until_clean(
    update: Callable[..., tuple[np.ndarray, float]],
    X: np.ndarray,
    y: np.ndarray,
    learning_rate: float,
    max_epochs: int,
) -> tuple[np.ndarray, float]:
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        clean = True
        for x, label in zip(X, y, strict=True):
            bias_before = b
            w, b = update(w, b, x, label, learning_rate)
            clean = clean and b == bias_before  # every mistake moves the bias
        if clean:
            break
    return w, b


def train_perceptron(
    X: np.ndarray, y: np.ndarray, learning_rate: float, max_epochs: int
) -> tuple[np.ndarray, float]:
    return apply_until_clean(perceptron_update, X, y, learning_rate, max_epochs)


def threshold_update(
    w: np.ndarray, b: float, x: np.ndarray, target: int, learning_rate: float
) -> tuple[np.ndarray, float]:
    change = learning_rate * (target - int(x @ w + b >= 0))
    return w + change * x, b + change


def train_threshold_unit(
    X: np.ndarray, targets: np.ndarray, learning_rate: float, max_epochs: int
) -> tuple[np.ndarray, float]:
    return apply_until_clean(threshold_update, X, targets, learning_rate, max_epochs)
