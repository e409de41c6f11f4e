from fractions import Fraction
from math import prod

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit, log_expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import MultinomialNB

from autograder import datasets


@pytest.fixture
def week(reference_of):
    return reference_of(9)


def test_bayes_rule_is_a_softmax_of_log_joint_probabilities(week):
    prior, likelihood = np.random.default_rng(0).dirichlet(np.ones(5), 2)
    expected = softmax(np.log(prior) + np.log(likelihood))
    assert_allclose(week.bayes_rule(prior, likelihood * 1e-20), expected)


@pytest.mark.parametrize(("alpha", "rate"), [(1.0, 1), (0.2, 3), (4.0, 500)])
def test_the_spam_filter_is_multinomial_naive_bayes(week, alpha, rate):
    random = np.random.default_rng(1)
    counts, new = random.poisson(rate, (2, 25, 9))
    y = datasets.labels(random, 25, (0, 1))
    model = MultinomialNB(alpha=alpha).fit(counts, y)
    prior, words = week.fit_naive_bayes(counts, y, alpha)
    assert_allclose(prior, np.exp(model.class_log_prior_))
    assert_allclose(words, np.exp(model.feature_log_prob_))
    assert_allclose(week.spam_probability(new, prior, words), model.predict_proba(new)[:, 1])


def test_log_loss_and_its_gradient(week):
    X, y = datasets.blobs(np.random.default_rng(2), 30, 3, (0, 1))
    w, b = np.array([0.5, -1.0, 2.0]), 0.7
    assert_allclose(week.log_loss(X, y, w, b, 0.4), log_loss(y, expit(X @ w + b)) + 0.2 * 5.25)
    extreme = -log_expit((2 * y - 1) * (300 * X @ w + b)).mean()
    assert_allclose(week.log_loss(300 * X, y, w, b, 0), extreme, atol=1e-9)
    slopes = approx_fprime(np.append(w, b), lambda at: week.log_loss(X, y, at[:3], at[3], 0.4))
    assert_allclose(np.append(*week.log_loss_gradient(X, y, w, b, 0.4)), slopes, atol=1e-5)


@pytest.mark.parametrize("l2", [0.05, 1.0])
def test_training_converges_to_the_fit_of_scikit_learn(week, l2):
    X, y = datasets.blobs(np.random.default_rng(3), 40, 3, (0, 1), spread=2)
    model = LogisticRegression(C=1 / (40 * l2), tol=1e-10).fit(X + 1, y)
    fitted = np.append(*week.train_logistic(X + 1, y, l2, 0.3, 1500))
    assert_allclose(fitted, np.append(model.coef_, model.intercept_), atol=1e-5)


@pytest.mark.parametrize("n", [5, 1500])
def test_model_average_agrees_with_exact_arithmetic(week, n):
    random = np.random.default_rng(4)
    percent, y = random.integers(48, 53, (3, n)), random.integers(2, size=n)
    tenths, p_new = [2, 3, 5], random.random((3, 4))
    given = np.where(y, percent, 100 - percent).tolist()
    joint = [belief * prod(row) for belief, row in zip(tenths, given, strict=True)]
    weights = [float(Fraction(value, sum(joint))) for value in joint]
    average = week.model_average(np.array(tenths) / 10, percent / 100, y, p_new)
    assert_allclose(average, weights @ p_new)
