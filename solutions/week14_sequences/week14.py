from collections.abc import Callable

import numpy as np


def fit_markov(
    sequences: list[np.ndarray], n_states: int, smoothing: float
) -> tuple[np.ndarray, np.ndarray]:
    starts = np.full(n_states, smoothing)
    moves = np.full((n_states, n_states), smoothing)
    for sequence in sequences:
        starts[sequence[0]] += 1
        np.add.at(moves, (sequence[:-1], sequence[1:]), 1)
    moves[~moves.any(axis=1)] = 1
    return starts / starts.sum(), moves / moves.sum(axis=1, keepdims=True)


def markov_log_probability(
    sequence: np.ndarray, initial: np.ndarray, transitions: np.ndarray
) -> float:
    factors = np.append(initial[sequence[0]], transitions[sequence[:-1], sequence[1:]])
    with np.errstate(divide="ignore"):
        return float(np.log(factors).sum())


def crf_score(emissions: np.ndarray, transitions: np.ndarray, labels: np.ndarray) -> float:
    emitted = emissions[np.arange(len(labels)), labels].sum()
    return float(emitted + transitions[labels[:-1], labels[1:]].sum())


def crf_log_partition(emissions: np.ndarray, transitions: np.ndarray) -> float:
    alpha = emissions[0]
    for scores in emissions[1:]:
        alpha = scores + np.logaddexp.reduce(alpha[:, None] + transitions, axis=0)
    return float(np.logaddexp.reduce(alpha))


def viterbi(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    best = emissions[0]
    pointers = []
    for scores in emissions[1:]:
        candidates = best[:, None] + transitions
        pointers.append(candidates.argmax(axis=0))
        best = scores + candidates.max(axis=0)
    labels = [best.argmax()]
    for previous in reversed(pointers):
        labels.append(previous[labels[-1]])
    return np.array(labels[::-1])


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
    target = reward if done else reward + discount * max(Q[next_state])
    return float(Q[state][action] + learning_rate * (target - Q[state][action]))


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
    Q = np.zeros((n_states, n_actions))
    for _ in range(episodes):
        state = 0
        for _ in range(max_steps):
            if rng.random() < epsilon:
                action = int(rng.integers(n_actions))
            else:
                action = int(rng.choice(np.flatnonzero(Q[state] == Q[state].max())))
            next_state, reward, done = step(state, action)
            Q[state, action] = q_update(
                Q, state, action, reward, next_state, done, learning_rate, discount
            )
            if done:
                break
            state = next_state
    return Q
