import numpy as np

from autograder import Sketch, as_array, as_list, datasets, exercise, picture


def measurements(rng, n, d):
    """Columns on different scales, each spread out, so that its deviation is well away from 0."""
    ranks = rng.permuted(np.tile(np.arange(n)[:, None], d), axis=0)
    return ((ranks + rng.uniform(0, 0.5, (n, d))) * np.arange(2, d + 2) - n).round(2)


@exercise("standardise", points=1)
def test_training_rows(compare, rng):
    """The training rows themselves."""
    for n, d in [(2, 1), (3, 2), (4, 4), (30, 5)]:
        X = measurements(rng, n, d)
        compare(X, X.copy())


@exercise("standardise", points=1)
def test_new_rows(compare, rng):
    """New rows, in any units, scaled by the training statistics alone."""
    for n, m, d in [(2, 1, 1), (3, 2, 2), (20, 7, 4)]:
        compare(measurements(rng, n, d), datasets.numbers(rng, m, d, low=10, high=30))
    X_train = np.array([[-2e-4, 3e6, -1.0], [4e-4, 1e6, 2.0], [-2e-4, 8e6, -1.0]])
    compare(X_train, np.array([[1e-3, -2e6, 900.0], [0.0, 0.0, 0.0]]))


@exercise("standardise", points=0.5)
def test_integer_tables(compare, rng):
    """Whole numbers give fractional results."""
    compare(np.array([[1], [2], [4]]), np.array([[3]]))
    compare(measurements(rng, 9, 3).astype(int), rng.integers(-9, 10, (4, 3)))
    compare(np.array([[1], [2], [4]]), np.array([[0.5]]))
    compare(np.array([[0.25], [0.75]]), np.array([[3], [-1]]))
    compare(np.array([[0.5], [2.0]]), np.array([[3]]))


@exercise("standardise", points=0.5)
def test_constant_column(compare, rng):
    """A column that is constant in training is only centred."""
    compare(np.array([[2.0], [2.0]]), np.array([[5.0]]))
    compare(np.array([[0.0, -1.5]]), np.array([[2.0, 1.0]]))
    X_train = measurements(rng, 8, 3)
    X_train[:, 1] = rng.integers(4, 9)
    compare(X_train, datasets.numbers(rng, 3, 3))
    compare(np.array([[-3, 1], [-3, 2]]), np.array([[-3, 0], [4, 2]]))


def skewed(rng, n, d):
    return (rng.exponential(5, (n, d)) + 1).round(2)


def with_gaps(rng, X, gaps):
    """X with `gaps` values missing from every column."""
    return np.where(rng.random(X.shape).argsort(axis=0) < gaps, np.nan, X)


@exercise("fill_missing", points=1)
def test_complete_training_rows(compare, rng):
    """Gaps in the new rows take the training median."""
    compare(np.array([[1.0], [2.0], [9.0]]), np.array([[np.nan], [5.0]]))
    for n, m, d in [(3, 2, 2), (4, 4, 4), (21, 6, 3)]:
        compare(skewed(rng, n, d), with_gaps(rng, datasets.numbers(rng, m, d), m // 2))
    X_train = np.array([[-4, 1e6, 0.001], [-4, 9e6, 0.002], [-4, 2e6, 0.004], [7, 3e6, 0.0001]])
    compare(X_train, np.array([[np.nan] * 3, [-1, -999, 1e-4]]))
    compare(X_train, np.array([[0.0, 2.5, -1.0]]))


@exercise("fill_missing", points=1.5)
def test_gaps_in_training_rows(compare, rng):
    """The training rows have gaps too, and a zero is not a gap."""
    compare(np.array([[0.0], [np.nan], [3.0]]), np.array([[np.nan], [0.0]]))
    for n, gaps in [(4, 3), (6, 2), (20, 5)]:
        compare(with_gaps(rng, skewed(rng, n, 3), gaps), with_gaps(rng, skewed(rng, 4, 3), 2))
    compare(np.array([[-1.0, np.nan], [np.nan, np.nan], [0.0, -3.0]]), np.full((1, 2), np.nan))


@exercise("fill_missing", points=0.5)
def test_column_without_values(compare, rng):
    """A training column with no values at all."""
    compare(np.array([[np.nan, 3.0]]), np.array([[np.nan, np.nan]]))
    X_train = skewed(rng, 5, 3)
    X_train[:, rng.integers(3)] = np.nan
    compare(X_train, with_gaps(rng, skewed(rng, 4, 3), 2))


def correlated(rng, n, correlations, scales=3):
    """`(X, y)` whose columns have these correlations with y, in a random order."""
    d = len(correlations)
    basis = datasets.uncorrelated(rng, n, d + 1)
    signal, noise, r = basis[:, 0], basis[:, 1:], np.array(correlations)
    X = (np.outer(signal, r) + noise * np.sqrt(1 - r**2)) * scales + rng.uniform(-20, 20, d)
    return rng.permutation(X, axis=1).round(2), (3 * signal + 10).round(2)


@exercise("select_features", points=1)
def test_strongest_first(compare, rng):
    """The k strongest columns, in order."""
    compare(np.array([[1, 1], [3, 2], [2, 3]]), np.array([1, 2, 3]), 2)
    for k in (1, 3, 5):
        compare(*correlated(rng, 12, [0.9, 0.7, 0.5, 0.3, 0.1]), k)
    compare(*correlated(rng, 16, np.linspace(0.05, 0.95, 12)), 12)
    # Column 0 rises whenever y does, but column 1 is nearer to a straight line.
    compare(np.array([[1, 2], [2, 1], [3, 5], [40, 7]]), np.array([1, 2, 3, 4]), 1)
    # The strengths are 0.9971, 0.9993 and 0.9983.
    compare(np.array([[0, 0, 0], [13, 16, 27], [30, 30, 60]]), np.array([0, 1, 2]), 3)


@exercise("select_features", points=1)
def test_negative_correlations(compare, rng):
    """A column that falls as y rises is just as strong."""
    compare(np.array([[1, 3], [3, 2], [2, 1]]), np.array([1, 2, 3]), 1)
    compare(*correlated(rng, 20, [-0.9, 0.7, -0.5, 0.3, -0.1]), 4)
    compare(np.array([[-2.5], [0.0]]), np.array([-1, 1]), 1)
    compare(np.array([[2, 1], [1, 2], [3, 4]]), np.array([-2, 0, 3]), 1)


@exercise("select_features", points=0.5)
def test_units(compare, rng):
    """A column's units make no difference."""
    compare(np.array([[100, 1], [300, 2], [200, 3]]), np.array([1, 2, 3]), 1)
    compare(*correlated(rng, 15, [0.9, 0.7, 0.5, 0.3], scales=[1, 100, 5, 400]), 3)
    X = np.array([[1e6, 1e-4, 2], [3e6, 2e-4, 1], [2e6, 3e-4, 4]])
    compare(X, np.array([-0.03, -0.02, -0.01]), 3)


@exercise("select_features", points=0.5)
def test_constant_feature(compare, rng):
    """A constant column has strength 0."""
    compare(np.array([[5, 1], [5, 3], [5, 2]]), np.array([1, 2, 3]), 1)
    X, y = correlated(rng, 8, [0.8, 0.4, 0.1])
    compare(np.insert(X, rng.integers(4), 2.0, axis=1), y, 4)
    compare(np.array([[0, 1, 3], [0, 3, 2], [0, 2, 1]]), np.array([1, 2, 3]), 3)


@exercise("add_products", points=1)
def test_few_columns(compare, rng):
    """One, two and three columns, of any size."""
    compare(np.array([[2, 3]]))
    for n, d in [(2, 2), (3, 1), (4, 3)]:
        compare(datasets.nonzero_numbers(rng, n, d))
    for X in datasets.awkward(rng, 3, 2)[:3]:
        compare(X)
    compare(np.array([[2**17, -(2**18)]]))
    compare(np.array([[2, 2, 0], [3, 3, 0]]))
    compare.within(atol=0)(datasets.tiny(rng, 1, 2))


@exercise("add_products", points=1)
def test_order_of_pairs(compare, rng):
    """With more columns, the pairs are ordered by i and then by j."""
    compare(np.array([[2, 3, 5, 7]]))
    compare(datasets.nonzero_numbers(rng, 5, 6))
    compare(np.arange(1, 13)[None])


@exercise("augment_images", points=1)
def test_four_directions(compare, rng):
    """One image with an empty border moves up, down, left and right."""
    for size in (1, 2):
        image = np.pad(rng.integers(1, 10, (size, size)), 1)
        compare(image[None], rng.integers(1, 10, 1))


@exercise("augment_images", points=1)
def test_edges(compare, rng):
    """Pixels fall off the edge and zeros come in, whatever the image's shape."""
    for height, width in [(2, 2), (1, 3), (4, 3), (3, 1), (1, 1)]:
        compare(datasets.nonzero_numbers(rng, 1, height, width), rng.integers(1, 10, 1))
    compare(np.array([[[300, -2], [70_000, 0]]]), np.array([0]))
    compare(np.array([[[0.00125, 0.5]]]), np.array([1]))


@exercise("augment_images", points=1)
def test_several_images(compare, rng):
    """Several images come in five blocks, and keep their labels."""
    for n, classes in [(2, [3, -8]), (4, ["seven", "one", "four"])]:
        images = np.pad(rng.integers(1, 10, (n, 1, n - 1)), ((0, 0), (1, 1), (1, 1)))
        compare(images, datasets.labels(rng, n, classes))
    # Nothing may spill from one image into the next, and blank or equal images still count.
    images = np.arange(12).repeat(4).reshape(12, 2, 2) % 5
    compare(images, datasets.labels(rng, 12, datasets.NUMBER_LABELS))


@picture("augment_images", "An L-shaped image, then moved up, down, left and right")
def five_copies(answer, rng):
    image = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 0]])
    copies = as_array(as_list(answer.augment_images(image[None], np.array([1])), 2)[0], (5, 4, 4))
    names = {0: "background", 1: "ink"}
    rows = [[names.get(v, v) for copy in copies for v in (*copy[r], None)][:-1] for r in range(4)]
    return Sketch().cells(rows)


def clear_queries(rng, X_train, m, k):
    """`m` rows whose k + 1 nearest training rows are all at clearly different distances."""
    candidates = datasets.numbers(rng, 20 * m, X_train.shape[1])
    squared = np.sort(((candidates[:, None] - X_train) ** 2).sum(axis=2))[:, : k + 1]
    return candidates[np.argsort(-np.diff(squared).min(axis=1))[:m]]


def scattered(rng, n, d):
    """Rows that differ in every column, so that no two are in the same place."""
    return rng.permuted(np.tile(np.linspace(-3, 3, n)[:, None], d), axis=0).round(2)


@exercise("nearest_neighbours", points=1)
def test_nearest_row(compare, rng):
    """The single nearest row, by Euclidean distance, on any scale."""
    compare(np.array([[0, 3], [2, 2]]), np.array([[0, 0]]), 1)
    for n, m, d in [(3, 2, 1), (6, 6, 2), (25, 8, 5)]:
        X_train = scattered(rng, n, d) * np.arange(1, d + 1)
        compare(X_train.round(2), clear_queries(rng, X_train, m, 1), 1)
    for scale in (1e6, 1e-3):
        compare(np.array([[5, 0], [0, 3], [2, 2]]) * scale, np.zeros((1, 2)), 1)
    compare(np.array([[0], [1]]), np.array([[0.75], [0.25]]), 1)
    compare(np.array([[0.75], [-0.25]]), np.array([[0]]), 1)
    compare(np.array([[4, 5]]), np.array([[0, 0], [4, 5]]), 1)


@exercise("nearest_neighbours", points=1.5)
def test_nearest_first(compare, rng):
    """Several neighbours in order, from distance 0 up to the whole training set."""
    compare(np.array([[7], [1], [3]]), np.array([[3]]), 3)
    for n, m, d, k in [(4, 2, 2, 2), (5, 3, 3, 5), (30, 8, 4, 6)]:
        X_train = scattered(rng, n, d)
        compare(X_train, clear_queries(rng, X_train, m, k), k)
    X = np.array([[0, 0], [1, 1], [1, 0], [5, 3]]) * [2, 1]
    compare(X, X.copy(), 2)
    compare(np.array([[3, 2], [3, 1], [3, 0]]), np.array([[0, 0]]), 3)
    compare(np.array([[9e6], [-4e6], [2e6]]), np.array([[0.0]]), 3)


@exercise("nearest_neighbours", points=0.5)
def test_equal_distances(compare, rng):
    """At equal distances, the lower index comes first."""
    compare(np.array([[4], [6]]), np.array([[5]]), 2)
    # In a 3 by 3 grid, equal distances are mirror images, so every formula rounds them alike.
    for n, k in [(8, 5), (40, 25)]:
        compare(rng.integers(3, size=(n, 2)), rng.integers(3, size=(2, 2)), k)
    compare(np.array([[7], [2], [2], [2]]), np.array([[2]]), 2)


def voting_case(rng, n, d, classes, k):
    X_train = scattered(rng, n, d)
    return X_train, datasets.labels(rng, n, classes), clear_queries(rng, X_train, 8, k), k


@exercise("knn_predict", points=1)
def test_majority_of_two_classes(compare, rng):
    """The majority of the k neighbours wins, not the nearest."""
    compare(np.array([[0], [3], [4]]), np.array([0, 1, 1]), np.array([[1]]), 3)
    for n, d, k in [(5, 1, 1), (12, 2, 3), (30, 4, 7)]:
        compare(*voting_case(rng, n, d, [0, 1], k))
    # Even a row at distance 0 has only one vote, and the columns count in their own units.
    compare(np.array([[0], [3e6], [4e6]]), np.array([1, 0, 0]), np.array([[0]]), 3)
    compare(np.array([[0, 0], [100, 1]]), np.array([0, 1]), np.array([[40, 1]]), 1)
    compare(np.arange(13)[:, None], np.repeat([0, 1], [6, 7]), np.array([[0]]), 13)
    compare(np.array([[6], [4], [9]]), np.array([1, 0, 0]), np.array([[5]]), 1)


@exercise("knn_predict", points=1)
def test_any_labels(compare, rng):
    """Labels may be strings, or integers of any sign."""
    for classes in ([7, -3], ["spruce", "oak"]):
        compare(np.array([[0], [4]]), np.array(classes), np.array([[1], [3]]), 1)
        compare(*voting_case(rng, 15, 3, classes, 5))
    y_train = np.array(["ant", "anteater"])
    compare(np.array([[0], [1]]), y_train, np.array([[0.25], [0.75]]), 1)


@exercise("knn_predict", points=1)
def test_tied_votes(compare, rng):
    """Many classes; a tied vote goes to the smallest of the tied labels."""
    compare(np.array([[0], [4]]), np.array([2, 1]), np.array([[1], [3]]), 2)
    compare(np.arange(5)[:, None], np.array([0, 2, 1, 2, 1]), np.array([[-1]]), 5)
    for k in (2, 3, 6):
        compare(*voting_case(rng, 20, 2, range(4), k))
    for classes in ([10, 9], [0, -4], [-1, -2], ["fly", "anteater"], ["9", "10"]):
        compare(np.array([[0], [4]]), np.array(classes), np.array([[1]]), 2)


@picture("knn_predict", "The regions of three classes, with k = 4")
def regions(answer, rng):
    X, y = datasets.blobs(rng, 30, 2, [2, 5, 9], spread=1.8)

    def predict(grid):
        return as_array(answer.knn_predict(X, y, grid, 4), (len(grid),), dtype=int)

    return Sketch().regions(predict, X).points(X, y)
