import numpy as np
from week01 import mse_gradient

from autograder import alternative


@alternative("predict")
def predict_in_loops(X, w, b):
    predictions = []
    for row in X:
        total = b
        for value, weight in zip(row, w, strict=True):
            total += value * weight
        predictions.append(total)
    return predictions


@alternative("predict")
def column_of_ones_in_float32(X, w, b):
    design = np.column_stack([np.ones(len(X)), X]).astype(np.float32)
    return design @ np.append(b, w).astype(np.float32)


@alternative("mse")
def mse_in_a_loop(y_true, y_pred):
    total = 0
    for i in range(len(y_true)):
        total += (y_true[i] - y_pred[i]) ** 2
    return total / len(y_true)


@alternative("mse")
def squared_norm_in_float32(y_true, y_pred):
    residuals = y_true.astype(np.float32)
    residuals -= y_pred
    return np.linalg.norm(residuals) ** 2 / residuals.size


@alternative("mse_gradient")
def gradient_in_loops(X, y, w, b):
    n, d = X.shape
    grad_w, grad_b = [0.0] * d, 0.0
    for i in range(n):
        error = y[i] - b - sum(X[i, j] * w[j] for j in range(d))
        grad_b -= 2 * error / n
        for j in range(d):
            grad_w[j] -= 2 * error * X[i, j] / n
    return [np.array(grad_w), grad_b]


@alternative("mse_gradient")
def normal_equations_form(X, y, w, b):
    design = np.column_stack([X, np.ones(len(X))])
    gradient = 2 * (design.T @ design @ np.append(w, b) - design.T @ y) / len(X)
    return gradient[:-1].astype(np.float32), np.float32(gradient[-1])


@alternative("gradient_descent")
def descent_in_loops(X, y, learning_rate, steps):
    n, d = X.shape
    w, b = [0.0] * d, 0
    for _ in range(steps):
        errors = [b + sum(X[i, j] * w[j] for j in range(d)) - y[i] for i in range(n)]
        for j in range(d):
            w[j] -= learning_rate * 2 / n * sum(errors[i] * X[i, j] for i in range(n))
        b -= learning_rate * 2 / n * sum(errors)
    return w, b


@alternative("gradient_descent")
def one_vector_in_place(X, y, learning_rate, steps):
    theta = np.zeros(X.shape[1] + 1, dtype=np.float32)
    while steps > 0:
        theta -= learning_rate * np.append(*mse_gradient(X, y, theta[:-1], theta[-1]))
        steps -= 1
    return theta[:-1], theta[-1]
