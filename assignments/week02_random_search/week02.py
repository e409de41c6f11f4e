"""Week 2: random search.

Replace each `raise NotImplementedError` with your code, then run `autograder check 2`.

A point is a (d,) numpy array, with d at least 1. It may hold integers, but a step from it must keep
its fractions. You may return a list in place of an array, but (d, 1) is not (d,).

`loss` takes one point and returns a finite float of any sign and size. Call it only on starting
points and on the proposals that a docstring describes, each as often as you like. The tests follow
your search by watching these calls. A proposal is always a `random_step` of the given radius.
Make every proposal that is asked for: never stop early, however low the loss.

`rng` is a `numpy.random.Generator`. Take all of your randomness from it, in any order and by any
method, so that the same seed gives the same result.
"""

from collections.abc import Callable, Sequence

import numpy as np

Loss = Callable[[np.ndarray], float]


def random_step(point: np.ndarray, radius: float, rng: np.random.Generator) -> np.ndarray:
    """A (d,) point at distance exactly `radius` from `point`, every direction equally likely.

    Distance is Euclidean. With d = 1 there are just two directions.

    radius: positive.

    >>> point = np.array([1, 2, 3])
    >>> float(np.linalg.norm(random_step(point, 0.5, np.random.default_rng(0)) - point))
    0.5
    """
    raise NotImplementedError


def random_search(
    loss: Loss, start: np.ndarray, radius: float, steps: int, rng: np.random.Generator
) -> np.ndarray:
    """`steps` times, propose a step from the current point and move if its loss is strictly lower.

    steps: 0 or more. A proposal uses up a step whether or not you move; the start uses none.
    Returns the final (d,) point.

    >>> random_search(lambda p: abs(p[0] - 3), np.array([0]), 1.0, 50, np.random.default_rng(0))
    array([3.])
    """
    raise NotImplementedError


def acceptance_probability(current_loss: float, new_loss: float, temperature: float) -> float:
    """1 if the new loss is no worse than the current one, else exp(-(new - current) / temperature).

    The losses may be huge or far apart, and the temperature tiny (it is always positive). The
    result must still be a number from 0 to 1, with no OverflowError.

    >>> acceptance_probability(3.0, 5.0, 2.0)
    0.3679
    >>> acceptance_probability(5.0, 3.0, 2.0)
    1.0
    """
    raise NotImplementedError


def simulated_annealing(
    loss: Loss,
    start: np.ndarray,
    radius: float,
    temperatures: Sequence[float] | np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Search with one proposal for each temperature, in the order given.

    Propose a step from the current point, and move to it with the `acceptance_probability` for the
    current point's loss, the proposal's loss and that temperature.

    temperatures: positive numbers, in a list or an array. It may be empty, and need not fall.
    Returns the (d,) point of lowest loss among all that you visited, the start included. If several
    tie, any of them will do.

    >>> rng = np.random.default_rng(0)
    >>> simulated_annealing(lambda p: abs(p[0] - 3), np.array([0]), 1.0, [0.5] * 100, rng)
    array([3.])
    """
    raise NotImplementedError


def branching_search(
    loss: Loss,
    start: np.ndarray,
    radius: float,
    branches: int,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Random search that looks in several directions before it moves.

    `steps` times, make `branches` proposals, all from the current point. Then move to the one of
    lowest loss (any, if they tie), but only if that loss is strictly lower than the current one.

    branches: 1 or more.
    steps: 0 or more.
    Returns the final (d,) point.

    >>> branching_search(lambda p: p[0], np.array([0]), 1.0, 30, 2, np.random.default_rng(0))
    array([-2.])
    """
    raise NotImplementedError


def parallel_search(
    loss: Loss, starts: np.ndarray, radius: float, steps: int, rng: np.random.Generator
) -> np.ndarray:
    """Run a separate `random_search` from each start, and keep the best result.

    The searches know nothing of one another. Run them one after another or side by side, but in
    this process: no threads or multiprocessing are needed.

    starts: (m, d), a point in each row, with m at least 1.
    steps: 0 or more, for each search.
    Returns the (d,) final point of lowest loss. If several tie, any of them will do.

    >>> starts = np.array([[0.0], [10.5]])
    >>> parallel_search(lambda p: abs(p[0] - 7.5), starts, 1.0, 50, np.random.default_rng(0))
    array([7.5])
    """
    raise NotImplementedError


def evolutionary_search(
    loss: Loss, population: np.ndarray, radius: float, generations: int, rng: np.random.Generator
) -> np.ndarray:
    """Search with a population whose members compete.

    In each generation, each of the m members has exactly one child: a proposal from that member.
    Of these 2m parents and children together, the m of lowest loss are the next population. Break
    ties as you like.

    population: (m, d), a starting point in each row, with m at least 1.
    generations: 0 or more.
    Returns the final (m, d) population, with its rows in any order.

    >>> population = np.array([[0], [500]])
    >>> evolutionary_search(lambda p: abs(p[0] - 3), population, 1.0, 60, np.random.default_rng(0))
    array([[3.], [3.]])
    """
    raise NotImplementedError
