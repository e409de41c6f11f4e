"""Draws the handout's figure."""

from pathlib import Path
from statistics import NormalDist

import matplotlib.pyplot as plt
import numpy as np

figure, (clusters, density) = plt.subplots(
    1, 2, figsize=(9, 3.6), width_ratios=(2, 3), layout="constrained"
)

rng = np.random.default_rng(3)
for centre, marker, colour in (((0, 0), "o", "C0"), ((4, 1), "s", "C1"), ((1.5, 4), "^", "C2")):
    offsets = rng.normal(0, 0.7, (14, 2))
    cloud = offsets - offsets.mean(axis=0) + centre
    for point in cloud:
        clusters.plot(*np.transpose([centre, point]), color="0.75", linewidth=0.8, zorder=0)
    clusters.scatter(*cloud.T, marker=marker, color=colour, s=22)
    clusters.scatter(*centre, marker="X", color="black", s=110)
clusters.set(title="Inertia adds the squared spokes", xticks=[], yticks=[])

rows = [-2.3, -1.7, -1.3, -0.6, 2.0, 2.7]
grid = np.linspace(-4.5, 5.5, 300)
bumps = [[NormalDist(row, 0.5).pdf(x) / len(rows) for x in grid] for row in rows]
density.stackplot(grid, bumps, colors=["#c6dbef", "#9ecae1"], edgecolor="C0", linewidth=0.7)
density.plot(rows, np.zeros(len(rows)), "o", color="black", clip_on=False)
density.axhline(0.04, color="C3", linestyle="--")
density.text(5.4, 0.047, "novel below\nthis line", color="C3", ha="right")
density.set(title="A density from one bump for each row", xlabel="x", ylabel="p(x)")
density.set_xlim(grid[0], grid[-1])

figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
