"""Draws an underfit, a good fit and an overfit."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.polynomial import Polynomial

x = np.linspace(-1, 1, 12)
y = np.sin(np.pi * x) + np.random.default_rng(3).normal(0, 0.2, len(x))
grid = np.linspace(-1, 1, 300)

figure, panels = plt.subplots(1, 3, figsize=(9, 3.5), sharey=True, layout="constrained")
for axes, degree, verdict in zip(
    panels, (1, 3, 11), ("underfits", "fits", "overfits"), strict=True
):
    axes.plot(grid, np.sin(np.pi * grid), "--", color="grey", label="true signal")
    axes.plot(grid, Polynomial.fit(x, y, degree)(grid), color="#d55e00", label="fitted curve")
    axes.plot(x, y, "o", color="#0072b2", label="training points")
    axes.set(title=f"Degree {degree} {verdict}", xlabel="x", xticks=[-1, 0, 1], ylim=(-2, 2))
panels[0].set(ylabel="y", yticks=range(-2, 3))
figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
