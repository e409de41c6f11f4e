"""Week 1: mean squared error and gradient descent.

Replace each `raise NotImplementedError` with your code, then run `autograder check 1`.

Data arrives as numpy arrays, of integers or of floats: `X` is (n, d), with one row for each
example, and `y` is (n,). Both n and d are at least 1. Never round or truncate a result, even when
every input is an integer. You may return a list in place of an array, but shapes matter: (n, 1) is
not (n,).
"""

import numpy as np


def predict(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """The predictions of a linear model: w.x + b for each row x of X.

    X: (n, d) rows.
    w: (d,) weights.
    b: the bias, a number.
    Returns (n,) predictions, even when n is 1.

    >>> predict(np.array([[1, 2], [3, 4], [0, 0]]), np.array([0.5, -1.0]), 2.0)
    array([ 0.5, -0.5,  2. ])
    """
    raise NotImplementedError


def mse(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The mean of the squared residuals. The factor is 1/n, not 1/(2n).

    y_true, y_pred: both (n,).
    Returns one number.

    >>> mse(np.array([2, 3, 7]), np.array([1, 2, 3]))
    6.0
    """
    raise NotImplementedError


def mse_gradient(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> tuple[np.ndarray, float]:
    """The gradient, at (w, b), of the linear model's mean squared error on (X, y).

    The loss is exactly that of `mse`, so the 2 that comes from the square stays in.
    Returns (grad_w, grad_b): grad_w is (d,), even when d is 1, and grad_b is one number.

    >>> mse_gradient(np.array([[1], [2], [3]]), np.array([2, 3, 7]), np.array([1.0]), 0.0)
    (array([-10.]), -4.0)
    """
    raise NotImplementedError


def gradient_descent(
    X: np.ndarray, y: np.ndarray, learning_rate: float, steps: int
) -> tuple[np.ndarray, float]:
    """Fit a linear model by gradient descent on the mean squared error.

    Start with w and b at zero. Each step takes the gradient once, over all of the rows, and moves
    both w and b by `learning_rate` times that gradient, downhill. Use X and y as they are: do not
    rescale them.

    learning_rate: positive.
    steps: 0 or more. Take exactly this many, even if the loss has stopped falling or is rising.
    Returns (w, b) after the last step: w is (d,), even when d is 1, and b is one number.

    >>> gradient_descent(np.array([[1], [2], [3]]), np.array([2, 3, 7]), 0.1, 1)
    (array([1.933]), 0.8)
    """
    raise NotImplementedError
