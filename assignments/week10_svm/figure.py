"""Draws figure.png: a soft margin, and the hinge loss of three of its rows."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")

# The boundary is x + y = 0, and the margins are x + y = -2 and x + y = 2.
ends = np.array([-6, 6])
left.fill_between(ends, -ends - 2, -ends + 2, color="0.93")
for offset, style, name in [(-2, "--", "-1"), (0, "-", "0"), (2, "--", "+1")]:
    left.plot(ends, offset - ends, style, color="0.3", linewidth=1)
    left.text(offset + 2.7, -2.3, f"score {name}", rotation=-45, ha="center", va="center")
circles = [(2.5, 1.5), (1.2, 0.8), (-0.5, 1.5), (-0.9, -0.1), (1.2, 2.6), (3.8, 0.6), (4.4, 1.4)]
squares = [(-2.7, 0.7), (-0.4, -1.6), (-2.6, -1.0), (-1.7, -2.2), (-3.3, -2.3)]
left.scatter(*np.transpose(circles), color="#0072b2", zorder=3, label="label +1")
left.scatter(*np.transpose(squares), color="#d55e00", marker="s", zorder=3, label="label -1")
for start, end in [((-0.5, 1.5), (0, 2)), ((-0.9, -0.1), (0.6, 1.4))]:
    left.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "#0072b2"})
for name, row in zip("PQR", [circles[0], circles[2], circles[3]], strict=True):
    left.annotate(name, row, xytext=(-14, -5), textcoords="offset points", weight="bold")
left.set(title="A soft margin: the arrows are slack", xlim=(-3.8, 5.4), ylim=(-3.4, 3.4))
left.set(aspect="equal", xticks=[], yticks=[])
left.legend(loc="upper right")

right.plot([-1.5, 1, 2.5], [2.5, 0, 0], color="#0072b2", label="hinge loss")
right.plot([-1.5, 0, 0, 2.5], [1, 1, 0, 0], ":", color="0.3", label="1 for a mistake")
for name, point in zip("PQR", [(2, 0), (0.5, 0.5), (-0.5, 1.5)], strict=True):
    right.plot(*point, "o", color="#0072b2")
    right.annotate(name, point, xytext=(5, 6), textcoords="offset points", weight="bold")
right.set(title="What each row pays", xlabel="y * score", ylabel="loss")
right.legend()
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
