"""The ways in which one array of numbers can follow from another, each with its words."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from autograder.authoring.comparison import Array
from autograder.marking.diagnosis.laws import (
    Compared,
    joined,
    near,
    number,
    scaled,
    shaped,
    shifted,
)

#: With no more expected values than this they are labels, on which a relation may hold by luck.
_FEW_VALUES = 3


_Holds = Callable[[Array, Array], object]


def _is(change: Callable[[Array], Any]) -> _Holds:
    return lambda actual, expected: near(actual, change(expected))


def _gives(change: Callable[[Array], Any]) -> _Holds:
    return lambda actual, expected: near(change(actual), expected)


def _but_for(place: tuple[Any, ...]) -> _Holds:
    def holds(actual: Array, expected: Array) -> bool:
        mended = actual.copy()
        mended[place] = expected[place]
        return near(mended, expected)

    return holds


def _sorted_rows(array: Array) -> Array:
    return array[np.lexsort(array[:, :].round(6).T)]  # `[:, :]` refuses what is not a table


#: Tried in order. Each text follows "your result".
_SHAPES: list[tuple[str, _Holds]] = [
    ("is the expected one with its rows and columns swapped", _is(np.transpose)),
    ("has the right values, in another shape", lambda a, e: near(a.ravel(), e.ravel())),
    ("is right, but lacks the last of the expected entries", _is(lambda e: e[:-1])),
    ("is right, but lacks the first of the expected entries", _is(lambda e: e[1:])),
    ("is right, but lacks the last column", _is(lambda e: e[:, :-1])),
    ("is right, but lacks the first column", _is(lambda e: e[:, 1:])),
    ("is right, but has one entry too many at the end", _gives(lambda a: a[:-1])),
    ("is right, but has one entry too many at the start", _gives(lambda a: a[1:])),
    ("is right, but has one column too many at the end", _gives(lambda a: a[:, :-1])),
    ("is right, but has one column too many at the start", _gives(lambda a: a[:, 1:])),
    ("is the sum of the expected values, where each one is wanted", _is(np.sum)),
    ("is the mean of the expected values, where each one is wanted", _is(np.mean)),
    ("holds values whose sum is the expected one: add them up", _gives(np.sum)),
    ("holds values whose mean is the expected one: average them", _gives(np.mean)),
    ("would be right if it were summed over its rows", _gives(lambda a: a.sum(0))),
    ("would be right if it were averaged over its rows", _gives(lambda a: a.mean(0))),
    ("would be right if it were summed along its last axis", _gives(lambda a: a.sum(-1))),
    ("is only the first of the expected entries", _is(lambda e: e[0])),
    ("is only the last of the expected entries", _is(lambda e: e[-1])),
    ("starts with the expected entries, and then goes on", lambda a, e: near(a[: len(e)], e)),
    ("starts as it should, but stops early", lambda a, e: len(a) and near(a, e[: len(a)])),
    (
        "is a square table with the expected values on its diagonal. "
        "Arrays of shapes (n, 1) and (n,) combine to give (n, n)",
        _gives(np.diagonal),
    ),
]
_VALUES: list[tuple[str, _Holds]] = [
    ("has the opposite sign to the expected one", _is(np.negative)),
    ("is 1 more than the expected one", _is(lambda e: e + 1)),
    ("is 1 less than the expected one", _is(lambda e: e - 1)),
    ("is 1 minus the expected one", _is(lambda e: 1 - e)),
    ("is the expected one without its signs", _is(np.abs)),
    ("has 0 wherever the expected value is negative", _is(lambda e: np.maximum(e, 0))),
    ("goes below zero where the expected value stops at 0", _gives(lambda a: np.maximum(a, 0))),
    ("is the square of the expected one", _is(np.square)),
    ("is the square root of the expected one", _is(np.sqrt)),
    ("is 1 divided by the expected one", _is(np.reciprocal)),
    ("is the logarithm of the expected one", _is(np.log)),
    ("is `exp` of the expected one", _is(np.exp)),
    ("is the expected one with its rows and columns swapped", _is(np.transpose)),
    ("is the expected one in reverse order", _is(lambda e: e[::-1])),
    ("is the expected one with each row reversed", _is(lambda e: e[:, ::-1])),
    ("is the expected one, moved along by one place", _is(lambda e: np.roll(e, 1, 0))),
    ("is the expected one, moved back by one place", _is(lambda e: np.roll(e, -1, 0))),
    *(
        (
            f"is the expected one, rounded to {n} decimals. Do not round",
            _is(partial(np.round, decimals=n)),
        )
        for n in range(7)
    ),
]
_LOOSE: list[tuple[str, _Holds]] = [
    (
        "has values of the right size, but some have the wrong sign",
        lambda a, e: near(abs(a), abs(e)),
    ),
    ("has the right rows, in another order", lambda a, e: near(*map(_sorted_rows, (a, e)))),
    (
        "has the right columns, in another order",
        lambda a, e: near(*map(_sorted_rows, (a.T, e.T))),
    ),
    ("has the right values, in another order", lambda a, e: near(np.sort(a), np.sort(e))),
    (
        "would be right if it were divided by its own sum",
        lambda a, e: a.ndim and near(a / a.sum(-1, keepdims=True), e),
    ),
    (
        "is very close to the expected one, but not close enough. "
        "Is something rounded, a small constant added, or a loop stopped too soon?",
        lambda a, e: np.allclose(a, e, rtol=5e-3, atol=1e-3),
    ),
]
_PLACES: list[tuple[str, _Holds]] = [
    ("is right but for its last entry", _but_for((-1,))),
    ("is right but for its first entry", _but_for((0,))),
    ("is right but for its last column", _but_for((slice(None), -1))),
    ("is right but for its first column", _but_for((slice(None), 0))),
]


def relation(wrong: list[Compared], right: list[Compared]) -> str:
    """What holds in every one of the `wrong` calls, as words that follow "your result"."""
    with np.errstate(all="ignore"):
        return next(filter(None, _findings(wrong, right)), "")


def formula(pairs: list[Compared]) -> str:
    """Only what gives each wrong value from the expected one, which luck seldom does."""
    if len(np.unique(joined([pair.expected for pair in pairs]))) <= _FEW_VALUES:
        return ""
    with np.errstate(all="ignore"):
        return _first(_VALUES, pairs) or scaled(pairs) or shifted(pairs)


def _findings(wrong: list[Compared], right: list[Compared]) -> Iterator[str]:
    wrong = sorted(wrong, key=lambda pair: -pair.expected.size)  # the largest refutes soonest
    if any(pair.actual.shape != pair.expected.shape for pair in wrong):
        yield _first(_SHAPES, wrong)
        yield shaped(wrong)
        return
    yield _not_finite(wrong)
    yield _unmoved(wrong + right)
    if not any(pair.actual.any() for pair in wrong):  # zeros bear out many relations, by luck
        yield _relabelled(wrong + right) or "holds only 0" * (len(wrong) > 2)
        return
    yield _truncated(wrong)
    every = wrong + right
    if len(np.unique(joined([pair.expected for pair in every]))) <= _FEW_VALUES:
        yield _relabelled(every)
        yield _first(_VALUES, every)
        return
    # A few calls can share a relation by luck, so then the right calls must bear it out too.
    values = len(np.unique(joined([pair.expected for pair in wrong])))
    pairs = wrong if len(wrong) >= len(right) and values > 2 * _FEW_VALUES else every
    yield formula(pairs)
    yield _clipped(every)
    yield _first(_LOOSE, wrong)
    if len(wrong) > 1 and len(np.atleast_1d(wrong[0].expected)) > 2:
        yield _first(_PLACES, wrong)
    yield _wrong_entries(wrong)


def _first(relations: list[tuple[str, _Holds]], pairs: list[Compared]) -> str:
    for text, holds in relations:
        try:
            if all(holds(pair.actual, pair.expected) for pair in pairs):
                return text
        except (IndexError, ValueError, TypeError):  # it is about an axis that they lack
            continue
    return ""


def _not_finite(wrong: list[Compared]) -> str:
    lost = [pair.actual[np.isfinite(pair.expected) & ~np.isfinite(pair.actual)] for pair in wrong]
    if not all(map(len, lost)):
        return ""
    if np.isinf(joined(lost)).all():
        return "holds inf, which comes from an overflow, a division by 0, or the log of 0"
    return (
        "holds nan, which comes from 0 / 0, 0 * log(0), inf - inf or inf / inf, or from working "
        "with a value that is missing"
    )


def _truncated(wrong: list[Compared]) -> str:
    def holds(actual: Array, expected: Array) -> bool:
        whole = np.trunc(expected * (1 + 1e-9)), np.floor(expected + 1e-9), np.trunc(expected)
        return any((actual == one).all() for one in whole)

    if all(holds(*pair[:2]) for pair in wrong):
        return (
            "is the expected one with its fractions cut off. An array of integers drops the "
            "fraction of whatever is stored in it, and so do `//` and `int`"
        )
    return ""


def _unmoved(pairs: list[Compared]) -> str:
    if len(pairs) < 3:
        return ""
    if len(values := np.unique(joined([pair.actual for pair in pairs]))) == 1:
        return f"holds only {number(values[0])}, whatever the arguments are"
    for name in pairs[0].arguments:
        if all(_is_argument(pair, name) for pair in pairs):
            return f"is just `{name}`, as it was given"
    return ""


def _both(pairs: list[Compared]) -> tuple[Array, Array]:
    return joined([pair.actual for pair in pairs]), joined([pair.expected for pair in pairs])


def _clipped(pairs: list[Compared]) -> str:
    actual, expected = _both(pairs)
    low, high = actual.min(), actual.max()
    if not np.allclose(actual, np.clip(expected, low, high), rtol=1e-3, atol=1e-5):
        return ""
    beyond = {f"below {number(low)}": expected < low, f"above {number(high)}": expected > high}
    sides = [words for words, where in beyond.items() if len(np.unique(expected[where])) > 1]
    return f"stops short: it never goes {' or '.join(sides)}. Is it clipped?" if sides else ""


def _wrong_entries(wrong: list[Compared]) -> str:
    """What the entries that differ have in common, if the rest are right."""
    masks = [~np.isclose(pair.actual, pair.expected, 1e-3, 1e-5, equal_nan=True) for pair in wrong]
    apart = np.concatenate([mask.ravel() for mask in masks])
    actual, expected = (values[apart] for values in _both(wrong))
    if len(np.unique(actual)) == 1 and np.isnan(expected).all():
        return f"is wrong only where nan is expected: it has {number(actual[0])} there"
    if len(np.unique(actual)) == 1 and len(np.unique(expected)) > 2:
        return f"has {number(actual[0])} wherever it is wrong"
    if len(np.unique(actual)) > 2 and not expected.any():
        return "is wrong only where the expected value is 0"
    for name in wrong[0].arguments if len(np.unique(actual)) > 2 else ():
        given = [np.asarray(pair.arguments.get(name), dtype=object) for pair in wrong]
        if all(
            one.shape == mask.shape and (one[mask] == pair.actual[mask]).all()
            for one, mask, pair in zip(given, masks, wrong, strict=True)
        ):
            return f"has the value from `{name}`, unchanged, wherever it is wrong"
    return ""


def _is_argument(pair: Compared, name: str) -> bool:
    given = pair.arguments.get(name)
    numeric = isinstance(given, np.ndarray) and given.dtype.kind in "iuf"
    return (numeric or isinstance(given, int | float)) and near(pair.actual, given)


def _relabelled(pairs: list[Compared]) -> str:
    actual = joined([pair.actual for pair in pairs]).tolist()
    expected = joined([pair.expected for pair in pairs]).tolist()
    renamed = set(zip(expected, actual, strict=True))
    if len(expected) < 6 or any(a != e and near(a, e) for e, a in renamed):
        return ""
    if 2 * len(renamed) > len(expected) or not len(renamed) == len(set(expected)) == len(
        set(actual)
    ):
        return ""
    changes = (f"{number(a)} wherever {number(e)}" for e, a in sorted(renamed) if a != e)
    return f"has {' is expected, and '.join(changes)} is expected"
