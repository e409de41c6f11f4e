"""Pruning, averaging and boosting."""

import copy

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week11 import adaboost, exponential_loss, grow_tree, prune, random_forest, tree_predict

TREES = 30
ROUNDS = 100

rng = np.random.default_rng(11)
(x, y), (x_check, y_check), (x_new, y_new) = (datasets.wave(rng, n, 0.3) for n in (80, 80, 500))
deep = grow_tree(x[:, None], y, 12, 1, rng)
models = {
    "One deep tree": [deep],
    "Pruned": [prune(copy.deepcopy(deep), x_check[:, None], y_check)],
    f"Forest of {TREES}": random_forest(x[:, None], y, TREES, 12, 1, rng),
}
figure, panels = plt.subplots(2, 2, figsize=(10, 6.5), layout="constrained")
for axes, (name, trees) in zip(panels.flat, models.items(), strict=False):
    curve = np.mean([tree_predict(tree, x_new[:, None]) for tree in trees], axis=0)
    title = f"{name}: mean squared error {np.mean((curve - y_new) ** 2):.3f}"
    print(title)
    axes.plot(x, y, ".", color="grey")
    axes.plot(x_new, curve)
    axes.set(title=title, xlabel="x", ylabel="y")


def fit_weak(X, y, weights):
    """The best of twenty random stumps, each of which cuts the plane in a random direction."""
    normals, offsets = rng.normal(size=(2, 20)), rng.normal(size=20)
    edges = (weights * np.asarray(y)) @ np.sign(X @ normals + offsets)
    k = np.abs(edges).argmax()
    return lambda rows: np.sign(edges[k] * (rows @ normals[:, k] + offsets[k]))


X, labels = datasets.moons(rng, 200, noise=0.15)
ensemble = adaboost(fit_weak, X, labels, ROUNDS)
scores = np.cumsum([alpha * classifier(X) for alpha, classifier in ensemble], axis=0)
losses = [exponential_loss(labels, so_far) for so_far in scores]
mistakes = np.mean(labels * scores <= 0, axis=1)
print(f"After {ROUNDS} rounds: loss {losses[-1]:.3f}, {mistakes[-1]:.1%} of training rows wrong")
axes = panels[1, 1]
axes.plot(range(1, ROUNDS + 1), losses, label="exponential loss")
axes.plot(range(1, ROUNDS + 1), mistakes, "--", label="share of training rows wrong")
axes.set(title="AdaBoost", xlabel="round")
axes.legend()
show(figure)
