"""How much do the features matter to k-nearest neighbours?"""

import matplotlib.pyplot as plt
import numpy as np

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week08 import (
        add_products,
        augment_images,
        fill_missing,
        knn_predict,
        select_features,
        standardise,
    )

rng = np.random.default_rng(8)
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")

# The label says whether columns 0 and 1 have the same sign. The other six columns are noise,
# one of them in large units, and one value in twenty is missing.
X = rng.normal(size=(400, 8))
y = np.where(X[:, 0] * X[:, 1] > 0, 1, -1)
X[:, 5] *= 100
X[rng.random(X.shape) < 0.05] = np.nan
train, test = slice(0, 200), slice(200, 400)

filled = np.asarray(fill_missing(X[train], X))
scaled = np.asarray(standardise(filled[train].copy(), filled.copy()))
wide = np.asarray(add_products(scaled))
stages = {
    "filled in": filled,
    "standardised": scaled,
    "best 2 columns": scaled[:, list(select_features(scaled[train], y[train], 2))],
    "products, then best 2": wide[:, list(select_features(wide[train], y[train], 2))],
}
ks = [1, 3, 7, 15, 31, 63, 199]
for (name, table), marker in zip(stages.items(), "os^D", strict=True):
    accuracy = [np.mean(knn_predict(table[train], y[train], table[test], k) == y[test]) for k in ks]
    left.semilogx(ks, accuracy, marker=marker, label=name)
    print(f"{name:>22}: {accuracy[2]:.0%} right with k = 7")
left.set(title="One classifier, four sets of features", xlabel="k", ylabel="test accuracy")
left.set_ylim(0.2, 1)
left.legend(loc="lower center", ncols=2)

# Noisy 6 by 6 pictures of three shapes, each in any of 16 places.
shapes = {
    "plus": [[0, 1, 0], [1, 1, 1], [0, 1, 0]],
    "cross": [[1, 0, 1], [0, 1, 0], [1, 0, 1]],
    "corner": [[1, 0, 0], [1, 0, 0], [1, 1, 1]],
}
names = np.resize(list(shapes), 300)
images = rng.normal(0, 0.1, (300, 6, 6))
for image, name in zip(images, names, strict=True):
    row, column = rng.integers(4, size=2)
    image[row : row + 3, column : column + 3] += shapes[name]

sizes = [6, 12, 24, 48, 96]
plain = [(images[:n], names[:n]) for n in sizes]
augmented = [augment_images(images[:n].copy(), names[:n]) for n in sizes]
unseen = images[100:].reshape(-1, 36)
for title, sets, marker in [("as collected", plain, "o"), ("augmented", augmented, "s")]:
    guesses = [knn_predict(np.reshape(a, (-1, 36)), np.array(b), unseen, 1) for a, b in sets]
    accuracy = [np.mean(guess == names[100:]) for guess in guesses]
    right.plot(sizes, accuracy, marker=marker, label=title)
    print(f"{title:>22}: {accuracy[2]:.0%} right from 24 images")
right.set(title="Three shapes, k = 1", xlabel="images collected", ylabel="test accuracy")
right.legend()

show(figure)
