"""Part of a test's points: by a share, or by a metric on a straight scale."""

import math
import numbers
import sys
from typing import Any

import numpy as np

from autograder.authoring.comparison import Array, Mismatch, as_number
from autograder.marking.tasks import PUBLIC_SEED, is_practice
from autograder.records import Metric

#: Of a contest's hidden rows, for the public board.
PUBLIC_SHARE = 0.3


class PartCredit(AssertionError):
    """The test ran to its end, and gave less than all of its points."""


class Credit:
    """If a test gives several shares, the lowest counts. A test that fails gives nothing."""

    def __init__(self, seed: str) -> None:
        self.share = 1.0
        self.message = ""
        self.metrics: list[Metric] = []
        #: The author's slip, for `verify`. A student's answer can lead a test to one, so it is
        #: not raised: the share is held between 0 and 1.
        self.fault = ""
        self._seed = seed

    def __call__(self, share: float, message: str = "") -> None:
        """Give `share` of the test's points. Below 1, `message` is the student's next step."""
        if not isinstance(share, numbers.Real | np.bool_):
            raise TypeError("give `credit` a number from 0 to 1, like credit(0.5, 'next step')")
        share = float(share)
        if not -1e-9 <= share <= 1 + 1e-9:
            self._blame(
                f"credit({share:g}) is not a share from 0 to 1. It is a share of the test's "
                "points: divide by them, or hold it in range with min() and max()."
            )
        self._give(share, str(message) or "Your answer has some of what this test asks for.")

    def metric(self, name: str, value: float, *, zero: float, full: float) -> None:
        """Record a value. It earns nothing at `zero`, everything at `full`, and part between."""
        zero, full = float(zero), float(full)
        if not isinstance(name, str) or not name.strip():
            raise TypeError('name the metric first, like credit.metric("accuracy", value, ...)')
        if zero == full or not math.isfinite(full - zero):
            raise ValueError("give `zero` and `full` two different, finite numbers")
        if isinstance(value, float | np.floating) and not math.isfinite(value):
            raise Mismatch(f"Your {name} is {value}. Look for a nan or an inf in your answer.")
        value = as_number(value, f"your {name}")
        if any(metric.name == name for metric in self.metrics):
            self._blame(f"the metric {name!r} is recorded twice. Give each a name of its own.")
        self.metrics.append(Metric(name, value, zero, full))
        better = "more" if full > zero else "less"
        self._give(
            (value - zero) / (full - zero),
            f"Your {name} is {value:.6g}. For all of this test's points it must be {full:g} or "
            f"{better}. They fall steadily to none at {zero:g}.",
        )

    def rows(self, count: int) -> Array:
        """Which of a contest's hidden rows count now. Practice and the grade share none."""
        if self._seed.partition(" ")[0] == PUBLIC_SEED or count < 2:
            return np.arange(count)
        order = np.random.RandomState(count).permutation(count)  # the same in every numpy
        public = max(1, round(PUBLIC_SHARE * count))
        return np.sort(order[:public] if is_practice(self._seed) else order[public:])

    def _give(self, share: float, message: str) -> None:
        share = 0.0 if math.isnan(share) else round(min(max(share, 0.0), 1.0), 9)
        if share < self.share:
            self.share, self.message = share, message

    def _blame(self, problem: str) -> None:
        caller: Any = sys._getframe(2)
        self.fault = f"{caller.f_code.co_filename}, line {caller.f_lineno}: {problem}"
