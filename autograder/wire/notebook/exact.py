"""Values with their exact types, for tests that were written to share a process with the answer.

The wire format flattens a range or a Counter into a list or a dict. Here, every container but a
list becomes a tuple that starts with a word, and whatever has no word is left to the caller.
"""

import datetime
from array import array
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.wire import WireError
from autograder.wire.tree import MAX_DEPTH

_SCALARS = frozenset({type(None), bool, int, float, str, bytes, complex, slice})
_SEQUENCES: dict[str, Any] = {k.__name__: k for k in (tuple, set, frozenset, deque, bytearray)}
_MAPPINGS: dict[str, Any] = {k.__name__: k for k in (dict, OrderedDict, Counter, defaultdict)}
_MOMENTS = (datetime.date, datetime.time, datetime.datetime, datetime.timedelta)
_VIEWS = frozenset({"dict_keys", "dict_values", "dict_items"})
_PANDAS_DATA = frozenset(
    {"DataFrame", "Series", "Index", "ExtensionArray", "NAType", "NaTType"}
    | {"Timestamp", "Timedelta", "Period", "Interval"}
)
#: Harmless to call, so the other end may name them.
_CONSTANTS: tuple[Any, ...] = (
    *(Ellipsis, type(None), bool, int, float, complex, str, bytes, list, tuple, set, dict),
    *(frozenset, np.float64, np.float32, np.int64, np.int32, np.bool_),
)
_CONSTANT_NUMBERS = {id(constant): number for number, constant in enumerate(_CONSTANTS)}


def wrap(value: Any, other: Callable[[Any], Any], depth: int = 0, inner: Any = None) -> Any:
    """`other` gives the form of whatever is not data. `inner` may stand in for this on items."""
    kind = type(value)
    if kind in _SCALARS or kind is np.float64 or (kind is np.ndarray and not value.dtype.names):
        return value
    if depth > MAX_DEPTH - 10:
        raise WireError("a value that is nested too deeply, or that contains itself")

    def each(items: Any) -> list[Any]:
        return [x if type(x) in _SCALARS else (inner or wrap)(x, other, depth + 1) for x in items]

    name, library = kind.__name__, str(kind.__module__).partition(".")[0]
    if kind is list:
        return each(value)
    if _SEQUENCES.get(name) is kind:
        return name, *each(value)
    if _MAPPINGS.get(name) is kind:
        return name, *each([getattr(value, "default_factory", None), *value, *value.values()])
    if name in _VIEWS and library == "builtins":
        return name, *each(value)
    if issubclass(kind, tuple) and kind.__bases__ == (tuple,) and hasattr(kind, "_fields"):
        if all(key[0] == "_" or key in kind._fields for key in vars(kind)):
            return "namedtuple", name, list(kind._fields), *each(value)
    elif id(value) in _CONSTANT_NUMBERS:
        return "constant", _CONSTANT_NUMBERS[id(value)]
    elif parts := _parts(value):
        return parts
    elif is_data(value):
        return value
    return other(value)


def unwrap(value: Any, other: Callable[..., Any]) -> Any:
    """`other(word, *parts)` undoes the one given to `wrap`. Anything may be raised on bad input."""
    if type(value) is list:
        return [x if type(x) in _SCALARS else unwrap(x, other) for x in value]
    if type(value) is not tuple:
        return value
    word, *parts = value
    if word in _SEQUENCES:
        return _SEQUENCES[word](unwrap(parts, other))
    if word in _MAPPINGS:
        factory, *items = unwrap(parts, other)
        pairs = dict(zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True))
        return defaultdict(factory, pairs) if word == "defaultdict" else _MAPPINGS[word](pairs)
    if word in _VIEWS:
        items = unwrap(parts, other)
        if word == "dict_values":
            return dict(enumerate(items)).values()
        return dict(items).items() if word == "dict_items" else dict.fromkeys(items).keys()
    if word == "namedtuple" and len(parts[1]) <= 255:
        make: Any = namedtuple
        return make(parts[0], parts[1], rename=True)(*unwrap(parts[2:], other))
    if word == "matrix" and type(parts[0]) is np.ndarray:
        return parts[0].view(np.matrix)
    if word == "array":
        return array(*parts)
    if word == "records":
        return _records(*parts)
    if word == "constant":
        return _CONSTANTS[parts[0]]
    if word in ("range", "Fraction") and all(type(part) is int for part in parts):
        return (range if word == "range" else Fraction)(*parts)
    if word == "Decimal" and type(parts[0]) is str:
        return Decimal(parts[0])
    return other(word, *parts)


def _parts(value: Any) -> tuple[Any, ...]:
    kind = type(value)
    if kind is range:
        return "range", value.start, value.stop, value.step
    if kind is array:
        return "array", value.typecode, value.tobytes()
    if kind is np.matrix:
        return "matrix", np.asarray(value)
    if kind in (np.ndarray, np.recarray) and value.dtype.names:
        fields = {name: np.asarray(value[name]) for name in value.dtype.names}
        return "records", fields, value.shape, kind is np.recarray
    if issubclass(kind, np.ndarray) and np.ma.is_masked(value):
        return "masked", value  # for `other` to undo. What is masked arrives as NaN
    if kind is Fraction:
        return "Fraction", int(value.numerator), int(value.denominator)
    return ("Decimal", str(value)) if kind is Decimal else ()


def _records(fields: dict[str, Any], shape: tuple[int, ...], by_attribute: bool) -> Any:
    rank = len(shape)
    if {(type(one), one.shape[:rank]) for one in fields.values()} != {(np.ndarray, shape)}:
        raise ValueError
    made = np.empty(shape, [(name, one.dtype, one.shape[rank:]) for name, one in fields.items()])
    for name, one in fields.items():
        made[name] = one
    return made.view(np.recarray) if by_attribute else made


def is_data(value: Any) -> bool:
    """Whether the wire format carries it as it is."""
    kind = type(value)
    if str(kind.__module__).partition(".")[0] == "pandas":
        return any(base.__name__ in _PANDAS_DATA for base in kind.__mro__)
    plain = int | float | str | np.generic | np.ndarray | np.dtype
    return kind in _MOMENTS or issubclass(kind, plain)
