"""Week 8: features and neighbours.

Tables are numpy arrays with a row for each example and a column for each feature. They hold
integers or floats, and are never empty. Results are never truncated to whole numbers.
You may return lists in place of arrays, but shapes matter: (n, 1) is not (n,).
"""

import numpy as np


def standardise(X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
    """X with each column centred and scaled by the statistics of that column of X_train.

    X_train: (n, d). X: (m, d), which may be the training rows again, or new ones.

    Returns (m, d): subtract the training mean, then divide by the training standard deviation
    (the one with 1/n, not 1/(n - 1)). Where a column of X_train is constant, subtract its mean
    and do not divide. In the tests, such a column's standard deviation comes out as exactly 0.

    >>> standardise(np.array([[1, 7], [5, 7]]), np.array([[4, 7], [9, 10]]))
    array([[0.5, 0.0], [3.0, 3.0]])
    """
    raise NotImplementedError


def fill_missing(X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
    """X with each missing value replaced by the median of that column of X_train.

    X_train: (n, d) floats. X: (m, d) floats. In both, NaN marks a missing value; zero does not.

    Returns (m, d), with every other value as it was. The median is of the values that are present.
    With an even number of them it is halfway between the middle two. Where a column of X_train
    has no value at all, fill with 0.

    >>> X_train = np.array([[1.0, np.nan], [2.0, 4.0], [9.0, 5.0]])
    >>> fill_missing(X_train, np.array([[np.nan, 0.0], [7.0, np.nan]]))
    array([[2.0, 0.0], [7.0, 4.5]])
    """
    raise NotImplementedError


def select_features(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """The indices of the k columns most strongly correlated with y, strongest first.

    X: (n, d). y: (n,) numbers, not all equal. 1 <= k <= d.

    Returns (k,) integers. A column's strength is the absolute value of its Pearson correlation
    with y. A constant column has strength 0. No two strengths are equal in the tests.

    >>> X = np.array([[1, 5, 3], [3, 5, 2], [2, 5, 1]])
    >>> select_features(X, np.array([10, 20, 30]), 2)
    array([2, 0])
    """
    raise NotImplementedError


def add_products(X: np.ndarray) -> np.ndarray:
    """X, followed by a new column for the product of each pair of different columns.

    X: (n, d), with d >= 1.

    Returns (n, d + d(d - 1)/2). The pairs (i, j) have i < j, and are ordered by i and then by j:
    with four columns, (0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3).

    >>> add_products(np.array([[2, 3, 5]]))
    array([[2, 3, 5, 6, 10, 15]])
    """
    raise NotImplementedError


def augment_images(images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Five times the training set: the images, and copies moved by one pixel in each direction.

    images: (n, height, width) numbers. Row 0 is the top and column 0 is the left.
    labels: (n,) integers or strings.

    Returns (new_images, new_labels), of shapes (5n, height, width) and (5n,). First come all n
    originals, then all n moved up, then down, then left, then right, each block in the original
    order. Pixels that move off the edge are lost, and the gap is filled with 0. A copy has the
    label of its original.

    >>> new_images, new_labels = augment_images(np.array([[[1, 2], [3, 4]]]), np.array([7]))
    >>> new_images[1]  # moved up
    array([[3, 4], [0, 0]])
    >>> new_images[4]  # moved right
    array([[0, 1], [0, 3]])
    >>> new_labels
    array([7, 7, 7, 7, 7])
    """
    raise NotImplementedError


def nearest_neighbours(X_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """For each row of X, the indices of the k nearest rows of X_train, nearest first.

    X_train: (n, d). X: (m, d). 1 <= k <= n.

    Returns (m, k) integers, even when m or k is 1. Distance is Euclidean, on the columns as they
    are given: do not standardise them here. A row at distance 0 counts like any other. Among rows
    at the same distance, the lower index comes first (np.argsort promises that only with
    kind="stable"). Tested distances are exactly equal, on whole numbers, or clearly different.

    >>> nearest_neighbours(np.array([[0], [4], [6]]), np.array([[5], [1]]), 2)
    array([[1, 2], [0, 1]])
    """
    raise NotImplementedError


def knn_predict(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """For each row of X, the most common label among its k nearest rows of X_train.

    X_train: (n, d). y_train: (n,) integers of any sign, or strings. X: (m, d). 1 <= k <= n.

    Returns (m,) labels. The neighbours are those of nearest_neighbours, and each has one vote.
    If several labels share the most votes, the smallest of them wins (by Python's <).

    >>> X_train, y_train = np.array([[0], [4], [6]]), np.array(["cat", "dog", "dog"])
    >>> knn_predict(X_train, y_train, np.array([[3], [7]]), 2)
    array(['cat', 'dog'])
    """
    raise NotImplementedError
