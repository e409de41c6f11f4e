"""Line an answer's rows and columns up with those of an expected Series or DataFrame."""

import datetime
import sys
from collections import Counter
from itertools import repeat
from typing import Any

import numpy as np

from autograder.authoring.conversion import (
    Mismatch,
    check_shape,
    is_pandas,
    unpacked_rows,
    without_library,
    wrong_type,
)
from autograder.authoring.display import brief
from autograder.text import counted, listed

TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)

_MISSING = object()
_LABEL_DIGITS = 9


def arrangements(actual: Any, expected: Any, what: str, ordered: bool) -> list[Any]:
    """Each way to read the answer as a table in the expected order. There is at least one."""
    pd = sys.modules["pandas"]
    keyed = isinstance(actual, dict)
    if keyed and expected.ndim == 1:
        keys = np.fromiter(actual, object, len(actual))
        actual = pd.Series(np.fromiter(actual.values(), object, len(actual)), keys, object)
    if not is_pandas(actual, "DataFrame", "Series"):
        return [_unlabelled(pd, actual, expected, what)]
    if actual.ndim != expected.ndim:
        raise wrong_type(actual, what, f"a {type(expected).__name__}")
    tables = [actual]
    for axis in reversed(range(expected.ndim)):
        noun = ("row" if expected.ndim == 2 else "label") if axis == 0 else "column"
        ours = expected.axes[axis]
        # 0, 1, 2 are labels if they have a name or came from the data, as a `groupby`'s classes do.
        anonymous = is_pandas(ours, "RangeIndex") and ours.name is None and _only_counts(ours)
        orders = _orders(actual.axes[axis], ours, what, noun, ordered, anonymous and not keyed)
        tables = [t if o is None else t.take(o, axis=axis) for t in tables for o in orders]
    return tables


def _unlabelled(pd: Any, actual: Any, expected: Any, what: str) -> Any:
    kind = type(expected).__name__
    if not _only_counts(expected.index):
        raise wrong_type(actual, what, f"a {kind} with the labels {brief(expected.index)}")
    array = unpacked_rows(without_library(actual))
    if not isinstance(array, list | tuple | np.ndarray):
        raise wrong_type(actual, what, f"a {kind}")
    if expected.ndim == 1 and isinstance(unpacked_rows(without_library(expected)), list):
        return array  # each of its rows is one expected cell
    if not isinstance(array, np.ndarray):
        if expected.ndim == 1:
            return array  # its cells may be lists themselves
        try:
            array = np.array(array, object) if array else np.empty((0, expected.shape[1]))
        except ValueError:
            raise wrong_type(actual, what, f"a {kind}") from None
    check_shape(array, expected.shape, what, "value")
    return array if expected.ndim == 1 else pd.DataFrame(array)


def _only_counts(index: Any) -> bool:
    whole = getattr(index.dtype, "kind", "") in ("i", "u")
    return not len(index) or (
        whole and np.array_equal(without_library(index), np.arange(len(index)))
    )


def _orders(
    actual: Any, expected: Any, what: str, noun: str, ordered: bool, anonymous: bool
) -> list[Any]:
    """Positions in the answer, or None for as it stands."""
    alike = type(actual) is type(expected) and actual.dtype == expected.dtype != object
    if alike and actual.equals(expected):
        return [None]
    if len(actual) != len(expected) and (anonymous or len(actual) > 2 * len(expected) + 100):
        noun = "value" if noun == "label" else noun
        raise Mismatch(f"{what} has {counted(len(actual), noun)}, but should have {len(expected)}.")
    theirs, ours = _numbered(actual), _numbered(expected)
    if theirs.keys() != ours.keys():
        if anonymous:
            return [None]
        theirs, ours = _numbered(actual, np.float32), _numbered(expected, np.float32)
    if theirs.keys() != ours.keys():
        raise Mismatch(_wrong_labels(actual, expected, theirs, ours, what, noun))
    order = [theirs[label] for label in ours]
    moved = next((place for place, found in enumerate(order) if place != found), None)
    if moved is None or (anonymous and ordered):
        return [None]
    if ordered:
        raise Mismatch(
            f"{what} has its {noun}s in the wrong order: {brief(actual[moved])} stands at position "
            f"{moved}, where {brief(expected[moved])} should."
        )
    return [None, order] if anonymous else [order]


def _numbered(index: Any, precision: type = float) -> dict[tuple[object, int], int]:
    """Each label's position. One that repeats is told apart by its turn."""
    turns: Counter[object] = Counter()
    positions = {}
    for position, label in enumerate(map(key, index, repeat(precision))):
        turns[label] += 1
        positions[label, turns[label]] = position
    return positions


def _wrong_labels(actual: Any, expected: Any, theirs: Any, ours: Any, what: str, noun: str) -> str:
    parts = []
    for verb, index, one, other in (
        ("lacks", expected, ours, theirs),
        ("should not have", actual, theirs, ours),
    ):
        if places := [place for label, place in one.items() if label not in other]:
            shown = [brief(index[place]) for place in places[:5]]
            shown += [f"{len(places) - 5} more"] * (len(places) > 5)
            again = " a second time" * all(k[1] > 1 for k in one if k not in other)
            parts.append(f"{verb} the {noun}{'s' * (len(places) > 1)} {listed(shown)}{again}")
    return f"{what} {', and '.join(parts)}."


def key(label: Any, precision: type = float) -> object:
    """Equal for labels that mean the same, whatever their types and their last digits."""
    if type(label) in (str, int):
        return label
    if is_missing(label):
        return _MISSING
    if isinstance(label, TIMES):
        return _moment(label)
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, float):
        label = label if label.is_integer() else float(precision(label))
        return label if label.is_integer() else float(f"{label:.{_LABEL_DIGITS}g}")
    if isinstance(label, tuple):
        return tuple(map(key, label, repeat(precision)))
    if is_pandas(label, "Interval"):
        return _MISSING, key((label.left, label.right), precision), label.closed
    if isinstance(label, str | int | bytes | frozenset | datetime.time) or is_pandas(
        label, "Period"
    ):
        return label
    return _MISSING, type(label), brief(label)  # it may have no hash, or be a student's object


def _moment(value: Any) -> object:
    """To the microsecond. A date is its midnight."""
    if is_pandas(value, "Timestamp", "Timedelta"):
        zoned, value = has_zone(value), value.to_numpy()
    elif zoned := has_zone(value):
        value = np.datetime64(value.replace(tzinfo=None)) - np.timedelta64(value.utcoffset())
    span = isinstance(value, datetime.timedelta | np.timedelta64)
    exact = (np.timedelta64(value) if span else np.datetime64(value)).astype(f"{'Mm'[span]}8[us]")
    return _MISSING, span, zoned, int(exact.astype("i8"))


def has_zone(value: Any) -> bool:
    return isinstance(value, datetime.datetime) and value.tzinfo is not None


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(np.isnan(value))
    pd = sys.modules.get("pandas")
    return value is None or bool(pd and (value is pd.NA or value is pd.NaT))
