from itertools import combinations

import numpy as np

from autograder import Sketch, as_array, as_dict, datasets, exercise, picture
from autograder.datasets import quarters
from autograder.properties import cause

NUMBERS, WORDS = datasets.NUMBER_LABELS, datasets.TEXT_LABELS


@exercise("one_hot", points=1)
def test_sorted_classes(compare, rng):
    """Classes 0 to K-1, in order."""
    compare(np.array([1, 0, 1]), np.arange(2))
    compare(datasets.labels(rng, 9, range(4)), np.arange(4))
    compare(np.array([11, 0]), np.arange(12))


@exercise("one_hot", points=1)
def test_any_classes(compare, rng):
    """Unsorted classes, as numbers and text, some of them absent."""
    compare(np.array([5, 2, 5]), np.array([5, 2]))
    compare(np.array(["fly"]), np.array(["ant", "fly"]))
    for classes in (NUMBERS, WORDS):
        compare(datasets.labels(rng, 8, classes[1:]), np.array(classes))
    compare(np.array([0, 2, 1, 0]), np.array([2, 0, 1]))
    compare(np.array([-1, 1, -1]), np.array([-1, 1]))
    compare(np.array([100_001]), np.array([100_000, 100_001]))
    compare(np.array(["ant", "ant"]), np.array(["anteater", "ant"]))


def fit_binary(X, t):
    """Its scorer gives each row the target that it was trained with, or 0 if it was left out."""
    X = as_array(X, (None, None), what="the X that you gave to fit_binary")
    t = as_array(t, (len(X),), what="the t that you gave to fit_binary", dtype=object)
    assert set(t.tolist()) == {-1, 1}, (
        f"You gave fit_binary the targets {t.tolist()}. They must be the numbers -1 and +1, "
        "with some of each."
        + cause(
            (
                set(t.tolist()) in ({1}, {-1}),
                "All of these targets are the same. Make each scorer's targets afresh, from the "
                "labels in y as they were given, and never set a class against itself.",
            ),
            (set(t.tolist()) == {0, 1}, "You give the other side 0, or False. It needs -1."),
        )
    )

    def scorer(rows):
        """The target that each row was trained with, or 0 if it was left out."""
        rows = as_array(rows, (None, None), what="the rows that you gave to a scorer")
        assert rows.shape[1] == X.shape[1], (
            f"A scorer was trained on {X.shape[1]} columns and asked about {rows.shape[1]}. Give "
            "fit_binary the columns of X as they are."
        )
        return (abs(rows[:, None] - X) < 1e-4).all(axis=2) @ t.astype(float)

    return scorer


def plain(key):
    """A key as a student would write it: 5, not np.int64(5)."""
    if isinstance(key, tuple):
        return tuple(map(plain, key))
    return key.item() if isinstance(key, np.generic) else key


def check_scorers(fit, rng, y, d, targets_of):
    y = np.array(y)
    X = np.column_stack([rng.permutation(len(y)) + 1, quarters(rng, len(y), d - 1)])
    X = X.astype(int) - 2 if d == 1 else X  # with a negative row, and one at the origin
    expected = targets_of(y)
    scorers = as_dict(fit(fit_binary, X, y))
    assert set(scorers) == set(expected), (
        f"Your dictionary has the keys {list(map(plain, scorers))}, but should have "
        f"{list(expected)}. Build them afresh in each call, from the sorted labels of y."
        + cause(
            (
                set(scorers) < set(expected),
                "Your keys are right, but too few. Check your loops' ends.",
            ),
            (
                set(scorers) == set(map(str, expected)),
                "You turn the labels into text. Keep each as it is.",
            ),
        )
    )
    for key, targets in expected.items():
        assert callable(scorers[key]), (
            f"Your entry for {key!r} is not a function. Store the scorer that fit_binary returns."
        )
        seen = as_array(scorers[key](X), (len(y),), what=f"the scores from your scorer for {key!r}")
        assert np.allclose(seen, targets), (
            f"For the labels {y.tolist()}, your scorer for {key!r} was trained with the targets "
            f"{seen.round().astype(int).tolist()}, where 0 is a row left out. They should be "
            f"{targets.tolist()}. Check which rows and targets it gets, and that they stay in step."
            + cause(
                (np.allclose(seen, -targets), "Its +1 and -1 are the wrong way round."),
                (
                    any(np.allclose(seen, other) for other in expected.values()),
                    "That is the scorer for another key. Store each under the label, or the pair, "
                    "that it was trained for.",
                ),
                (seen.all() and not targets.all(), "It also gets the rows of the other classes."),
                (
                    sorted(seen) == sorted(targets),
                    "It has the right targets, on the wrong rows. Select and order X and y alike.",
                ),
            )
        )


def awkward_labels(rng):
    return [5, 2, 5], [1, -1, 3], [1, -1], *(datasets.labels(rng, 9, c) for c in (NUMBERS, WORDS))


def against_the_rest(y):
    return {label: np.where(y == label, 1, -1) for label in sorted(set(y.tolist()))}


def against_each_other(y):
    return {(a, b): 1 * (y == a) - (y == b) for a, b in combinations(sorted(set(y.tolist())), 2)}


@exercise("fit_one_vs_rest", points=1.5)
def test_a_scorer_per_class(student, rng):
    """Each of the classes 0 to K-1 is trained against all the others."""
    check_scorers(student.fit_one_vs_rest, rng, [0, 1, 2], 1, against_the_rest)
    y = datasets.labels(rng, 11, range(4))
    check_scorers(student.fit_one_vs_rest, rng, y, 3, against_the_rest)
    check_scorers(student.fit_one_vs_rest, rng, range(11), 1, against_the_rest)


@exercise("fit_one_vs_rest", points=1.5)
def test_scorers_for_any_labels(student, rng):
    """Two to five classes, as any numbers or as text."""
    for y in awkward_labels(rng):
        check_scorers(student.fit_one_vs_rest, rng, y, 2, against_the_rest)


def column_scorer(j, d):
    def scorer(rows):
        return as_array(rows, (None, d), what="the rows that you gave to a scorer")[:, j].copy()

    scorer.__name__ = scorer.__qualname__ = f"column_{j}"
    scorer.__doc__ = f"Returns rows[:, {j}]."
    return scorer


def with_scores(keys, scores):
    """(scorers, X), where the k-th scorer reads column k of X; so the case shows its scores."""
    X = np.array(scores)
    return {key: column_scorer(j, X.shape[1]) for j, key in enumerate(keys)}, X


def untied_scores(rng, n, d):
    return rng.permuted(np.tile(np.arange(d) - 2.25, (n, 1)), axis=1) + quarters(rng, n, 1)


@exercise("predict_one_vs_rest", points=1)
def test_highest_score(compare, rng):
    """The highest score wins, whether all, some or none are positive."""
    compare(*with_scores([0, 1], [[0.6, 0.9]]))
    compare(*with_scores([0, 1], [[-3, 1], [-3, -2], [2, 1]]))
    compare(*with_scores([0, 1], [[-5e4, -4e4], [700, 800], [0.001, 0.002]]))
    compare(*with_scores(range(4), untied_scores(rng, 10, 5)))
    compare(*with_scores([0, 1], [[-5e30, -4e30], [4e30, 5e30], [1e-12, 2e-12], [1, 1.000001]]))
    compare(*with_scores([0, 1, 2], [[0, -1, -2], [-1, 0, -2]]))
    compare(*with_scores(range(12), [range(12)]))


@exercise("predict_one_vs_rest", points=1)
def test_winning_labels(compare, rng):
    """Labels are any numbers or text, in any order."""
    compare(*with_scores([9, 2], [[1, 0], [0, 1]]))
    compare(*with_scores(WORDS, np.eye(4, dtype=int)))
    compare(*with_scores(NUMBERS, untied_scores(rng, 10, 5)))


@exercise("predict_one_vs_rest", points=1)
def test_tied_scores(compare, rng):
    """Tied scores go to the smallest of the tied labels."""
    compare(*with_scores([9, 2], [[1, 1], [2, 1]]))
    compare(*with_scores([10, 2, 9], [[1, 0, 1], [0, 1, 1]]))
    compare(*with_scores(WORDS, rng.integers(2, size=(10, 4))))
    compare(*with_scores([3, 0, -4], [[0, 0, 0], [1, 1, 0]]))
    compare(*with_scores(["9", "10", "fly", "anteater"], [[1, 1, 0, 0], [0, 0, 1, 1]]))


@exercise("fit_one_vs_one", points=2)
def test_a_scorer_per_pair(student, rng):
    """Each pair of the classes 0 to K-1 is trained on its own rows."""
    check_scorers(student.fit_one_vs_one, rng, [0, 1, 2], 1, against_each_other)
    y = datasets.labels(rng, 11, range(4))
    check_scorers(student.fit_one_vs_one, rng, y, 3, against_each_other)


@exercise("fit_one_vs_one", points=1.5)
def test_pairs_of_any_labels(student, rng):
    """Two to five classes, as any numbers or as text."""
    for y in awkward_labels(rng):
        check_scorers(student.fit_one_vs_one, rng, y, 2, against_each_other)


def pairs_of(labels):
    return list(combinations(sorted(labels), 2))[::-1]


def clear_contests(rng, labels):
    """A row for each label, in which it wins all of its pairs, but narrowly."""
    pairs = pairs_of(labels)
    scores = datasets.nonzero_numbers(rng, len(labels), len(pairs))
    for row, label in zip(scores, labels, strict=True):
        for j, pair in enumerate(pairs):
            if label in pair:
                row[j] = 0.01 if label == pair[0] else -0.01
    return with_scores(pairs, scores)


@exercise("predict_one_vs_one", points=1.5)
def test_most_votes(compare, rng):
    """The label with the most votes wins, however narrow each vote is."""
    compare(*with_scores([(0, 1)], [[2], [-2], [-1]]))
    compare(*with_scores([(0, 1), (0, 2), (1, 2)], [[1, 1, 9], [9, -1, -1]]))
    compare(*clear_contests(rng, range(4)))
    compare(*with_scores([(0, 1)], [[1e-12], [-1e-12], [1e30]]))


@exercise("predict_one_vs_one", points=1)
def test_votes_for_any_labels(compare, rng):
    """Labels are any numbers or text."""
    compare(*with_scores([(2, 9)], [[1], [-1]]))
    compare(*clear_contests(rng, WORDS))
    compare(*clear_contests(rng, NUMBERS))


@exercise("predict_one_vs_one", points=1)
def test_zero_scores_and_tied_votes(compare, rng):
    """A score of zero votes for b, and tied votes go to the smallest of the tied labels."""
    compare(*with_scores([(2, 9)], [[0], [1]]))
    compare(*with_scores([(9, 10), (2, 10), (2, 9)], [[1, -1, 1], [-2, 1, -3]]))
    compare(*with_scores(pairs_of(WORDS), rng.integers(-1, 2, (12, 6))))
    # -4 loses to all, and the rest beat each other in a circle, either way round.
    pairs = list(combinations([-4, 0, 9, 10], 2))
    compare(*with_scores(pairs, [[-1, -1, -1, 1, -5, 9], [-1, -1, -1, -9, 1, -2]]))


def well_spread(rng, n, d):
    """Rows that are off centre, with columns far from collinear, so any solver is accurate."""
    mixed = datasets.uncorrelated(rng, n, d) @ (np.eye(d) + 0.3)
    return (mixed + datasets.nonzero_numbers(rng, d, high=1)).round(2)


@exercise("fit_least_squares", points=1.5)
def test_least_squares_weights(compare, rng):
    """Weights and biases for classes 0 to K-1."""
    compare(np.array([[1.0], [3.0]]), np.array([0, 1]), np.arange(2))
    for n, d, count in ((8, 2, 3), (30, 4, 4)):
        compare(well_spread(rng, n, d), datasets.labels(rng, n, range(count)), np.arange(count))
    for scale in (0.01, 1000.0):
        compare(np.array([[0.0], [-1.0], [3.0]]) * scale, np.array([0, 1, 1]), np.arange(2))


@exercise("fit_least_squares", points=1.5)
def test_least_squares_on_any_classes(compare, rng):
    """Integer rows, and classes that are unsorted, text or absent."""
    compare(np.array([[0], [1], [3]]), np.array([2, 9, 9]), np.array([9, 2]))
    compare(well_spread(rng, 10, 2), datasets.labels(rng, 10, WORDS), np.array(WORDS))
    compare(well_spread(rng, 12, 3), datasets.labels(rng, 12, NUMBERS[1:]), np.array(NUMBERS))


@exercise("predict_least_squares", points=1)
def test_linear_scores(compare, rng):
    """The class with the highest linear score wins."""
    compare(np.array([[1], [3]]), np.array([[-1.0, 0.5]]), np.array([3.0, 0.0]), np.array([2, 9]))
    for d, classes in ((2, NUMBERS), (4, WORDS)):
        # X @ W comes in sixteenths, so these smaller offsets keep ties out.
        b = quarters(rng, len(classes)) + np.arange(len(classes)) / 128
        compare(quarters(rng, 10, d), quarters(rng, d, len(classes)), b, np.array(classes))
    X, classes = np.array([[1e30], [-1e30], [1e-12]]), np.array([2, 9])
    compare(X, np.array([[1, 2]]), np.zeros(2), classes)
    compare(X[1:2], np.array([[2, 1]]), np.zeros(2), classes)
    compare(np.array([[0], [1]]), np.array([[1, 0]]), np.array([0.25, 0.5]), classes)


@exercise("predict_least_squares", points=1)
def test_tied_linear_scores(compare, rng):
    """Tied scores go to the smallest of the tied labels, wherever it is in classes."""
    compare(np.array([[1], [2]]), np.array([[1.0, 0.0]]), np.array([0.0, 1.0]), np.array([9, 2]))
    compare(np.array([[1, 0, 1], [0, 1, 1]]), np.eye(3), np.full(3, -5.0), np.array([10, 2, 9]))
    compare(rng.integers(2, size=(10, 4)), np.eye(4), np.zeros(4), np.array(WORDS))


def linear_scorer(w, b):
    def scorer(rows):
        """A linear score."""
        return as_array(rows, (None, 2)) @ w + b

    return scorer


CORNERS = np.array([[-3, -3], [3, 3]])


@picture("predict_one_vs_rest", "The label chosen across the plane, from three linear scorers")
def one_vs_rest_regions(answer, rng):
    weights = {9: [0, 1], 2: [-1, -0.5], 5: [1, -0.5]}
    scorers = {label: linear_scorer(w, -1) for label, w in weights.items()}
    return Sketch().regions(lambda grid: answer.predict_one_vs_rest(scorers, grid), CORNERS)


@picture("predict_one_vs_one", "The label chosen across the plane; the votes tie in the middle")
def one_vs_one_regions(answer, rng):
    lines = {(5, 9): ([1, -1], 1), (2, 9): ([-1, -1], -1), (2, 5): ([-1, 0], 1)}
    scorers = {pair: linear_scorer(w, b) for pair, (w, b) in lines.items()}
    return Sketch().regions(lambda grid: answer.predict_one_vs_one(scorers, grid), CORNERS)


@picture("fit_least_squares", "The class with the highest fitted score")
def least_squares_regions(answer, rng):
    classes = np.array([9, 2, 5])
    X, y = datasets.blobs(rng, 30, 2, classes)
    X = X + 3
    W, b = answer.fit_least_squares(X, y, classes)
    W, b = as_array(W, (2, 3)), as_array(b, (3,))
    return Sketch().regions(lambda grid: classes[(grid @ W + b).argmax(axis=1)], X).points(X, y)
