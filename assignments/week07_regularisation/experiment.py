"""How much freedom should a model have?"""

import matplotlib.pyplot as plt
import numpy as np

from autograder import datasets
from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week07 import (
        elastic_net,
        gaussian_log_likelihood,
        least_squares,
        polynomial_features,
        radial_features,
        ridge,
        sigmoid_features,
    )

TRAINING_POINTS = 15
NOISE = 0.2

rng = np.random.default_rng(7)
x = np.linspace(-1, 1, TRAINING_POINTS)
y = np.sin(np.pi * x) + rng.normal(0, NOISE, len(x))
x_new, y_new = datasets.wave(rng, 500, NOISE)


def polynomial_errors(degree, fit, *penalties):
    Phi, Phi_new = (np.array(polynomial_features(points, degree)) for points in (x, x_new))
    w, b = fit(Phi, y, *penalties)
    return [np.sqrt(np.mean(r**2)) for r in (y - Phi @ w - b, y_new - Phi_new @ w - b)]


figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
degrees, penalties = np.arange(1, 15), np.logspace(-9, 3, 25)
by_degree = np.array([polynomial_errors(degree, least_squares) for degree in degrees])
by_penalty = np.array([polynomial_errors(14, ridge, l2) for l2 in penalties])
for axes, settings, errors in ((left, degrees, by_degree), (middle, penalties, by_penalty)):
    axes.plot(settings, errors[:, 0], "o-", label="training points")
    axes.plot(settings, errors[:, 1], "s--", label="new points")
    axes.legend()
left.set(title="Least squares", xlabel="degree", ylabel="root mean squared error")
middle.set(title="Ridge, at degree 14", xlabel="l2", xscale="log")
print(f"best degree: {degrees[by_degree[:, 1].argmin()]}, error {by_degree[:, 1].min():.2f}")
print(f"best l2: {penalties[by_penalty[:, 1].argmin()]:.1g}, error {by_penalty[:, 1].min():.2f}")

centres = np.linspace(-1, 1, 11)
right.plot(x, y, "o", color="grey")
for name, features, width in (("bumps", radial_features, 0.25), ("steps", sigmoid_features, 0.1)):
    w, b = elastic_net(np.array(features(x, centres, width)), y, 0.1, 0.0, 1000)
    curve = np.array(features(x_new, centres, width)) @ w + b
    kept = centres[np.abs(w) > 1e-6].round(1)
    score = gaussian_log_likelihood(y_new, curve, NOISE)
    print(f"lasso keeps the {name} at {kept}; log likelihood of the new points: {score:.0f}")
    right.plot(x_new, curve, label=f"{len(kept)} of {len(centres)} {name}")
right.set(title="Lasso", xlabel="x", ylabel="y")
right.legend()
show(figure)
