"""Checks for answers that cannot be compared with one right value."""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from autograder.authoring.comparison import Mismatch, as_array, expect
from autograder.authoring.display import brief

T = TypeVar("T")

FALSE_FAILURE_RATE = 1e-8
#: In a failed test's message, what follows this is shown as the hint.
HINT = "\nHint: "
_STEP = 1e-5


def cause(*candidates: tuple[object, str]) -> str:
    """To end an assert's message with: the first hint whose condition holds, if any does."""
    return next((HINT + hint for holds, hint in candidates if holds), "")


@contextlib.contextmanager
def advice(sentence: str) -> Iterator[None]:
    """Put `sentence` after the message of any `expect` or `as_array` that fails inside."""
    __tracebackhide__ = True
    try:
        yield
    except Mismatch as mismatch:
        mismatch.args = (f"{mismatch} {sentence}",)
        raise


def expect_frequency(counts: Any, trials: int, probabilities: Any, message: str) -> None:
    """Fail if any count is implausible for `trials` independent tries at its probability.

    By Chernoff's bound, a tail beyond the share q has a chance of at most exp(-trials * KL(q, p)).
    """
    __tracebackhide__ = True
    shares, p = np.broadcast_arrays(np.asarray(counts) / trials, np.asarray(probabilities, float))
    with np.errstate(all="ignore"):
        terms = [
            np.where(a > 0, a * np.log(a / b), 0) for a, b in ((shares, p), (1 - shares, 1 - p))
        ]
    surprise = np.ravel(trials * (terms[0] + terms[1]))
    worst = int(np.argmax(surprise))
    if not surprise[worst] <= math.log(2 * surprise.size / FALSE_FAILURE_RATE):
        raise Mismatch(
            message,
            f"{round(shares.flat[worst] * trials)} times in {trials}",
            f"about {p.flat[worst] * trials:.0f} times in {trials}",
        )


def expect_repeatable(run: Callable[[np.random.Generator], T], noun: str, seed: int = 7) -> T:
    """Fail unless `run` gives one result from two equal generators. Returns that result."""
    __tracebackhide__ = True
    first, again = (run(np.random.default_rng(seed)) for _ in range(2))
    try:
        expect(again, first, rtol=1e-12, atol=0)
    except Mismatch:
        raise Mismatch(
            f"The same seed gave two different {noun}s. Take every random number from rng: "
            "not from np.random, Python's random module, or a new generator of your own."
        ) from None
    return first


def expect_gradient(loss: Callable[[Any], Any], at: Any, gradient: Any, name: str) -> None:
    """Compare a student's gradient for the argument `name` with central differences of `loss`."""
    __tracebackhide__ = True
    point = np.array(at, dtype=float)
    actual = as_array(gradient, point.shape, f"your gradient for {name}")
    expected = np.empty_like(point)
    for place in np.ndindex(point.shape):
        step = np.zeros_like(point)
        step[place] = _STEP
        expected[place] = (float(loss(point + step)) - float(loss(point - step))) / (2 * _STEP)
    excess = np.abs(actual - expected) - (1e-5 + 1e-3 * np.abs(expected))
    if not (excess <= 0).all():  # so that a loss of NaN proves nothing
        place = tuple(int(i) for i in np.unravel_index(np.argmax(excess), point.shape))
        entry = f"{name}[{', '.join(map(str, place))}]" if place else name
        raise Mismatch(
            f"Your gradient for {entry} is {brief(actual[place])}, but nudging {entry} changes "
            f"the loss at a rate of {brief(expected[place])}.",
            brief(actual),
            brief(expected),
        )
