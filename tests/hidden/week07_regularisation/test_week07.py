import numpy as np

from autograder import Sketch, as_array, as_number, datasets, exercise, picture


@exercise("polynomial_features", points=1)
def test_powers(compare, rng):
    """Degrees from one to twelve."""
    compare(np.array([2.0]), 2)
    for n, degree in ((3, 1), (4, 4), (9, 6)):
        compare(datasets.numbers(rng, n), degree)
    compare.within(atol=0)(np.array([0.1, -0.5]), 12)


@exercise("polynomial_features", points=1)
def test_integer_inputs(compare, rng):
    """Integers, with powers too large for an integer array."""
    compare(np.array([0, -3]), 3)
    compare(np.array([100_000]), 4)
    compare(np.array([-10]), 30)
    compare(rng.integers(1990, 2030, 3), 8)


@exercise("radial_features", points=1)
def test_bumps(compare, rng):
    """Narrow and wide bumps."""
    compare(np.array([1.0]), np.array([0.0]), 2.0)
    for n, m, width in ((3, 3, 1.0), (6, 4, 0.7)):
        compare(datasets.numbers(rng, n), datasets.numbers(rng, m), width)
    compare(np.array([0.01, 0.035]), np.array([0.0, 0.0]), 0.01)
    compare(np.array([-3000.0, 500.0]), np.array([2000.0]), 4000.0)


@exercise("radial_features", points=1)
def test_integer_bumps(compare, rng):
    """Integers, unsorted centres and points far from every centre."""
    compare(np.array([0, 500]), np.array([2, 0, -1]), 3)
    compare(rng.integers(-4, 5, 5), np.array([1]), 1.5)
    compare(np.array([2, 1000]), np.array([0.5, 1000.5]), 2)


@exercise("sigmoid_features", points=1)
def test_steps(compare, rng):
    """Steep and gentle steps, on floats and integers."""
    compare(np.array([1.0]), np.array([0.0]), 2.0)
    compare(np.array([0, 3]), np.array([2, 0, -1]), 3)
    for n, m, width in ((3, 3, 1.0), (6, 4, 0.7)):
        compare(datasets.numbers(rng, n), datasets.numbers(rng, m), width)
    compare(np.array([-8, 2]), np.array([0.5, 0.5]), 1)
    compare(np.array([0.5, -300.5]), np.array([2]), 100)


@exercise("sigmoid_features", points=1)
def test_far_from_the_step(compare, rng):
    """Far from a centre the value is 0 or 1, with no overflow."""
    compare(np.array([-1000.0, 1000.0]), np.array([0.0]), 1.0)
    compare(np.append(datasets.nonzero_numbers(rng, 4), 0), np.array([0.0, 0.25]), 0.001)


def problem(rng, n, m, overlap=0.2):
    """(Phi, y): off centre and correlated, but conditioned so that any sound method is accurate."""
    uncorrelated = datasets.uncorrelated(rng, n, m)
    offsets = datasets.nonzero_numbers(rng, m, low=0.2, high=0.5)
    Phi = (uncorrelated @ (np.eye(m) + overlap) + offsets).round(2)
    # Weights of both signs, and a last one that an L1 penalty removes.
    w = rng.uniform(1, 2, m) * [1, -1, 1, 0][:m]
    return Phi, (Phi @ w + rng.uniform(2, 4) + rng.normal(0, 0.2, n)).round(2)


LINE = np.array([[0], [1], [2]]), np.array([2, 1, 5])
PLANE = np.array([[1, 0], [0, 2], [-1, -1], [2, 1]]), np.array([5, -2, 2, 4])
# A float32 solver's error follows the largest weight, so a weight near zero needs this room.
SOLVER_ERROR = 1e-4


@exercise("least_squares", points=1.5)
def test_one_feature(compare, rng):
    """A straight line through two points and through many, on any scale."""
    check = compare.within(atol=SOLVER_ERROR)
    check(np.array([[1.0], [2.0]]), np.array([3.0, 5.0]))
    check(*LINE)
    check(*problem(rng, 10, 1))
    check(LINE[0] / 100, LINE[1])
    check(LINE[0] * -1000, LINE[1] * 1e6)
    check(LINE[0], np.full(3, -2.5))


@exercise("least_squares", points=1.5)
def test_several_features(compare, rng):
    """Correlated features, as integers and floats."""
    check = compare.within(atol=SOLVER_ERROR)
    check(*PLANE)
    check(*problem(rng, 6, 3))
    check(*problem(rng, 40, 4))
    check(PLANE[0] * [0.01, 10], PLANE[1] + 0.5)
    check(PLANE[0][:3], PLANE[1][:3])


@exercise("gaussian_log_likelihood", points=1)
def test_likelihood(compare, rng):
    """Small and large noise, on floats and integers."""
    compare(np.array([1.0]), np.array([0.0]), 2.0)
    compare(np.array([1, 4]), np.array([2, 4]), 3)
    compare(np.array([1.5, 2.0]), np.array([1.5, 2.0]), 0.1)
    compare(datasets.numbers(rng, 7), datasets.numbers(rng, 7), 1.5)
    compare(np.array([0.002, 0.0]), np.array([0, 0]), 0.005)
    compare(np.array([3, -2]), np.array([0.5, 0.25]), 0.5)
    compare(np.array([2e6]), np.array([-1e6]), 1e6)


@exercise("gaussian_log_likelihood", points=1)
def test_tiny_densities(compare, rng):
    """A far outlier, and so many rows that their joint density rounds to zero."""
    compare(np.array([100.0]), np.array([0.0]), 0.5)
    compare(np.array([3000, 0]), np.array([0, 1]), 0.5)
    compare(datasets.numbers(rng, 1000), datasets.numbers(rng, 1000), 2.0)


@exercise("ridge", points=1)
def test_penalties(compare, rng):
    """Penalties from none to strong."""
    check = compare.within(atol=SOLVER_ERROR)
    check(*LINE, 2)
    check(*PLANE, 0.5)
    Phi, y = problem(rng, 12, 3)
    for l2 in (0.0, 0.3, 20.0):
        check(Phi, y, l2)
    check(LINE[0] / 100, LINE[1], 1e-4)
    check(LINE[0] / 100, LINE[1], 0)
    check(LINE[0] * -1000, LINE[1] * 1e6, 1e6)


@exercise("ridge", points=1)
def test_free_bias(compare, rng):
    """The bias is not penalised, so a huge penalty leaves the mean of y."""
    check = compare.within(atol=SOLVER_ERROR)
    check(np.array([[-1.0], [1.0]]), np.array([9.0, 11.0]), 2.0)
    check(*problem(rng, 8, 2), 1e6)


@exercise("ridge", points=1)
def test_redundant_features(compare, rng):
    """Repeated and constant columns, and more columns than rows."""
    check = compare.within(atol=SOLVER_ERROR)
    check(np.array([[0, 0], [1, 1]]), np.array([0, 3]), 1.0)
    check(np.array([[1, 0], [1, 2]]), np.array([1, 4]), 1.5)
    check(datasets.numbers(rng, 3, 5, low=-1, high=1), datasets.nonzero_numbers(rng, 3), 2.0)
    check(np.array([[2.0, -1.0]]), np.array([3.5]), 1.0)


SWEEPS = 100


@exercise("elastic_net", points=1.5)
def test_lasso(compare, rng):
    """The L1 penalty alone shrinks weights of either sign, and removes weak ones."""
    check = compare.within(atol=1e-3)
    check(*LINE, 1.0, 0.0, SWEEPS)
    check(LINE[0], -LINE[1], 2.0, 0.0, SWEEPS)
    check(*LINE, 10.0, 0.0, SWEEPS)
    check(*problem(rng, 8, 4), 2.0, 0.0, SWEEPS)
    check(LINE[0] / 100, LINE[1] / 100, 1e-4, 0, SWEEPS)
    check(np.vstack([np.eye(11), -np.eye(11)]), np.arange(22), 1, 0, 30)


@exercise("elastic_net", points=1.5)
def test_both_penalties(compare, rng):
    """Both penalties together, the L2 penalty alone, and neither."""
    check = compare.within(atol=1e-3)
    check(*LINE, 0.5, 3.0, SWEEPS)
    check(*PLANE, 0.0, 2.0, SWEEPS)
    check(*problem(rng, 8, 3), 1.5, 4.0, SWEEPS)
    check(*PLANE, 0, 0, SWEEPS)
    check(*LINE, 1, 1, SWEEPS)


@exercise("elastic_net", points=1)
def test_correlated_features(compare, rng):
    """Features so alike that each update must see the ones before it, over many sweeps."""
    check = compare.within(atol=1e-3)
    Phi = np.array([[3, 1, 1], [1, 3, 1], [1, 1, 3], [-2, -2, -2], [-3, -3, -2]])
    check(Phi, np.array([9, 2, 7, -3, -4]), 0.5, 0.0, SWEEPS)
    check(*problem(rng, 8, 4, overlap=0.5), 0.5, 0.2, SWEEPS)
    # The weight that moves first takes all the credit, and must later go back to 0.
    Phi, y = np.array([[1, 4], [2, 4], [-1, -4], [-2, -4]]), np.array([9, 9, -7, -7])
    for columns in (Phi, Phi[:, ::-1]):
        check(columns, y, 8.0, 0.0, 2 * SWEEPS)
    # Each sweep removes only a fifth of the error.
    check(
        np.array([[1, 1], [3, 1], [-1, -1], [-3, -1]]),
        np.array([9, 1, -7, 1]),
        0.5,
        0.0,
        2 * SWEEPS,
    )


GRID = np.linspace(-1, 1, 41)


def basis_curves(features):
    sketch = Sketch()
    for j, column in enumerate(as_array(features(GRID, np.array([-0.5, 0.5]), 0.2), (41, 2)).T):
        sketch = sketch.line(np.column_stack([GRID, column]), group=j)
    return sketch


@picture("radial_features", "Columns 0 and 1: bumps of width 0.2, centred on -0.5 and 0.5")
def bumps(answer, rng):
    return basis_curves(answer.radial_features)


@picture("sigmoid_features", "Columns 0 and 1: steps of width 0.2, centred on -0.5 and 0.5")
def steps(answer, rng):
    return basis_curves(answer.sigmoid_features)


@picture("ridge", "A polynomial of degree 5, fitted with l2 = 0.1")
def fitted_curve(answer, rng):
    x, y = datasets.wave(rng, 15)
    y, powers = y + 20, np.arange(1, 6)
    w, b = answer.ridge(x[:, None] ** powers, y, 0.1)
    curve = GRID[:, None] ** powers @ as_array(w, (5,)) + as_number(b)
    return Sketch().points(np.column_stack([x, y])).line(np.column_stack([GRID, curve]))
