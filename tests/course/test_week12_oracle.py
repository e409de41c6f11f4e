from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import rosen, rosen_der
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor

RATE = 0.1


@pytest.fixture
def week(reference_of):
    return reference_of(12)


@pytest.mark.parametrize(
    ("name", "gate"),
    [("and", np.logical_and), ("or", np.logical_or), ("xor", np.logical_xor)],
)
def test_gates_match_numpy(week, name, gate):
    rows = np.array(list(product((0, 1), repeat=2 if name == "xor" else 5)))
    signal = rows
    for W, b in week.logic_gate(name, rows.shape[1]):
        signal = np.heaviside(signal @ W + b, 1)
    assert_array_equal(signal[:, 0], gate.reduce(rows, axis=1))


def test_numerical_gradient_matches_a_known_derivative(week):
    at = np.array([0.3, -1.2, 2.0, 0.7])
    assert_allclose(week.numerical_gradient(rosen, at, 1e-5), rosen_der(at), rtol=1e-6)


@pytest.mark.parametrize(("task", "kind"), [("label", MLPClassifier), ("number", MLPRegressor)])
def test_training_matches_scikit_learn(week, task, kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 4))
    Y = rng.integers(2, size=(20, 3)) if task == "label" else rng.normal(size=(20, 3))
    model = kind(
        hidden_layer_sizes=(5, 4),
        activation="tanh",
        solver="sgd",
        alpha=0,
        momentum=0,
        learning_rate_init=RATE,
        random_state=0,
    )
    model.partial_fit(X, Y, **({"classes": [0, 1, 2]} if task == "label" else {}))
    net = week.Network(model.coefs_, model.intercepts_, [task] * 3)

    losses = net.train(X, Y, RATE, 10, len(X), rng)
    for _ in range(10):
        model.partial_fit(X, Y)

    for ours, theirs in zip(
        net.weights + net.biases, model.coefs_ + model.intercepts_, strict=True
    ):
        assert_allclose(ours, theirs, atol=1e-10)
    assert_allclose(net.predict(X), model.predict(X))
    if task == "label":
        expected = sum(map(log_loss, Y.T, model.predict_proba(X).T))
    else:
        expected = 3 * mean_squared_error(Y, model.predict(X)) / 2
    assert losses[-1] == pytest.approx(expected)


def test_mixed_tasks_with_unknown_targets_pass_a_gradient_check(week):
    rng = np.random.default_rng(1)
    sizes, tasks = [3, 4, 2], ["number", "label"]
    weights = [rng.normal(size=pair) for pair in pairwise(sizes)]
    biases = [rng.normal(size=units) for units in sizes[1:]]
    X, Y = rng.normal(size=(9, 3)), rng.choice([0, 1, np.nan], size=(9, 2))
    slopes = week.numerical_gradient(
        lambda W: week.Network([W, weights[1]], biases, tasks).loss(X, Y), weights[0], 1e-5
    )
    assert_allclose(week.Network(weights, biases, tasks).gradients(X, Y)[0][0], slopes, atol=1e-8)
