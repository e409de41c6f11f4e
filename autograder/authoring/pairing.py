"""Pair an answer's keys, or the items of its set, with the expected ones."""

import contextlib
import math
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.conversion import RTOL, without_library

#: No more than this many are named, so no more are looked for.
MOST_NAMED = 5
_CONTAINERS = (tuple, list, set, frozenset)

_Leaves = list[tuple[str, float]]


class Pairing(NamedTuple):
    partners: dict[Any, Any]  # by the expected item
    lacking: list[Any]
    extra: list[Any]


def pair(
    actual: Collection[Any],
    expected: Collection[Any],
    same: Callable[[Any, Any], bool],
    rtol: float,
) -> Pairing:
    """`same` is asked only about those that have no exact equal, such as a rounded float."""
    partners, spare = {}, []
    for item in actual:
        with contextlib.suppress(TypeError):  # a list has no hash
            if item in expected and item not in partners:
                partners[item] = item
                continue
        spare.append(item)
    unmet = [item for item in expected if item not in partners]
    if not unmet or len(spare) > 2 * len(expected) + 100:
        return Pairing(partners, unmet, spare)
    # In this order a partner is nearly always the first candidate.
    candidates, lacking = _in_order(spare), []
    for leaves, wanted in _in_order(unmet):
        for place, (theirs, item) in enumerate(candidates):
            if _may_agree(theirs, leaves, rtol) and same(item, wanted):
                partners[wanted] = candidates.pop(place)[1]
                break
        else:
            lacking.append(wanted)
            if len(lacking) == MOST_NAMED:
                break
    return Pairing(partners, lacking, [item for _, item in candidates])


def _in_order(items: list[Any]) -> list[tuple[_Leaves, Any]]:
    return sorted(((sorted(_leaves(item)), item) for item in items), key=lambda one: one[0])


def _leaves(item: Any) -> Iterator[tuple[str, float]]:
    """Its text and its numbers, whatever holds them."""
    item = without_library(item)
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, _CONTAINERS):
        for part in item:
            yield from _leaves(part)
    elif isinstance(item, int | float) and abs(item) < 1e300:
        yield "", float(item)
    else:
        yield f"'{item}" if isinstance(item, str) else "?", 0.0


def _may_agree(theirs: _Leaves, ours: _Leaves, rtol: float) -> bool:
    """Far quicker than a comparison, and more lenient with all but whole numbers."""
    return len(theirs) == len(ours) and all(
        text == other
        and math.isclose(a, b, rel_tol=0.01 + rtol, abs_tol=1e-6)
        and (rtol > RTOL or not _two_ids(a, b))
        for (text, a), (other, b) in zip(theirs, ours, strict=True)
    )


def _two_ids(a: float, b: float) -> bool:
    """A file's ids are often read as floats, and 20001.0 is no rounding of 20000.0."""
    return a != b and a.is_integer() and b.is_integer() and abs(b) < 1e12
