import numpy as np


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    return x.astype(float)[:, None] ** np.arange(1, degree + 1)


def radial_features(x: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((x[:, None] - centres) ** 2) / (2 * width**2))


def sigmoid_features(x: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    z = (x[:, None] - centres) / width
    return np.exp(-np.logaddexp(0, -z))


def least_squares(Phi: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    means = Phi.mean(axis=0)
    w = np.linalg.lstsq(Phi - means, y, rcond=None)[0]
    return w, float(y.mean() - means @ w)


def gaussian_log_likelihood(y_true: np.ndarray, y_pred: np.ndarray, sigma: float) -> float:
    z = (y_true - y_pred) / sigma
    return float(-0.5 * np.sum(np.log(2 * np.pi * sigma**2) + z**2))


def ridge(Phi: np.ndarray, y: np.ndarray, l2: float) -> tuple[np.ndarray, float]:
    means = Phi.mean(axis=0)
    centred = Phi - means
    w = np.linalg.solve(centred.T @ centred + l2 * np.eye(len(means)), centred.T @ y)
    return w, float(y.mean() - means @ w)


def elastic_net(
    Phi: np.ndarray, y: np.ndarray, l1: float, l2: float, sweeps: int
) -> tuple[np.ndarray, float]:
    means = Phi.mean(axis=0)
    centred = Phi - means
    gram, moments = centred.T @ centred, centred.T @ y
    w = np.zeros(len(means))
    for _ in range(sweeps):
        for j in range(len(w)):
            pull = moments[j] - gram[j] @ w + gram[j, j] * w[j]
            w[j] = (pull - min(max(pull, -l1), l1)) / (gram[j, j] + l2)
    return w, float(y.mean() - means @ w)


overfitting_explanation = """
The training error never rises with the degree, because each polynomial includes all the simpler
ones. The error on new points falls at first, as a straight line is too stiff to follow the wave
(underfitting), and then climbs. With nearly as many weights as points, the curve bends to fit the
noise, which new points do not share, and swings wildly between and beyond the training points
(overfitting).

Those swings need huge weights that almost cancel. Ridge charges for large weights, so it accepts a
slightly worse training fit in return for a smoother curve that depends less on the noise: a little
more bias for much less variance. If the penalty is too large, the weights shrink towards zero, the
curve flattens to the mean of y, and both errors are high: it underfits again. The penalty should
therefore be chosen on validation data.
"""
