import numpy as np
from week01 import entropy

from autograder import mistake


@mistake("mse", "You added the squares up. Divide by how many there are.")
def summed(y_true, y_pred):
    return np.sum((y_true - y_pred) ** 2)


@mistake("entropy", "Which base does your log use?")
def natural_log(labels):
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(shares * np.log(shares))


@mistake("information_gain", "Weight each branch by its share of the rows.")
def unweighted(feature, labels):
    return entropy(labels) - np.mean([entropy(labels[feature == v]) for v in set(feature)])
