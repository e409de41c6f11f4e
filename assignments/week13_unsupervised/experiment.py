"""Clusters, samples, novelties and self-training, all on two arcs."""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week13 import assign_clusters, is_novel, kde_log_density, kde_sample, kmeans, self_train

NOISE = 0.07
BANDWIDTH = 0.12

rng = np.random.default_rng(0)
data, truth = datasets.moons(rng, 200, NOISE)
held_out, fresh = np.split(datasets.moons(rng, 800, NOISE)[0], 2)
figure, axes = plt.subplots(2, 2, figsize=(9, 6), sharex=True, sharey=True, layout="constrained")
clusters, samples, novelty, spread = axes.ravel()

centres = np.asarray(kmeans(data, 2, 10, rng))
clusters.scatter(*data.T, c=assign_clusters(data, centres), cmap="coolwarm", s=12)
clusters.scatter(*centres.T, marker="X", color="black", s=120)
clusters.set_title("k-means with two centres")

print(f"Mean held-out log density: {np.mean(kde_log_density(held_out, data, BANDWIDTH)):.2f}")
samples.scatter(*np.transpose(kde_sample(data, BANDWIDTH, 400, rng)), color="C2", s=8)
samples.set_title("Samples from the density")

across, up = np.meshgrid(np.linspace(-2, 2, 80), np.linspace(-1.3, 1.3, 52))
grid = np.column_stack([across.ravel(), up.ravel()])
flags = np.asarray(is_novel(np.vstack([grid, fresh]), data, held_out, BANDWIDTH, 0.05), dtype=int)
print(f"Fresh ordinary rows flagged as novel: {flags[len(grid) :].mean():.1%}")
novelty.pcolormesh(across, up, flags[: len(grid)].reshape(up.shape), cmap="Greys", vmin=0, vmax=4)
novelty.scatter(*data.T, s=8)
novelty.set_title("Grey counts as novel")


def fit(rows, labels):
    """A density for each class. Far from both, a small constant leaves the model unsure."""
    rows, labels = np.asarray(rows), np.asarray(labels)

    def model(new):
        logs = [kde_log_density(np.asarray(new), rows[labels == c], BANDWIDTH) for c in (-1, 1)]
        weights = np.exp(np.column_stack(logs)) + 0.01
        return weights / weights.sum(axis=1, keepdims=True)

    return model


X, y = np.array([[-0.45, -0.1], [0.45, 0.1]]), np.array([-1, 1])
given = self_train(fit, X, y, data, 0.9, 50)
guesses = np.array([given.get(i, 0) for i in range(len(data))])
nearest_label = y[np.asarray(assign_clusters(data, X))]
print(f"Right from the nearer of the two labels: {np.mean(nearest_label == truth):.0%}")
print(f"Right after self-training: {np.mean(guesses == truth):.0%} ({len(given)} rows labelled)")
spread.scatter(*data.T, c=guesses, cmap="coolwarm", vmin=-1, vmax=1, s=12)
spread.scatter(*X.T, c=y, cmap="coolwarm", marker="*", edgecolor="black", s=250)
spread.set_title("Self-training from the two stars")

show(figure)
