"""Draws figure.png: which adverts a feature may use."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

days = {"abbey": [2, 7, 9, 15, 18], "harbour": [1, 4, 6, 10, 12, 14, 19], "station": [3, 8, 13, 17]}
today, home = 12, "harbour"

figure, axes = plt.subplots(figsize=(8, 2.8), layout="constrained")
axes.fill_between([0, today - 0.5], 0.7, 1.3, color="#0072b2", alpha=0.12, linewidth=0)
for height, (district, when) in enumerate(days.items()):
    usable = (np.array(when) < today) & (district == home)
    colours = np.where(usable, "#0072b2", "white")
    axes.scatter(when, [height] * len(when), 70, colours, edgecolors="0.3", zorder=2)
axes.scatter(today, 1.25, 90, "#d55e00", marker="X")
axes.text(today + 0.4, 1.25, "this advert", va="center")
axes.text(0.3, 1.38, "its past: the same district, and an earlier day", color="#0072b2")
axes.set(xlabel="day", xlim=(0, 20), ylim=(-0.5, 2.5), xticks=range(0, 21, 2))
axes.set_yticks(range(len(days)), list(days))
figure.savefig(Path(__file__).with_name("figure.png"), dpi=100)
