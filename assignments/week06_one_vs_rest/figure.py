"""Draws the regions that hard votes leave ambiguous, from boundaries placed for the picture."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgb

CLASSES = {"ant": ("#0072b2", "o"), "bee": ("#e69f00", "s"), "fly": ("#009e73", "^")}

u, v = np.meshgrid(np.linspace(-4, 4, 400), np.linspace(-4, 4, 400))
angles = np.radians([90, 210, 330])
ant, bee, fly = (u * np.cos(angle) + v * np.sin(angle) for angle in angles)
a, b, f = ant > 1, bee > 1, fly > 1
# Each panel: the region that each class holds, and notes on what is left over.
panels = {
    "One-vs-rest: yes or no": (
        [a & ~b & ~f, b & ~a & ~f, f & ~a & ~b],
        [(0, 0, "no\nclaim"), (0, -3.4, "two"), (3, 1.7, "two"), (-3, 1.7, "two")],
    ),
    "One-vs-rest: highest score": (
        [(ant >= bee) & (ant >= fly), (bee >= ant) & (bee >= fly), (fly >= ant) & (fly >= bee)],
        [],
    ),
    "One-vs-one: votes": (
        [
            (p - q > -0.8) & (r - p < -0.8)
            for p, q, r in ((ant, bee, fly), (bee, fly, ant), (fly, ant, bee))
        ],
        [(0, 0, "tie")],
    ),
}
clouds = np.random.default_rng(6).normal(0, 0.35, (3, 2, 12))

figure, all_axes = plt.subplots(1, 3, figsize=(9, 3.6), layout="constrained")
for axes, (title, (regions, notes)) in zip(all_axes, panels.items(), strict=True):
    image = np.full((*u.shape, 3), 0.75)
    for k, (name, (colour, marker)) in enumerate(CLASSES.items()):
        image[regions[k]] = 0.75 + 0.25 * np.array(to_rgb(colour))
        centre = 2.6 * np.array([[np.cos(angles[k])], [np.sin(angles[k])]])
        axes.scatter(*(centre + clouds[k]), s=18, color=colour, marker=marker, label=name)
    axes.imshow(image, extent=(-4, 4, -4, 4), origin="lower")
    for x, y, text in notes:
        axes.text(x, y, text, ha="center", va="center")
    axes.set(title=title, xticks=[], yticks=[])
figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
