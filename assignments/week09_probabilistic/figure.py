"""Draws figure.png: Bayes' rule by counting, and the shape of the log loss."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")

rows, columns = np.divmod(np.arange(100), 10)
spam = columns >= 8
says_win = np.where(spam, rows < 6, (rows < 2) & (columns >= 6))
for group, colour, gap in [(~spam, "#0072b2", 0), (spam, "#d55e00", 0.7)]:
    fill = np.where(says_win[group], colour, "white")
    left.scatter(columns[group] + gap, rows[group], 250, fill, marker="s", edgecolors=colour)
left.set_xticks([3.5, 9.2], ["80 ham: 4 filled", "20 spam: 12 filled"])
left.set(title='100 messages: the filled ones say "win"', yticks=[])
left.tick_params(length=0)
left.spines[:].set_visible(False)

p = np.linspace(0.005, 1, 300)
right.plot(p, -np.log(p), color="#0072b2")
for x, y, text in [(0.01, 4.61, "sure and wrong"), (0.5, 0.69, "unsure"), (0.9, 0.11, "right")]:
    right.plot(x, y, "o", color="black")
    right.annotate(f"{text}: {y}", (x, y), xytext=(7, 9), textcoords="offset points")
right.set(title="The log loss of one row", xlabel="probability given to the true label")
right.set(ylabel="loss", xlim=(-0.03, 1.15))
right.spines[["top", "right"]].set_visible(False)
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
