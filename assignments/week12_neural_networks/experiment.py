"""Checks the gradients, then trains one network on three tasks."""

import matplotlib.pyplot as plt
import numpy as np

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week12 import Network, numerical_gradient

HIDDEN = 12
SCALE = 0.7
TASKS = ["label", "label", "number"]

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, (300, 2))
distance = np.hypot(X[:, 0], X[:, 1])
Y = np.column_stack([X[:, 0] * X[:, 1] < 0, distance < 1.3, distance])
Y[30:, 1] = np.nan

weights = [rng.normal(0, SCALE, (2, HIDDEN)), rng.normal(0, SCALE, (HIDDEN, 3))]
biases = [rng.normal(0, SCALE, HIDDEN), np.zeros(3)]

slow = numerical_gradient(
    lambda W: Network([W, weights[1]], biases, TASKS).loss(X, Y), weights[0], 1e-5
)
fast = Network(weights, biases, TASKS).gradients(X, Y)[0][0]
print(f"Largest gap between the two gradients: {np.abs(np.subtract(slow, fast)).max():.1e}")

figure, (curves, *maps) = plt.subplots(1, 4, figsize=(13, 3.4), layout="constrained")
for batch_size in (300, 50, 5):
    net = Network(weights, biases, TASKS)
    losses = net.train(X, Y, 0.1, 120, batch_size, rng)
    print(f"Batches of {batch_size}: final loss {losses[-1]:.3f}")
    curves.semilogy(np.arange(1, len(losses) + 1), losses, label=f"batches of {batch_size}")
curves.set(xlabel="epoch", ylabel="loss")
curves.legend()

across, up = np.meshgrid(np.linspace(-2, 2, 80), np.linspace(-2, 2, 80))
predictions = np.asarray(net.predict(np.column_stack([across.ravel(), up.ravel()])))
inside = np.hypot(across, up).ravel() < 1.3
print(f"The circle is right on {np.mean(predictions[:, 1] == inside):.0%} of the plane")
for task, title in enumerate(["XOR of the signs", "Inside the circle", "Distance"]):
    shades = predictions[:, task].reshape(across.shape)
    maps[task].pcolormesh(across, up, shades, cmap="coolwarm", alpha=0.35)
    known = ~np.isnan(Y[:, task])
    maps[task].scatter(*X[known].T, c=Y[known, task], cmap="coolwarm", s=12)
    maps[task].set(title=title, aspect="equal")
show(figure)
