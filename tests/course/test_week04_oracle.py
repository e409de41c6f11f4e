import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from autograder import datasets


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_scipy_and_scikit_learn(reference_of, seed):
    week, rng = reference_of(4), np.random.default_rng(seed)
    feature, labels = datasets.labels(rng, 40, [-3, 0, 8]), datasets.labels(rng, 40, list("abcd"))
    counts = np.unique(feature, return_counts=True)[1]
    nats = mutual_info_score(feature, labels)
    assert week.entropy(feature) == pytest.approx(stats.entropy(counts, base=2))
    assert week.information_gain(feature, labels) == pytest.approx(nats / np.log(2))
    assert week.gain_ratio(feature, labels) == pytest.approx(nats / stats.entropy(counts))


@pytest.mark.parametrize("max_depth", [1, 2, 3, 5])
def test_trees_on_binary_features_agree_with_scikit_learn(reference_of, max_depth):
    week, rng = reference_of(4), np.random.default_rng(max_depth)
    X = datasets.table(rng, 600, 5, [0, 1])
    y = np.digitize(X @ rng.normal(size=5) + rng.normal(size=600), [-0.5, 0.5])
    oracle = DecisionTreeClassifier(criterion="entropy", max_depth=max_depth, random_state=0)
    tree = week.limit_depth(week.id3(X, y), max_depth)
    np.testing.assert_array_equal(week.tree_predict(tree, X), oracle.fit(X, y).predict(X))
