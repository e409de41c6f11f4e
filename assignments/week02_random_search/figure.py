"""Draws the handout's figure."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5), layout="constrained")
valleys = np.polynomial.Polynomial([2, -0.5, -2, 0, 0.5])
arrow = {"arrowstyle": "->"}

grid, stops = np.linspace(-2.3, 2.4, 200), np.array([-2.2, -1.92, -1.64, -1.36])
left.plot(grid, valleys(grid), color="grey")
left.plot(stops, valleys(stops), "o-", color="tab:orange")
left.annotate("random search\nis stuck here", (-1.35, 0.9), (-1.5, 3.6), arrowprops=arrow)
left.annotate("the global\nminimum", (1.47, -0.6), (0.6, 2.6), arrowprops=arrow)
left.set(title="A local minimum", xlabel="point", ylabel="loss")

for temperature, style in [(4, "-"), (1, "--"), (0.25, ":")]:
    # The chance halves each time that the rise grows by 0.693 temperatures.
    halvings = np.linspace(0, 30, 600)
    rises = [-1, *(0.693 * temperature * halvings)]
    right.plot(rises, [1, *(0.5**halvings)], style, label=f"T = {temperature}")
right.set(title="The chance of accepting a move", xlabel="rise in loss", xlim=(-1, 5))
right.legend()

figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
