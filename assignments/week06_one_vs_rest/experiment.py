"""Three multi-class methods, on clusters in a ring and in a line."""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week06 import (
        fit_least_squares,
        fit_one_vs_one,
        fit_one_vs_rest,
        predict_least_squares,
        predict_one_vs_one,
        predict_one_vs_rest,
    )


def nearest_mean(X, t):
    X, t = np.asarray(X), np.asarray(t)
    positive, negative = X[t == 1].mean(axis=0), X[t == -1].mean(axis=0)
    return lambda rows: (rows - (positive + negative) / 2) @ (positive - negative)


rng = np.random.default_rng(6)
classes = np.array([0, 1, 2])
y = np.repeat(classes, 40)
layouts = {
    "ring": datasets.blobs(rng, 120, 2, classes),
    "line": (3.0 * (y[:, None] - 1) + rng.normal(0, 0.6, (120, 2)), y),
}
u, v = np.meshgrid(np.linspace(-5, 5, 100), np.linspace(-5, 5, 100))
grid = np.column_stack([u.ravel(), v.ravel()])
colours = {"cmap": "viridis", "vmin": 0, "vmax": 2}

figure, panels = plt.subplots(2, 3, figsize=(10, 6.5), layout="constrained")
for row, (layout, (X, y)) in zip(panels, layouts.items(), strict=True):
    rows = np.vstack([X, grid])
    results = {
        "one-vs-rest": predict_one_vs_rest(fit_one_vs_rest(nearest_mean, X, y), rows),
        "one-vs-one": predict_one_vs_one(fit_one_vs_one(nearest_mean, X, y), rows),
        "least squares": predict_least_squares(rows, *fit_least_squares(X, y, classes), classes),
    }
    for axes, (method, labels) in zip(row, results.items(), strict=True):
        on_data, on_grid = np.split(np.array(labels, dtype=int), [len(X)])
        title = f"{layout}, {method}: {np.mean(on_data == y):.0%} right"
        print(title)
        axes.pcolormesh(u, v, on_grid.reshape(u.shape), alpha=0.3, **colours)
        axes.scatter(*X.T, c=y, s=16, edgecolors="black", linewidths=0.4, **colours)
        axes.set(title=title, xticks=[], yticks=[])
show(figure)
