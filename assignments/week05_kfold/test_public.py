"""The tests behind `autograder check 5`. They carry no points; the graded tests use other data."""

import numpy as np
import pytest

from autograder import as_array, as_list, exercise, repeat

X = np.array([[0], [10], [21], [33], [46]])
FOLDS = [(np.array([0, 2, 4]), np.array([1, 3])), (np.array([1, 3]), np.array([0]))]


def seeded():
    return np.random.default_rng(0)


def rows_of(pair):
    return [sorted(as_array(part, (None,), dtype=int).tolist()) for part in as_list(pair, 2)]


def fit_nearest(X, y):
    """Predicts the target of the nearest training row."""
    return lambda rows: np.asarray(y)[np.abs(np.subtract(rows, np.transpose(X))).argmin(axis=1)]


def always(value):
    def fit(X, y):
        return lambda rows: np.full(len(rows), value)

    fit.__name__, fit.__doc__ = f"always_{value}", f"Always predicts {value}."
    return fit


def lopsided_loss(y_true, y_pred):
    """The mean size of the errors, where guessing too high costs double."""
    errors = np.subtract(y_pred, y_true)
    return float(np.mean(np.maximum(2 * errors, -errors)))


@exercise("holdout_split")
def test_holdout(student):
    """Every row is in exactly one part, and the same seed gives the same split."""
    train, test = rows_of(student.holdout_split(20, 15, seeded()))
    assert len(test) == 15, f"Your test part has {len(test)} rows, not 15. Return (train, test)."
    assert sorted(train + test) == list(range(20)), (
        f"Each row should appear exactly once, but train is {train} and test is {test}."
    )
    again = rows_of(student.holdout_split(20, 15, seeded()))
    assert again == [train, test], "One seed gave two different splits. Draw only from rng."


@exercise("holdout_split")
def test_holdout_is_random(student):
    """Any two of four rows can be the test part."""
    seen = {tuple(rows_of(pair)[1]) for pair in repeat(student.holdout_split, 150, 4, 2, seeded())}
    assert len(seen) == 6, f"Your test parts were {sorted(seen)}, but 6 are possible. Shuffle."


@exercise("kfold_split")
def test_kfold(student):
    """Eleven rows in four shuffled folds."""
    pairs = [rows_of(pair) for pair in as_list(student.kfold_split(11, 4, seeded()), 4)]
    folds = [validation for _, validation in pairs]
    assert sorted(row for fold in folds for row in fold) == list(range(11)), (
        f"Each of the rows 0 to 10 should be validated exactly once, but your folds are {folds}."
    )
    assert sorted(map(len, folds)) == [2, 3, 3, 3], (
        f"The folds' sizes may differ by at most one, but your folds are {folds}."
    )
    for train, validation in pairs:
        assert sorted(train + validation) == list(range(11)), (
            f"`train` should be all the rows outside {validation}, but is {train}."
        )
    other = as_list(student.kfold_split(11, 4, np.random.default_rng(1)), 4)
    assert sorted(map(rows_of, other)) != sorted(pairs), "Two seeds gave the same folds. Shuffle."


@exercise("kfold_split")
def test_kfold_limits(student):
    """k may be n, but k = 1 or k > n raises ValueError."""
    as_list(student.kfold_split(4, 4, seeded()), 4)
    for k in (1, 5):
        with pytest.raises(ValueError):
            student.kfold_split(4, k, seeded())


@exercise("cross_validate")
def test_cross_validation(compare):
    """Two folds of different sizes. The second does not train on all of the other rows."""
    y = np.array([1, 4, 2, 9, 3])
    compare(fit_nearest, lopsided_loss, X, y, FOLDS)
    compare(fit_nearest, lopsided_loss, X, y, [(np.array([4]), np.array([0, 1]))])


@exercise("leave_one_out_split")
def test_leave_one_out(compare):
    """Four rows."""
    compare(4)


@exercise("time_split")
def test_time_split(compare):
    """Two blocks of three, at the end of ten rows."""
    compare(10, 2, 3)


@exercise("time_split")
def test_time_split_limits(student):
    """One row to train on is enough, but none raises ValueError."""
    as_list(student.time_split(7, 3, 2), 3)
    with pytest.raises(ValueError):
        student.time_split(6, 3, 2)


@exercise("select_model")
def test_selection(compare):
    """A model that memorises loses to two constants, which tie."""
    fits = [fit_nearest, always(4), always(4), always(50)]
    compare(fits, lopsided_loss, X, np.array([0, 8, 0, 8, 0]), FOLDS)


@exercise("select_and_test")
def test_select_and_test(compare):
    """Validation prefers one candidate, though the other would do better on the test set."""
    X_test, y_test = np.array([[2], [20], [30], [44], [50]]), np.array([7, 7, 7, 7, 3])
    compare([always(7), fit_nearest], X, np.array([3, 3, 7, 7, 3]), FOLDS, X_test, y_test)
