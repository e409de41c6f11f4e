"""The ways in which one array of numbers can follow from another, each with its words."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.comparison import Array
from autograder.authoring.display import brief

_RTOL = 2e-4
#: With no more expected values than this they are labels, on which a relation may hold by luck.
_FEW_VALUES = 3


class Compared(NamedTuple):
    actual: Array
    expected: Array
    arguments: dict[str, Any]


_Holds = Callable[[Array, Array], object]


def _near(one: Any, other: Any) -> bool:
    if np.shape(one) != np.shape(other):
        return False
    return bool((np.abs(one - other) <= 1e-7 + _RTOL * np.abs(other)).all())


def _is(change: Callable[[Array], Any]) -> _Holds:
    return lambda actual, expected: _near(actual, change(expected))


def _gives(change: Callable[[Array], Any]) -> _Holds:
    return lambda actual, expected: _near(change(actual), expected)


def _but_for(place: tuple[Any, ...]) -> _Holds:
    def holds(actual: Array, expected: Array) -> bool:
        mended = actual.copy()
        mended[place] = expected[place]
        return _near(mended, expected)

    return holds


def _sorted_rows(array: Array) -> Array:
    return array[np.lexsort(array.round(6).T)]


#: Tried in order. Each text follows "your result".
_SHAPES: list[tuple[str, _Holds]] = [
    ("is the expected one with its rows and columns swapped", _is(np.transpose)),
    ("has the right values, in another shape", lambda a, e: _near(a.ravel(), e.ravel())),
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
    ("starts with the expected entries, and then goes on", lambda a, e: _near(a[: len(e)], e)),
    ("starts as it should, but stops early", lambda a, e: len(a) and _near(a, e[: len(a)])),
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
        for n in range(5)
    ),
]
_LOOSE: list[tuple[str, _Holds]] = [
    ("has the right rows, in another order", lambda a, e: _near(*map(_sorted_rows, (a, e)))),
    (
        "has the right columns, in another order",
        lambda a, e: _near(*map(_sorted_rows, (a.T, e.T))),
    ),
    ("has the right values, in another order", lambda a, e: _near(np.sort(a), np.sort(e))),
    (
        "would be right if it were divided by its own sum",
        _gives(lambda a: a / a.sum(-1, keepdims=True)),
    ),
    (
        "is very close to the expected one, but not close enough. "
        "Is something rounded, or a small constant added?",
        lambda a, e: (np.abs(a - e) <= 1e-3 + 5e-3 * np.abs(e)).all(),
    ),
]
_PLACES: list[tuple[str, _Holds]] = [
    ("is right but for its last entry", _but_for((-1,))),
    ("is right but for its first entry", _but_for((0,))),
    ("is right but for its last column", _but_for((slice(None), -1))),
    ("is right but for its first column", _but_for((slice(None), 0))),
]
_FACTORS = {
    2.0: "twice",
    0.5: "half",
    math.log(2): "ln 2 (0.693) times",
    1 / math.log(2): "1 / ln 2 (1.443) times",
    math.log10(2): "log10(2) (0.301) times",
    1 / math.log(10): "1 / ln 10 (0.434) times",
}
_FORMS: dict[str, Callable[[Any], Any]] = {
    "{}": lambda q: q,
    "1 / {}": lambda q: 1 / q,
    "{0} / ({0} - 1)": lambda q: q / (q - 1),
    "({0} - 1) / {0}": lambda q: (q - 1) / q,
    "sqrt({})": np.sqrt,
    "1 / sqrt({})": lambda q: 1 / np.sqrt(q),
    "sqrt({0} / ({0} - 1))": lambda q: np.sqrt(q / (q - 1)),
    "sqrt(({0} - 1) / {0})": lambda q: np.sqrt((q - 1) / q),
    "{}**2": np.square,
    "1 / {}**2": lambda q: 1 / q**2,
    "log({})": np.log,
}


def relation(wrong: list[Compared], right: list[Compared]) -> str:
    """What holds in every one of the `wrong` calls, as words that follow "your result"."""
    with np.errstate(all="ignore"):
        return next(filter(None, _findings(wrong, right)), "")


def _findings(wrong: list[Compared], right: list[Compared]) -> Iterator[str]:
    wrong = sorted(wrong, key=lambda pair: -pair.expected.size)  # the largest refutes soonest
    if any(pair.actual.shape != pair.expected.shape for pair in wrong):
        yield _first(_SHAPES, wrong)
        return
    yield _not_finite(wrong)
    yield _unmoved(wrong + right)
    if not any(pair.actual.any() for pair in wrong):  # zeros bear out many relations, by luck
        yield _relabelled(wrong + right) or "holds only 0"
    yield _truncated(wrong)
    every = wrong + right
    if len(np.unique(_joined([pair.expected for pair in every]))) <= _FEW_VALUES:
        yield _relabelled(every)
        yield _first(_VALUES, every)
        return
    # A few calls can share a relation by luck, so then the right calls must bear it out too.
    values = len(np.unique(_joined([pair.expected for pair in wrong])))
    pairs = wrong if len(wrong) >= len(right) and values > 2 * _FEW_VALUES else every
    yield _first(_VALUES, pairs)
    yield _scaled(pairs)
    yield _shifted(pairs)
    yield _first(_LOOSE, wrong)
    if len(wrong) > 1 and len(np.atleast_1d(wrong[0].expected)) > 2:
        yield _first(_PLACES, wrong)


def _first(relations: list[tuple[str, _Holds]], pairs: list[Compared]) -> str:
    for text, holds in relations:
        try:
            if all(holds(pair.actual, pair.expected) for pair in pairs):
                return text
        except (IndexError, ValueError, TypeError):  # it is about an axis that they lack
            continue
    return ""


def _joined(arrays: list[Array]) -> Array:
    return np.concatenate([array.ravel() for array in arrays])


def _not_finite(wrong: list[Compared]) -> str:
    lost = [pair.actual[np.isfinite(pair.expected) & ~np.isfinite(pair.actual)] for pair in wrong]
    if not all(map(len, lost)):
        return ""
    if np.isinf(_joined(lost)).all():
        return "holds inf, which comes from an overflow, a division by 0, or the log of 0"
    return "holds nan, which comes from 0 / 0, 0 * log(0), inf - inf or inf / inf"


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
    if len(values := np.unique(_joined([pair.actual for pair in pairs]))) == 1:
        return f"holds only {_number(values[0])}, whatever the arguments are"
    for name in pairs[0].arguments:
        if all(_is_argument(pair, name) for pair in pairs):
            return f"is just `{name}`, as it was given"
    return ""


def _is_argument(pair: Compared, name: str) -> bool:
    given = pair.arguments.get(name)
    numeric = isinstance(given, np.ndarray) and given.dtype.kind in "iuf"
    return (numeric or isinstance(given, int | float)) and _near(pair.actual, given)


def _relabelled(pairs: list[Compared]) -> str:
    actual = _joined([pair.actual for pair in pairs]).tolist()
    expected = _joined([pair.expected for pair in pairs]).tolist()
    renamed = set(zip(expected, actual, strict=True))
    if len(expected) < 6 or not len(renamed) == len(set(expected)) == len(set(actual)):
        return ""
    changes = (f"{_number(a)} wherever {_number(e)}" for e, a in sorted(renamed) if a != e)
    return f"has {' is expected, and '.join(changes)} is expected"


def _scaled(pairs: list[Compared]) -> str:
    pairs = [pair for pair in pairs if pair.expected.any() or pair.actual.any()]
    ratios = np.array([(p.actual * p.expected).sum() / np.square(p.expected).sum() for p in pairs])
    fits = all(_near(p.actual, r * p.expected) for p, r in zip(pairs, ratios, strict=True))
    if not fits or not ratios.all():
        return ""
    if not (law := _law(ratios, pairs)):
        return _per_call("times", pairs)
    constant, formula = law
    if formula:
        return f"is the expected one times {_times(constant, formula)}"
    named = next((words for k, words in _FACTORS.items() if _near(constant, k)), "")
    return f"is {named or _number(constant) + ' times'} the expected one"


def _shifted(pairs: list[Compared]) -> str:
    pairs = [pair for pair in pairs if pair.expected.size]
    offsets = np.array([(pair.actual - pair.expected).mean() for pair in pairs])
    fits = all(_near(p.actual - o, p.expected) for p, o in zip(pairs, offsets, strict=True))
    if not fits:
        return ""
    if not (law := _law(offsets, pairs)):
        return _per_call("plus", pairs)
    constant, formula = law
    amount = _times(abs(constant), formula) if formula else _number(abs(constant))
    return f"is the expected one {'plus' if constant > 0 else 'minus'} {amount}"


def _law(numbers: Array, pairs: list[Compared]) -> tuple[float, str] | None:
    """A constant, and any formula in the arguments, whose product gives one number a pair."""
    if np.count_nonzero(_joined([pair.expected for pair in pairs])) < 3:
        return None
    if _near(numbers, np.full_like(numbers, numbers[0])):
        return (float(numbers[0]), "") if len(pairs) > 1 else None
    measures = [_measures(pair) for pair in pairs]
    shared = [name for name in measures[0] if all(name in one for one in measures)]
    table = np.array([[one[name] for one in measures] for name in shared], dtype=float)
    for form, function in _FORMS.items() if shared else ():
        terms = function(table)
        constants = (terms * numbers).sum(1) / np.square(terms).sum(1)
        fitted = constants[:, None] * terms
        for row in np.flatnonzero((abs(numbers - fitted) <= 1e-7 + _RTOL * abs(fitted)).all(1)):
            if len(np.unique(terms[row])) > 2 or _near(abs(constants[row]), 1.0):
                return float(constants[row]), form.format(shared[row])
    return None


def _per_call(operation: str, pairs: list[Compared]) -> str:
    if sum(len(np.unique(pair.expected)) > 2 for pair in pairs) < 3:
        return ""
    return f"is the expected one {operation} a single number, which differs from call to call"


def _measures(pair: Compared) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, value in pair.arguments.items():
        if isinstance(value, int | float | np.integer | np.floating):
            found[name] = float(value)
        elif isinstance(value, np.ndarray) and value.ndim:
            found[f"len({name})"] = len(value)
            if value.ndim > 1:
                found[f"{name}.shape[1]"], found[f"{name}.size"] = value.shape[1], value.size
            elif value.dtype.kind in "iuf":
                found[f"{name}.sum()"] = value.sum(dtype=float)
                found[f"np.linalg.norm({name})"] = float(np.linalg.norm(value))
    return found


def _times(constant: float, formula: str) -> str:
    if _near(constant, 1.0):
        return f"`{formula}`"
    return f"`{_number(constant)} * {formula}`".replace("* 1 /", "/")


def _number(value: float) -> str:
    return brief(float(f"{value:.4g}")).removesuffix(".0")
