"""Multiples, offsets and shapes that are constant, or follow a formula in the arguments."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.comparison import Array
from autograder.authoring.display import brief

_RTOL = 2e-4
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


class Compared(NamedTuple):
    actual: Array
    expected: Array
    arguments: dict[str, Any]


def near(one: Any, other: Any) -> bool:
    if np.shape(one) != np.shape(other):
        return False
    # Rounding is forgiven, but numbers that are all tiny are not thereby alike.
    slack = 1e-7 * np.clip(np.max(np.abs(np.nan_to_num(other)), initial=0), 1e-5, 1)
    gaps = np.isnan(one) & np.isnan(other)
    close = (np.abs(one - other) <= slack + _RTOL * np.abs(other)) & np.isfinite(other)
    close |= one == other
    return bool((close | gaps).all() and not (gaps.size and gaps.all()))


def joined(arrays: list[Array]) -> Array:
    return np.concatenate([array.ravel() for array in arrays])


def scaled(pairs: list[Compared]) -> str:
    pairs = [pair for pair in pairs if pair.expected.any() or pair.actual.any()]
    ratios = np.array([(p.actual * p.expected).sum() / np.square(p.expected).sum() for p in pairs])
    fits = all(near(p.actual, r * p.expected) for p, r in zip(pairs, ratios, strict=True))
    if not fits or not ratios.all():
        return ""
    if not (law := _law(ratios, pairs)):
        return _per_call("times", pairs)
    constant, formula = law
    if formula:
        return f"is the expected one times {_times(constant, formula)}"
    named = next((words for k, words in _FACTORS.items() if near(constant, k)), "")
    return f"is {named or number(constant) + ' times'} the expected one"


def shifted(pairs: list[Compared]) -> str:
    pairs = [pair for pair in pairs if pair.expected.size]
    offsets = np.array([(pair.actual - pair.expected).mean() for pair in pairs])
    fits = all(near(p.actual - o, p.expected) for p, o in zip(pairs, offsets, strict=True))
    if not fits:
        return ""
    if not (law := _law(offsets, pairs)):
        return _per_call("plus", pairs)
    constant, formula = law
    amount = _times(abs(constant), formula) if formula else number(abs(constant))
    return f"is the expected one {'plus' if constant > 0 else 'minus'} {amount}"


def _law(numbers: Array, pairs: list[Compared]) -> tuple[float, str] | None:
    """A constant, and any formula in the arguments, whose product gives one number a pair."""
    if np.count_nonzero(joined([pair.expected for pair in pairs])) < 3:
        return None
    if near(numbers, np.full_like(numbers, numbers[0])):
        return (float(numbers[0]), "") if len(pairs) > 1 else None
    measures = [_measures(pair) for pair in pairs]
    shared = [name for name in measures[0] if all(name in one for one in measures)]
    table = np.array([[one[name] for one in measures] for name in shared], dtype=float)
    for form, function in _FORMS.items() if shared else ():
        terms = function(table)
        constants = (terms * numbers).sum(1) / np.square(terms).sum(1)
        fitted = constants[:, None] * terms
        for row in np.flatnonzero((abs(numbers - fitted) <= 1e-7 + _RTOL * abs(fitted)).all(1)):
            if len(np.unique(terms[row])) > 2 or near(abs(constants[row]), 1.0):
                return float(constants[row]), form.format(shared[row])
    return None


def _per_call(operation: str, pairs: list[Compared]) -> str:
    telling = (p for p in pairs if len(np.unique(p.expected)) > 2)
    if sum(not np.allclose(p.actual, p.expected, rtol=0.01, atol=1e-3) for p in telling) < 3:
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
    if near(constant, 1.0):
        return f"`{formula}`"
    return f"`{number(constant)} * {formula}`".replace("* 1 /", "/")


def number(value: float) -> str:
    return brief(float(f"{value:.4g}")).removesuffix(".0")


def shaped(pairs: list[Compared]) -> str:
    """Both shapes, in the sizes of the arguments."""
    ours = _shape([pair.actual.shape for pair in pairs], pairs)
    theirs = _shape([pair.expected.shape for pair in pairs], pairs)
    if len({pair.expected.shape for pair in pairs} | {pair.actual.shape for pair in pairs}) < 3:
        return ""
    if not ours or ours == theirs:
        return ""
    text = "is a single number" if ours == "()" else f"has the shape `{ours}`"
    return f"{text}, where the shape `{theirs}` is expected" if theirs else text


def _shape(shapes: list[tuple[int, ...]], pairs: list[Compared]) -> str:
    if len(set(map(len, shapes))) > 1:
        return ""
    measures = [_measures(pair) for pair in pairs]
    terms = []
    for sizes in zip(*shapes, strict=True):
        fitting = (
            name + words
            for step, words in ((0, ""), (1, " + 1"), (-1, " - 1"))
            for name in measures[0]
            if [one.get(name, math.nan) + step for one in measures] == list(sizes)
        )
        terms.append(str(sizes[0]) if len(set(sizes)) == 1 else next(fitting, ""))
    return f"({', '.join(terms)}{',' * (len(terms) == 1)})" if all(terms) else ""
