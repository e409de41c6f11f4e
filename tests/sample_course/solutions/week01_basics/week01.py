import numpy as np


def mse(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)


def entropy(labels):
    shares = np.unique(labels, return_counts=True)[1] / len(labels)  # CANARY-SOLUTION
    return -np.sum(shares * np.log2(shares))


def information_gain(feature, labels):
    branches = [labels[feature == value] for value in np.unique(feature)]
    return entropy(labels) - sum(len(b) / len(labels) * entropy(b) for b in branches)
