import numpy as np

from autograder import exercise


@exercise("mse")
def test_mse(compare):
    compare(np.array([1.0, 2.0]), np.array([1.0, 4.0]))


@exercise("entropy")
def test_entropy(compare):
    compare(np.array([0, 0, 1, 1]))


@exercise("information_gain")
def test_information_gain(compare):
    compare(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
