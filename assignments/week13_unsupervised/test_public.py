import numpy as np

from autograder import as_array, exercise, expect, repeat


@exercise("assign_clusters")
def test_nearest(compare):
    """Rows in the plane, then a tie."""
    compare(np.array([[0, 0], [5, -3]]), np.array([[3, 0], [2, 2], [4, -4]]))
    compare(np.array([[1], [4]]), np.array([[0], [2]]))


@exercise("update_centres")
def test_means(compare):
    """Two clusters of integers, then an empty cluster."""
    X = np.array([[0, 2], [1, 5], [8, 9]])
    compare(X, np.array([0, 0, 1]), np.array([[0, 2], [8, 9]]))
    compare(X, np.array([2, 2, 0]), np.array([[7.0, 7.0], [3.0, 4.0], [1.0, 1.0]]))


@exercise("kmeans")
def test_single_runs(student, rng):
    """Rows on which every start leads to the same centres."""
    for values, expected in (([0, 1, 10, 11], [0.5, 10.5]), ([1, 2, 4, 8], [1.0, 2.0, 4.0, 8.0])):
        k = len(expected)
        for centres in repeat(student.kmeans, 20, np.array(values)[:, None], k, 1, rng):
            expect(np.sort(as_array(centres, (k, 1))[:, 0]), expected, what="sorted(centres)")


@exercise("kmeans")
def test_best_run(student, rng):
    """Only some starts reach the lowest inertia."""
    X = np.array([[0.0], [2.0], [20.0], [22.0], [48.0]])
    for centres in repeat(student.kmeans, 10, X, 2, 40, rng):
        expect(np.sort(as_array(centres, (2, 1))[:, 0]), [11.0, 48.0], what="sorted(centres)")


@exercise("kde_log_density")
def test_density(compare):
    """One feature, two features, and a row far from the data."""
    compare(np.array([[0.0], [1.0]]), np.array([[0.0], [2.0]]), 2.0)
    compare(np.array([[0.0, 1.0], [60.0, 0.0]]), np.array([[0.0, 0.0], [1.0, 2.0]]), 0.5)


@exercise("kde_sample")
def test_draws(student, rng):
    """Draws around two distant rows."""
    data = np.array([[0, 0], [100, 100]])
    draws = as_array(student.kde_sample(data, 2.0, 2000, rng), (2000, 2))
    high = draws[:, 0] > 50
    assert 0.4 < high.mean() < 0.6 and 0.4 < np.mean(high[1:] == high[:-1]) < 0.6, (
        "Your draws do not choose between the two rows as a coin would. Choose afresh for each."
    )
    noise = draws - 100 * high[:, None]
    assert 1.8 < noise.std() < 2.2, (
        f"Your noise has standard deviation {noise.std():.2f}. It should be normal, and its "
        "standard deviation should be the bandwidth, 2."
    )
    assert abs(np.mean(noise[:, 0] * noise[:, 1])) < 1, (
        "The noise in one feature follows that in the other. Draw a value for each feature."
    )


@exercise("is_novel")
def test_threshold(compare):
    """Five held-out rows set the threshold."""
    data, held_out = np.array([[0.0], [1.0]]), np.array([[0.5], [1.5], [2.0], [3.0], [5.0]])
    compare(np.array([[0.4], [2.5], [3.5], [4.5], [6.0], [7.0]]), data, held_out, 1.0, 0.25)


def fit(rows, labels):
    """Splits at 10: 0.75 sure of values 1 or less above a training row, and otherwise unsure."""
    known = np.ravel(rows).tolist()

    def model(new):
        """The probabilities of the lower label and the higher one."""
        table = []
        for value in np.ravel(new):
            near = any(0 <= value - other <= 1 for other in known)
            lower = (0.75 if value < 10 else 0.25) if near else 0.5
            table.append([lower, 1 - lower])
        return np.reshape(table, (-1, 2))

    return model


@exercise("self_train")
def test_rounds(compare):
    """Labels spread one step in each round."""
    X, y = np.array([[0.0], [10.0]]), np.array([3, 7])
    unlabelled = np.array([[1.0], [6.0], [11.0], [2.0], [3.0]])
    compare(fit, X, y, unlabelled, 0.7, 2)
    compare(fit, X, y, unlabelled, 0.75, 5)


def fit_fickle(rows, labels):
    """Sure that values under 5 have the lower label, until it has three rows: then the higher."""

    def model(new):
        """The probabilities of the lower label and the higher one."""
        lower = np.where(np.ravel(new) < 5, 0.9 if len(rows) < 3 else 0.1, 0.5)
        return np.column_stack([lower, 1 - lower])

    return model


@exercise("self_train")
def test_labels_are_kept(compare):
    """A row keeps its label when a later model disagrees."""
    X, y = np.array([[0.0], [10.0]]), np.array([3, 7])
    compare(fit_fickle, X, y, np.array([[1.0], [6.0]]), 0.8, 3)
