"""Draws the handout's figure."""

from itertools import pairwise, product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

figure, (square, diagram) = plt.subplots(
    1, 2, figsize=(8.6, 3.2), width_ratios=(2, 3), layout="constrained"
)

x = np.array([-0.4, 1.4])
square.fill_between(x, 0.5 - x, 1.5 - x, facecolor="#fde5cc", edgecolor="0.3")
square.scatter([0, 1], [1, 0], s=130, marker="s", color="tab:orange", label="output 1")
square.scatter([0, 1], [0, 1], s=130, color="tab:blue", label="output 0")
square.set(xlim=x, ylim=x, xticks=[0, 1], yticks=[0, 1], xlabel="$x_1$", ylabel="$x_2$")
square.set_title("XOR needs two lines")
square.legend(loc="center", markerscale=0.6)

names = [["$x_2$", "$x_1$"], ["tanh"] * 4, ["number", "label", "label"]]
columns = [
    [(depth, row - (len(layer) - 1) / 2) for row in range(len(layer))]
    for depth, layer in enumerate(names)
]
for left, right in pairwise(columns):
    for start, end in product(left, right):
        diagram.plot(*np.transpose([start, end]), color="0.7", linewidth=1)
box = {"boxstyle": "round,pad=0.5", "facecolor": "#dcebf7", "edgecolor": "tab:blue"}
for layer, places in zip(names, columns, strict=True):
    for name, place in zip(layer, places, strict=True):
        diagram.text(*place, name, ha="center", va="center", bbox=box)
for text, height, style in (("forward: outputs", 2.0, "->"), ("backward: errors", -2.4, "<-")):
    diagram.annotate("", (1.8, height), (0.2, height), arrowprops={"arrowstyle": style})
    diagram.text(1, height + 0.1, text, ha="center")
diagram.set(xlim=(-0.3, 2.3), ylim=(-2.6, 2.7), title="Three tasks share one hidden layer")
diagram.axis("off")

figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
