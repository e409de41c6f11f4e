import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.vq import kmeans2, vq
from scipy.stats import ks_2samp, scoreatpercentile
from sklearn.cluster import KMeans
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KernelDensity
from sklearn.semi_supervised import SelfTrainingClassifier

from autograder import datasets


@pytest.fixture
def week(reference_of):
    return reference_of(13)


@pytest.fixture
def generator():
    return np.random.default_rng(0)


@pytest.mark.filterwarnings("ignore:One of the clusters is empty")
def test_one_step_matches_scipy(week, generator):
    X = generator.normal(size=(50, 3))
    centres = np.vstack([X[:4], [50, 50, 50]])
    assignments = week.assign_clusters(X, centres)
    assert_array_equal(assignments, vq(X, centres)[0])
    expected = kmeans2(X, centres.copy(), iter=1, minit="matrix")[0]
    assert_allclose(week.update_centres(X, assignments, centres), expected)


def test_kmeans_matches_scikit_learn(week, generator):
    X, _ = datasets.blobs(generator, 80, 2, range(4))
    expected = KMeans(4, n_init=10, tol=0, random_state=0).fit(X).cluster_centers_
    assert_allclose(sorted(week.kmeans(X, 4, 20, generator).tolist()), sorted(expected.tolist()))


@pytest.mark.parametrize("d", [1, 2, 5])
def test_density_and_novelty_match_scikit_learn(week, generator, d):
    data, held_out, X = generator.normal(size=(3, 30, d))
    X[0] += 100
    model = KernelDensity(bandwidth=0.6).fit(data)
    assert_allclose(week.kde_log_density(X, data, 0.6), model.score_samples(X))
    threshold = scoreatpercentile(model.score_samples(held_out), 30)
    assert_array_equal(
        week.is_novel(X, data, held_out, 0.6, 0.3), model.score_samples(X) < threshold
    )


def test_samples_are_distributed_as_scikit_learns(week, generator):
    data = datasets.numbers(generator, 5, 2)
    ours = week.kde_sample(data, 0.5, 5000, generator)
    theirs = KernelDensity(bandwidth=0.5).fit(data).sample(5000, random_state=0)
    for direction in ([1, 0], [0, 1], [1, 1], [1, -1]):
        assert ks_2samp(ours @ direction, theirs @ direction).pvalue > 1e-4


@pytest.mark.parametrize("rounds", [1, 2, 10])
def test_self_training_matches_scikit_learn(week, generator, rounds):
    X, y = datasets.blobs(generator, 100, 2, [2, 5, 9], spread=1.5)
    known = 20
    theirs = SelfTrainingClassifier(GaussianNB(), threshold=0.95, max_iter=rounds)
    guesses = theirs.fit(X, np.where(np.arange(len(y)) < known, y, -1)).transduction_[known:]

    def fit(rows, labels):
        return GaussianNB().fit(rows, labels).predict_proba

    given = week.self_train(fit, X[:known], y[:known], X[known:], 0.95, rounds)
    assert given == {i: label for i, label in enumerate(guesses) if label != -1}
    assert 0 < len(given) < len(guesses)
