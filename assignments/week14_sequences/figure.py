"""Draws the handout's figure."""

from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt

figure, (chain, trellis, loop) = plt.subplots(1, 3, figsize=(9, 2.8), layout="constrained")


def node(axes, x, y, text, shape="circle"):
    box = {"boxstyle": f"{shape},pad=0.45", "facecolor": "#dcebf7", "edgecolor": "C0"}
    axes.text(x, y, text, ha="center", va="center", fontsize=12, bbox=box)


def arrow(axes, start, end, gap, bend=0.0):
    style = {"arrowstyle": "-|>", "color": "black", "connectionstyle": f"arc3,rad={bend}"}
    axes.annotate("", end, start, arrowprops={**style, "shrinkA": gap, "shrinkB": gap})


for t in range(4):
    node(chain, t, 0.5, f"$x_{t + 1}$")
    chain.text(t, 0.15, r"$\pi$" if t == 0 else "$A$", ha="center", fontsize=12)
    if t:
        arrow(chain, (t - 1, 0.5), (t, 0.5), 13)
chain.set(xlim=(-0.5, 3.5), title="A Markov chain")

for t, before, after in product(range(2), repeat=3):
    trellis.plot([t, t + 1], [1 - before, 1 - after], color="0.75")
trellis.plot([0, 2], [1, 1], color="C1", linewidth=4)
for t, scores in enumerate([(3, 0), (0, 1), (2, 0)]):
    trellis.text(t, -0.42, f"t = {t + 1}", ha="center")
    for label, score in enumerate(scores):
        node(trellis, t, 1 - label, score)
for label in range(2):
    trellis.text(-0.3, 1 - label, f"label {label}", ha="right", va="center")
trellis.set(xlim=(-1, 2.4), title="Emissions and the best path")

node(loop, 0, 0.5, "agent", "round")
node(loop, 2, 0.5, "world", "round")
arrow(loop, (0, 0.5), (2, 0.5), 26, -0.6)
arrow(loop, (2, 0.5), (0, 0.5), 26, -0.6)
loop.text(1, 1.08, "action", ha="center")
loop.text(1, -0.2, "reward, next state", ha="center")
loop.set(xlim=(-0.7, 2.7), title="Learning by acting")

for axes in (chain, trellis, loop):
    axes.set_ylim(-0.5, 1.4)
    axes.axis("off")
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
