"""The range that a pair of pictures share, and its ticks."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

#: Larger values are drawn as this, so that no arithmetic on them overflows.
HUGE = 1e150


def shared_range(yours: Floats, expected: Floats) -> tuple[float, float]:
    """All that is expected, and those of the student's values that do not squash it flat."""
    yours, expected = yours[np.isfinite(yours)], expected[np.isfinite(expected)]
    basis = expected if expected.size else yours
    if not basis.size:
        return -1.0, 1.0
    low, high = float(basis.min()), float(basis.max())
    size = max(abs(low), abs(high), 1 / HUGE)
    if high - low <= 1e-9 * size:
        half = size / 2 if size > 1 / HUGE else 1.0
        low, high = low - half, high + half
    reach = 2 * (high - low)
    near = yours[(yours > low - reach) & (yours < high + reach)]
    return float(near.min(initial=low)), float(near.max(initial=high))


def ticks(low: float, high: float, whole: bool) -> list[tuple[float, str]]:
    """A few round values within the range, each with its text."""
    rough = max((high - low) / 5, 1.0 if whole else 0.0)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    digits = max(4, math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 1)
    return [(value, f"{value:.{digits}g}") for value in values]
