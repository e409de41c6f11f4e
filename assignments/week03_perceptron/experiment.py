"""Train a perceptron on separable and on overlapping classes, then a unit on logic gates."""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week03 import (
        perceptron_criterion,
        perceptron_predict,
        train_perceptron,
        train_threshold_unit,
    )

rng = np.random.default_rng(3)
problems = {
    "separable": datasets.separable(rng, 60, 2, margin=0.05),
    "overlapping": datasets.blobs(rng, 60, 2, (-1, 1), spread=1.8),
}
figure, axes = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
for panel, (name, (X, y)) in zip(axes[:2], problems.items(), strict=True):
    models = [train_perceptron(X, y, 0.5, epochs) for epochs in range(1, 21)]
    across, up = np.meshgrid(*np.linspace(X.min(axis=0) - 1, X.max(axis=0) + 1, 200).T)
    labels = perceptron_predict(np.column_stack([across.ravel(), up.ravel()]), *models[-1])
    panel.contourf(across, up, np.reshape(labels, up.shape), [-2, 0, 2], cmap="bwr", alpha=0.3)
    panel.scatter(*X[y < 0].T, color="tab:blue", marker="s", s=18)
    panel.scatter(*X[y > 0].T, color="tab:red", marker="P")
    panel.set(title=f"{name.capitalize()}, after 20 epochs")
    axes[2].plot(range(1, 21), [perceptron_criterion(X, y, *model) for model in models], label=name)
    print(f"{name}: {np.sum(y != perceptron_predict(X, *models[-1]))} of {len(y)} rows wrong")
axes[2].set(title="The criterion", xlabel="epochs", xticks=[1, 5, 10, 15, 20])
axes[2].legend()

corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
for gate, targets in {"AND": [0, 0, 0, 1], "OR": [0, 1, 1, 1], "XOR": [0, 1, 1, 0]}.items():
    w, b = train_threshold_unit(corners, np.array(targets), 0.5, 50)
    outputs = [int(label > 0) for label in perceptron_predict(corners, w, b)]
    print(f"{gate:<3}  targets {targets}  outputs {outputs}")

show(figure)
