import numpy as np
import pytest
from scipy import special, stats
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures

from autograder import datasets

X, Y = datasets.regression(np.random.default_rng(7), 25, 5)


def assert_same_model(model, oracle):
    oracle.fit(X, Y)
    np.testing.assert_allclose(np.append(*model), [*oracle.coef_, oracle.intercept_], atol=1e-8)


def test_features_agree_with_scikit_learn_and_scipy(reference_of):
    week, x, centres = reference_of(7), X[:, :1], X[:4, 1:2]
    powers = PolynomialFeatures(5, include_bias=False).fit_transform(x)
    np.testing.assert_allclose(week.polynomial_features(x.ravel(), 5), powers)
    bumps = rbf_kernel(x, centres, gamma=2)
    np.testing.assert_allclose(week.radial_features(x.ravel(), centres.ravel(), 0.5), bumps)
    for width in (0.5, 0.001):
        steps = week.sigmoid_features(x.ravel(), centres.ravel(), width)
        np.testing.assert_allclose(steps, special.expit((x - centres.T) / width), atol=1e-300)


def test_log_likelihood_agrees_with_scipy(reference_of):
    expected = stats.norm.logpdf(Y, X[:, 0], 0.3).sum()
    assert reference_of(7).gaussian_log_likelihood(Y, X[:, 0], 0.3) == pytest.approx(expected)


def test_least_squares_and_ridge_agree_with_scikit_learn(reference_of):
    assert_same_model(reference_of(7).least_squares(X, Y), LinearRegression())
    assert_same_model(reference_of(7).ridge(X, Y, 7.0), Ridge(alpha=7.0))


@pytest.mark.parametrize(("l1", "l2"), [(2, 0), (90, 0), (30, 10), (1000, 1)])
def test_elastic_net_agrees_with_scikit_learn(reference_of, l1, l2):
    oracle = ElasticNet(alpha=(l1 + l2) / len(Y), l1_ratio=l1 / (l1 + l2), tol=1e-12)
    assert_same_model(reference_of(7).elastic_net(X, Y, l1, l2, 200), oracle)
