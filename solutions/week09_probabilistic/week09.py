import numpy as np


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -scores))


def bayes_rule(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    joint = prior * likelihood
    return joint / joint.sum()


def fit_naive_bayes(
    counts: np.ndarray, y: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    totals = np.array([counts[y == label].sum(axis=0) for label in (0, 1)]) + alpha
    return np.bincount(y) / len(y), totals / totals.sum(axis=1, keepdims=True)


def spam_probability(
    counts: np.ndarray, prior: np.ndarray, word_probabilities: np.ndarray
) -> np.ndarray:
    ham, spam = (np.log(prior) + counts @ np.log(word_probabilities).T).T
    return _sigmoid(spam - ham)


def log_loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, l2: float) -> float:
    scores = X @ w + b
    return float(np.mean(np.logaddexp(0, scores) - y * scores) + l2 / 2 * (w @ w))


def log_loss_gradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, l2: float
) -> tuple[np.ndarray, float]:
    errors = _sigmoid(X @ w + b) - y
    return errors @ X / len(y) + l2 * w, float(errors.mean())


def train_logistic(
    X: np.ndarray, y: np.ndarray, l2: float, learning_rate: float, steps: int
) -> tuple[np.ndarray, float]:
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        grad_w, grad_b = log_loss_gradient(X, y, w, b, l2)
        w = w - learning_rate * np.asarray(grad_w)
        b = b - learning_rate * grad_b
    return w, b


def model_average(
    prior: np.ndarray, p_train: np.ndarray, y: np.ndarray, p_new: np.ndarray
) -> np.ndarray:
    log_likelihood = np.log(np.where(y == 1, p_train, 1 - p_train)).sum(axis=1)
    return bayes_rule(prior, np.exp(log_likelihood - log_likelihood.max())) @ p_new
