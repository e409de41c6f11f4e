"""Compare by value, and diagnose in order: missing, type, shape, values."""

import math
import numbers
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from autograder.authoring.display import brief
from autograder.text import counted, listed

Array = np.ndarray[Any, Any]

RTOL = 1e-4
ATOL = 1e-5
_RESULT = "your result"
_NUMERIC = "biuf"
_FLOATS = (float, np.float32)
_FEW = 30


class Mismatch(AssertionError):
    """An answer is wrong. The message is for the student."""

    def __init__(self, message: str, actual: str = "", expected: str = "") -> None:
        super().__init__(
            message[:1].upper() + message[1:] if message.startswith(("your ", "the ")) else message
        )
        self.actual = actual
        self.expected = expected


def expect(
    actual: Any, expected: Any, what: str = _RESULT, rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Raise a Mismatch that says where and by how much, unless the two agree."""
    __tracebackhide__ = True
    try:
        _compare(actual, expected, what, rtol, atol)
    except Mismatch as mismatch:
        raise Mismatch(str(mismatch), brief(actual), brief(expected)) from None


def agree(actual: Any, expected: Any) -> bool:
    try:
        _compare(actual, expected, _RESULT, RTOL, ATOL)
    except Mismatch:
        return False
    return True


def as_number(value: Any, what: str = _RESULT) -> float:
    return float(as_array(value, (), what))


def as_array(
    value: Any, shape: Sequence[int | None] | None = None, what: str = _RESULT, dtype: type = float
) -> Array:
    """`dtype` is float (finite numbers), int (whole numbers) or object (labels)."""
    array = _to_array(value, what, shape, labels=dtype is object)
    if dtype is object:
        return array
    if array.dtype.kind == "f":
        bad = ~np.isfinite(array)
        if dtype is int and not bad.any():
            bad = (array != np.round(array)) | (np.abs(array) > 2.0**62)
        if bad.any():
            place = _first(bad)
            wanted = "a whole number" if dtype is int else "a finite number"
            problem = f"{_at(what, place)} is {brief(array[place])}, but should be {wanted}."
            raise Mismatch(problem, brief(value))
    return array.astype(dtype)


def as_list(value: Any, length: int | None = None, what: str = _RESULT) -> list[Any]:
    wanted = "a sequence" if length is None else f"a sequence of {counted(length, 'item')}"
    value = _without_pandas(value)
    if not isinstance(value, list | tuple) and not (isinstance(value, np.ndarray) and value.ndim):
        raise _wrong_type(value, what, wanted)
    if length is not None and len(value) != length:
        problem = f"{what} has {counted(len(value), 'item')}, but should have {length}."
        raise Mismatch(problem, brief(value))
    return list(value)


def as_dict(value: Any, what: str = _RESULT) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise _wrong_type(value, what, "a dictionary")
    return value


def _compare(actual: Any, expected: Any, what: str, rtol: float, atol: float) -> None:
    if _few_close_floats(actual, expected, rtol, atol):
        return
    expected = _without_pandas(expected)
    if isinstance(expected, dict):
        _compare_keys(as_dict(actual, what).keys(), expected.keys(), what, "key")
        for key, value in expected.items():
            _compare(actual[key], value, f"{what}[{brief(key)}]", rtol, atol)
    elif isinstance(expected, set | frozenset):
        is_set = isinstance(actual, set | frozenset)
        items = actual if is_set else as_list(actual, len(expected), what)
        try:
            _compare_keys({tuple(i) if np.ndim(i) else i for i in items}, expected, what, "item")
        except (TypeError, ValueError):
            raise _wrong_type(actual, what, "a set of numbers or labels") from None
    elif expected is None or isinstance(expected, bytes):
        if type(actual) is not type(expected) or actual != expected:
            raise _wrong_type(actual, what, repr(expected))
    elif (array := _uniform(expected)) is not None:
        _compare_arrays(actual, array, what, rtol, atol)
    elif isinstance(expected, list | tuple | np.ndarray):
        pairs = zip(as_list(actual, len(expected), what), expected, strict=True)
        for index, (item, wanted) in enumerate(pairs):
            _compare(item, wanted, f"{what}[{index}]", rtol, atol)
    elif isinstance(expected, numbers.Number):  # complex, or too large for an array
        if not isinstance(actual, numbers.Number) or isinstance(actual, np.timedelta64):
            raise _wrong_type(actual, what, "a number")
        if not _same_number(actual, expected, rtol, atol):
            raise Mismatch(f"{what} is {brief(actual)}, but should be {brief(expected)}.")
    else:
        raise TypeError(f"cannot compare with {brief(expected)}: it is not plain data")


def _few_close_floats(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    """The commonest right answers, without the cost of numpy. False proves nothing."""
    if isinstance(expected, float):
        floats = isinstance(actual, _FLOATS) and math.isfinite(expected)
        return floats and bool(_close(float(actual), float(expected), rtol, atol))
    if type(expected) is not np.ndarray or expected.ndim != 1 or not 0 < len(expected) <= _FEW:
        return False
    if type(actual) is np.ndarray and actual.shape == expected.shape:
        actual = actual.tolist()
    if type(actual) is not list or len(actual) != len(expected) or expected.dtype.kind != "f":
        return False
    return all(map(_few_close_floats, actual, expected.tolist(), repeat(rtol), repeat(atol)))


def _close(actual: Any, expected: Any, rtol: float, atol: float) -> Any:
    return abs(actual - expected) <= atol + rtol * abs(expected)


def _same_number(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    try:
        close = isinstance(expected, complex) and np.isclose(complex(actual), expected, rtol, atol)
        return bool(close or actual == expected)
    except OverflowError:
        return False


def _uniform(expected: Any) -> Array | None:
    """The expected value as an array of numbers or of text, if it is one."""
    if isinstance(expected, np.ndarray | np.generic | bool | int | float | str):
        array = np.asarray(expected)
    elif isinstance(expected, list) and all(
        isinstance(item, bool | int | float | np.number | np.bool_) for item in expected
    ):
        array = np.array(expected)
    else:
        return None
    return array if array.dtype.kind in _NUMERIC + "U" else None


def _compare_keys(actual: Any, expected: Any, what: str, noun: str) -> None:
    for verb, keys in (("lacks", expected - actual), ("should not have", actual - expected)):
        if keys:
            shown = listed(sorted(map(brief, keys))[:5])
            raise Mismatch(f"{what} {verb} the {noun}{'s' * (len(keys) > 1)} {shown}.")


def _compare_arrays(value: Any, expected: Array, what: str, rtol: float, atol: float) -> None:
    text = expected.dtype.kind == "U"
    actual = _to_array(value, what, expected.shape, labels=text)
    if text:
        wrong = np.asarray(actual != expected.astype(object))
    elif expected.dtype.kind != "f" and actual.dtype.kind != "f":
        wrong = np.asarray(actual != expected)
    else:
        if expected.dtype.kind != "f":
            rtol, atol = 0.0, min(atol, 1e-6)
        with np.errstate(all="ignore"):
            a, e = actual.astype(float), expected.astype(float)
            close = _close(a, e, rtol, atol) & np.isfinite(e)
            if close.all():
                return
            wrong = np.asarray(~(close | (a == e) | (np.isnan(a) & np.isnan(e))))
    if wrong.any():
        place = _first(wrong)
        message = (
            f"{_at(what, place)} is {brief(actual[place])}, but should be {brief(expected[place])}."
        )
        raise Mismatch(" ".join(filter(None, [message, _pattern(actual, expected, wrong)])))


def _pattern(actual: Array, expected: Array, wrong: Array) -> str:
    """What the wrong values have in common."""
    if actual.dtype.kind == "f" and np.isnan(actual[wrong]).any():
        return "A nan comes from 0/0, inf - inf, 0 * inf, or the log of a negative number."
    if wrong.size == 1:
        return ""
    if wrong.sum() > 1 and expected.dtype.kind == "f":
        with np.errstate(all="ignore"):
            ratio = np.sum(actual * expected) / np.sum(expected * expected)
            if ratio and np.isfinite(ratio) and np.allclose(actual, ratio * expected, RTOL, 0):
                return f"Every value is {ratio:.4g} times the expected one."
    count = int(wrong.sum())
    return f"{count} of the {wrong.size} values {'differs' if count == 1 else 'differ'}."


def _to_array(value: Any, what: str, shape: Sequence[int | None] | None, labels: bool) -> Array:
    scalar = shape is not None and not shape
    noun = "label" if labels else "number"
    wanted = f"a {noun}" if scalar else f"an array of {noun}s"
    value = _without_pandas(value)
    if isinstance(value, dict | set | frozenset) or (isinstance(value, str) and not labels):
        raise _wrong_type(value, what, wanted)
    try:
        array = np.asarray(value, dtype=object if labels else None)
        if array.dtype.kind == "O":
            cells = [_label_or_number(cell, labels) for cell in array.flat]
            array = np.array(cells, dtype=object if labels else float).reshape(array.shape)
    except (TypeError, OverflowError):
        raise _wrong_type(value, what, wanted) from None
    except ValueError:
        raise Mismatch(f"{what} has parts of different lengths, but should be {wanted}.") from None
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind not in _NUMERIC + "O":
        raise _wrong_type(value, what, wanted)
    if shape is not None:
        if not array.size and 0 in shape and None not in shape and array.shape == (0,):
            return array.reshape(shape)  # [] has no room for more axes
        _check_shape(array, tuple(shape), what, noun)
    return array


def _label_or_number(cell: Any, labels: bool) -> Any:
    if isinstance(cell, np.generic) or (isinstance(cell, np.ndarray) and not cell.ndim):
        cell = cell.item()
    if not isinstance(cell, int | float) and not (labels and isinstance(cell, str)):
        raise TypeError
    return cell


def _check_shape(array: Array, shape: tuple[int | None, ...], what: str, noun: str) -> None:
    pairs = zip(array.shape, shape, strict=False)
    if array.ndim == len(shape) and all(n is None or n == size for size, n in pairs):
        return
    has = f"has shape {array.shape}" if array.ndim else f"is a single {noun}"
    wanted = f"have shape {shape}".replace("None", "any") if shape else f"be a single {noun}"
    advice = ""
    if tuple(n for n in array.shape if n != 1) == tuple(n for n in shape if n != 1):
        advice = " Axes of length 1 count: (n, 1) is not (n,), and (1,) is not a single number."
    elif array.shape[::-1] == shape:
        advice = " Are rows and columns swapped?"
    raise Mismatch(f"{what} {has}, but should {wanted}.{advice}", brief(array))


def _wrong_type(value: Any, what: str, wanted: str) -> Mismatch:
    if value is None:
        advice = " Is a `return` missing?" if what == _RESULT else ""
        return Mismatch(f"{what} is None, but should be {wanted}.{advice}")
    kinds = {str: "text", dict: "a dictionary", set: "a set", np.ndarray: "an array"}
    kind = kinds.get(type(value), f"a {type(value).__name__}")
    if isinstance(value, list | tuple | np.ndarray) and wanted.startswith("an array"):
        kind += " that holds something else"
    elif isinstance(value, numbers.Number | np.generic) or callable(value):
        kind = brief(value)
    return Mismatch(f"{what} is {kind}, but should be {wanted}.", brief(value))


def _without_pandas(value: Any) -> Any:
    return np.asarray(value) if type(value).__module__.startswith("pandas") else value


def _first(flags: Array) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(flags), np.shape(flags)))


def _at(what: str, place: tuple[int, ...]) -> str:
    return f"{what}[{', '.join(map(str, place))}]" if place else what
