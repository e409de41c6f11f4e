"""Which kinds of input an exercise never sees. Only its stub can say whether it should."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.verify.calls import NotedCall

LARGE = 900
MANY = 10


def untried_kinds(calls: list[NotedCall]) -> dict[str, list[str]]:
    """For each kind, the arguments that are never of it."""
    untried: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for call in calls for name in call.arguments):
        values = [call.arguments[name] for call in calls if name in call.arguments]
        arrays = [value for value in values if np.ndim(value)]
        counts = all(isinstance(v, int | np.integer) and not isinstance(v, bool) for v in values)
        kinds = _of_arrays(arrays) if arrays else _of_counts(name, calls) if counts else ()
        for kind, tried in kinds:
            if not tried:
                untried.setdefault(kind, []).append(name)
    return untried


def are_probabilities(arrays: list[Any]) -> bool:
    values = np.concatenate([np.ravel(array) for array in arrays])
    return bool(((values >= 0) & (values <= 1)).all() and (values % 1).any())


def _of_arrays(arrays: list[Any]) -> Iterator[tuple[str, bool]]:
    yield "a single row", any(len(array) == 1 for array in arrays)
    yield "over ten rows", any(len(array) > MANY for array in arrays)
    values = np.concatenate([array.ravel() for array in arrays])
    if np.isin(values, (-1, 0, 1)).all() or are_probabilities(arrays):  # no other values to try
        return
    yield "integers", any(array.dtype.kind != "f" for array in arrays)
    yield "negative values", bool((values < 0).any())
    yield "large values", bool((np.abs(values) >= LARGE).any())
    if tables := [array for array in arrays if array.ndim == 2]:
        yield "a row of zeros", not all(table.any(axis=1).all() for table in tables)


def _of_counts(name: str, calls: list[NotedCall]) -> Iterator[tuple[str, bool]]:
    given = [call.arguments for call in calls if name in call.arguments]
    if all(one[name] in (-1, 0, 1) for one in given) and any(one[name] < 0 for one in given):
        return  # a label
    yield "0 or 1", any(one[name] in (0, 1) for one in given)
    yield "over ten", any(one[name] > MANY for one in given)
    remainders = [rows % one[name] for one in given if one[name] > 1 and (rows := _rows(one, name))]
    if remainders:
        yield "a number that does not divide the rows", any(remainders)


def _rows(arguments: dict[str, Any], but: str) -> int:
    """The length of the first array or, failing that, an earlier whole number: n, in f(n, k)."""
    lengths = (len(value) for value in arguments.values() if np.ndim(value))
    name, first = next(iter(arguments.items()))
    return next(lengths, first if name != but and type(first) is int else 0)
