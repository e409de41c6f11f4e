import numpy as np


def geometric_margin(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    return float(np.min(y * (X @ w + b)) / np.linalg.norm(w))


def slacks(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return np.maximum(0, 1 - y * (X @ w + b))


def svm_objective(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float) -> float:
    return float(w @ w / 2 + C * np.sum(slacks(X, y, w, b)))


def svm_subgradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float
) -> tuple[np.ndarray, float]:
    pulls = C * y * (y * (X @ w + b) < 1)
    return w - pulls @ X, float(-pulls.sum())


def train_svm(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    means = X.mean(axis=0)
    centred = X - means
    w, b = np.zeros(X.shape[1]), 0.0
    for step in range(400):
        grad_w, grad_b = svm_subgradient(centred, y, w, b, C)
        length = np.sqrt(np.dot(grad_w, grad_w) + grad_b**2)
        if not length:
            break
        rate = 0.98**step / length
        w, b = w - rate * np.asarray(grad_w), b - rate * grad_b
    return w, float(b - w @ means)


def rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * ((A[:, None] - B) ** 2).sum(axis=2))


def train_kernel_svm(K: np.ndarray, y: np.ndarray, C: float, epochs: int) -> np.ndarray:
    alpha = np.zeros(len(y))
    for _ in range(epochs):
        for i, row in enumerate(K):
            shortfall = 1 - y[i] * (row @ (alpha * y))
            alpha[i] = min(max(alpha[i] + shortfall / row[i], 0), C)
    return alpha
