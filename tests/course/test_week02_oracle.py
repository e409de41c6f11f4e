"""Week 2's reference against scipy's distributions and minimiser."""

import numpy as np
import pytest
from scipy import optimize, stats


def bowl(point):
    return float((point[0] - 1) ** 2 + 2 * (point[1] + 0.5) ** 2 + point[0] * point[1])


@pytest.mark.parametrize("d", [2, 3, 10])
def test_steps_are_uniform_on_the_sphere(reference_of, d):
    week, rng = reference_of(2), np.random.default_rng(d)
    steps = np.array([week.random_step(np.ones(d), 2.0, rng) - 1 for _ in range(3000)]) / 2
    assert np.linalg.norm(steps, axis=1) == pytest.approx(1)
    height = stats.beta((d - 1) / 2, (d - 1) / 2, loc=-1, scale=2)
    for axis in (np.eye(d)[0], np.ones(d) / np.sqrt(d)):
        assert stats.kstest(steps @ axis, height.cdf).pvalue > 1e-6


@pytest.mark.parametrize("rise", [-900.0, -1.0, 0.0, 0.3, 40.0])
def test_acceptance_is_the_tail_of_an_exponential(reference_of, rise):
    expected = stats.expon(scale=0.7).sf(rise)
    assert reference_of(2).acceptance_probability(2.0, 2 + rise, 0.7) == pytest.approx(expected)


def test_every_search_finds_the_minimum(reference_of):
    week, rng = reference_of(2), np.random.default_rng(0)
    starts = np.array([[3.0, 2.0], [-2.0, 1.0]])
    ends = [
        week.random_search(bowl, starts[0], 0.05, 600, rng),
        week.simulated_annealing(bowl, starts[0], 0.05, np.geomspace(1, 1e-4, 1500), rng),
        week.branching_search(bowl, starts[0], 0.05, 4, 250, rng),
        week.parallel_search(bowl, starts, 0.05, 600, rng),
        *week.evolutionary_search(bowl, starts, 0.05, 500, rng),
    ]
    assert np.abs(ends - optimize.minimize(bowl, starts[0]).x).max() < 0.06
