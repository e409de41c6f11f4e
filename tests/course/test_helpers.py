"""What the weeks' suites share, from `autograder.datasets` and `autograder.properties`."""

import numpy as np
import pytest

from autograder import datasets, expect_gradient
from autograder.authoring.comparison import Mismatch
from autograder.properties import expect_repeatable


def test_uncorrelated_columns_are_standardised_and_orthogonal():
    X = datasets.uncorrelated(np.random.default_rng(0), 5, 4)
    np.testing.assert_allclose(X.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(X.T @ X / 5, np.eye(4), atol=1e-12)


def test_only_a_result_that_the_generator_decides_is_repeatable():
    assert expect_repeatable(lambda rng: rng.random(), "draw") == np.random.default_rng(7).random()
    other = np.random.default_rng(0)
    with pytest.raises(Mismatch, match="two different draws"):
        expect_repeatable(lambda rng: [rng.random(), 1 + 1e-9 * other.random()], "draw")


@pytest.mark.parametrize("loss", [np.nan, np.inf])
def test_a_loss_that_is_not_finite_passes_no_gradient(loss):
    with pytest.raises(Mismatch):
        expect_gradient(lambda w: loss, [1.0], [123.0], "w")
