import numpy as np

from autograder import exercise

WORDS = [[0.1, 0.6, 0.3], [0.6, 0.2, 0.2]]
ROWS = [[1.0, 2.0], [0.5, -1.0], [-2.0, 0.0]]


@exercise("bayes_rule")
def test_three_hypotheses(compare):
    """Three hypotheses with unequal priors."""
    compare(np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.4, 0.9]))


@exercise("bayes_rule")
def test_rare_observation(compare):
    """An observation that is very unlikely under every hypothesis."""
    compare(np.array([0.5, 0.5]), np.array([1e-20, 3e-20]))


@exercise("fit_naive_bayes")
def test_three_messages(compare):
    """Two ham messages and one spam, with two amounts of smoothing."""
    for alpha in (1.0, 0.5):
        compare(np.array([[0, 2, 1], [0, 3, 1], [2, 0, 0]]), np.array([0, 0, 1]), alpha)


@exercise("spam_probability")
def test_short_messages(compare):
    """A message with a repeated word, and an empty one."""
    compare(np.array([[2, 1, 0], [0, 0, 0]]), np.array([0.75, 0.25]), np.array(WORDS))


@exercise("spam_probability")
def test_long_messages(compare):
    """Messages of a thousand words or more."""
    counts = np.array([[380, 600, 50], [1000, 0, 0], [0, 1000, 0]])
    compare(counts, np.array([0.75, 0.25]), np.array(WORDS))


@exercise("log_loss")
def test_loss(compare):
    """Three rows, without the penalty and with it."""
    for l2 in (0.0, 0.5):
        compare(np.array(ROWS), np.array([1, 0, 0]), np.array([0.5, -1.0]), 2.0, l2)


@exercise("log_loss")
def test_loss_of_a_huge_score(compare):
    """A confident wrong answer."""
    compare(np.array([[900.0]]), np.array([0]), np.array([1.0]), 0.0, 0.0)


@exercise("log_loss_gradient")
def test_gradient(compare):
    """Three rows, without the penalty and with it."""
    for l2 in (0.0, 0.5):
        compare(np.array(ROWS), np.array([1, 0, 0]), np.array([0.5, -1.0]), 2.0, l2)


@exercise("log_loss_gradient")
def test_gradient_of_huge_scores(compare):
    """Confident answers of both signs."""
    compare(np.array([[900.0], [-800.0]]), np.array([0, 0]), np.array([1.0]), 0.0, 0.0)


@exercise("train_logistic")
def test_first_steps(compare):
    """No steps, one step and three steps."""
    for steps in (0, 1, 3):
        compare(np.array([[2], [0], [4]]), np.array([1, 0, 1]), 0.2, 0.6, steps)


@exercise("model_average")
def test_two_models(compare):
    """Two models, two training rows and three new ones."""
    p_train, p_new = np.array([[0.9, 0.2], [0.3, 0.6]]), np.array([[0.8, 0.1, 1], [0.4, 0.5, 0]])
    compare(np.array([0.2, 0.8]), p_train, np.array([1, 0]), p_new)


@exercise("model_average")
def test_many_tosses(compare):
    """Two coins, after 1,200 tosses."""
    heads = np.array([[0.5], [0.52]])
    compare(np.array([0.5, 0.5]), np.tile(heads, 1200), np.tile([0, 1], 600), heads)
