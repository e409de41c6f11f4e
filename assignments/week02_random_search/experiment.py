"""Give five methods 600 proposals each on a bumpy bowl, and see where they look."""

import matplotlib.pyplot as plt
import numpy as np

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week02 import (
        branching_search,
        evolutionary_search,
        parallel_search,
        random_search,
        simulated_annealing,
    )

radius, runs, asked = 0.3, 15, []
temperatures = np.geomspace(3, 0.05, 600)


def height(x, y):
    return 0.3 * (x**2 + y**2) + 2 - np.cos(3 * x) - np.cos(3 * y)


def loss(point):
    asked.append(np.array(point))
    return float(height(*point))


rng = np.random.default_rng(2)
corner = np.array([4.0, 3.5])
methods = {
    "random": lambda starts: random_search(loss, corner, radius, 600, rng),
    "annealing": lambda starts: simulated_annealing(loss, corner, radius, temperatures, rng),
    "branching": lambda starts: branching_search(loss, corner, radius, 6, 100, rng),
    "parallel": lambda starts: parallel_search(loss, starts, radius, 100, rng),
    "evolutionary": lambda starts: min(
        evolutionary_search(loss, starts, radius, 100, rng), key=loss
    ),
}
across, up = np.meshgrid(np.linspace(-5, 5, 120), np.linspace(-5, 5, 120))
start_sets = rng.uniform(-5, 5, (runs, 6, 2))

figure, axes = plt.subplots(1, 5, figsize=(13, 3), layout="constrained")
for panel, (name, search) in zip(axes, methods.items(), strict=True):
    asked.clear()
    ends = [search(start_sets[0].copy())]
    panel.contourf(across, up, height(across, up), 14, cmap="Greys")
    panel.scatter(*np.transpose(asked), s=3, color="tab:orange")
    panel.scatter(*ends[0], marker="X", s=80, color="tab:blue")
    panel.set(title=name, xlim=(-5, 5), ylim=(-5, 5), aspect="equal", xticks=[], yticks=[])
    ends += [search(starts.copy()) for starts in start_sets[1:]]
    print(f"{name:<13} mean loss of {runs} runs: {np.mean([loss(end) for end in ends]):.2f}")

show(figure)
