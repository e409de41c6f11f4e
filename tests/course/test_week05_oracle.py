"""Week 5's reference against scikit-learn."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsClassifier

from autograder import datasets


def as_lists(splits):
    return [(train.tolist(), held.tolist()) for train, held in splits]


def sizes(splits):
    return sorted((len(train), len(held)) for train, held in splits)


@pytest.mark.parametrize(("n", "k"), [(5, 2), (11, 4), (30, 7)])
def test_splits(reference_of, n, k):
    week, rng, rows = reference_of(5), np.random.default_rng(n), np.arange(n)
    holdout = model_selection.train_test_split(rows, test_size=k, shuffle=False)
    assert sizes([week.holdout_split(n, k, rng)]) == sizes([holdout])
    assert sizes(week.kfold_split(n, k, rng)) == sizes(model_selection.KFold(k).split(rows))
    alone = model_selection.LeaveOneOut().split(rows)
    assert as_lists(week.leave_one_out_split(n)) == as_lists(alone)
    in_order = model_selection.TimeSeriesSplit(k, test_size=2).split(rows)
    assert as_lists(week.time_split(n, k, 2)) == as_lists(in_order)


def test_cross_validation(reference_of):
    week, rng = reference_of(5), np.random.default_rng(0)
    X, y = datasets.regression(rng, 23, 3)
    folds = week.kfold_split(23, 4, rng)
    scoring = "neg_mean_squared_error"
    scores = model_selection.cross_val_score(Ridge(), X, y, cv=folds, scoring=scoring)
    actual = week.cross_validate(
        lambda X, y: Ridge().fit(X, y).predict, mean_squared_error, X, y, folds
    )
    assert actual == pytest.approx(-scores.mean())


@pytest.mark.parametrize("seed", range(3))
def test_selection_matches_a_grid_search(reference_of, seed):
    week, rng, options = reference_of(5), np.random.default_rng(seed), [1, 5, 15, 41]
    X, y = datasets.moons(rng, 100, noise=0.4)
    folds = week.kfold_split(64, 4, rng)
    search = model_selection.GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": options}, cv=folds
    )
    search.fit(X[:64], y[:64])
    fits = [lambda X, y, k=k: KNeighborsClassifier(k).fit(X, y).predict for k in options]
    actual = week.select_and_test(fits, X[:64], y[:64], folds, X[64:], y[64:])
    assert actual == pytest.approx((search.best_index_, search.score(X[64:], y[64:])))
