"""Week 1's reference against scikit-learn and scipy."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error

from autograder import datasets


@pytest.fixture(params=[1, 2, 5])
def data(request):
    return datasets.regression(np.random.default_rng(request.param), 40, request.param)


def test_predictions_and_loss(reference_of, data):
    week, (X, y) = reference_of(1), data
    fitted = LinearRegression().fit(X, y)
    predictions = week.predict(X, fitted.coef_, fitted.intercept_)
    assert predictions == pytest.approx(fitted.predict(X))
    assert week.mse(y, predictions) == pytest.approx(mean_squared_error(y, predictions))


def test_gradient(reference_of, data):
    X, y = data
    at = np.linspace(-1, 2, X.shape[1] + 1)
    expected = approx_fprime(at, lambda p: mean_squared_error(y, X @ p[:-1] + p[-1]))
    gradient = np.append(*reference_of(1).mse_gradient(X, y, at[:-1], at[-1]))
    assert gradient == pytest.approx(expected, abs=1e-4)


def test_descent_reaches_least_squares(reference_of, data):
    fitted = LinearRegression().fit(*data)
    w, b = reference_of(1).gradient_descent(*data, 0.05, 1000)
    assert w == pytest.approx(fitted.coef_)
    assert b == pytest.approx(fitted.intercept_)
