import numpy as np

from autograder import (
    Sketch,
    as_array,
    as_list,
    as_number,
    datasets,
    exercise,
    expect_gradient,
    picture,
)
from autograder.properties import cause

BEYOND, INSIDE, WRONG = (1.3, 3), (0.2, 0.8), (-2, -0.3)


def placed(rng, d, *zones):
    """`(X, y, w, b)` with a row for each zone, whose y * score is in that range, never near 1."""
    w = datasets.nonzero_numbers(rng, d, low=1.2, high=2.5)
    b = float(datasets.nonzero_numbers(rng, 1)[0])
    y = datasets.labels(rng, len(zones), (-1, 1))
    scores = y * rng.uniform(*rng.permutation(zones).T)
    X = datasets.numbers(rng, len(zones), d)
    return (X + np.outer(scores - b - X @ w, w) / (w @ w)).round(2), y, w, b


def mixed_cases(rng):
    yield placed(rng, 1, INSIDE, WRONG)
    yield placed(rng, 3, BEYOND, INSIDE, WRONG)
    yield placed(rng, 4, *[BEYOND, INSIDE, WRONG] * 7)


@exercise("geometric_margin", points=1.5)
def test_separated_rows(compare, rng):
    """No row is on the wrong side."""
    compare(np.array([[3, 4], [1, 0]]), np.array([1, -1]), np.array([3, 4]), -9)
    for d, n in [(1, 1), (3, 3), (4, 20)]:
        compare(*placed(rng, d, *[BEYOND] * n))
    X, y = np.array([[4e6, 0], [-3e6, 1e6]]), np.array([1, -1])
    compare(X, y, np.array([3, 4]), 0)
    compare(X / 1e6, y, np.array([3e-3, 4e-3]), 0.0)
    compare(np.array([[0, 0], [4, 1]]), np.array([-1, 1]), np.array([1, 1]), -0.5)
    compare(np.array([[2], [5]]), np.array([-1, 1]), np.array([1]), -2)


@exercise("geometric_margin", points=1)
def test_rows_on_the_wrong_side(compare, rng):
    """The row farthest on the wrong side sets a negative margin."""
    compare(np.array([[1], [-3]]), np.array([1, 1]), np.array([2.0]), 0.0)
    for case in mixed_cases(rng):
        compare(*case)
    compare(np.array([[5], [-1], [-2]]), np.array([1, 1, 1]), np.array([2.0]), 0.0)
    compare(np.array([[4e6]]), np.array([-1]), np.array([2.0]), 0.0)


@exercise("slacks", points=1)
def test_rows_with_slack(compare, rng):
    """Rows inside the margin, and on the wrong side."""
    compare(np.array([[1], [2]]), np.array([1, -1]), np.array([0.25]), 0.5)
    compare(np.array([[1], [2]]), np.array([1, -1]), np.array([0.0]), 0.5)
    for d, pairs in [(2, 1), (3, 8)]:
        compare(*placed(rng, d, *[INSIDE, WRONG] * pairs))
    compare(np.array([[0, 0], [4_000_000, 1]]), np.array([1, -1]), np.array([1, 2]), 0.25)
    compare(np.array([[0.999]]), np.array([1]), np.array([1]), 0)


@exercise("slacks", points=1)
def test_rows_without_slack(compare, rng):
    """Rows on the margin or beyond it have none."""
    compare(np.array([[5], [3], [2]]), np.array([1, 1, -1]), np.array([1]), -2)
    for case in mixed_cases(rng):
        compare(*case)
    # A first result of 0 must not set the type of the rest.
    compare(np.array([[4], [1]]), np.array([1, 1]), np.array([0.5]), 0.25)
    compare(np.array([[4], [-4]]), np.array([1, -1]), np.array([0.5]), 0.25)


@exercise("svm_objective", points=1)
def test_no_slack(compare, rng):
    """With no slack and no bias, only the weights cost anything."""
    compare(np.array([[2], [-1]]), np.array([1, -1]), np.array([3]), 0, 1)
    for d, n in [(2, 2), (4, 10)]:
        X, y, w, b = placed(rng, d, *[BEYOND] * n)
        compare((X + b * w / (w @ w)).round(2), y, w, 0.0, 1.0)


@exercise("svm_objective", points=0.5)
def test_no_weights(compare, rng):
    """With w at zero, only the slacks cost anything."""
    compare(np.array([[2], [-1]]), np.array([1, -1]), np.array([0]), 2, 0.5)
    compare(*datasets.blobs(rng, 7, 2, (-1, 1)), np.zeros(2), -0.25, 3.0)
    compare(np.array([[2]]), np.array([1]), np.array([0]), 0, 0.00125)


@exercise("svm_objective", points=1)
def test_price_of_slack(compare, rng):
    """Both terms together, at several values of C."""
    for C, case in zip((2.0, 0.1, 25.0), mixed_cases(rng), strict=True):
        compare(*case, C)
    compare(np.array([[0, 0], [1, -1]]), np.array([1, -1]), np.array([2, 1]), 0.25, 3)
    compare(np.array([[4e6]]), np.array([-1]), np.array([2.0]), 0.0, 1000.0)


@exercise("svm_subgradient", points=1)
def test_which_rows_count(compare, rng):
    """Only rows with slack contribute, with C = 1."""
    compare(*placed(rng, 1, INSIDE), 1.0)
    compare(*placed(rng, 2, BEYOND, BEYOND), 1.0)
    for case in mixed_cases(rng):
        compare(*case, 1.0)
    X, y = np.array([[0, 0], [4_000_000, 1], [1, 3]]), np.array([1, -1, -1])
    compare(X, y, np.zeros(2), 0.0, 1.0)
    compare(np.array([[0.99], [1.01], [0.0]]), np.array([1, 1, 1]), np.array([1]), 0, 1)


def objective(X, y, w, b, C):
    return np.sum(w**2) / 2 + C * np.clip(1 - y * (X @ w + b), 0, None).sum()


def weights_and_bias(answer, d, names=("w", "b")):
    weights, bias = as_list(answer, 2, what=f"({', '.join(names)})")
    return as_array(weights, (d,), what=names[0]), as_number(bias, what=names[1])


def expect_slopes(student, X, y, w, b, C):
    answer = student.svm_subgradient(X, y, w, b, C)
    grad_w, grad_b = weights_and_bias(answer, len(w), ("grad_w", "grad_b"))
    expect_gradient(lambda weights: objective(X, y, weights, b, C), w, grad_w, "w")
    expect_gradient(lambda bias: objective(X, y, w, bias, C), b, grad_b, "b")


@exercise("svm_subgradient", points=1.5)
def test_slope_of_the_objective(student, rng):
    """For other values of C, it matches the slope of the objective, measured numerically."""
    expect_slopes(student, *placed(rng, 1, WRONG), 2.0)
    for C, case in zip((3.0, 0.1, 0.5), mixed_cases(rng), strict=True):
        expect_slopes(student, *case, C)


@exercise("svm_subgradient", points=0.5)
def test_rows_on_the_margin(compare, rng):
    """On whole numbers, a row exactly on the margin contributes nothing."""
    compare(np.array([[3], [2]]), np.array([1, -1]), np.array([1]), -2, 0.5)
    y, first = datasets.labels(rng, 7, (-1, 1)), rng.integers(-3, 4, 7)
    second = y * np.array([1, 1, 1, 0, -1, 2, 3]) - 2 * first + 1
    compare(np.column_stack([first, second]), y, np.array([2, 1]), -1, 0.5)
    compare(np.array([[3], [2]]), np.array([1, -1]), np.array([1]), -2, 0.00125)


def shortfall(X, y, w, b, C, bar):
    """What would have made this model good enough."""
    scale = min(np.geomspace(1e-3, 1e3, 400), key=lambda s: objective(X, y, s * w, s * b, C))
    rescaled = objective(X, y, scale * w, scale * b, C) <= bar
    moved = min(objective(X, y, w, bias, C) for bias in y - X @ w) <= bar
    return cause(
        (moved, f"Your w would do, with another b than {b:.3g}. Look at how b is updated."),
        (
            not (w.any() or b),
            "Your w and b end at 0. Either the updates are lost, or steps of one length undo each "
            "other.",
        ),
        (objective(X, y, -w, -b, C) <= bar, "Your w and b would do with the opposite signs."),
        (
            objective(X, y, w, b, C) > C * len(y),
            "You end above the objective of w = 0 and b = 0. Your steps go uphill, or are so long "
            "that they jump over the minimum.",
        ),
        (
            rescaled and scale > 1,
            "Your boundary is in the right place, but w and b are too small. Do you stop too soon, "
            "take steps that are too short or too long to settle, or give the slacks less than C?",
        ),
        (
            rescaled,
            "Your boundary is in the right place, but w and b are too large. Do you stop too soon, "
            "take steps that never shrink, or give the penalty on w less than its full weight?",
        ),
    )


def expect_near_minimum(student, reference, X, y, C, advice):
    w, b = weights_and_bias(student.train_svm(X, y, C), X.shape[1])
    reached = objective(X, y, w, b, C)
    # The reference is never below the true minimum, so this is never stricter than the stub.
    known = objective(X, y, *weights_and_bias(reference.train_svm(X, y, C), X.shape[1]), C)
    assert reached <= 1.05 * known, (
        f"Your w and b have an objective of {reached:.4g}, but {known:.4g} is possible, and you "
        f"must come within 5% of the lowest. {advice}" + shortfall(X, y, w, b, C, 1.05 * known)
    )


@exercise("train_svm", points=1)
def test_separable_classes(student, reference, rng):
    """Separable classes get the widest margin."""
    advice = "Separating the rows is not enough. Do your steps get short enough to settle?"
    tiny = np.array([[-2], [2]]), np.array([-1, 1])
    for X, y in [tiny, datasets.blobs(rng, 12, 2, (-1, 1), spread=0.4)]:
        expect_near_minimum(student, reference, X, y, 1.0, advice)


@exercise("train_svm", points=1)
def test_overlapping_classes(student, reference, rng):
    """Overlapping classes need slack."""
    advice = "Print the objective at each step: is it still falling at the end, or jumping about?"
    tiny = np.array([[-2], [1], [-1], [2]]), np.array([-1, -1, 1, 1])
    X, y = datasets.blobs(rng, 24, 3, (-1, 1), spread=1.3)
    y[:3] *= -1
    for rows, labels in [tiny, (X, y)]:
        expect_near_minimum(student, reference, rows, labels, 0.5, advice)
    # At the start, the first has a subgradient of zero; in the second, only grad_w is zero.
    advice = "No line helps here, so the best w is 0. Does b still move when grad_w is 0?"
    for rows, labels in [([-1, 0, 0, 1], [1, -1, -1, 1]), ([-1, 0, 1], [1, -1, 1])]:
        expect_near_minimum(student, reference, np.array([rows]).T, np.array(labels), 0.5, advice)


@exercise("train_svm", points=1)
def test_cheap_slack(student, reference, rng):
    """A small C trades slack for a wider margin."""
    advice = "Check that C multiplies the sum of the slacks, and nothing else."
    expect_near_minimum(student, reference, np.array([[-2], [2]]), np.array([-1, 1]), 0.05, advice)
    expect_near_minimum(student, reference, *datasets.blobs(rng, 20, 2, (-1, 1)), 0.02, advice)


def off_centre(rng, n):
    """Two clouds, both on the same side of the origin."""
    X, y = datasets.blobs(rng, n, 2, (-1, 1), spread=0.9)
    across = X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)
    return (X + rng.choice([-2.5, 2.5]) * across / np.linalg.norm(across)).round(2), y


@exercise("train_svm", points=1)
def test_boundary_off_the_origin(student, reference, rng):
    """The boundary need not pass near the origin."""
    advice = "This needs a bias. Check that b moves, is not penalised, and has time to settle."
    expect_near_minimum(student, reference, np.array([[-3], [-1]]), np.array([-1, 1]), 1.0, advice)
    expect_near_minimum(student, reference, *off_centre(rng, 16), 0.2, advice)


@picture("train_svm", "The boundary and its two margins, with C = 0.2")
def margins(answer, rng):
    X, y = off_centre(rng, 24)
    w, b = weights_and_bias(answer.train_svm(X, y, 0.2), 2)
    return Sketch().points(X, y).boundary(w, b).boundary(w, b - 1).boundary(w, b + 1)


def close_rows(rng, n, d):
    """Rows near enough to each other that their kernel values are not lost in the tolerance."""
    return datasets.numbers(rng, n, d, low=-1, high=1)


@exercise("rbf_kernel", points=1)
def test_rows_against_themselves(compare, rng):
    """The kernel matrix of one set of rows."""
    compare(np.array([[0, 1], [2, 0]]), np.array([[0, 1], [2, 0]]), 0.25)
    for n, d, gamma in [(3, 1, 2.0), (3, 3, 1), (12, 5, 0.3)]:
        A = close_rows(rng, n, d)
        compare(A, A.copy(), gamma)
    compare(np.zeros((1, 2)), np.zeros((1, 2)), 3)


@exercise("rbf_kernel", points=1.5)
def test_rows_against_others(compare, rng):
    """Two different sets of rows, near and far."""
    compare(np.array([[1]]), np.array([[3], [900]]), 0.25)
    for n, m, d, gamma in [(2, 1, 2, 0.7), (3, 3, 3, 1.5), (6, 9, 4, 0.1)]:
        compare(close_rows(rng, n, d), close_rows(rng, m, d), gamma)
    compare(np.array([[0, 0], [1000, -500]]), np.array([[200.5, 1000.0]]), 1e-6)
    compare(np.array([[0.001], [0.003]]), np.array([[0]]), 1e6)
    compare(np.array([[1, 0]]), np.array([[0.5, 0.25], [3.5, 1.5]]), 1)


def kernel_problem(rng, n, degree):
    """`(K, y)` for a polynomial kernel."""
    X, y = datasets.moons(rng, n, noise=0.3)
    return ((X.round(1) @ X.round(1).T + 1) ** degree).round(2 * degree), y


@exercise("train_kernel_svm", points=1)
def test_first_epoch(compare, rng):
    """No epochs, and one epoch, in which each row sees the changes before it."""
    compare(np.array([[4, 1], [1, 2]]), np.array([1, -1]), 100.0, 1)
    compare(*kernel_problem(rng, 3, 1), 100.0, 0)
    compare(*kernel_problem(rng, 4, 1), 100.0, 1)
    compare(np.array([[0.001]]), np.array([-1]), 5000, 1)


@exercise("train_kernel_svm", points=1.5)
def test_limits(compare, rng):
    """Each coefficient is kept between 0 and C as soon as it changes."""
    compare(np.array([[1, 2], [2, 5]]), np.array([-1, -1]), 3.0, 1)
    compare(np.array([[1, 1], [1, 4]]), np.array([1, -1]), 0.5, 1)
    compare(*kernel_problem(rng, 8, 1), 0.4, 2)
    # In the first, alpha[0] must come down from C. In the second, alpha[1] must rise from 0.
    compare(np.array([[1, 0.5], [0.5, 0.5]]), np.array([1, 1]), 0.9, 3)
    compare(np.array([[1, 1, 0], [1, 2, 1], [0, 1, 2]]), np.array([1, 1, -1]), 5, 2)
    compare(np.array([[2, -1], [-1, 3]]), np.array([1, 1]), 1, 1)


@exercise("train_kernel_svm", points=1)
def test_many_epochs(compare, rng):
    """Several epochs, with linear and quadratic kernels."""
    compare(np.array([[2, 1], [1, 2]]), np.array([-1, 1]), 5, 2)
    for n, degree, epochs in [(5, 1, 3), (16, 2, 10)]:
        compare(*kernel_problem(rng, n, degree), 1.5, epochs)
    # Rows this alike are still moving after 100 epochs. With a large K, every change is tiny.
    K, y = np.array([[1, 0.99], [0.99, 1]]), np.array([1, -1])
    compare(K, y, 1000.0, 110)
    compare.within(atol=0)(K * 1e9, y, 1.0, 3)


@picture("train_kernel_svm", "Two arcs after 10 epochs, with an RBF kernel")
def regions(answer, rng):
    X, y = datasets.moons(rng, 30, noise=0.2)

    def kernel(rows):
        return np.exp(-2 * np.linalg.norm(rows[:, None] - X, axis=2) ** 2)

    alpha = as_array(answer.train_kernel_svm(kernel(X), y, 1.0, 10), (30,))
    sketch = Sketch().regions(lambda grid: np.where(kernel(grid) @ (alpha * y) >= 0, 1, -1), X)
    return sketch.points(X, y)
