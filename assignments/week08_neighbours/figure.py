"""Draws figure.png: a change of units changes who the neighbours are."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

# Offsets from the new point.
circles = np.array([[0.8, 0.5], [-0.8, 0.6], [0.1, 1.1], [-1.6, 1.5], [1.2, 1.7], [2.3, 1.2]])
squares = np.array([[0.35, -1.9], [-0.4, -2.2], [-1.7, -0.1], [2.0, -0.3], [-2.3, -0.5]])
panels = [
    ("Comparable units: circles win 3 to 0", 1.0, 1.3),
    ("Feature 2 divided by 10: squares win 2 to 1", 0.1, 0.63),
]

figure, axes = plt.subplots(1, 2, figsize=(9, 4.2), layout="constrained")
for ax, (title, shrink, radius) in zip(axes, panels, strict=True):
    ax.add_patch(plt.Circle((0, 0), radius, facecolor="0.93", edgecolor="0.4", linestyle="--"))
    ax.scatter(*(circles * [1, shrink]).T, color="#0072b2", s=45)
    ax.scatter(*(squares * [1, shrink]).T, color="#d55e00", s=45, marker="s")
    ax.scatter(0, 0, color="black", marker="x", s=45)
    ax.set(title=title, xlabel="feature 1", ylabel="feature 2", aspect="equal")
    ax.set(xlim=(-2.8, 2.8), ylim=(-2.5, 2.1))
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
