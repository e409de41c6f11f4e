import numpy as np

from autograder import as_array, as_list, as_number, exercise

ROWS = [[3, 2], [1, 1], [2, 0], [-1, -3]]
LABELS = [1, 1, -1, -1]


@exercise("geometric_margin")
def test_margin(compare):
    """A boundary that separates two rows, and one that does not."""
    for b in (-10, -2):
        compare(np.array([[3, 4], [1, 0]]), np.array([1, -1]), np.array([3, 4]), b)


@exercise("slacks")
def test_slacks(compare):
    """Rows beyond the margin, inside it and on the wrong side."""
    compare(np.array(ROWS), np.array(LABELS), np.array([0.25, 1.0]), -0.4)


@exercise("svm_objective")
def test_objective(compare):
    """Four rows, at two prices."""
    for C in (1.0, 3.0):
        compare(np.array(ROWS), np.array(LABELS), np.array([0.25, 1.0]), -0.4, C)


@exercise("svm_subgradient")
def test_subgradient(compare):
    """Rows beyond the margin, inside it and on the wrong side."""
    compare(np.array(ROWS), np.array(LABELS), np.array([0.25, 0.25]), -0.4, 3.0)


@exercise("svm_subgradient")
def test_row_on_the_margin(compare):
    """A row exactly on the margin contributes nothing."""
    compare(np.array([[3], [2]]), np.array([1, -1]), np.array([1.0]), -2.0, 1.0)


def trained(student, X, y, C):
    w, b = as_list(student.train_svm(X, y, C), 2, what="(w, b)")
    return as_array(w, (X.shape[1],), what="w"), as_number(b, what="b")


@exercise("train_svm")
def test_two_rows(student):
    """The boundary goes halfway between two rows."""
    w, b = trained(student, np.array([[1], [3]]), np.array([-1, 1]), 1.0)
    assert abs(w[0] - 1) < 0.1 and abs(b + 2) < 0.25, (
        f"You found w = [{w[0]:.3g}] and b = {b:.3g}, but the best are [1] and -2. "
        "Print the objective at each step: does it settle near 0.5?"
    )


@exercise("train_svm")
def test_lowest_objective(student):
    """Overlapping classes, judged by your own svm_objective."""
    rows = [[1, 0], [0, 2], [2, 1], [4, 3], [3, 2], [5, 3], [4, 5], [6, 4]]
    clouds = np.array(rows), np.repeat([-1, 1], 4)
    xor = np.array([[0, 0], [1, 1], [0, 1], [1, 0]]), np.array([-1, -1, 1, 1])
    for X, y, C, lowest in [(*clouds, 1.0, 2.907), (*clouds, 0.05, 0.235), (*xor, 0.5, 2.0)]:
        reached = as_number(student.svm_objective(X, y, *trained(student, X, y, C), C))
        assert reached <= 1.05 * lowest, (
            f"With C = {C}, train_svm reaches an objective of {reached:.4g}, and the lowest is "
            f"{lowest}. Check svm_objective first, then see 'Training' in the handout."
        )


@exercise("rbf_kernel")
def test_kernel(compare):
    """Two rows against three."""
    compare(np.array([[0, 0], [1, 2]]), np.array([[0, 0], [1, -1], [0, 2]]), 0.25)


@exercise("train_kernel_svm")
def test_one_epoch(compare):
    """One epoch on two rows, with a high and a low C."""
    for C in (5.0, 0.6):
        compare(np.array([[2, 1], [1, 2]]), np.array([1, -1]), C, 1)


@exercise("train_kernel_svm")
def test_row_beyond_the_margin(compare):
    """A row beyond the margin keeps a coefficient of 0."""
    compare(np.array([[2, 4, 1], [4, 10, 1], [1, 1, 1]]), np.array([1, 1, -1]), 5.0, 3)
