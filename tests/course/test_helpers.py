"""What the weeks' suites share, from `autograder.datasets` and `autograder.properties`."""

import numpy as np
import pytest

from autograder import datasets, expect, expect_gradient
from autograder.authoring.comparison import Mismatch
from autograder.properties import advice, expect_repeatable


def test_uncorrelated_columns_are_standardised_and_orthogonal():
    X = datasets.uncorrelated(np.random.default_rng(0), 5, 4)
    np.testing.assert_allclose(X.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(X.T @ X / 5, np.eye(4), atol=1e-12)


def test_awkward_tables_hold_each_kind():
    whole, large, special, row, column = datasets.awkward(np.random.default_rng(0), 4, 2)
    assert whole.dtype.kind == "i" and large.min() >= 1e6
    assert not special[0].any() and special[1:].max() < 0 and (special[1] == special[-1]).all()
    assert (row.shape, column.shape) == ((1, 2), (4, 1))


def test_advice_follows_the_message_and_keeps_the_values():
    with (
        pytest.raises(Mismatch, match=r"should be 2.*\. Try again\.$") as caught,
        advice("Try again."),
    ):
        expect(1, 2)
    assert (caught.value.actual, caught.value.expected) == ("1", "2")


def test_only_a_result_that_the_generator_decides_is_repeatable():
    assert expect_repeatable(lambda rng: rng.random(), "draw") == np.random.default_rng(7).random()
    other = np.random.default_rng(0)
    with pytest.raises(Mismatch, match="two different draws"):
        expect_repeatable(lambda rng: [rng.random(), 1 + 1e-9 * other.random()], "draw")


@pytest.mark.parametrize("loss", [np.nan, np.inf])
def test_a_loss_that_is_not_finite_passes_no_gradient(loss):
    with pytest.raises(Mismatch):
        expect_gradient(lambda w: loss, [1.0], [123.0], "w")
