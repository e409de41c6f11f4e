"""Week 9: probabilistic classifiers.

Data arrives as numpy arrays of integers or floats, and is never empty. Labels are 0 and 1.
Logarithms are natural. Results are never truncated to whole numbers.
You may return lists in place of arrays, but shapes matter: (n, 1) is not (n,).
"""

import numpy as np


def bayes_rule(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """The probability of each of K hypotheses, after one observation.

    prior: (K,) probabilities that sum to 1. Some may be 0.
    likelihood: (K,), the probability of the observation under each hypothesis. These need not sum
        to 1. Some may be 0, and all may be as small as 1e-20.

    Returns (K,) probabilities that sum to 1. At least one hypothesis has both a positive prior
    and a positive likelihood.

    >>> bayes_rule(np.array([0.8, 0.2]), np.array([0.05, 0.6]))
    array([0.25, 0.75])
    """
    raise NotImplementedError


def fit_naive_bayes(
    counts: np.ndarray, y: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """The parameters of a multinomial naive Bayes spam filter.

    counts: (n, V) integers: how often each of V words occurs in each of n messages.
    y: (n,) integers, 0 for ham and 1 for spam. Both occur.
    alpha: positive. It is added to each class's total count of each word, even an unused word.

    Returns (prior, word_probabilities): probabilities, not their logarithms.
    prior: (2,), the share of the messages that are ham, then spam. It is not smoothed.
    word_probabilities: (2, V), P(word | class). Row 0 is ham, row 1 is spam, and each sums to 1.

    >>> counts = np.array([[0, 2, 1], [0, 3, 1], [2, 0, 0]])
    >>> prior, word_probabilities = fit_naive_bayes(counts, np.array([0, 0, 1]), 1.0)
    >>> prior
    array([0.6667, 0.3333])
    >>> word_probabilities
    array([[0.1, 0.6, 0.3], [0.6, 0.2, 0.2]])
    """
    raise NotImplementedError


def spam_probability(
    counts: np.ndarray, prior: np.ndarray, word_probabilities: np.ndarray
) -> np.ndarray:
    """The probability that each message is spam, under multinomial naive Bayes.

    counts: (m, V) integers. A message may have no words at all, or many thousands.
    prior: (2,), and word_probabilities: (2, V), as fit_naive_bayes returns them. All are positive.

    Returns (m,) probabilities, never NaN. For a long message, a product of word probabilities
    underflows to 0, and the logarithms of the two products may be thousands apart.

    >>> word_probabilities = np.array([[0.1, 0.6, 0.3], [0.6, 0.2, 0.2]])
    >>> counts = np.array([[1, 1, 0], [0, 0, 0]])
    >>> spam_probability(counts, np.array([0.75, 0.25]), word_probabilities)
    array([0.4, 0.25])
    """
    raise NotImplementedError


def log_loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, l2: float) -> float:
    """The mean log loss of logistic regression, plus (l2 / 2) times the sum of the squares of w.

    X: (n, d). y: (n,) zeros and ones. w: (d,). l2 >= 0.

    The model says P(y = 1) = sigmoid(score), where score = w.x + b. A row's loss is minus the log
    of the probability given to its true label. The penalty is not divided by n, and leaves out b.

    Scores can reach +-1000, and the result must still be right: a row with label 0 and score 1000
    has loss 1000. So do not clip the probabilities.

    >>> log_loss(np.array([[1.0], [0.5]]), np.array([1, 0]), np.array([2.0]), -1.0, 0.1)
    0.7032
    """
    raise NotImplementedError


def log_loss_gradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, l2: float
) -> tuple[np.ndarray, float]:
    """The gradient of log_loss, penalty included, for the same arguments.

    Returns (grad_w, grad_b): a (d,) array and a number. Scores can reach +-1000, and the result
    must still be right. An overflow warning from numpy costs nothing; NaN or an exception does.

    >>> X, y = np.array([[1.0], [0.5]]), np.array([1, 0])
    >>> log_loss_gradient(X, y, np.array([2.0]), -1.0, 0.1)
    (array([0.1905]), 0.1155)
    """
    raise NotImplementedError


def train_logistic(
    X: np.ndarray, y: np.ndarray, l2: float, learning_rate: float, steps: int
) -> tuple[np.ndarray, float]:
    """Logistic regression, fitted by gradient descent on log_loss.

    X: (n, d). y: (n,) zeros and ones. l2 >= 0. steps >= 0.

    Returns (w, b), a (d,) array and a number, after exactly `steps` steps from zeros. Each step
    takes the gradient once, on all the rows, and moves both w and b against it.

    >>> train_logistic(np.array([[2], [0], [4]]), np.array([1, 0, 1]), 0.1, 0.6, 1)
    (array([0.6]), 0.1)
    """
    raise NotImplementedError


def model_average(
    prior: np.ndarray, p_train: np.ndarray, y: np.ndarray, p_new: np.ndarray
) -> np.ndarray:
    """P(y = 1) for each new row, averaged over M models by their posterior probabilities.

    prior: (M,) positive probabilities that sum to 1: the belief in each model before seeing y.
    p_train: (M, n), each model's P(y = 1) for each training row, strictly between 0 and 1.
    y: (n,) zeros and ones: the labels that the training rows really had.
    p_new: (M, m), each model's P(y = 1) for each new row.

    Returns (m,) probabilities. A model's likelihood is the product, over the training rows, of
    the probability that it gave to the true label. With n in the thousands that product underflows
    to 0, and one model's log likelihood may be thousands below another's. The result must still
    be right.

    >>> p_train, y = np.array([[0.9, 0.6], [0.3, 0.6]]), np.array([1, 0])
    >>> model_average(np.array([0.5, 0.5]), p_train, y, np.array([[0.8], [0.4]]))
    array([0.7])
    """
    raise NotImplementedError
