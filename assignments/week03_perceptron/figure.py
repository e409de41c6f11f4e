"""Draws the handout's figure."""

from pathlib import Path

import matplotlib.pyplot as plt

PANELS = [
    ("Before: x is on the wrong side", (-1, 1.5), [(-3, -2), (3, 2), (3, 3), (-3, 3)]),
    ("After: w has turned towards x", (1, 2), [(-3, 1.5), (3, -1.5), (3, 3), (-3, 3)]),
]

figure, axes = plt.subplots(1, 2, figsize=(9, 3.9), layout="constrained")
for panel, (title, w, positive_side) in zip(axes, PANELS, strict=True):
    panel.fill(*zip(*positive_side, strict=True), color="tab:blue", alpha=0.12)
    panel.plot(*zip(*positive_side[:2], strict=True), color="black", label="boundary")
    panel.scatter([2, 0.2, -0.6], [0.5, 2.4, 2.1], marker="P", s=70, label="label +1")
    panel.scatter([0.5, 1.6, -0.5], [-1.5, -1.6, -1.2], marker="s", label="label -1")
    panel.annotate("", w, (0, 0), arrowprops={"arrowstyle": "-|>", "linewidth": 2})
    panel.text(w[0] + 0.15, w[1], "w", fontsize=12)
    panel.text(2.2, 0.45, "x", fontsize=12)
    panel.set(title=title, xlim=(-3, 3), ylim=(-2, 2.8), aspect="equal", xticks=[], yticks=[])
axes[1].plot([0, -1, 1], [0, 1.5, 2], color="grey", linestyle=":", label="old w, plus x")
axes[1].legend(loc="lower left")

figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
