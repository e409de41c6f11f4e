"""What sets an answer's wrong calls apart from its right ones, with no further call."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.marking.diagnosis.calls import SeenCall

#: A dozen facts are tried for each argument, so one must be this unlikely to fit by luck.
_ODDS = 250
_LARGE = 1e5


def circumstance(calls: list[SeenCall]) -> str:
    """A fact about one argument that holds in all the wrong calls and no other, or the reverse."""
    wrong = [not call.right for call in calls]
    failed, passed = sum(wrong), wrong.count(False)
    if min(failed, passed) < 2 or math.comb(len(calls), failed) < _ODDS:
        return ""
    facts = [
        [f"`{name}` {fact}" for name, value in call.arguments.items() for fact in _facts(value)]
        for call in calls
    ]
    for verdict, other, count, marked in (
        ("wrong", "right", failed, wrong),
        ("right", "wrong", passed, [not one for one in wrong]),
    ):
        for fact in facts[marked.index(True)]:
            if [fact in own for own in facts] == marked:
                return (
                    f"Your code is {verdict} in all {count} calls in which {fact}, "
                    f"and {other} in the other {len(calls) - count}."
                )
    return ""


def _facts(value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield f"is {value}"
    elif isinstance(value, int | float):
        if value in (0, 1):
            yield f"is {value:g}"
        if value < 0:
            yield "is negative"
    elif isinstance(value, np.ndarray) and value.ndim and value.size:
        if len(value) == 1:
            yield "has one row" if value.ndim > 1 else "has one entry"
        if value.ndim > 1 and value.shape[1] == 1:
            yield "has one column"
        if value.dtype.kind == "U":
            yield "holds text"
        elif value.dtype.kind in "iuf":
            yield from (fact for fact, holds in _of_numbers(value).items() if holds)


def _of_numbers(array: Any) -> dict[str, object]:
    return {
        "holds nan": np.isnan(array).any(),
        "holds integers": array.dtype.kind != "f",
        "holds a negative number": (array < 0).any(),
        "holds a 0": (array == 0).any(),
        f"holds a number beyond {_LARGE:.0f}": (np.abs(array) > _LARGE).any(),
        "holds the same value twice": array.ndim == 1 and len(np.unique(array)) < len(array),
    }
