import numpy as np

from autograder import exercise

PHI = np.array([[1, 0], [0, 1], [2, 2], [-1, 0]])
Y = np.array([6, 1, 5, 1])


@exercise("polynomial_features")
def test_polynomial_features(compare):
    """Small powers, and large powers of an integer."""
    compare(np.array([0.5, -2.0]), 3)
    compare(np.array([2027]), 6)


@exercise("radial_features")
def test_radial_features(compare):
    """Two points and three centres."""
    compare(np.array([0, 2]), np.array([1, 0, 4]), 3.0)


@exercise("sigmoid_features")
def test_sigmoid_features(compare):
    """Points near the centres, and far away on both sides."""
    compare(np.array([0, 2]), np.array([1, 0, 4]), 3.0)
    compare(np.array([-900.0, 900.0]), np.array([0.0]), 0.5)


@exercise("least_squares")
def test_least_squares(compare):
    """Two features that are not centred."""
    compare(PHI, Y)


@exercise("gaussian_log_likelihood")
def test_gaussian_log_likelihood(compare):
    """Ordinary residuals, unlikely ones, and one far outlier."""
    compare(np.array([1.0, 3.0]), np.array([2.0, 3.0]), 2.0)
    compare(np.array([30.0, -30.0]), np.array([0.0, 0.0]), 1.0)
    compare(np.array([500.0]), np.array([0.0]), 1.0)


@exercise("ridge")
def test_ridge(compare):
    """A mild penalty and a strong one."""
    compare(PHI, Y, 0.5)
    compare(PHI, Y, 100.0)


@exercise("elastic_net")
def test_elastic_net(compare):
    """The lasso, both penalties, and three features that are much alike."""
    check = compare.within(atol=1e-3)
    check(PHI, Y, 0.5, 0.0, 100)
    check(PHI, Y, 3.0, 1.0, 100)
    alike = np.array([[2, 1, 1], [1, 2, 1], [1, 1, 2], [-1, -1, -1]])
    check(alike, np.array([7, 4, 5, -2]), 0.1, 0.1, 500)
