import numpy as np

from autograder import as_array, as_dict, exercise, expect
from autograder.properties import advice

ROWS = np.eye(3)
LABELS = np.array(["fly", "ant", "bee"])


def fit_binary(X, t):
    """On the rows of np.eye(3), its scorer repeats the targets, with 0 for a row left out."""
    targets = as_array(t, (len(X),), what="the t that you gave to fit_binary", dtype=object)
    assert set(targets) == {-1, 1}, f"fit_binary needs -1 and +1, not {targets.tolist()}."
    weights = targets.astype(float) @ as_array(X, (None, 3), what="the X for fit_binary")
    return lambda rows: rows @ weights


def check_targets(result, expected):
    scorers = as_dict(result)
    assert set(scorers) == set(expected), f"Your keys should be exactly {list(expected)}."
    for key, targets in expected.items():
        with advice(f"Your scorer for {key!r} was trained on these targets; 0 is a row left out."):
            expect(scorers[key](ROWS), targets, what="targets")


def column_0(rows):
    """Returns rows[:, 0]."""
    return as_array(rows, (None, 3), what="the rows that you gave to a scorer")[:, 0]


def column_1(rows):
    """Returns rows[:, 1]."""
    return as_array(rows, (None, 3), what="the rows that you gave to a scorer")[:, 1]


def column_2(rows):
    """Returns rows[:, 2]."""
    return as_array(rows, (None, 3), what="the rows that you gave to a scorer")[:, 2]


@exercise("one_hot")
def test_one_hot(compare):
    """Unsorted classes, one of them absent."""
    compare(np.array([7, 3]), np.array([7, 5, 3]))
    compare(LABELS, np.array(["bee", "fly", "ant"]))


@exercise("fit_one_vs_rest")
def test_fit_one_vs_rest(student):
    """Each label is +1 against all the others."""
    expected = {"ant": [-1, 1, -1], "bee": [-1, -1, 1], "fly": [1, -1, -1]}
    check_targets(student.fit_one_vs_rest(fit_binary, ROWS, LABELS), expected)
    expected = {3: [-1, 1, -1], 7: [1, -1, 1]}
    check_targets(student.fit_one_vs_rest(fit_binary, ROWS, np.array([7, 3, 7])), expected)


@exercise("predict_one_vs_rest")
def test_predict_one_vs_rest(compare):
    """Positive, negative and tied scores."""
    scorers = {7: column_0, 3: column_1, 5: column_2}
    compare(scorers, np.array([[2, 1, -4], [-2, -3, -1], [1, 0, 1]]))


@exercise("fit_one_vs_one")
def test_fit_one_vs_one(student):
    """Each pair sees its own rows alone, with the smaller label as +1."""
    expected = {("ant", "bee"): [0, 1, -1], ("ant", "fly"): [-1, 1, 0], ("bee", "fly"): [-1, 0, 1]}
    check_targets(student.fit_one_vs_one(fit_binary, ROWS, LABELS), expected)


@exercise("predict_one_vs_one")
def test_predict_one_vs_one(compare):
    """Narrow wins, scores of zero and a three-way tie."""
    scorers = {(5, 7): column_0, (3, 7): column_1, (3, 5): column_2}
    compare(scorers, np.array([[8, 1, 1], [0, 0, 0], [1, -1, 1], [-1, -1, 1]]))


@exercise("fit_least_squares")
def test_fit_least_squares(compare):
    """Two features and three unsorted classes."""
    X = np.array([[0, 0], [1, 0], [0, 2], [2, 1]])
    compare(X, np.array([3, 7, 5, 7]), np.array([7, 3, 5]))


@exercise("predict_least_squares")
def test_predict_least_squares(compare):
    """The bias counts, and the middle row is a tie."""
    W, b = np.array([[1.0, -1.0]]), np.array([0.0, 4.0])
    compare(np.array([[1], [2], [3]]), W, b, np.array(["fly", "ant"]))
