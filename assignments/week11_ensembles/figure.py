"""Draws the trees of the handout's worked example, and the exponential loss."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
left.stairs([2, 7], [0, 3, 8], baseline=None, color="#d55e00", linewidth=3, label="depth 1")
left.stairs(
    [1, 3, 8.5, 4],
    [0, 1.5, 3, 6.5, 8],
    baseline=None,
    color="#009e73",
    ls="--",
    lw=2,
    label="depth 2",
)
left.plot([1, 2, 4, 6, 7], [1, 3, 8, 9, 4], "o", color="#0072b2", label="training points")
left.set(title="A regression tree is a staircase", xlabel="x", ylabel="y", ylim=(0, 10))
left.legend(frameon=False, loc="lower right")

margins = np.linspace(-1.5, 3, 100)
right.stairs(
    [1, 0], [-1.5, 0, 3], baseline=None, color="grey", ls="--", lw=2, label="mistake or not"
)
right.plot(margins, np.exp(-margins), color="#d55e00", linewidth=2, label="exponential loss")
right.set(title="What boosting lowers", xlabel="margin of one row", ylabel="loss", ylim=(-0.2, 4.5))
right.legend(frameon=False)
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
