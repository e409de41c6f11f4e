import numpy as np


def mse(y_true, y_pred):
    """The mean of the squared residuals.

    >>> mse(np.array([1, 2]), np.array([1, 4]))
    2.0
    """
    raise NotImplementedError


def entropy(labels):
    """In bits."""
    raise NotImplementedError


def information_gain(feature, labels):
    """Of splitting on one column, with a branch for each value."""
    raise NotImplementedError
