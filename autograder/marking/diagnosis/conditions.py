"""What the arguments of the wrong calls have in common, and those of the right calls lack."""

import contextlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.conversion import Array, is_pandas
from autograder.marking.diagnosis.calls import SeenCall
from autograder.marking.diagnosis.laws import number
from autograder.text import counted


class _Measure(NamedTuple):
    """A number for each value. It raises for one that it does not apply to."""

    of: Callable[[Any], Any]
    high: str  # the words for when the wrong calls have more, given the least that they have
    low: str = ""
    odds: int = 200  # against a chance separation, at least
    factor: float = 1  # by which the wrong calls must stand apart


def _sizes(value: Any) -> Any:
    sizes = np.abs(np.asarray(value, dtype=float))
    return sizes[np.isfinite(sizes) & (sizes > 0)]


def _scalar(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        raise TypeError
    return float(value)


def _has_gaps(value: Any) -> bool:
    return bool(
        np.any(value.isna() if is_pandas(value, "DataFrame", "Series") else np.isnan(value))
    )


def _labels(value: Any) -> Any:
    labels = np.array(list(value)) if isinstance(value, dict) else value
    if labels.dtype.kind not in "iU":
        raise TypeError
    return labels


def _is_relabelled(value: Any) -> bool:
    return list(value.index) != list(range(len(value)))


_TINY = _Measure(
    lambda v: _sizes(v).min(initial=1),
    "",
    "gets as small as {}. Look for rounding, a tolerance, or a small constant that you add",
    odds=8,
    factor=8,
)
#: A suite has few cases of the first kinds, each put there on purpose, so less is asked of them.
_MEASURES = [
    _Measure(_has_gaps, "holds nan. Follow a missing value through your code", odds=8),
    _Measure(lambda v: _labels(v).dtype.kind == "U", "holds text", odds=12),
    _Measure(
        lambda v: _sizes(v).max(initial=1),
        "reaches a size of {} or more. Look for what overflows, is clipped, or outgrows a "
        "starting value",
        odds=8,
        factor=8,
    ),
    _TINY,
    _Measure(lambda v: {bool: v}[type(v)], "is True", "is False", odds=30),
    _Measure(lambda v: _scalar(v) == 0, "is 0", "is not 0. Look at where it comes in", odds=30),
    _Measure(lambda v: _scalar(v) == 1, "is 1", "is not 1. Look at where it comes in"),
    _Measure(lambda v: _scalar(v) < 0, "is negative"),
    _Measure(lambda v: {int: v}[type(v)], "is {} or more", "is {} or less", odds=60),
    _Measure(_is_relabelled, "has an index other than its row numbers. Keep its labels", odds=20),
    _Measure(lambda v: v.dtype.kind == "i", "holds integers"),
    _Measure(lambda v: (v < 0).any(), "holds a negative number"),
    _Measure(lambda v: (v == 0).any(), "holds a 0"),
    _Measure(lambda v: (np.ptp(v, axis=0) == 0).any(), "has a column of equal values", odds=60),
    _Measure(len, "has a length of {} or more", "has a length of {} or less", odds=60),
    _Measure(
        lambda v: v.shape[1], "has {} or more columns", "has no more columns than {}", odds=60
    ),
    _Measure(lambda v: v.ndim, "has {} or more axes", odds=60),
    _Measure(lambda v: len(np.unique(_labels(v))), "has {} or more different values"),
    _Measure(lambda v: len(np.unique(v, axis=0)) < len(v), "has a repeated entry"),
    _Measure(lambda v: (np.sort(_labels(v)) != _labels(v)).any(), "is not in sorted order"),
]
#: Of the expected result.
_OUTCOMES = [
    _Measure(lambda v: np.isinf(v).any(), "is infinite", odds=8),
    _TINY,
    _Measure(lambda v: _scalar(v) == 0, "is 0. See what the docstring says of that case", odds=30),
    _Measure(lambda v: _scalar(v) < 0, "is negative. Look at where a sign could be lost"),
]


def condition(calls: list[SeenCall]) -> str:
    """Something that holds in every wrong call and in no right one, against long odds."""
    is_wrong = np.array([not call.right for call in calls])
    if not 0 < (wrong := int(is_wrong.sum())) < len(calls):
        return ""
    shared = [name for name in calls[0].arguments if all(name in c.arguments for c in calls)]
    arguments = {f"`{name}`": [call.arguments[name] for call in calls] for name in shared}
    outcome = {"the right result": [call.expected for call in calls]}
    for measures, subjects in ((_MEASURES, arguments), (_OUTCOMES, outcome)):
        for measure in (m for m in measures if m.odds <= math.comb(len(calls), wrong)):
            every = ((name, _apart(measure, given, is_wrong)) for name, given in subjects.items())
            # Where two arguments go together, either may be the one that matters.
            if found := [f"{name} {words}" for name, words in every if words]:
                facts = " and ".join(text.partition(". ")[0] for text in found[:3])
                advice = "".join(found[0].partition(". ")[1:])
                which = f"the {wrong} calls" if wrong > 1 else "the one call"
                right = counted(len(calls) - wrong, "call")
                return f"You are right in {right}, and wrong in {which} in which {facts}{advice}."
    return ""


def _apart(measure: _Measure, given: list[Any], is_wrong: Array) -> str:
    unfit = AttributeError, LookupError, TypeError, ValueError
    with contextlib.suppress(*unfit), np.errstate(all="ignore"):
        amounts = np.array([measure.of(value) for value in given], dtype=float)
        wrong, right = amounts[is_wrong], amounts[~is_wrong]
        if wrong.min() > measure.factor * right.max():
            return measure.high.format(number(wrong.min()))
        if measure.factor * wrong.max() < right.min():
            return measure.low.format(number(wrong.max()))
    return ""
