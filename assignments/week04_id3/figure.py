"""Draws the tree of the handout's worked example."""

from pathlib import Path

import matplotlib.pyplot as plt

# Each box: its centre, title, and numbers of "go" and "stay" days.
BOXES = {
    "root": (4.5, 3.7, "Sky?  1 bit", 4, 4),
    "sun": (1.3, 2.1, "go", 3, 0),
    "cloud": (4.5, 2.1, "Wind?  0.918 bits", 1, 2),
    "rain": (7.7, 2.1, "stay", 0, 2),
    "calm": (3.0, 0.5, "go", 1, 0),
    "gale": (6.0, 0.5, "stay", 0, 2),
}
PARENTS = {"sun": "root", "cloud": "root", "rain": "root", "calm": "cloud", "gale": "cloud"}

figure, axes = plt.subplots(figsize=(9, 4.4), layout="constrained")
for value, parent in PARENTS.items():
    (x0, y0), (x1, y1) = BOXES[parent][:2], BOXES[value][:2]
    axes.plot([x0, x1], [y0 - 0.4, y1 + 0.4], color="grey", zorder=0)
    label_box = {"facecolor": "white", "edgecolor": "none"}
    axes.text((x0 + x1) / 2, (y0 + y1) / 2, value, ha="center", va="center", bbox=label_box)
for x, y, title, go, stay in BOXES.values():
    fill = "#e8eef7" if go and stay else "white"
    axes.add_patch(plt.Rectangle((x - 1.1, y - 0.4), 2.2, 0.8, facecolor=fill, edgecolor="grey"))
    axes.text(x, y + 0.17, title, ha="center", va="center", fontsize=12)
    places = [x + 0.24 * (i - (go + stay - 1) / 2) for i in range(go + stay)]
    (circles,) = axes.plot(places[:go], [y - 0.17] * go, "o", color="#009e73", markersize=10)
    (squares,) = axes.plot(places[go:], [y - 0.17] * stay, "s", color="#d55e00", markersize=10)
axes.legend([circles, squares], ["a day to go", "a day to stay"], loc="upper right", frameon=False)
axes.set(xlim=(0, 9), ylim=(0, 4.2))
axes.axis("off")
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
