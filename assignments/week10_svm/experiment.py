"""What C does to a straight boundary, and what gamma does to a curved one."""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week10 import geometric_margin, rbf_kernel, slacks, train_kernel_svm, train_svm

rng = np.random.default_rng(10)
X, y = datasets.moons(rng, 60, noise=0.22)
X_test, y_test = datasets.moons(rng, 500, noise=0.22)
across, up = np.meshgrid(np.linspace(-2.2, 2.2, 80), np.linspace(-1.7, 1.7, 60))
grid = np.column_stack([across.ravel(), up.ravel()])
figure, (top, bottom) = plt.subplots(2, 3, figsize=(11, 6.4), layout="constrained")


def draw(ax, title, grid_scores, test_scores, ringed):
    heights = grid_scores.reshape(across.shape)
    ax.contourf(across, up, heights, [-1e9, 0, 1e9], colors=["#fbe5d6", "#dcecf7"])
    ax.contour(across, up, heights, [-1, 0, 1], colors="0.3", linestyles=[":", "-", ":"])
    ax.scatter(*X[y > 0].T, 18, "#0072b2", marker="o")
    ax.scatter(*X[y < 0].T, 18, "#d55e00", marker="s")
    ax.scatter(*X[ringed].T, 90, "none", edgecolors="black", linewidths=0.7)
    accuracy = np.mean(np.sign(test_scores) == y_test)
    ax.set(title=f"{title}: {accuracy:.0%} on test rows", xticks=[], yticks=[])


for ax, C in zip(top, [0.02, 0.2, 1.0], strict=True):
    w, b = train_svm(X, y, C)
    w = np.asarray(w)
    has_slack = np.asarray(slacks(X, y, w, b)) > 0
    draw(ax, f"C = {C}", grid @ w + b, X_test @ w + b, has_slack)
    print(f"C = {C}: {has_slack.sum()} rows have slack; margin {geometric_margin(X, y, w, b):.2f}")

for ax, gamma in zip(bottom, [0.1, 2, 100], strict=True):
    alpha = np.asarray(train_kernel_svm(np.asarray(rbf_kernel(X, X, gamma)) + 1, y, 5.0, 200))
    scores = [(np.asarray(rbf_kernel(rows, X, gamma)) + 1) @ (alpha * y) for rows in (grid, X_test)]
    draw(ax, f"gamma = {gamma}", *scores, alpha > 0)
    print(f"gamma = {gamma}: {np.sum(alpha > 0)} support vectors")

show(figure)
