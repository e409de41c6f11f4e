import math

import numpy as np
from week07 import least_squares

from autograder import alternative


@alternative("polynomial_features")
def powers_in_loops(x, degree):
    return [[value**power for power in range(1, degree + 1)] for value in x.tolist()]


@alternative("polynomial_features")
def running_product_in_float32(x, degree):
    return np.cumprod(np.tile(np.float32(x), (degree, 1)), axis=0).T


@alternative("radial_features")
def bumps_in_loops(x, centres, width):
    return [[math.exp(-0.5 * ((value - c) / width) ** 2) for c in centres] for value in x]


@alternative("radial_features")
def bump_by_bump_in_float32(x, centres, width):
    gamma = 1 / (2 * width * width)
    return np.stack([np.exp(-gamma * np.square(np.float32(x - c))) for c in centres], axis=1)


@alternative("sigmoid_features")
def steps_in_loops(x, centres, width):
    return [[(1 + math.tanh((value - c) / width / 2)) / 2 for c in centres] for value in x]


@alternative("sigmoid_features")
def lets_numpy_overflow(x, centres, width):
    return 1 / (1 + np.exp((centres - x.reshape(-1, 1)) / width))


@alternative("sigmoid_features")
def clipped_in_float32(x, centres, width):
    z = np.float32(np.subtract.outer(x, centres) / width).clip(-30, 30)
    return np.exp(z) / (1 + np.exp(z))


def eliminate(Phi, y, l2):
    rows = [[*features, 1.0, target] for features, target in zip(Phi.tolist(), y, strict=True)]
    m = Phi.shape[1]
    system = [[sum(r[i] * r[j] for r in rows) for j in range(m + 2)] for i in range(m + 1)]
    for i in range(m):
        system[i][i] += l2
    for i in range(m + 1):
        for k in range(m + 1):
            factor = 0 if k == i else system[k][i] / system[i][i]
            for j in range(m + 2):
                system[k][j] -= factor * system[i][j]
    *w, b = (row[-1] / row[i] for i, row in enumerate(system))
    return w, b


@alternative("least_squares")
def elimination_in_loops(Phi, y):
    return eliminate(Phi, y, 0)


@alternative("least_squares")
def plain_inverse_in_float32(Phi, y):
    A = np.float32(np.c_[np.ones(len(y)), Phi])
    solution = np.linalg.inv(A.T @ A) @ A.T @ np.float32(y)
    return [solution[1:], solution[0]]


@alternative("gaussian_log_likelihood")
def likelihood_in_loops(y_true, y_pred, sigma):
    total = 0.0
    for target, prediction in zip(y_true, y_pred, strict=True):
        total -= math.log(sigma * math.sqrt(math.tau)) + (target - prediction) ** 2 / sigma**2 / 2
    return total


@alternative("gaussian_log_likelihood")
def from_the_mean_squared_error(y_true, y_pred, sigma):
    mse = np.mean(np.float32(y_true - y_pred) ** 2)
    return -len(y_true) / 2 * (mse / sigma**2 + math.log(2 * math.pi) + 2 * math.log(sigma))


@alternative("ridge")
def ridge_in_loops(Phi, y, l2):
    return eliminate(Phi, y, l2)


@alternative("ridge")
def least_squares_on_extra_rows(Phi, y, l2):
    # Mirrored rows cancel in the bias, and together charge l2 for each squared weight.
    extra = math.sqrt(l2 / 2) * np.eye(Phi.shape[1])
    stacked = np.vstack([Phi - Phi.mean(axis=0), extra, -extra])
    w, _ = least_squares(stacked, np.r_[y - y.mean(), np.zeros(2 * len(extra))])
    return w, np.mean(y - Phi @ w)


@alternative("ridge")
def unpenalised_ones_in_float32(Phi, y, l2):
    A = np.float32(np.c_[Phi, np.ones(len(y))])
    penalty = np.diag(np.float32([l2] * Phi.shape[1] + [0]))
    solution = np.linalg.solve(A.T @ A + penalty, A.T @ np.float32(y))
    return solution[:-1], solution[-1]


@alternative("elastic_net")
def bias_as_a_coordinate_in_loops(Phi, y, l1, l2, sweeps):
    n, m = Phi.shape
    rows, w, b = Phi.tolist(), [0.0] * m, 0.0

    def residual(i):
        return y[i] - b - sum(rows[i][k] * w[k] for k in range(m))

    for _ in range(sweeps):
        for j in range(m):
            w[j] = 0.0
            rho = sum(rows[i][j] * residual(i) for i in range(n))
            if abs(rho) > l1:
                w[j] = (rho - math.copysign(l1, rho)) / (sum(row[j] ** 2 for row in rows) + l2)
        b += sum(residual(i) for i in range(n)) / n
    return w, b


@alternative("elastic_net")
def backwards_and_stopping_early(Phi, y, l1, l2, sweeps):
    centred = np.float32(Phi - Phi.mean(axis=0))
    w = np.ones(Phi.shape[1], dtype=np.float32)
    for _ in range(sweeps):
        before = w.copy()
        for j in reversed(range(len(w))):
            column = centred[:, j]
            rho = column @ (y - y.mean() - centred @ w + column * w[j])
            w[j] = np.sign(rho) * max(abs(rho) - l1, 0) / (column @ column + l2)
        if abs(w - before).max() < 1e-5:
            break
    return w, np.mean(y - Phi @ w)
