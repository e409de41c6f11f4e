"""Seeded data for suites and experiments.

Data is rounded to two decimals, so that a failing case is short enough to paste.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]

#: Unsorted, with gaps, a negative and a 0. Sorted as text, they would come in another order.
NUMBER_LABELS = (10, -4, 9, 0, 25)
#: Unsorted and of different lengths, with a shared first letter, and one inside another.
TEXT_LABELS = ("moth", "ant", "anteater", "fly")


def numbers(rng: Generator, *shape: int, low: float = -3.0, high: float = 3.0) -> Array:
    """Uniform floats."""
    return rng.uniform(low, high, shape).round(2)


def nonzero_numbers(rng: Generator, *shape: int, low: float = 0.5, high: float = 3.0) -> Array:
    """Floats of either sign, with a size from `low` to `high`: none can hide a dropped term."""
    signed = rng.uniform(low - high, high - low, shape)
    return np.asarray(signed + np.copysign(low, signed)).round(2)


def quarters(rng: Generator, *shape: int) -> Array:
    """Multiples of 0.25 from -3 to 3. Their sums and products are exact, so a tie is a tie."""
    return rng.integers(-12, 13, shape) / 4


def integers(rng: Generator, *shape: int) -> Array:
    """An integer array from -4 to 4, without the 0 that would hide a dropped term."""
    return np.asarray(rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], shape))


def large(rng: Generator, *shape: int) -> Array:
    """Floats in the millions, all positive, so that their sum loses no digits."""
    return rng.integers(100, 900, shape) * 1e4


def tiny(rng: Generator, *shape: int) -> Array:
    """Positive floats near 1e-7, which rounding would lose. Compare with `atol=0`."""
    return rng.integers(1, 10, shape) / 1e7


def awkward(rng: Generator, n: int, d: int) -> list[Array]:
    """Tables of the kinds that random floats never give.

    Three are (n, d): integers; large values; negative values with the origin and a repeated row
    among them, so n is at least 3. Then come a single row and a single column.
    """
    special = numbers(rng, n, d, low=-3, high=-0.5)
    special[0], special[-1] = 0, special[1]
    thin = nonzero_numbers(rng, 1, d), nonzero_numbers(rng, n, 1)
    return [integers(rng, n, d), large(rng, n, d), special, *thin]


def uncorrelated(rng: Generator, n: int, d: int) -> Array:
    """An (n, d) table with n > d, whose columns have mean 0, variance 1 and no correlation.

    It is not rounded: mix the columns into a well-conditioned problem, and round that.
    """
    orthonormal = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, d))]))[0]
    return np.asarray(math.sqrt(n) * orthonormal[:, 1:])


def labels(rng: Generator, n: int, classes: Sequence[Any] | Array) -> Array:
    """`n` labels in random order. Every class appears, if `n` is large enough."""
    count = len(classes)
    picks = np.concatenate(
        [rng.permutation(count)[:n], rng.integers(count, size=max(n - count, 0))]
    )
    return np.take(np.asarray(classes), rng.permutation(picks))


def regression(rng: Generator, n: int, d: int, noise: float = 0.3) -> tuple[Array, Array]:
    """`(X, y)` from a linear model with a bias, plus normal noise."""
    X = numbers(rng, n, d)
    w = nonzero_numbers(rng, d + 1)
    return X, (X @ w[1:] + w[0] + rng.normal(0, noise, n)).round(2)


def wave(rng: Generator, n: int, noise: float = 0.2) -> tuple[Array, Array]:
    """`(x, y)`, both (n,): a noisy sine over one period, with x sorted in [-1, 1]."""
    x = np.sort(numbers(rng, n, low=-1, high=1))
    return x, (np.sin(np.pi * x) + rng.normal(0, noise, n)).round(2)


def blobs(
    rng: Generator, n: int, d: int, classes: Sequence[Any] | Array, spread: float = 0.7
) -> tuple[Array, Array]:
    """`(X, y)`: one normal cloud per class, with centres at least 4 apart."""
    count = len(classes)
    if d == 1:
        centres = 4.0 * (rng.permutation(count) - (count - 1) / 2)[:, None]
    else:
        angles = 2 * np.pi * np.arange(count) / count
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * 2 / np.sin(np.pi / max(count, 2))
        centres = ring @ np.linalg.qr(rng.normal(size=(d, 2)))[0].T
    which = labels(rng, n, range(count))
    X = centres[which] + rng.normal(0, spread, (n, d))
    return X.round(2), np.asarray(classes)[which]


def separable(rng: Generator, n: int, d: int, margin: float = 0.5) -> tuple[Array, Array]:
    """`(X, y)` with labels -1 and +1, each about `margin` or more from a plane off the origin."""
    normal = rng.normal(size=d)
    normal /= np.linalg.norm(normal)
    y = labels(rng, n, (-1, 1))
    X = rng.uniform(-3, 3, (n, d))
    height = y * rng.uniform(margin, margin + 2, n) + rng.choice([-1.0, 1.0])
    return (X + np.outer(height - X @ normal, normal)).round(2), y


def moons(rng: Generator, n: int, noise: float = 0.1) -> tuple[Array, Array]:
    """`(X, y)`: two interlocking arcs in the plane, labelled -1 and +1."""
    y = labels(rng, n, (-1, 1))
    angle = rng.uniform(0, np.pi, n)
    X = y[:, None] * np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return (X + rng.normal(0, noise, (n, 2))).round(2), y


def table(rng: Generator, n: int, d: int, values: Sequence[Any] | Array) -> Array:
    """An (n, d) table of categories."""
    return np.asarray(values)[rng.integers(len(values), size=(n, d))]
