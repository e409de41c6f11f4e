"""Draws the handout's figure."""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.patches import Patch

ROLES = {
    "t": ("train", "#9ecae1", ""),
    "H": ("held out", "#fd8d3c", "//"),
    ".": ("unused", "#f0f0f0", ""),
}
SCHEMES = {
    "Holdout": ["ttHttttHtHtt"],
    "4-fold": ["tHtttHttttHt", "HtttttHtHttt", "ttHtHttttttH", "tttHtttHtHtt"],
    "Time order": ["ttttttHH....", "ttttttttHH..", "ttttttttttHH"],
}

figure, axes = plt.subplots(3, figsize=(9, 3.8), height_ratios=[1, 4, 3], layout="constrained")
for panel, (name, splits) in zip(axes, SCHEMES.items(), strict=True):
    for line, split in enumerate(splits):
        for row, role in enumerate(split):
            _, colour, hatch = ROLES[role]
            panel.barh(-line, 1, 1, row - 0.5, color=colour, hatch=hatch, edgecolor="white")
    panel.set(xlim=(-0.5, 11.5), xticks=[], yticks=[], frame_on=False)
    panel.set_ylabel(name, rotation=0, ha="right", va="center", fontsize=12)
axes[-1].set(xticks=range(12), xlabel="row number")
keys = [
    Patch(fc=colour, ec="white", hatch=hatch, label=name) for name, colour, hatch in ROLES.values()
]
figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)

figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
