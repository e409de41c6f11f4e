import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, minimize
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.svm import SVC

from autograder import datasets


@pytest.fixture
def week(reference_of):
    return reference_of(10)


def fitted(X, y, C):
    model = SVC(kernel="linear", C=C, tol=1e-8).fit(X, y)
    return model, model.coef_[0], model.intercept_[0]


def test_the_margin_of_a_hard_svm_is_one_over_the_length_of_w(week):
    X, y = datasets.separable(np.random.default_rng(0), 30, 3)
    _, w, b = fitted(X, y, 1e4)
    assert_allclose(week.geometric_margin(X, y, 7 * w, 7 * b), 1 / np.linalg.norm(w), rtol=1e-4)


def test_slacks_are_hinge_losses_and_the_objective_meets_its_dual(week):
    X, y = datasets.blobs(np.random.default_rng(1), 30, 3, (-1, 1), spread=2)
    model, w, b = fitted(X, y, 0.7)
    assert_allclose(week.slacks(X, y, w, b).mean(), hinge_loss(y, model.decision_function(X)))
    dual = np.abs(model.dual_coef_).sum() - w @ w / 2
    assert_allclose(week.svm_objective(X, y, w, b, 0.7), dual, rtol=1e-4)


def test_the_subgradient_is_the_slope_away_from_corners(week):
    random = np.random.default_rng(2)
    X, y = datasets.blobs(random, 30, 3, (-1, 1))
    at = random.normal(size=4)
    slopes = approx_fprime(at, lambda point: week.svm_objective(X, y, point[:3], point[3], 0.7))
    assert_allclose(np.append(*week.svm_subgradient(X, y, at[:3], at[3], 0.7)), slopes, atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("C", "spread"), [(1, 0.4), (0.5, 2), (0.02, 1)])
def test_training_comes_within_two_percent_of_libsvm(week, seed, C, spread):
    X, y = datasets.blobs(np.random.default_rng(seed), 24, 3, (-1, 1), spread)
    X += 1
    lowest = week.svm_objective(X, y, *fitted(X, y, C)[1:], C)
    assert week.svm_objective(X, y, *week.train_svm(X, y, C), C) <= 1.02 * lowest


def test_rbf_kernel_is_that_of_scikit_learn(week):
    rows = np.random.default_rng(3).normal(size=(12, 3))
    assert_allclose(week.rbf_kernel(rows[:5], rows[5:], 0.3), rbf_kernel(rows[:5], rows[5:], 0.3))


@pytest.mark.parametrize("kernel", [rbf_kernel, polynomial_kernel])
def test_coordinate_ascent_solves_the_dual(week, kernel):
    X, y = datasets.moons(np.random.default_rng(4), 20, noise=0.3)
    K = kernel(X, gamma=1)
    signed = K * np.outer(y, y)

    def negated_dual(alpha):
        return alpha @ signed @ alpha / 2 - alpha.sum()

    best = minimize(negated_dual, np.zeros(20), bounds=[(0, 2)] * 20, tol=1e-12)
    assert_allclose(negated_dual(week.train_kernel_svm(K, y, 2, 400)), best.fun, rtol=1e-5)
