import math

import numpy as np
from week10 import svm_objective, svm_subgradient

from autograder import alternative


def score(row, w, b):
    for value, weight in zip(row, w, strict=True):
        b += value * weight
    return b


@alternative("geometric_margin")
def margin_in_loops(X, y, w, b):
    return min(y[i] * score(row, w, b) / math.hypot(*w) for i, row in enumerate(X))


@alternative("geometric_margin")
def margin_along_the_unit_normal(X, y, w, b):
    length = np.sqrt(np.sum(w**2))
    heights = (X @ (w / length) + b / length).astype(np.float32)
    return np.where(y > 0, heights, -heights).min()


@alternative("slacks")
def slacks_in_loops(X, y, w, b):
    return [max(0, 1 - y[i] * score(row, w, b)) for i, row in enumerate(X)]


@alternative("slacks")
def slacks_by_masking(X, y, w, b):
    excess = (y * (X.dot(w) + b) - 1).astype(np.float32)
    return -(excess * (excess < 0))


@alternative("svm_objective")
def objective_in_loops(X, y, w, b, C):
    total = score(w, w, 0) / 2
    for row, label in zip(X, y, strict=True):
        total += C * max(0, 1 - label * score(row, w, b))
    return total


@alternative("svm_objective")
def objective_in_float32(X, y, w, b, C):
    hinge = 1 - np.minimum(1, (y[:, None] * X).astype(np.float32) @ w + y * b)
    return np.float32(0.5 * np.linalg.norm(w) ** 2 + C * len(y) * hinge.mean())


def summed_subgradient(rows, labels, w, b, C):
    grad_w, grad_b = list(w), 0
    for row, label in zip(rows, labels, strict=True):
        if label * score(row, w, b) < 1:
            grad_b -= C * label
            for j, value in enumerate(row):
                grad_w[j] -= C * label * value
    return [grad_w, grad_b]


@alternative("svm_subgradient")
def subgradient_in_loops(X, y, w, b, C):
    return summed_subgradient(X.tolist(), y.tolist(), w.tolist(), b, C)


@alternative("svm_subgradient")
def subgradient_from_the_slacks(X, y, w, b, C):
    has_slack = np.maximum(0, 1 - y * (X @ w + b)) > 0
    signed_rows = (y[:, None] * X).astype(np.float32)
    return w - C * signed_rows[has_slack].sum(axis=0), np.float32(-C * y[has_slack].sum())


@alternative("train_svm")
def train_in_loops(X, y, C):
    rows, labels = X.tolist(), y.tolist()
    w, b, stride = [0] * len(rows[0]), 0, 1
    for _ in range(400):
        grad_w, grad_b = summed_subgradient(rows, labels, w, b, C)
        length = math.hypot(*grad_w, grad_b) + 1e-12
        for j, slope in enumerate(grad_w):
            w[j] -= stride * slope / length
        b -= stride * grad_b / length
        stride *= 0.98
    return [w, b]


@alternative("train_svm")
def centres_and_keeps_the_best(X, y, C):
    centre = X.mean(axis=0)
    X = X - centre
    w, b, visited = np.zeros(X.shape[1]), 0.0, []
    for stride in np.geomspace(2, 1e-3, 500):
        grad_w, grad_b = svm_subgradient(X, y, w, b, C)
        rate = stride / (np.linalg.norm([*grad_w, grad_b]) or 1)
        w, b = w - rate * grad_w, b - rate * grad_b
        visited.append((w, b))
    w, b = min(visited[-50:], key=lambda model: svm_objective(X, y, *model, C))
    return w.astype(np.float32), np.float32(b - w @ centre)


@alternative("train_svm")
def solves_the_dual_in_pairs(X, y, C):
    signed = np.zeros(len(y))  # alpha * y
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(2000):
        residuals = y - X @ (signed @ X)
        i = np.where(signed < high - 1e-12, residuals, -np.inf).argmax()
        j = np.where(signed > low + 1e-12, residuals, np.inf).argmin()
        gap = residuals[i] - residuals[j]
        if gap < 1e-3:
            break
        best_move = gap / (np.sum((X[i] - X[j]) ** 2) + 1e-12)
        move = min(best_move, high[i] - signed[i], signed[j] - low[j])
        signed[i] += move
        signed[j] -= move
    return tuple(signed @ X), (residuals[i] + residuals[j]) / 2


@alternative("rbf_kernel")
def kernel_in_loops(A, B, gamma):
    return [[math.exp(-gamma * math.dist(a, b) ** 2) for b in B] for a in A]


@alternative("rbf_kernel")
def kernel_by_expanding_the_square(A, B, gamma):
    A, B = A.astype(np.float32), B.astype(np.float32)
    return np.exp(gamma * (2 * A @ B.T - (A * A).sum(axis=1)[:, None] - (B * B).sum(axis=1)))


@alternative("train_kernel_svm")
def ascent_in_loops(K, y, C, epochs):
    alpha = [0] * len(y)
    for _ in range(epochs):
        for i in range(len(y)):
            total = sum(alpha[j] * y[j] * K[j][i] for j in range(len(y)))
            alpha[i] = max(0, min(C, alpha[i] + (1 - y[i] * total) / K[i][i]))
    return alpha


@alternative("train_kernel_svm")
def ascent_with_running_shortfalls(K, y, C, epochs):
    signed = K * np.outer(y, y)
    alpha, shortfalls = np.zeros(len(y), dtype=np.float32), np.ones(len(y))
    for i in np.tile(np.arange(len(y)), epochs):
        before = alpha[i]
        alpha[i] = np.clip(before + shortfalls[i] / signed[i, i], 0, C)
        shortfalls -= (alpha[i] - before) * signed[i]
    return alpha
