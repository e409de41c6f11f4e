"""Choose a polynomial's degree, then see why the winner's own score cannot be trusted."""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week05 import cross_validate, holdout_split, kfold_split, select_and_test, select_model

rng, k = np.random.default_rng(5), 5


def polynomial(degree):
    def fit(X, y):
        curve = np.polynomial.Polynomial.fit(X[:, 0], y, degree)
        return lambda rows: curve(rows[:, 0])

    return fit


def mean_miss(y_true, y_pred):
    return np.mean(np.abs(y_true - y_pred))


def copy_column(j):
    return lambda X, y: lambda rows: rows[:, j]


x, y = datasets.wave(rng, 30, noise=0.3)
X, folds, fits = x[:, None], kfold_split(30, k, rng), [polynomial(degree) for degree in range(12)]
print("Chosen degree:", select_model(fits, mean_miss, X, y, folds))

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.plot([mean_miss(y, fit(X, y)(X)) for fit in fits], "o-", label="training")
left.plot([cross_validate(fit, mean_miss, X, y, folds) for fit in fits], "s-", label="validation")
left.set(title="Fitting a noisy wave", xlabel="degree", ylabel="mean absolute error", ylim=(0, 1))
left.legend()

# Every feature and every label is a coin toss, and each candidate predicts one feature.
counts, scores = [1, 3, 10, 30, 100], np.zeros((30, 5, 2))
for run in scores:
    X, y = rng.integers(2, size=(80, 100)), rng.integers(2, size=80)
    train, test = holdout_split(80, 40, rng)
    folds = kfold_split(40, k, rng)
    for i, count in enumerate(counts):
        fits = [copy_column(j) for j in range(count)]
        winner, accuracy = select_and_test(fits, X[train], y[train], folds, X[test], y[test])
        run[i] = 1 - cross_validate(fits[winner], mean_miss, X[train], y[train], folds), accuracy
validation, tested = scores.mean(axis=0).T
print(f"Best of 100 useless models: {validation[-1]:.0%} in validation, {tested[-1]:.0%} on test")

right.semilogx(counts, validation, "s-", color="tab:orange", label="validation")
right.semilogx(counts, tested, "^-", color="tab:green", label="test")
right.set(title="Predicting coin tosses", xlabel="candidates", ylabel="the winner's accuracy")
right.legend()
show(figure)
