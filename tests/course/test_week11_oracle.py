from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from autograder import datasets


@pytest.mark.parametrize("max_depth", [1, 2, 4])
def test_trees_agree_with_scikit_learn(reference_of, max_depth):
    week, rng = reference_of(11), np.random.default_rng(max_depth)
    X, y = rng.normal(size=(50, 3)), rng.normal(size=50)
    oracle = DecisionTreeRegressor(max_depth=max_depth).fit(X, y)
    root = (oracle.tree_.feature[0], oracle.tree_.threshold[0])
    assert week.best_split(X, y, np.arange(3)) == pytest.approx(root, abs=1e-6)
    tree = week.grow_tree(X, y, max_depth, 3, rng)
    np.testing.assert_allclose(week.tree_predict(tree, X), oracle.predict(X))


def prunings(tree):
    if not isinstance(tree, dict):
        return [tree]
    below = product(prunings(tree["left"]), prunings(tree["right"]))
    return [tree["value"], *({**tree, "left": left, "right": right} for left, right in below)]


@pytest.mark.parametrize("seed", range(5))
def test_pruning_finds_the_smallest_of_the_best_subtrees(reference_of, seed):
    week, rng = reference_of(11), np.random.default_rng(seed)
    X, y = datasets.regression(rng, 40, 2, noise=3)
    tree = week.grow_tree(X[:25], y[:25], 3, 2, rng)

    def error_then_size(candidate):
        error = np.sum((week.tree_predict(candidate, X[25:]) - y[25:]) ** 2)
        return error, str(candidate).count("feature")

    assert week.prune(tree, X[25:], y[25:]) == min(prunings(tree), key=error_then_size)


def test_forests_agree_with_scikit_learn_on_average(reference_of):
    week, rng = reference_of(11), np.random.default_rng(0)
    X, y = datasets.regression(rng, 12, 3)
    ours = np.array([week.tree_predict(t, X) for t in week.random_forest(X, y, 300, 2, 1, rng)])
    oracle = RandomForestRegressor(300, max_depth=2, max_features=1, random_state=0).fit(X, y)
    standard_error = ours.std(axis=0) * np.sqrt(2 / 300)
    assert np.all(abs(ours.mean(axis=0) - oracle.predict(X)) < 4 * standard_error)


def test_boosting_agrees_with_scikit_learn(reference_of):
    week, (X, y) = reference_of(11), datasets.moons(np.random.default_rng(0), 80, noise=0.3)

    def fit_weak(X, y, weights):
        return DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y, weights).predict

    ensemble = week.adaboost(fit_weak, X, y, 8)
    oracle = AdaBoostClassifier(n_estimators=8, random_state=0).fit(X, y)
    # scikit-learn leaves the half out of alpha.
    np.testing.assert_allclose([2 * alpha for alpha, _ in ensemble], oracle.estimator_weights_)
    scores = sum(alpha * classifier(X) for alpha, classifier in ensemble)
    np.testing.assert_array_equal(np.sign(scores), oracle.predict(X))
    errors = oracle.estimator_errors_
    loss = np.prod(2 * np.sqrt(errors * (1 - errors)))
    assert week.exponential_loss(y, scores) == pytest.approx(loss)
