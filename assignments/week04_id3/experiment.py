"""How deep should a tree be?"""

import copy

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week04 import gain_ratio, id3, information_gain, limit_depth, tree_predict

NOISE = 0.15
TRAINING_ROWS = 400

rng = np.random.default_rng(4)
X = datasets.table(rng, TRAINING_ROWS + 2000, 8, [0, 1, 2])
rule = X[:, :3].sum(axis=1) > 3
y = np.where(rule != (rng.random(len(X)) < NOISE), "go", "stay")
X_train, X_new = np.split(X, [TRAINING_ROWS])
y_train, y_new = np.split(y, [TRAINING_ROWS])

names = [*map(str, range(8)), "row\nnumber"]
columns = [*X_train.T, np.arange(TRAINING_ROWS)]
gains = [information_gain(column, y_train) for column in columns]
ratios = [gain_ratio(column, y_train) for column in columns]

tree = id3(X_train, y_train)
depths = range(9)
on_training, on_new = [], []
for depth in depths:
    cut = limit_depth(copy.deepcopy(tree), depth)
    on_training.append(np.mean(tree_predict(cut, X_train) == y_train))
    on_new.append(np.mean(tree_predict(cut, X_new) == y_new))
    print(f"depth {depth}: {on_training[-1]:.0%} on training rows, {on_new[-1]:.0%} on new rows")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.bar(np.arange(9) - 0.2, gains, 0.4, label="information gain (bits)")
left.bar(np.arange(9) + 0.2, ratios, 0.4, label="gain ratio")
left.set_xticks(range(9), names)
left.set(xlabel="feature", title="Scores at the root")
left.legend()
right.plot(depths, on_training, "o-", label="training rows")
right.plot(depths, on_new, "s--", label="new rows")
right.set(xlabel="depth", ylabel="accuracy", title="Cutting the tree back")
right.legend()
show(figure)
