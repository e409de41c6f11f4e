"""Week 14: sequences and decisions.

States, labels and actions are integers, counted from 0. Other arrays may hold integers or floats;
results are never rounded to integers. Logarithms are natural. In every table of transitions,
transitions[i, j] is for a move from i to j.
Where you are asked to return an array, a list is fine too.
"""

from collections.abc import Callable

import numpy as np


def fit_markov(
    sequences: list[np.ndarray], n_states: int, smoothing: float
) -> tuple[np.ndarray, np.ndarray]:
    """(initial, transitions): a Markov model's probabilities, estimated by counting.

    sequences: one or more arrays of states, each of length 1 or more. They are separate: the end
        of one does not lead to the start of the next. Some states may never appear.
    smoothing: 0 or more. It is added to every count, in both tables, before they are normalised.

    initial is (n_states,): the probability that a sequence starts in each state.
    transitions is (n_states, n_states), and each row adds up to 1. If a state is never left and
    smoothing is 0, every entry in its row is 1 / n_states.

    >>> fit_markov([np.array([0, 0, 1]), np.array([0, 1, 0])], 2, 1.0)
    (array([0.75, 0.25]), array([[0.4, 0.6], [0.6667, 0.3333]]))
    """
    raise NotImplementedError


def markov_log_probability(
    sequence: np.ndarray, initial: np.ndarray, transitions: np.ndarray
) -> float:
    """The log probability of the sequence under a Markov model.

    sequence: (T,) states, with T >= 1. It may be thousands of states long.
    initial, transitions: probabilities, as `fit_markov` returns them. Some may be 0.

    An impossible sequence gives -inf (a warning from numpy does no harm). Any other gives a finite
    number, even if its probability is too small for a float.

    >>> initial, transitions = np.array([0.75, 0.25]), np.array([[0.4, 0.6], [0.5, 0.5]])
    >>> markov_log_probability(np.array([0, 0, 1]), initial, transitions)
    -1.715
    """
    raise NotImplementedError


def crf_score(emissions: np.ndarray, transitions: np.ndarray, labels: np.ndarray) -> float:
    """The score of one labelling: its T emission scores plus its T - 1 transition scores.

    emissions: (T, K), with T >= 1. emissions[t, k] scores label k at position t.
    transitions: (K, K). Both hold finite scores of any sign, not probabilities.
    labels: (T,). There is no extra score for starting or ending on a label.

    >>> emissions, transitions = np.array([[3, 0], [0, 1], [2, 0]]), np.array([[1, -1], [-2, 1]])
    >>> crf_score(emissions, transitions, np.array([0, 1, 0]))
    3.0
    """
    raise NotImplementedError


def crf_log_partition(emissions: np.ndarray, transitions: np.ndarray) -> float:
    """log Z: the logarithm of the sum of exp(score) over all K ** T labellings.

    emissions, transitions: as in `crf_score`. T may be 200, so you cannot list the labellings.
    A single score may be as large as 1000 either way, and the result must still be right.

    >>> crf_log_partition(np.array([[3, 0], [0, 1], [2, 0]]), np.array([[1, -1], [-2, 1]]))
    7.108
    """
    raise NotImplementedError


def viterbi(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The (T,) labels with the highest `crf_score`. If several labellings tie, any of them.

    emissions, transitions: as in `crf_score`. T may be 200, so you cannot list the labellings.

    >>> viterbi(np.array([[3, 0], [0, 1], [2, 0]]), np.array([[1, -1], [-2, 1]]))
    array([0, 0, 0])
    """
    raise NotImplementedError


def q_update(
    Q: np.ndarray,
    state: int,
    action: int,
    reward: float,
    next_state: int,
    done: bool,
    learning_rate: float,
    discount: float,
) -> float:
    """The new value for Q[state, action], the fraction `learning_rate` of the way to the target.

    Q: (n_states, n_actions). Return the one number; it is the caller who stores it in the table.
    done: whether this move ended the episode. If so, the target is the reward alone. Otherwise it
        is the reward plus `discount` times the highest value in Q[next_state].

    >>> q_update(np.array([[0.0, 2.0], [4.0, 10.0]]), 0, 1, -1.0, 1, False, 0.5, 0.9)
    5.0
    """
    raise NotImplementedError


def q_learning(
    step: Callable[[int, int], tuple[int, float, bool]],
    n_states: int,
    n_actions: int,
    episodes: int,
    max_steps: int,
    learning_rate: float,
    discount: float,
    epsilon: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """The (n_states, n_actions) table learnt in `episodes` episodes, from a table of zeros.

    step: step(state, action) makes one move and returns (next_state, reward, done). It may be
        random. Call it exactly once for each move, and never to look ahead.
    episodes: 0 or more. Each starts in state 0, and ends when `done` is true or after `max_steps`
        moves (1 or more). Running out of moves does not count as `done` in the update.
    epsilon: from 0 to 1, and the same throughout.
    rng: the source of all your randomness. Draw from it in any way you like.

    For each move, with probability epsilon choose among all the actions, the best included.
    Otherwise choose among those with the highest value in the current state. Either way, the
    candidates are equally likely, so ties are broken at random. Make the move, then store
    the value from `q_update` in the table, before you choose the next action.

    >>> def step(state, action):
    ...     return 1, 8.0, True
    >>> q_learning(step, 2, 1, 2, 10, 0.5, 0.9, 0.1, np.random.default_rng(0))
    array([[6.0], [0.0]])
    """
    raise NotImplementedError
