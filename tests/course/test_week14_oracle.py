from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import shortest_path
from scipy.special import logsumexp
from sklearn.naive_bayes import CategoricalNB


@pytest.fixture
def week(reference_of):
    return reference_of(14)


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def test_markov_tables_match_scikit_learn(week, generator):
    sequences = generator.integers(4, size=(6, 15))
    initial, transitions = week.fit_markov(list(sequences), 4, 0.5)

    def table(parents, children):
        model = CategoricalNB(alpha=0.5, min_categories=4).fit(children.reshape(-1, 1), parents)
        return np.exp(model.feature_log_prob_[0])

    assert_allclose(initial, table(np.zeros(6), sequences[:, 0])[0])
    assert_allclose(transitions, table(sequences[:, :-1].ravel(), sequences[:, 1:]))


def test_markov_probabilities_have_the_chains_marginals(week, generator):
    initial, transitions = generator.dirichlet(np.ones(3)), generator.dirichlet(np.ones(3), 3)
    paths = np.array(list(product(range(3), repeat=4)))
    chances = np.exp([week.markov_log_probability(path, initial, transitions) for path in paths])
    for t in range(4):
        expected = initial @ np.linalg.matrix_power(transitions, t)
        assert_allclose(np.bincount(paths[:, t], chances), expected)


@pytest.mark.parametrize(("length", "n_labels"), [(1, 3), (2, 4), (5, 3), (8, 2)])
@pytest.mark.parametrize("scale", [1, 500])
def test_crf_matches_brute_force(week, generator, length, n_labels, scale):
    emissions = generator.normal(0, scale, (length, n_labels))
    transitions = generator.normal(0, scale, (n_labels, n_labels))
    scores = {
        path: sum(emissions[t, k] + (t and transitions[path[t - 1], k]) for t, k in enumerate(path))
        for path in product(range(n_labels), repeat=length)
    }
    for path, score in scores.items():
        assert week.crf_score(emissions, transitions, np.array(path)) == pytest.approx(score)
    expected = logsumexp(list(scores.values()))
    assert week.crf_log_partition(emissions, transitions) == pytest.approx(expected)
    assert tuple(week.viterbi(emissions, transitions)) == max(scores, key=scores.get)


def test_q_learning_finds_scipys_shortest_paths(week, generator):
    n, goal = 6, 5
    costs = generator.uniform(1, 4, (n, n)) + 3 * np.abs(np.subtract.outer(range(n), range(n))) ** 2

    def step(state, action):
        return action, -costs[state, action], action == goal

    Q = week.q_learning(step, n, n, 800, 20, 0.8, 1.0, 1.0, generator)
    assert_allclose(Q[:goal], -(costs + shortest_path(costs)[:, goal])[:goal], rtol=1e-6)
