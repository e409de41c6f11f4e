import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.preprocessing import label_binarize

from autograder import datasets


def fit_binary(X, t):
    return RidgeClassifier().fit(X, t).decision_function


@pytest.fixture(params=[[10, -4, 9, 0], ["moth", "ant", "fly"]], ids=["numbers", "text"])
def data(request):
    X, y = datasets.blobs(np.random.default_rng(6), 120, 3, request.param, spread=2.5)
    return X, y, np.array(request.param)


def test_one_vs_rest_agrees_with_scikit_learn(reference_of, data):
    week, (X, y, _) = reference_of(6), data
    predictions = week.predict_one_vs_rest(week.fit_one_vs_rest(fit_binary, X, y), X)
    oracle = OneVsRestClassifier(RidgeClassifier()).fit(X, y)
    np.testing.assert_array_equal(predictions, oracle.predict(X))


def test_one_vs_one_agrees_with_the_votes_of_scikit_learn(reference_of, data):
    week, (X, y, _) = reference_of(6), data
    predictions = week.predict_one_vs_one(week.fit_one_vs_one(fit_binary, X, y), X)
    oracle = OneVsOneClassifier(RidgeClassifier()).fit(X, y)
    # scikit-learn breaks ties by adding under a third of a vote, which rounding removes.
    votes = oracle.decision_function(X).round()
    np.testing.assert_array_equal(predictions, oracle.classes_[votes.argmax(axis=1)])


def test_least_squares_agrees_with_scikit_learn(reference_of, data):
    week, (X, y, classes) = reference_of(6), data
    targets = label_binarize(y, classes=classes)
    np.testing.assert_array_equal(week.one_hot(y, classes), targets)
    W, b = week.fit_least_squares(X, y, classes)
    oracle = LinearRegression().fit(X, targets)
    np.testing.assert_allclose(W, oracle.coef_.T)
    np.testing.assert_allclose(b, oracle.intercept_)
    expected = RidgeClassifier(alpha=0).fit(X, y).predict(X)
    np.testing.assert_array_equal(week.predict_least_squares(X, W, b, classes), expected)
