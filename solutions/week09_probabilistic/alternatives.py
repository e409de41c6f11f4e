import math

import numpy as np
from week09 import log_loss_gradient

from autograder import alternative


def logistic(score):
    return 1 / (1 + math.exp(-score)) if score >= 0 else 1 - logistic(-score)


def dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


@alternative("bayes_rule")
def bayes_in_loops(prior, likelihood):
    evidence = dot(prior, likelihood)
    return [p * chance / evidence for p, chance in zip(prior, likelihood, strict=True)]


@alternative("bayes_rule")
def bayes_in_logarithms(prior, likelihood):
    logs = np.log(prior) + np.log(likelihood)
    return np.exp(logs - np.logaddexp.reduce(logs)).astype(np.float32)


@alternative("fit_naive_bayes")
def count_in_loops(counts, y, alpha):
    messages = [0, 0]
    totals = [[alpha] * len(counts[0]) for _ in range(2)]
    for message, label in zip(counts, y, strict=True):
        messages[label] += 1
        for word, count in enumerate(message):
            totals[label][word] += count
    return [[n / len(y) for n in messages], [[t / sum(row) for t in row] for row in totals]]


@alternative("fit_naive_bayes")
def count_with_one_hot_labels(counts, y, alpha):
    member = np.stack([1 - y, y]).astype(np.float32)
    totals = member @ counts.astype(np.float32)
    words = totals.sum(axis=1)[:, None] + alpha * counts.shape[1]
    return member.mean(axis=1), (totals + alpha) / words


@alternative("spam_probability")
def log_odds_in_loops(counts, prior, word_probabilities):
    evidence = [math.log(spam / ham) for ham, spam in zip(*word_probabilities, strict=True)]
    return [logistic(math.log(prior[1] / prior[0]) + dot(row, evidence)) for row in counts]


@alternative("spam_probability")
def subtracts_the_largest(counts, prior, word_probabilities):
    logs = counts @ np.log(word_probabilities.T + 1e-10) + np.log(prior + 1e-10)
    joint = np.exp(logs - logs.max(axis=1, keepdims=True))
    return (joint[:, 1] / joint.sum(axis=1)).astype(np.float32)


@alternative("log_loss")
def loss_in_loops(X, y, w, b, l2):
    total = 0
    for row, label in zip(X, y, strict=True):
        score = dot(row, w) + b
        total += max(score, 0) - label * score + math.log1p(math.exp(-abs(score)))
    return total / len(y) + l2 * dot(w, w) / 2


@alternative("log_loss")
def loss_with_signed_labels(X, y, w, b, l2):
    agreement = ((2 * y - 1) * (X @ w + b)).astype(np.float32)
    return np.logaddexp(0, -agreement).mean() + np.float32(0.5 * l2 * np.linalg.norm(w) ** 2)


@alternative("log_loss_gradient")
def gradient_in_loops(X, y, w, b, l2):
    grad_w, grad_b = [l2 * weight for weight in w], 0
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        error = (logistic(dot(row, w) + b) - label) / len(y)
        grad_b += error
        for j, value in enumerate(row):
            grad_w[j] += error * value
    return [grad_w, grad_b]


@alternative("log_loss_gradient")
def gradient_with_a_column_of_ones(X, y, w, b, l2):
    design = np.column_stack([X, np.ones(len(X))])
    p = 1 / (1 + np.exp(-design @ np.append(w, b)))
    gradient = (design.T @ (p - y) / len(y) + l2 * np.append(w, 0)).astype(np.float32)
    return gradient[:-1], gradient[-1]


@alternative("train_logistic")
def train_in_loops(X, y, l2, learning_rate, steps):
    rows, columns = X.tolist(), X.T.tolist()
    w, b = [0] * len(columns), 0
    for _ in range(steps):
        errors = [(logistic(dot(row, w) + b) - y[i]) / len(y) for i, row in enumerate(rows)]
        for j, column in enumerate(columns):
            w[j] -= learning_rate * (dot(errors, column) + l2 * w[j])
        b -= learning_rate * sum(errors)
    return w, b


@alternative("train_logistic")
def train_with_weight_decay(X, y, l2, learning_rate, steps):
    w, b = np.zeros(X.shape[1], dtype=np.float32), np.float32(0)
    for _ in range(steps):
        grad_w, grad_b = log_loss_gradient(X, y, w, b, 0)
        w *= 1 - learning_rate * l2
        w -= learning_rate * grad_w
        b -= learning_rate * grad_b
    return [w, b]


@alternative("model_average")
def average_in_loops(prior, p_train, y, p_new):
    logs = []
    for belief, row in zip(prior, p_train.tolist(), strict=True):
        given = (p if label else 1 - p for p, label in zip(row, y.tolist(), strict=True))
        logs.append(math.log(belief) + sum(map(math.log, given)))
    weights = [math.exp(value - max(logs)) for value in logs]
    return [dot(weights, column) / sum(weights) for column in p_new.T]


@alternative("model_average")
def updates_one_row_at_a_time(prior, p_train, y, p_new):
    for p, label in zip(p_train.T, y, strict=True):
        prior *= p if label else 1 - p
        prior /= prior.sum()
    return np.average(p_new, axis=0, weights=prior).astype(np.float32)
