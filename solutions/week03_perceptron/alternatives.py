import numpy as np
from week03 import perceptron_predict, perceptron_update, threshold_update

from autograder import alternative


def score(x, w, b):
    total = b
    for j in range(len(x)):
        total += x[j] * w[j]
    return total


@alternative("perceptron_predict")
def predict_in_loops(X, w, b):
    return [-1 if score(x, w, b) < 0 else 1 for x in X]


@alternative("perceptron_predict")
def signs_with_zeros_replaced(X, w, b):
    signs = np.sign(X.astype(np.float32) @ w.astype(np.float32) + b)
    signs[signs == 0] = 1
    return signs


@alternative("perceptron_criterion")
def criterion_in_loops(X, y, w, b):
    total = 0
    for x, label in zip(X, y, strict=True):
        if label * score(x, w, b) <= 0:
            total -= label * score(x, w, b)
    return total


@alternative("perceptron_criterion")
def sizes_of_wrong_scores(X, y, w, b):
    return np.float32(np.abs(X @ w + b)[y != perceptron_predict(X, w, b)].sum())


@alternative("perceptron_update")
def update_in_place_in_loops(w, b, x, y, learning_rate):
    if y * score(x, w, b) <= 0:
        for j in range(len(w)):
            w[j] += learning_rate * y * x[j]
        b += learning_rate * y
    return [w, b]


@alternative("perceptron_update")
def bias_as_a_weight(w, b, x, y, learning_rate):
    weights, inputs = np.append(b, w).astype(np.float32), np.append(1, x)
    weights += (np.sign(weights @ inputs) != y) * learning_rate * y * inputs
    return weights[1:], weights[0]


@alternative("train_perceptron")
def training_in_loops(X, y, learning_rate, max_epochs):
    w, b, epoch, mistakes = [0] * len(X[0]), 0, 0, 1
    while mistakes and epoch < max_epochs:
        epoch, mistakes = epoch + 1, 0
        for x, label in zip(X, y, strict=True):
            if label * score(x, w, b) <= 0:
                w = [w[j] + learning_rate * label * x[j] for j in range(len(w))]
                b += learning_rate * label
                mistakes += 1
    return w, b


@alternative("train_perceptron")
def counts_mistakes_for_each_row(X, y, learning_rate, max_epochs):
    gram, counts = X @ X.T + 1, np.zeros(len(X))
    for _ in range(max_epochs):
        for i in range(len(X)):
            counts[i] += y[i] * (gram[i] @ (counts * y)) <= 0
    return learning_rate * (counts * y) @ X, learning_rate * counts @ y


@alternative("train_perceptron")
def checks_every_row_first(X, y, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1], dtype=np.float32), 0
    for _ in range(max_epochs):
        if np.all(y * (X @ w + b) > 0):
            break
        for i in range(len(X)):
            w, b = perceptron_update(w, b, X[i], y[i], learning_rate)
    return w, b


@alternative("threshold_update")
def threshold_update_in_loops(w, b, x, target, learning_rate):
    error = target - (0 if score(x, w, b) < 0 else 1)
    for j in range(len(w)):
        w[j] += learning_rate * error * x[j]
    return w, b + learning_rate * error


@alternative("threshold_update")
def perceptron_step_on_a_wrong_output(w, b, x, target, learning_rate):
    label = 2 * target - 1
    if perceptron_predict(x[None, :], w, b)[0] == label:
        return w, b
    return perceptron_update(w, b, x, label, learning_rate)


@alternative("train_threshold_unit")
def threshold_training_in_loops(X, targets, learning_rate, max_epochs):
    w, b = [0.0] * X.shape[1], 0.0
    for _ in range(max_epochs):
        for x, target in zip(X, targets, strict=True):
            error = target - (0 if score(x, w, b) < 0 else 1)
            w = [w[j] + learning_rate * error * x[j] for j in range(len(w))]
            b += learning_rate * error
    return w, b


@alternative("train_threshold_unit")
def stops_when_nothing_has_moved(X, targets, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        before = np.append(w, b)
        for x, target in zip(X, targets, strict=True):
            w, b = threshold_update(w, b, x, target, learning_rate)
        if np.array_equal(before, np.append(w, b)):
            break
    return w.astype(np.float32), np.float32(b)
