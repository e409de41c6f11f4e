"""Fit a line with three learning rates: too small, about right and too large."""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week01 import gradient_descent, mse, predict

X, y = datasets.regression(np.random.default_rng(1), 40, 1, noise=0.8)
ends = np.array([[X.min()], [X.max()]])

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.scatter(X[:, 0], y, color="black", s=15)
for rate in (0.005, 0.1, 0.36):
    models = [gradient_descent(X, y, rate, steps) for steps in range(31)]
    losses = [mse(y, predict(X, w, b)) for w, b in models]
    w, b = models[-1]
    print(f"rate {rate:<5}  w = {w[0]:7.2f}  b = {b:6.2f}  loss = {losses[-1]:.2f}")
    left.plot(ends[:, 0], predict(ends, w, b), label=f"rate {rate}")
    right.semilogy(losses, label=f"rate {rate}")

left.set(title="The line after 30 steps", xlabel="x", ylabel="y", ylim=(y.min() - 2, y.max() + 2))
right.set(title="The loss on the way", xlabel="steps", ylabel="mean squared error")
right.legend()
show(figure)
