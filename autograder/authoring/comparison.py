"""Compare by value, and diagnose in order: missing, type, shape, labels, values."""

import datetime
import math
import numbers
import sys
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring import labels
from autograder.authoring.conversion import (
    NUMERIC,
    RESULT,
    check_shape,
    first_place,
    is_pandas,
    name_at,
    to_array,
    without_library,
    wrong_type,
)
from autograder.authoring.conversion import RTOL as RTOL
from autograder.authoring.conversion import Array as Array
from autograder.authoring.conversion import Mismatch as Mismatch
from autograder.authoring.conversion import as_array as as_array
from autograder.authoring.conversion import as_dict as as_dict
from autograder.authoring.conversion import as_list as as_list
from autograder.authoring.conversion import as_number as as_number
from autograder.authoring.display import brief
from autograder.authoring.pairing import MOST_NAMED, pair
from autograder.text import listed
from autograder.wire.sparse import is_sparse

ATOL = 1e-5
_FLOATS = (float, np.float32)
_FEW = 30
_LARGE_COUNT = 1000  # among floats, whose tolerance would soon let it be one out
_AT_A_TIME = 1 << 20  # values, so that a large array needs no large temporary ones


class _Rules(NamedTuple):
    rtol: float = RTOL
    atol: float = ATOL
    ordered: bool = False


def expect(
    actual: Any,
    expected: Any,
    what: str = RESULT,
    rtol: float = RTOL,
    atol: float = ATOL,
    ordered: bool = False,
) -> None:
    """Raise a Mismatch that says where and by how much, unless the two agree.

    With `ordered`, the rows and columns of a pandas object must also come in the expected order.
    """
    __tracebackhide__ = True
    try:
        _compare(actual, expected, what, _Rules(rtol, atol, ordered))
    except Mismatch as mismatch:
        raise Mismatch(str(mismatch), brief(actual), brief(expected)) from None


def agree(actual: Any, expected: Any) -> bool:
    return _agree(actual, expected, _Rules(ordered=True))


def _agree(actual: Any, expected: Any, rules: _Rules) -> bool:
    try:
        _compare(actual, expected, RESULT, rules)
    except Mismatch:
        return False
    return True


def _compare(actual: Any, expected: Any, what: str, rules: _Rules) -> None:
    if _few_close_floats(actual, expected, rules.rtol, rules.atol):
        return
    if is_pandas(expected, "DataFrame", "Series"):
        _compare_tables(actual, expected, what, rules)
    elif is_pandas(expected, "Index", "ExtensionArray"):
        _compare_cells(actual, expected, what, rules, range(len(expected)))
    elif is_sparse(expected) and is_sparse(actual):
        _compare_sparse(actual, expected, what, rules)
    else:
        _compare_plain(actual, without_library(expected), what, rules)


def _compare_plain(actual: Any, expected: Any, what: str, rules: _Rules) -> None:
    if isinstance(expected, dict):
        actual = as_dict(actual, what)
        keys = _partners(actual, expected, what, "key", rules)
        for key, value in expected.items():
            _compare(actual[keys[key]], value, name_at(what, (brief(key),)), rules)
    elif isinstance(expected, set | frozenset):
        is_set = isinstance(actual, set | frozenset)
        items = actual if is_set else as_list(actual, len(expected), what)
        _partners(items, expected, what, "item", rules)
    elif expected is None or isinstance(expected, bytes):
        if type(actual) is not type(expected) or actual != expected:
            raise wrong_type(actual, what, repr(expected))
    elif (array := _uniform(expected)) is not None:
        if array.shape == (0,) and getattr(actual, "shape", ())[:1] == (0,):
            return  # with no rows, the expected value does not say how wide one is
        _compare_arrays(actual, array, what, rules)
    elif isinstance(expected, np.ndarray) and not expected.ndim:
        _compare(actual, expected[()], what, rules)
    elif isinstance(expected, list | tuple | np.ndarray):
        pairs = zip(as_list(actual, len(expected), what), expected, strict=True)
        for index, (item, wanted) in enumerate(pairs):
            _compare(item, wanted, name_at(what, (index,)), rules)
    elif is_sparse(expected):
        raise wrong_type(actual, what, "a sparse matrix")
    elif not _same_scalar(actual, expected, what, rules):
        raise Mismatch(f"{what} is {brief(actual)}, but should be {brief(expected)}.")


def _same_scalar(actual: Any, expected: Any, what: str, rules: _Rules) -> bool:
    """For what an array of real numbers or of text cannot hold."""
    actual = without_library(actual)
    actual = actual[()] if isinstance(actual, np.ndarray) and not actual.ndim else actual
    if isinstance(expected, numbers.Number) and not isinstance(expected, np.timedelta64):
        if not isinstance(actual, numbers.Number) or isinstance(actual, np.timedelta64):
            raise wrong_type(actual, what, "a number")
        return _same_number(actual, expected, rules.rtol, rules.atol)
    if labels.is_missing(expected):
        return actual is not None and labels.is_missing(actual)
    if _is_a_type(expected):
        return (_is_a_type(actual) or type(actual) is str) and str(actual) == str(expected)
    of_time = isinstance(expected, (*labels.TIMES, datetime.time))
    if not of_time and not is_pandas(expected, "Interval", "Period", "DateOffset"):
        raise TypeError(f"cannot compare with {brief(expected)}: it is not plain data")
    # The same instant in another time zone shows another hour, and so is another answer.
    offsets = (v.utcoffset() if labels.has_zone(v) else None for v in (actual, expected))
    return labels.key(actual) == labels.key(expected) and next(offsets) == next(offsets)


def _is_a_type(value: Any) -> bool:
    torch = sys.modules.get("torch")
    kinds = (np.dtype, torch.dtype, torch.device) if torch else np.dtype
    return isinstance(value, kinds) or is_pandas(value, "ExtensionDtype")


def _compare_tables(actual: Any, expected: Any, what: str, rules: _Rules) -> None:
    """Where labels say nothing, an answer may be right by them or by position."""
    failures = []
    for table in labels.arrangements(actual, expected, what, rules.ordered):
        try:
            if expected.ndim == 1:
                return _compare_cells(table, expected, what, rules, expected.index)
            for place, (name, column) in enumerate(expected.items()):
                named = name_at(what, (brief(name),))
                _compare_cells(table.iloc[:, place], column, named, rules, expected.index)
            return None
        except Mismatch as failure:
            failures.append(failure)
    raise failures[0]


def _compare_cells(actual: Any, expected: Any, what: str, rules: _Rules, names: Any) -> None:
    """One column. A wrong value is named by its label, and any missing value equals any other."""
    ours, theirs = without_library(expected), without_library(actual)
    if not isinstance(theirs, np.ndarray) or theirs.shape != ours.shape:
        theirs = np.fromiter(as_list(theirs, len(ours), what), object, len(ours))
    if ours.dtype.kind in NUMERIC and theirs.dtype.kind in NUMERIC:
        whole = getattr(expected.dtype, "kind", "") in ("i", "u")  # an array has floats for gaps
        rules = _exactly(rules) if whole else rules
        if (wrong := _differences(theirs, ours, rules)).any():
            raise _wrong_values(theirs, ours, wrong, what, (brief(names[int(wrong.argmax())]),))
        return
    for place, (one, wanted) in enumerate(zip(theirs, ours, strict=True)):
        if type(one) is type(wanted) and type(one) in (str, int, np.datetime64) and one == wanted:
            continue
        if not (labels.is_missing(one) and labels.is_missing(wanted)):
            try:
                _compare(one, wanted, what, rules)
            except Mismatch:  # writing out every label would take longer than comparing
                _compare(one, wanted, name_at(what, (brief(names[place]),)), rules)


def _compare_sparse(actual: Any, expected: Any, what: str, rules: _Rules) -> None:
    """Only where either has an entry. Neither the format nor a stored zero matters."""
    check_shape(actual, expected.shape, what, "number")
    both = [matrix.tocoo() for matrix in (actual, expected)]
    every: list[Any] = [m.coords if m.ndim != 2 else (m.row, m.col) for m in both]
    places = [np.ravel_multi_index(coordinates, expected.shape) for coordinates in every]
    used = np.union1d(*places)
    theirs, ours = (np.zeros(len(used), matrix.dtype) for matrix in both)
    for entries, matrix, place in zip((theirs, ours), both, places, strict=True):
        np.add.at(entries, np.searchsorted(used, place), matrix.data)
    if (wrong := _differences(theirs, ours, rules)).any():
        where = np.unravel_index(used[wrong.argmax()], expected.shape)
        raise _wrong_values(theirs, ours, wrong, what, where)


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
        close = isinstance(expected, complex | np.complexfloating) and np.isclose(
            complex(actual), expected, rtol, atol, equal_nan=True
        )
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
        whole = (int(item) for item in expected if isinstance(item, int | np.integer))
        if array.dtype.kind == "f" and any(abs(item) >= _LARGE_COUNT for item in whole):
            return None
    else:
        return None
    return array if array.dtype.kind in NUMERIC + "U" else None


def _partners(actual: Any, expected: Any, what: str, noun: str, rules: _Rules) -> dict[Any, Any]:
    """The answer's own key or item for each that is expected."""
    rules = rules._replace(atol=min(rules.atol, 1e-12))  # as keys, 1e-6 and 1e-7 are two things
    partners, lacking, extra = pair(actual, expected, partial(_agree, rules=rules), rules.rtol)
    for verb, keys in (("lacks", lacking), ("should not have", extra)):
        if keys:
            shown = listed(sorted(map(brief, keys))[:MOST_NAMED])
            raise Mismatch(f"{what} {verb} the {noun}{'s' * (len(keys) > 1)} {shown}.")
    return partners


def _compare_arrays(value: Any, expected: Array, what: str, rules: _Rules) -> None:
    text = expected.dtype.kind == "U"
    actual = to_array(value, what, expected.shape, labels=text)
    if text:
        wrong = np.asarray(actual != expected.astype(object))
    else:
        wrong = _differences(actual, expected, rules)
    if wrong.any():
        raise _wrong_values(actual, expected, wrong, what, first_place(wrong))


def _exactly(rules: _Rules) -> _Rules:
    return _Rules(0.0, min(rules.atol, 1e-6), rules.ordered)


def _differences(actual: Array, expected: Array, rules: _Rules) -> Array:
    kinds = actual.dtype.kind + expected.dtype.kind
    if "f" not in kinds and "c" not in kinds:
        return np.asarray(actual != expected)
    if expected.size > _AT_A_TIME:
        count = expected.size // _AT_A_TIME + 1
        pairs = zip(*(np.array_split(a.ravel(), count) for a in (actual, expected)), strict=True)
        return np.concatenate([_differences(a, e, rules) for a, e in pairs]).reshape(actual.shape)
    rtol, atol, _ = rules if kinds[1] in "fc" else _exactly(rules)
    with np.errstate(all="ignore"):
        kind = complex if "c" in kinds else float
        a, e = actual.astype(kind), expected.astype(kind)
        close = _close(a, e, rtol, atol) & np.isfinite(e)
        if not close.all():
            close = close | (a == e) | (np.isnan(a) & np.isnan(e))
    return np.asarray(~close)


def _wrong_values(actual: Array, expected: Array, wrong: Array, what: str, name: Any) -> Mismatch:
    """`name` is what the student calls the place of the first."""
    one, wanted = (brief(values[first_place(wrong)]) for values in (actual, expected))
    message = f"{name_at(what, name)} is {one}, but should be {wanted}."
    return Mismatch(" ".join(filter(None, [message, _pattern(actual, expected, wrong)])))


def _pattern(actual: Array, expected: Array, wrong: Array) -> str:
    """What the wrong values have in common."""
    if actual.dtype.kind == "f" and np.isnan(actual[wrong]).any():
        return "A nan comes from 0/0, inf - inf, 0 * inf, or the log of a negative number."
    if wrong.size == 1:
        return ""
    if wrong.sum() > 1 and expected.dtype.kind == "f" and wrong.size <= _AT_A_TIME:
        with np.errstate(all="ignore"):
            ratio = np.sum(actual * expected) / np.sum(expected * expected)
            if ratio and np.isfinite(ratio) and np.allclose(actual, ratio * expected, RTOL, 0):
                return f"Every value is {ratio:.4g} times the expected one."
    count = int(wrong.sum())
    return f"{count} of the {wrong.size} values {'differs' if count == 1 else 'differ'}."
