"""Week 10: support vector machines.

Data arrives as numpy arrays of integers or floats, and is never empty. X is (n, d). y is (n,), with
labels -1 and +1. w is (d,), and b is a number. A row's score is w.x + b. C is positive.
Results are never truncated to whole numbers.
You may return lists in place of arrays, but shapes matter: (n, 1) is not (n,).
"""

import numpy as np


def geometric_margin(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The smallest signed distance from a row to the boundary w.x + b = 0.

    A row's signed distance is its Euclidean distance from the boundary, made negative if the row
    is on the wrong side. So the margin is negative if any row is. w is never all zeros.

    >>> X, y = np.array([[3, 4], [1, 0]]), np.array([1, -1])
    >>> geometric_margin(X, y, np.array([3, 4]), -10)
    1.4
    """
    raise NotImplementedError


def slacks(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """How far each row's y * score falls short of 1, or 0 if it does not: its hinge loss.

    Returns (n,) numbers. Slack is in units of score, not of distance. w may be all zeros.

    >>> slacks(np.array([[4], [1], [2]]), np.array([1, 1, -1]), np.array([0.5]), 0.25)
    array([0.0, 0.25, 2.25])
    """
    raise NotImplementedError


def svm_objective(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float) -> float:
    """Half the sum of the squares of w, plus C times the sum (not the mean) of the slacks.

    The bias is not penalised.

    >>> svm_objective(np.array([[4], [1], [2]]), np.array([1, 1, -1]), np.array([0.5]), 0.25, 2.0)
    5.125
    """
    raise NotImplementedError


def svm_subgradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float
) -> tuple[np.ndarray, float]:
    """The subgradient of svm_objective, for the same arguments.

    Returns (grad_w, grad_b): a (d,) array and a number. A row whose y * score is exactly 1
    contributes nothing. In the tests, y * score is exactly 1 or clearly not.

    >>> X, y = np.array([[4], [1], [2]]), np.array([1, 1, -1])
    >>> svm_subgradient(X, y, np.array([0.5]), 0.25, 2.0)
    (array([2.5]), 0.0)
    """
    raise NotImplementedError


def train_svm(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """Any (w, b) whose svm_objective is at most 5% above the lowest possible.

    Returns a (d,) array and a number. Both labels occur. The classes may overlap, and the best w
    may be all zeros. A subgradient can be exactly zero, even at the start.

    Use any method: only the objective is marked. The one under "Training" in the handout is
    enough. The tests make 10 calls, with at most 24 rows, at most 3 columns, values of about -10
    to 10, and C from 0.02 to 1. They share one time limit, so aim for 0.1 seconds a call or less.

    Here the lowest objective is 0.5, at w = [1.0] and b = -2.0:

    >>> w, b = train_svm(np.array([[1], [3]]), np.array([-1, 1]), 1.0)
    >>> abs(w[0] - 1) < 0.1 and abs(b + 2) < 0.25
    True
    """
    raise NotImplementedError


def rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma * squared Euclidean distance), for each row of A with each row of B.

    A: (n, d). B: (m, d). gamma is positive.

    Returns (n, m), even when n or m is 1. Entry [i, j] is for row i of A and row j of B.

    >>> rbf_kernel(np.array([[0, 0]]), np.array([[0, 0], [1, 1], [0, 2]]), 0.5)
    array([[1.0, 0.3679, 0.1353]])
    """
    raise NotImplementedError


def train_kernel_svm(K: np.ndarray, y: np.ndarray, C: float, epochs: int) -> np.ndarray:
    """The (n,) coefficients alpha of a kernel SVM with no bias, by dual coordinate ascent.

    K: (n, n), any kernel's value for each pair of training rows. It is symmetric and its diagonal
        is positive, but not always 1. Use it as it is.
    epochs >= 0.

    Start with alpha all zeros. In each of exactly `epochs` epochs, visit the rows in order.
    At row i:
    1. Its score is the sum over all j (i included) of alpha[j] * y[j] * K[i, j], with the newest
       values of alpha.
    2. Add (1 - y[i] * score) / K[i, i] to alpha[i].
    3. Clip alpha[i] to the range from 0 to C.

    >>> train_kernel_svm(np.array([[2, 1], [1, 2]]), np.array([1, -1]), 0.6, 1)
    array([0.5, 0.6])
    """
    raise NotImplementedError
