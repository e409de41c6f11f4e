import math
from itertools import pairwise

import numpy as np
from week14 import q_update

from autograder import alternative


@alternative("fit_markov")
def fit_in_loops(sequences, n_states, smoothing):
    def shares(seen):
        total = len(seen) + smoothing * n_states
        return [
            (seen.count(j) + smoothing) / total if total else 1 / n_states for j in range(n_states)
        ]

    followers = [[] for _ in range(n_states)]
    for sequence in sequences:
        for before, after in pairwise(sequence):
            followers[before].append(after)
    return [shares([s[0] for s in sequences]), [shares(seen) for seen in followers]]


@alternative("fit_markov")
def fit_with_one_hot_rows(sequences, n_states, smoothing):
    coded = [np.eye(n_states, dtype=np.float32)[sequence] for sequence in sequences]
    starts = sum(rows[0] for rows in coded) + smoothing
    moves = sum(rows[:-1].T @ rows[1:] for rows in coded) + smoothing + 1e-12
    return starts / starts.sum(), moves / moves.sum(axis=1)[:, None]


@alternative("markov_log_probability")
def probability_in_loops(sequence, initial, transitions):
    total, row = 0.0, initial
    for state in sequence:
        if row[state] == 0:
            return -math.inf
        total += math.log(row[state])
        row = transitions[state]
    return total


@alternative("markov_log_probability")
def probability_from_log_tables(sequence, initial, transitions):
    first, moves = np.log(initial, dtype=np.float32), np.log(transitions, dtype=np.float32)
    return first[sequence[0]] + moves[sequence[:-1], sequence[1:]].sum()


@alternative("crf_score")
def score_in_loops(emissions, transitions, labels):
    total = emissions[0][labels[0]]
    for t in range(1, len(labels)):
        total += transitions[labels[t - 1]][labels[t]] + emissions[t][labels[t]]
    return total


@alternative("crf_score")
def score_with_one_hot_rows(emissions, transitions, labels):
    coded = np.eye(len(transitions))[labels]
    return np.float32((coded * emissions).sum() + (coded[:-1].T @ coded[1:] * transitions).sum())


def log_sum(values):
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values))


@alternative("crf_log_partition")
def partition_in_loops(emissions, transitions):
    labels = range(len(transitions))
    alpha = list(emissions[0])
    for row in emissions[1:]:
        alpha = [row[j] + log_sum([alpha[i] + transitions[i][j] for i in labels]) for j in labels]
    return log_sum(alpha)


@alternative("crf_log_partition")
def partition_from_the_end(emissions, transitions):
    emissions, transitions = np.float32(emissions), np.float32(transitions)
    beta = np.zeros(len(transitions), dtype=np.float32)
    for row in emissions[:0:-1]:
        beta = np.logaddexp.reduce(transitions + row + beta, axis=1)
    return np.logaddexp.reduce(emissions[0] + beta)


@alternative("viterbi")
def whole_paths_in_loops(emissions, transitions):
    paths = [(score, [k]) for k, score in enumerate(emissions[0])]
    for row in emissions[1:]:
        longer = []
        for k, score in enumerate(row):
            total, path = max((total + transitions[path[-1]][k], path) for total, path in paths)
            longer.append((total + score, [*path, k]))
        paths = longer
    return tuple(max(paths)[1])


@alternative("viterbi")
def viterbi_from_the_end(emissions, transitions):
    ahead = emissions.astype(np.float32)
    for t in range(len(ahead) - 2, -1, -1):
        ahead[t] += (transitions + ahead[t + 1]).max(axis=1)
    labels = np.zeros(len(ahead))
    labels[0] = ahead[0].argmax()
    for t in range(1, len(ahead)):
        labels[t] = (transitions[int(labels[t - 1])] + ahead[t]).argmax()
    return labels


@alternative("q_update")
def update_in_loops(Q, state, action, reward, next_state, done, learning_rate, discount):
    best = -math.inf
    for value in Q[next_state]:
        best = max(best, value)
    target = reward + (0 if done else discount * best)
    value = (1 - learning_rate) * Q[state][action] + learning_rate * target
    Q[state][action] = value
    return value


@alternative("q_update")
def update_in_float32(Q, state, action, reward, next_state, done, learning_rate, discount):
    errors = reward + discount * (1 - done) * np.max(Q, axis=1)[next_state] - np.asarray(Q)
    return np.float32(Q + learning_rate * errors)[state, action]


@alternative("q_learning")
def learning_in_loops(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    Q = [[0.0] * n_actions for _ in range(n_states)]
    for _ in range(episodes):
        state, moves, done = 0, 0, False
        while not done and moves < max_steps:
            actions = list(range(n_actions))
            rng.shuffle(actions)
            action = (
                max(actions, key=Q[state].__getitem__) if rng.random() >= epsilon else actions[0]
            )
            after, reward, done = step(state, action)
            target = reward if done else reward + discount * max(Q[after])
            Q[state][action] = (1 - learning_rate) * Q[state][action] + learning_rate * target
            state, moves = after, moves + 1
    return Q


@alternative("q_learning")
def learning_with_one_draw(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    Q = np.zeros((n_states, n_actions), dtype=np.float32)
    for _ in range(episodes):
        state = np.int64(0)
        for _ in range(max_steps):
            best = np.isclose(Q[state], np.max(Q[state]))
            action = rng.choice(
                n_actions, p=epsilon / n_actions + (1 - epsilon) * best / best.sum()
            )
            after, reward, done = step(state, action)
            Q[state, action] = q_update(
                Q, state, action, reward, after, done, learning_rate, discount
            )
            state = after
            if done:
                break
    return Q
