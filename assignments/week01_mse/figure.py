"""Draws the handout's figure."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")

left.plot([0, 3.6], [0, 3.6], color="tab:blue", label="model: w = 1, b = 0")
left.vlines([1, 2, 3], [1, 2, 3], [2, 3, 7], color="tab:red", linestyle="--", label="residuals")
left.scatter([1, 2, 3], [2, 3, 7], color="black", zorder=3, label="data")
for x, height, text in [(1, 1.55, "r = -1"), (2, 2.55, "r = -1"), (3, 5, "r = -4")]:
    left.text(x - 0.06, height, text, color="tab:red", ha="right", va="center")
left.set(title="Residuals of the worked example", xlabel="x", ylabel="y")
left.legend(loc="upper left")

grid = np.linspace(-0.3, 4.3, 100)
stops = np.array([0, 0.8, 1.28, 1.57, 1.74, 1.84])
heights = np.polyval([1, -4, 4.5], stops)
right.plot(grid, np.polyval([1, -4, 4.5], grid), color="grey")
right.plot(stops, heights, "o-", color="tab:orange")
right.annotate("start: steep, so a long step", (stops[0], heights[0]), (0.2, 4.5))
right.annotate(
    "flatter, so shorter steps", (1.84, 0.6), (1.0, 2.4), arrowprops={"arrowstyle": "->"}
)
right.set(title="Gradient descent on one weight", xlabel="w", ylabel="loss", ylim=(0, 6))

figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
