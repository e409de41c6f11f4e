import numpy as np

from autograder import exercise


@exercise("standardise")
def test_standardise_new_rows(compare):
    """New rows are measured against the training rows."""
    compare(np.array([[1.0, 10.0], [5.0, 30.0]]), np.array([[4.0, 50.0], [0.0, 25.0]]))


@exercise("standardise")
def test_standardise_constant_column(compare):
    """Whole numbers, and a column that never varies in training."""
    compare(np.array([[1, 7], [5, 7]]), np.array([[4, 7], [0, 10]]))


@exercise("fill_missing")
def test_fill_gaps(compare):
    """Gaps in the training rows and in the new ones."""
    X_train = np.array([[1.0, np.nan], [2.0, 4.0], [9.0, 5.0]])
    compare(X_train, np.array([[np.nan, 0.0], [7.0, np.nan]]))


@exercise("fill_missing")
def test_fill_empty_column(compare):
    """A training column with no values."""
    compare(np.array([[np.nan, 3.0], [np.nan, 6.0]]), np.array([[np.nan, np.nan]]))


@exercise("select_features")
def test_select_strongest(compare):
    """A falling column, and one with large units."""
    X = np.array([[1, 200, 4], [3, 100, 3], [2, 400, 2], [4, 300, 1]])
    compare(X, np.array([1, 2, 3, 4]), 2)


@exercise("select_features")
def test_select_constant_column(compare):
    """A constant column is the weakest."""
    compare(np.array([[1, 5], [3, 5], [2, 5]]), np.array([1, 2, 3]), 1)


@exercise("add_products")
def test_products(compare):
    """Two, three and four columns."""
    compare(np.array([[2, 3], [4, -1]]))
    compare(np.array([[2.0, 3.0, 0.5]]))
    compare(np.array([[2, 3, 5, 7]]))


@exercise("augment_images")
def test_augment(compare):
    """One image, then two."""
    compare(np.array([[[1, 2], [3, 4]]]), np.array([7]))
    compare(np.array([[[1, 2, 3], [4, 5, 6]], [[0, 9, 0], [8, 0, 7]]]), np.array(["a", "b"]))


@exercise("nearest_neighbours")
def test_neighbours_in_the_plane(compare):
    """Distance is measured in a straight line."""
    compare(np.array([[0, 3], [2, 2], [5, 5]]), np.array([[0, 0], [5, 4]]), 2)


@exercise("nearest_neighbours")
def test_neighbours_at_equal_distances(compare):
    """The lower index comes first."""
    compare(np.array([[9], [4], [6], [4], [5], [6], [4], [5]]), np.array([[5]]), 6)


@exercise("knn_predict")
def test_majority(compare):
    """Two neighbours outvote the nearest."""
    compare(np.array([[0], [3], [4], [9]]), np.array([5, -2, -2, 5]), np.array([[1]]), 3)


@exercise("knn_predict")
def test_tied_vote(compare):
    """A tie goes to the smallest label."""
    compare(np.array([[0], [4], [6]]), np.array(["cat", "dog", "dog"]), np.array([[3], [7]]), 2)
