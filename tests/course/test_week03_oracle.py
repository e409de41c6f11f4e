"""Week 3's reference against scikit-learn, and against every logic gate with two inputs."""

from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import Perceptron
from sklearn.metrics import hinge_loss

from autograder import datasets


@pytest.mark.parametrize("epochs", [1, 2, 15])
@pytest.mark.parametrize("spread", [0.5, 3.0])
def test_training_predictions_and_criterion(reference_of, epochs, spread):
    week = reference_of(3)
    X, y = datasets.blobs(np.random.default_rng(epochs), 40, 3, (-1, 1), spread)
    fitted = Perceptron(eta0=0.5, max_iter=epochs, tol=None, shuffle=False).fit(X, y)
    w, b = week.train_perceptron(X, y, 0.5, epochs)
    assert w == pytest.approx(fitted.coef_[0])
    assert b == pytest.approx(fitted.intercept_[0])
    assert np.array_equal(week.perceptron_predict(X, w, b), fitted.predict(X))
    # Adding y to each score moves the hinge from a margin of 1 to a margin of 0.
    expected = len(y) * hinge_loss(y, fitted.decision_function(X) + y)
    assert week.perceptron_criterion(X, y, w, b) == pytest.approx(expected)


def test_a_unit_learns_every_gate_but_xor_and_its_opposite(reference_of):
    week = reference_of(3)
    corners = np.array(list(product((0, 1), repeat=2)))
    unlearned = []
    for targets in product((0, 1), repeat=4):
        w, b = week.train_threshold_unit(corners, np.array(targets), 0.5, 50)
        if not np.array_equal(corners @ w + b >= 0, targets):
            unlearned.append(targets)
    assert unlearned == [(0, 1, 1, 0), (1, 0, 0, 1)]


def test_a_unit_matches_scikit_learn_when_only_its_first_score_is_zero(reference_of):
    rng = np.random.default_rng(0)
    X, targets = rng.normal(size=(30, 4)), np.append(0, rng.integers(2, size=29))
    fitted = Perceptron(eta0=0.5, max_iter=6, tol=None, shuffle=False).fit(X, targets)
    w, b = reference_of(3).train_threshold_unit(X, targets, 0.5, 6)
    assert w == pytest.approx(fitted.coef_[0])
    assert b == pytest.approx(fitted.intercept_[0])
