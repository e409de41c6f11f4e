"""Whether an answer gives the right results for other arguments than those that it was given."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.marking.diagnosis.calls import AskReference, SeenCall, spread

_Arguments = dict[str, Any]
_Change = Callable[[_Arguments], _Arguments]

_WHOLE: dict[str, Callable[[Any], Any]] = {
    "were one more": lambda n: n + 1,
    "were one less": lambda n: n - 1,
    "were always 1": lambda n: 1,
}
_REAL: dict[str, Callable[[Any], Any]] = {
    "were 0. Check that you use it": lambda x: 0.0,
    "were 1. Check that you use it": lambda x: 1.0,
    "were infinite. Check that you use it": lambda x: float("inf"),
    "had its fraction cut off": lambda x: x // 1,
    "were twice as large": lambda x: 2 * x,
    "were half as large": lambda x: x / 2,
    "had the opposite sign": lambda x: -x,
    "were squared": lambda x: x * x,
    "were its square root": lambda x: abs(x) ** 0.5,
    "were 1 divided by itself": lambda x: 1 / x,
    "were 1 minus itself": lambda x: 1 - x,
    "were 1.414 times as large, and so its square twice": lambda x: x * 2**0.5,
    "were 0.707 times as large, and so its square half": lambda x: x / 2**0.5,
}
_FLAG: dict[str, Callable[[Any], Any]] = {
    "were always False. Check that you use it": lambda flag: False,
    "were always True. Check that you use it": lambda flag: True,
    "were the opposite": lambda flag: not flag,
}
_ARRAY: dict[str, Callable[[Any], Any]] = {
    "were all zeros. Check that you use it": np.zeros_like,
    "were all ones. Check that you use it": np.ones_like,
    "had the opposite sign": np.negative,
    "had its rows and columns swapped": np.transpose,
    "had no minus signs": np.abs,
    "held only the signs of its values": np.sign,
    "had 0 in place of each negative value": lambda array: np.maximum(array, 0),
    "had its fractions cut off": np.trunc,
    "were sorted": lambda array: np.sort(array, axis=0),
}
_ROWS = {
    "the last row were left out": slice(-1),
    "the first row were left out": slice(1, None),
    "there were only the first row": slice(1),
    "there were only the last row": slice(-1, None),
    "the rows came in reverse order": slice(None, None, -1),
}
_FEWEST_WRONG = 2


def misreading(calls: list[SeenCall], ask: AskReference) -> str:
    """A change of arguments under which the reference gives this answer's results, or else ""."""
    calls = [call for call in calls if call.repeats and call.returned]
    wrong = spread([call for call in calls if not call.right], 5)
    if len(wrong) < _FEWEST_WRONG:
        return ""
    # A middling call goes first: it is quick, and seldom agrees by luck.
    tried = [wrong.pop(len(wrong) // 2), *wrong, *spread([c for c in calls if c.right], 5)]
    for text, change in _changes(_as_meant(tried)):
        if all(_explains(change, call, ask) for call in tried):
            return f"In the {len(tried)} calls tried, your result would be right if {text}."
    return ""


def _as_meant(calls: list[SeenCall]) -> _Arguments:
    """The first call's arguments. One that is a float in any call is no count."""
    floats = {n: v for call in calls for n, v in call.arguments.items() if isinstance(v, float)}
    return calls[0].arguments | floats


def _explains(change: _Change, call: SeenCall, ask: AskReference) -> bool:
    with contextlib.suppress(ArithmeticError, LookupError, TypeError), np.errstate(all="ignore"):
        reply = ask(call.request_with(change(call.arguments)))
        # A change can leave a call that means nothing, such as one with no rows.
        return call.same(call.reply, reply) if reply else call.right
    return call.right


def _changes(arguments: _Arguments) -> Iterator[tuple[str, _Change]]:
    arrays = [name for name, v in arguments.items() if isinstance(v, np.ndarray) and v.ndim]
    for name, value in arguments.items():
        if isinstance(value, bool):
            yield from ((f"`{name}` {text}", _one(name, how)) for text, how in _FLAG.items())
        elif isinstance(value, int | float | np.integer | np.floating):
            table = _WHOLE if isinstance(value, int | np.integer) else _REAL
            yield from ((f"`{name}` {text}", _one(name, how)) for text, how in table.items())
            for rows in arrays[:2] if table is _REAL else ():
                yield f"`{name}` were multiplied by `len({rows})`", _by_rows(name, rows, 1)
                yield f"`{name}` were divided by `len({rows})`", _by_rows(name, rows, -1)
    for one, other in itertools.permutations(arguments, 2):
        if _alike(arguments[one], arguments[other]):
            if one < other:
                yield f"`{one}` and `{other}` were swapped", _copied({one: other, other: one})
            yield f"`{one}` were replaced by `{other}`", _copied({one: other})
    for name in arrays:
        if arguments[name].dtype.kind in "if":
            yield from ((f"`{name}` {text}", _one(name, how)) for text, how in _ARRAY.items())
    for name in arrays[:1]:
        yield from ((text, _cut(name, rows)) for text, rows in _ROWS.items())


def same_length(arguments: _Arguments, name: str) -> list[str]:
    """The arrays that have a row for each row of this one."""
    arrays = ((n, v) for n, v in arguments.items() if isinstance(v, np.ndarray) and v.ndim)
    return [other for other, value in arrays if len(value) == len(arguments[name])]


def _alike(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.ndim == other.ndim and one.shape[-1:] == other.shape[-1:]
    return type(one) is type(other) and isinstance(one, int | float)


def _one(name: str, how: Callable[[Any], Any]) -> _Change:
    return lambda arguments: {name: how(arguments[name])}


def _by_rows(name: str, rows: str, power: int) -> _Change:
    return lambda arguments: {name: arguments[name] * len(arguments[rows]) ** power}


def _copied(sources: dict[str, str]) -> _Change:
    return lambda arguments: {name: arguments[source] for name, source in sources.items()}


def _cut(name: str, rows: slice) -> _Change:
    return lambda arguments: {n: arguments[n][rows] for n in same_length(arguments, name)}
