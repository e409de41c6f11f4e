from collections import Counter
from itertools import combinations

import numpy as np

from autograder import (
    Sketch,
    as_array,
    as_list,
    datasets,
    exercise,
    expect,
    expect_frequency,
    picture,
    repeat,
)
from autograder.properties import cause, expect_repeatable


def row_numbers(value, what):
    return sorted(as_array(value, (None,), what, dtype=int).tolist())


def read_split(pair, second="validation"):
    train, held = as_list(pair, 2, f"your (train, {second}) pair")
    return row_numbers(train, "your train"), row_numbers(held, f"your {second}")


def read_folds(result, k):
    return [read_split(pair) for pair in as_list(result, k, "your list of pairs")]


def expect_each_row_once(rows, n, where, advice):
    counts = Counter(rows)
    for row in counts:
        assert 0 <= row < n, f"Row {row} does not exist: return row numbers from 0 to {n - 1}."
    for row in range(n):
        assert counts[row] == 1, (
            f"Row {row} appears {counts[row]} times in {where}, but should appear once. {advice}"
        )


def overlap(train, held, n):
    """Why two parts might not hold each row once."""
    shared, total = len(set(train) & set(held)), len(train) + len(held)
    return cause(
        (
            len(set(held)) + len(set(train)) < total,
            "One of your parts has a row twice. Draw without replacement.",
        ),
        (len(train) == n, "`train` holds every row, even those that are held out."),
        (
            shared and total == n,
            "Your parts have the right sizes, but share a row. Cut both from one shuffle, and do "
            "not mix row numbers with positions in the shuffled order.",
        ),
        (shared, "Your parts overlap. Check where one slice ends and the other starts."),
        (total < n, "Some row is in neither part. Check both ends of each slice."),
    )


def expect_even_chances(outcomes, possible, message):
    counts = Counter(outcomes)
    tallies = np.array([counts[outcome] for outcome in possible])
    expect_frequency(tallies, len(outcomes), 1 / len(possible), message)


def expect_seeded(split, rng):
    seed = int(rng.integers(1000))
    assert expect_repeatable(split, "split", seed) != split(np.random.default_rng(seed + 1)), (
        "Two seeds gave the same split. Shuffle the rows with rng, not with a fixed seed."
    )


def expect_refusal(function, *arguments, reason):
    try:
        function(*arguments)
    except ValueError:
        return
    raise AssertionError(f"This call should raise ValueError, because {reason}.")


@exercise("holdout_split", points=1.5)
def test_holdout_is_a_partition(student, rng):
    """Every row is in one part, and n_test of them are in the test part."""
    for n, n_test in [(3, 1), (2, 1), (5, 2), (6, 5), (10, 1), (49, 27), (100, 29), (300, 7)]:
        train, test = read_split(student.holdout_split(n, n_test, rng), "test")
        assert len(test) == n_test, (
            f"Your test part has {len(test)} rows, but n_test is {n_test}. Return (train, test), "
            "in that order, as row numbers."
        )
        advice = "Train on exactly the rows that are not in the test part." + overlap(
            train, test, n
        )
        expect_each_row_once(train + test, n, "your two parts", advice)


@exercise("holdout_split", points=1.5)
def test_holdout_is_random(student, rng):
    """Every choice of test rows is equally likely, and rng decides."""
    expect_seeded(lambda own: read_split(student.holdout_split(60, 25, own), "test"), rng)
    results = repeat(student.holdout_split, 300, 5, 2, rng)
    expect_even_chances(
        [tuple(read_split(pair, "test")[1]) for pair in results],
        list(combinations(range(5), 2)),
        "Each of the 10 pairs of different rows should be the test part about as often as the "
        "others. Shuffle all of the rows before you cut them.",
    )


def check_kfold(student, rng, n, k):
    folds = read_folds(student.kfold_split(n, k, rng), k)
    for train, validation in folds:
        advice = "`train` is all the rows outside its own validation fold."
        advice += overlap(train, validation, n)
        expect_each_row_once(train + validation, n, "one (train, validation) pair", advice)
    sizes = [len(validation) for _, validation in folds]
    if sum(sizes) < n:
        advice = "Did you lose the rows that are left over when k does not divide n?"
    elif sum(sizes) > n:
        advice = "Check where each fold ends, and that each pair is (train, validation)."
    else:
        advice = "Shuffle once, before you cut the folds, and not again for each fold."
    validated = [row for _, validation in folds for row in validation]
    expect_each_row_once(validated, n, "your validation folds", advice)
    assert max(sizes) - min(sizes) <= 1, (
        f"Your folds have sizes {sizes}, which differ by more than one. Spread the rows that are "
        "left over across the folds."
        + cause(
            (
                sizes.count(n // k) == k - 1,
                f"One fold takes all {n % k} rows left over. Give {n % k} folds one more row each.",
            ),
            (
                min(sizes) < n // k,
                "You round the size of a fold up, so too few rows remain for the last. Round it "
                f"down, and give {n % k} of the folds one more row.",
            ),
        )
    )


@exercise("kfold_split", points=1.5)
def test_kfold_even(student, rng):
    """When k divides n, each row is validated once, and trained on otherwise."""
    for n, k in [(4, 2), (6, 3), (12, 4), (50, 5)]:
        check_kfold(student, rng, n, k)


@exercise("kfold_split", points=1.5)
def test_kfold_uneven(student, rng):
    """When k does not divide n, no row is lost, and sizes differ by at most one."""
    for n, k in [(3, 2), (5, 3), (7, 3), (11, 4), (13, 6), (39, 10), (25, 12), (5, 4)]:
        check_kfold(student, rng, n, k)


@exercise("kfold_split", points=1)
def test_kfold_is_random(student, rng):
    """Every way of dividing the rows is equally likely, and rng decides."""
    expect_seeded(lambda own: sorted(read_folds(student.kfold_split(60, 3, own), 3)), rng)

    def draw_folds(n, trials):
        for result in repeat(student.kfold_split, trials, n, 2, rng):
            pairs = as_list(result, 2, "your list of pairs")
            yield [tuple(row_numbers(as_list(pair, 2)[1], "your validation")) for pair in pairs]

    expect_even_chances(
        [min(folds) for folds in draw_folds(6, 260)],
        [(0, *others) for others in combinations(range(1, 6), 2)],
        "Each of the 10 ways to halve 6 rows should come up about as often as the others. Shuffle "
        "all of the rows, once, before you cut them.",
    )
    expect_even_chances(
        [min(folds, key=len) for folds in draw_folds(3, 70)],
        [(0,), (1,), (2,)],
        "With 3 rows and 2 folds, each row should be alone about as often as the others. Shuffle "
        "the rows that are left over together with the rest.",
    )


@exercise("kfold_split", points=0.5)
def test_kfold_limits(student, rng):
    """k may be anything from 2 to n, and nothing else."""
    for n in (2, 5, 12):
        check_kfold(student, rng, n, n)
    for n, k in [(3, 4), (3, 1), (3, 0), (3, -2), (1, 1)]:
        expect_refusal(student.kfold_split, n, k, rng, reason=f"k = {k} is not from 2 to n = {n}")


def training_data(X, y, dtype=float):
    X = as_array(X, (None, None), "the X that you gave to fit")
    assert len(X), "You called fit on no rows at all. Give it the rows in `train`."
    return X, as_array(y, (len(X),), "the y that you gave to fit", dtype=dtype)


def rows_to_predict(rows, d):
    return as_array(rows, (None, d), "the rows that you gave to the model")


def misses(y_true, y_pred):
    y_true = as_array(y_true, (None,), "the y_true that you gave to loss")
    assert len(y_true), "You called loss on no rows at all. Give it the rows in `validation`."
    return as_array(y_pred, y_true.shape, "the y_pred that you gave to loss") - y_true


def fit_mean(X, y):
    """Predicts the mean of its training targets."""
    X, y = training_data(X, y)
    return lambda rows: np.full(len(rows_to_predict(rows, X.shape[1])), y.mean())


def fit_slopes(X, y):
    """Predicts rows @ (X.T @ y) / len(y)."""
    X, y = training_data(X, y)
    return lambda rows: rows_to_predict(rows, X.shape[1]) @ (X.T @ y) / len(y)


def nearest(column, dtype=float):
    def fit(X, y):
        X, y = training_data(X, y, dtype)
        # Sorting sends a tie to the smallest target, whatever the order of the rows.
        order = np.argsort(y)
        known, targets = X[order, column], np.array(y[order].tolist())

        def model(rows):
            values = rows_to_predict(rows, X.shape[1])[:, column]
            return targets[np.abs(values[:, None] - known).argmin(axis=1)]

        return model

    fit.__name__ = f"nearest_in_{column}"
    fit.__doc__ = f"Predicts the target of the training row that is nearest in column {column}."
    return fit


def always(value):
    def fit(X, y):
        return lambda rows: np.full(len(rows_to_predict(rows, None)), value)

    fit.__name__ = f"always_{value}".replace("-", "minus_").replace(".", "_")
    fit.__doc__ = f"Always predicts {value!r}."
    return fit


def mean_miss(y_true, y_pred):
    """The mean absolute error."""
    return float(np.abs(misses(y_true, y_pred)).mean())


def worst_miss(y_true, y_pred):
    """The largest absolute error."""
    return float(np.abs(misses(y_true, y_pred)).max())


def overshoot(y_true, y_pred):
    """The mean of y_pred - y_true."""
    return float(misses(y_true, y_pred).mean())


def pairs(*splits):
    return [(np.array(train), np.array(validation)) for train, validation in splits]


def random_folds(rng, n, k):
    parts = np.array_split(rng.permutation(n), k)
    return [(np.concatenate(parts[:i] + parts[i + 1 :]), parts[i]) for i in range(k)]


def column(*values):
    return np.array(values)[:, None]


HALVES = pairs(([0, 2], [1, 3]), ([1, 3], [0, 2]))


@exercise("cross_validate", points=1.5)
def test_cross_validation(compare, rng):
    """Folds of equal size."""
    compare(fit_mean, mean_miss, column(1, 2, 3, 4), np.array([1, 4, 2, 9]), HALVES)
    for n, d, k in [(6, 1, 3), (12, 3, 4)]:
        compare(fit_slopes, mean_miss, *datasets.regression(rng, n, d), random_folds(rng, n, k))
    compare(fit_mean, mean_miss, *datasets.regression(rng, 12, 1), random_folds(rng, 12, 12))


@exercise("cross_validate", points=1)
def test_cross_validation_plain_mean(compare, rng):
    """Folds of unequal size, and losses of any size that are not symmetric or not means."""
    folds = pairs(([1, 2], [0]), ([0], [1, 2]))
    for loss in (mean_miss, worst_miss, overshoot):
        compare(fit_mean, loss, column(1, 2, 3), np.array([1, 2, 7]), folds)
    compare(fit_slopes, overshoot, *datasets.regression(rng, 8, 2), random_folds(rng, 8, 3))
    X = column(0, 0, -3)
    compare(fit_mean, mean_miss, X, np.array([3, 1, 5]), folds)  # the first fold's loss is 0
    compare(fit_mean, overshoot, X, np.array([1e12, 2e12, 7e12]), folds[1:])
    compare.within(atol=0)(fit_mean, mean_miss, X, np.array([1e-9, 2e-9, 7e-9]), folds)


@exercise("cross_validate", points=1)
def test_cross_validation_uses_train(compare, rng):
    """`train` need not be all of the other rows, and one fold is enough."""
    compare(fit_mean, mean_miss, column(1, 2, 3), np.array([1, 2, 7]), pairs(([0], [1])))
    folds = pairs(([1, 0], [2, 3]), ([3, 1, 2], [5, 4]), ([2, 6], [4, 0]))
    compare(fit_slopes, mean_miss, *datasets.regression(rng, 8, 2), folds)


@exercise("leave_one_out_split", points=1)
def test_leave_one_out(compare, rng):
    """Each row in turn is validated alone."""
    for n in (3, 4, int(rng.integers(5, 10))):
        compare(n)


@exercise("leave_one_out_split", points=0.5)
def test_leave_one_out_extremes(compare, rng):
    """Two rows, and a few dozen."""
    for n in (2, int(rng.integers(20, 30))):
        compare(n)


@exercise("time_split", points=2)
def test_time_split(compare, rng):
    """Blocks at the end of the data, each trained on its past."""
    for n, k, size in [(4, 2, 1), (5, 1, 2), (9, 2, 3), (9, 3, 2), (14, 12, 1), (40, 2, 12)]:
        compare(n, k, size)
    for k, size, spare in rng.integers(2, 6, (3, 3)).tolist():
        compare(k * size + spare, k, size)


@exercise("time_split", points=0.5)
def test_time_split_limits(student, reference):
    """One row to train on is enough, and none is a ValueError."""
    for n, k, size in [(2, 1, 1), (7, 2, 3)]:
        expect(student.time_split(n, k, size), reference.time_split(n, k, size))
    for n, k, size in [(4, 2, 2), (1, 1, 1), (5, 2, 3)]:
        reason = f"with k * size = {k * size} and n = {n}, the first `train` would be empty"
        expect_refusal(student.time_split, n, k, size, reason=reason)


# Below, integer data and folds of two or four rows make every loss exact, so ties are exact too.
@exercise("select_model", points=1.5)
def test_selection(compare, rng):
    """The lowest validation loss wins, not the best memory or the best single fold."""
    X, y = column(0, 1, 3, 4), np.array([0, 8, 0, 8])
    compare([nearest(0), always(4)], mean_miss, X, y, HALVES)
    # Each of the first two candidates is the best on one fold alone.
    fits, folds = (
        [always(8), always(0), always(3)],
        pairs(([1], [0]), ([0], [2]), ([0], [1]), ([1], [3])),
    )
    compare(fits, mean_miss, X, np.array([0, 3, 2, 8]), folds)
    compare([always(40), always(1), fit_mean], mean_miss, X, np.array([0, 8, 0, 9]), HALVES[:1])
    X = rng.integers(-9, 10, (8, 3))
    fits = [nearest(j) for j in rng.permutation(3).tolist()]
    compare(fits, mean_miss, X, 2 * X[:, 0], random_folds(rng, 8, 2))
    # Weighted by their sizes, these folds would choose the first candidate.
    folds = pairs(([0], [1, 2, 3, 4]), ([1], [0]))
    compare([always(0), always(3)], worst_miss, column(*range(5)), np.array([8, 0, 0, 0, 2]), folds)
    fits = [always(value) for value in range(12)]
    compare(fits, mean_miss, column(0, 1), np.array([0, 11]), pairs(([0], [1])))


@exercise("select_model", points=0.5)
def test_selection_ties_and_sizes(compare):
    """Ties, one candidate, and losses that are negative, zero, small or huge."""
    X, y = column(0, 1, 2, 3), np.full(4, 4)
    compare([always(0), always(3), always(5)], mean_miss, X, y, HALVES)
    compare([always(7)], mean_miss, X, y, HALVES)
    compare([always(3), always(1), always(4)], overshoot, X, y, HALVES)
    compare([always(3 * 10**12), always(2 * 10**12)], mean_miss, X, y, HALVES)
    compare([always(9), always(4), always(5)], mean_miss, X, y, HALVES)
    compare([always(0.003), always(0.001)], mean_miss, X, 0 * y, HALVES)


@exercise("select_and_test", points=2)
def test_select_and_test(compare):
    """Validation chooses, the winner is fitted on all the rows, and the test set only measures."""
    X, X_test = column(0, 10, 20, 30), column(-5, 12, 17, 25, 40)
    fits = [always(0), nearest(0, object)]
    compare(fits, X, np.array([0, 0, 1, 1]), HALVES, X_test, np.array([0, 0, 1, 0, 0]))
    compare(fits[::-1], X, np.array([0, 1, 0, 1]), HALVES, X_test, np.array([0, 1, 0, 0, 1]))
    # Counting errors over all the folds together would give a tie.
    folds = pairs(([1, 2, 3], [0]), ([0], [1, 2, 3]))
    compare([always(1), always(0)], X, np.array([0, 1, 1, 0]), folds, X[:3], np.array([0, 1, 1]))
    # Two candidates tie, and then both are always wrong.
    for y in ([0, 0, 1, 1], [2, 2, 2, 2]):
        compare([always(1), always(0)], X, np.array(y), HALVES, X[:1], np.array([0]))


@exercise("select_and_test", points=1)
def test_select_and_test_labels(compare, rng):
    """Three classes, named by strings or by any integers."""
    X, y = column(0, 1, 2, 3), np.array([2, 2, 9, 5])
    compare([always(5), always(2), always(9)], X, y, HALVES, X[:3], np.array([2, 5, 5]))
    # A wrong label is wrong by 1, however far it is from the right one.
    compare([always(0), always(-9)], X, np.array([-9, -9, 1, 30]), HALVES, X[:1], np.array([-9]))
    for classes in (["ash", "aspen", "oak"], [-4, 2, 30]):
        X, y = datasets.blobs(rng, 23, 2, classes, spread=1.2)
        X = np.round(3 * X).astype(int)
        fits = [always(classes[0]), nearest(0, object), nearest(1, object)]
        compare(fits, X[:16], y[:16], random_folds(rng, 16, 4), X[16:], y[16:])


def fold_table(result, n):
    table = np.full((len(result), n), "unused", dtype=object)
    for roles, pair in zip(table, result, strict=True):
        train, validation = read_split(pair)
        roles[train], roles[validation] = "train", "validation"
        roles[sorted({*train} & {*validation})] = "both"
    return Sketch().cells(table.tolist())


@picture("kfold_split", "14 rows in 4 folds, a line for each pair (any shuffle is right)")
def kfold_table(answer, rng):
    return fold_table(as_list(answer.kfold_split(14, 4, rng)), 14)


@picture("time_split", "14 rows with 3 blocks of 3, a line for each pair")
def time_table(answer, rng):
    return fold_table(as_list(answer.time_split(14, 3, 3)), 14)
