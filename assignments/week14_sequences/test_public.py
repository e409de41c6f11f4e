import numpy as np

from autograder import as_array, exercise


@exercise("fit_markov")
def test_counts(compare):
    """Two sequences, with smoothing and without."""
    sequences = [np.array([0, 1, 0, 1, 1]), np.array([0, 0, 2])]
    compare(sequences, 3, 1.0)
    compare(sequences, 3, 0.0)


@exercise("markov_log_probability")
def test_probability(compare):
    """A short sequence, an impossible one and a long one."""
    initial, transitions = np.array([0.25, 0.75]), np.array([[0.0, 1.0], [0.1, 0.9]])
    compare(np.array([1, 1, 0]), initial, transitions)
    compare(np.array([0, 0]), initial, transitions)
    compare(np.tile([0, 1], 400), initial, transitions)


EMISSIONS = np.array([[2.0, 1.0], [0.0, 0.5], [-1.0, 4.0]])
TRANSITIONS = np.array([[1.0, -3.0], [0.5, 2.0]])


@exercise("crf_score")
def test_score(compare):
    """Three positions and two labels."""
    compare(EMISSIONS, TRANSITIONS, np.array([0, 1, 1]))


@exercise("crf_log_partition")
def test_partition(compare):
    """Three positions, with small scores and with large ones."""
    compare(EMISSIONS, TRANSITIONS)
    compare(EMISSIONS + 900, TRANSITIONS)


@exercise("viterbi")
def test_best_labels(compare):
    """Sequences with a single best labelling."""
    compare(EMISSIONS, TRANSITIONS)
    emissions = np.array([[1, 0, 0], [0, 0, 2], [0, 0, 1], [0, 3, 0]])
    compare(emissions, np.array([[0, 3, -4], [-4, 0, 2], [1, -4, 0]]))


@exercise("q_update")
def test_update(compare):
    """An ordinary move, and the last move of an episode."""
    Q = np.array([[1.0, 2.0], [6.0, 3.0]])
    compare(Q, 0, 1, -1.0, 1, False, 0.5, 0.9)
    compare(Q, 0, 1, -1.0, 1, True, 0.5, 0.9)


def corridor(state, action):
    """Moves on one state for a reward of 1, and ends on reaching state 3."""
    return min(state + 1, 3), 1.0, state >= 2


@exercise("q_learning")
def test_one_action(compare, rng):
    """With one action there is nothing to choose: episodes that finish, and ones cut short."""
    compare(corridor, 4, 1, 2, 10, 0.5, 0.9, 0.1, rng)
    compare(corridor, 4, 1, 3, 1, 0.5, 0.9, 0.1, rng)

    def circle(state, action):
        """Stays in state 0 for a reward of 1, and never ends."""
        return 0, 1.0, False

    compare(circle, 1, 1, 2, 2, 0.5, 0.9, 0.1, rng)


@exercise("q_learning")
def test_choices(student, rng):
    """Actions 0 and 1 tie, and action 2 is worse."""
    taken = []

    def step(state, action):
        """Returns (0, -1.0 if action == 2 else 0.0, True)."""
        taken.append(action)
        return 0, -1.0 if action == 2 else 0.0, True

    as_array(student.q_learning(step, 1, 3, 60, 1, 0.5, 0.9, 0.0, rng), (1, 3))
    assert taken.count(2) <= 1, "With epsilon 0, never take an action that is known to be worse."
    assert 0 in taken and 1 in taken, "Two actions tie for best. Choose between them at random."
    taken.clear()
    student.q_learning(step, 1, 3, 90, 1, 0.5, 0.9, 1.0, rng)
    assert taken.count(2) > 3, "With epsilon 1, every move should choose among all the actions."
