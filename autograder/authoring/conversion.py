"""What an answer gave, as a number, an array or a list, or else a failure that says why not."""

import inspect
import math
import numbers
import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.authoring.display import brief
from autograder.text import counted
from autograder.wire.sparse import is_sparse
from autograder.wire.tensors import is_tensor, tensor_values

Array = np.ndarray[Any, Any]

RTOL = 1e-4
RESULT = "your result"
NUMERIC = "biuf"
_MOST_DENSE_CELLS = 50_000_000


class Mismatch(AssertionError):
    """An answer is wrong. The message is for the student."""

    def __init__(self, message: str, actual: str = "", expected: str = "") -> None:
        super().__init__(
            message[:1].upper() + message[1:] if message.startswith(("your ", "the ")) else message
        )
        self.actual = actual
        self.expected = expected


def as_number(value: Any, what: str = RESULT) -> float:
    return float(as_array(value, (), what))


def as_array(
    value: Any, shape: Sequence[int | None] | None = None, what: str = RESULT, dtype: type = float
) -> Array:
    """`dtype` is float (finite numbers), int (whole numbers), bool or object (labels)."""
    array = to_array(value, what, shape, labels=dtype is object)
    if dtype is object:
        return array
    if dtype is not float and dtype is not int:  # a bare cast would make 2.7 a 2, and 0.2 True
        kind = np.dtype(dtype).kind
        exact = as_array(array, None, what, int if kind in "biu" else float)
        if kind == "b" and (bad := (exact != 0) & (exact != 1)).any():
            place = first_place(bad)
            problem = f"{name_at(what, place)} is {exact[place]}, but should be True or False."
            raise Mismatch(problem, brief(value))
        return exact.astype(dtype)
    # Tests call this on every point of a search, so the usual case takes one step.
    if array.dtype.kind == "f" and (dtype is int or not math.isfinite(np.vdot(array, array))):
        bad = ~np.isfinite(array)
        if dtype is int and not bad.any():
            bad = (array != np.round(array)) | (np.abs(array) > 2.0**62)
        if bad.any():
            place = first_place(bad)
            wanted = "a whole number" if dtype is int else "a finite number"
            problem = f"{name_at(what, place)} is {brief(array[place])}, but should be {wanted}."
            raise Mismatch(problem, brief(value))
    return array.astype(dtype)


def as_list(value: Any, length: int | None = None, what: str = RESULT) -> list[Any]:
    wanted = "a sequence" if length is None else f"a sequence of {counted(length, 'item')}"
    value = without_library(value)
    if not isinstance(value, list | tuple) and not (isinstance(value, np.ndarray) and value.ndim):
        raise wrong_type(value, what, wanted)
    if length is not None and len(value) != length:
        problem = f"{what} has {counted(len(value), 'item')}, but should have {length}."
        raise Mismatch(problem, brief(value))
    return list(value)


def as_dict(value: Any, what: str = RESULT) -> dict[Any, Any]:
    if is_pandas(value, "Series") and value.index.is_unique:
        return dict(zip(value.index, without_library(value), strict=True))
    if not isinstance(value, dict):
        raise wrong_type(value, what, "a dictionary")
    return value


def to_array(value: Any, what: str, shape: Sequence[int | None] | None, labels: bool) -> Array:
    is_numbers = type(value) is np.ndarray and value.dtype.kind in NUMERIC and not labels
    if is_numbers and (shape is None or shape == value.shape):
        return np.asarray(value)
    scalar = shape is not None and not shape
    noun = "label" if labels else "number"
    wanted = f"a {noun}" if scalar else f"an array of {noun}s"
    value = without_library(value)
    if is_sparse(value):  # too large to fill in
        check_shape(value, tuple(shape or ()), what, noun)
    if isinstance(value, dict | set | frozenset) or (isinstance(value, str) and not labels):
        raise wrong_type(value, what, wanted)
    value = unpacked_rows(value)
    if type(value) in (list, tuple) and "torch" in sys.modules:
        value = _without_tensors(value)
    try:
        array = np.asarray(value, dtype=object if labels else None)
        if array.dtype.kind == "O":
            cells = [_label_or_number(cell, labels) for cell in array.flat]
            array = np.array(cells, dtype=object if labels else float).reshape(array.shape)
    except (TypeError, OverflowError):
        raise wrong_type(value, what, wanted) from None
    except ValueError:
        raise Mismatch(f"{what} has parts of different lengths, but should be {wanted}.") from None
    if array.dtype.kind == "c":  # `np.linalg.eig` leaves rounding errors in the imaginary parts
        size = np.abs(array.real[np.isfinite(array.real)]).max(initial=0)
        array = array.real if (np.abs(array.imag) <= 1e-9 * size).all() else array
    if array.dtype.kind not in NUMERIC + "O":
        raise wrong_type(value, what, wanted)
    if shape is not None:
        if array.shape == (0,) == tuple(shape[:1]) and None not in shape:
            return array.reshape(shape)  # [] has no room for more axes
        check_shape(array, tuple(shape), what, noun)
    return array


def unpacked_rows(value: Any) -> Any:
    """An array whose cells are whole rows, as from a Series of vectors, as the list of them."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.ndim == 1 and len(value):
        first = value[0]
        if isinstance(first, list | tuple | np.ndarray) or is_tensor(first):
            return value.tolist()
    return value


def _without_tensors(value: Any) -> Any:
    """numpy cannot read a tensor that requires a gradient, such as each of a list of losses."""
    if type(value) in (list, tuple):
        return [item if type(item) is float else _without_tensors(item) for item in value]
    return tensor_values(value) if is_tensor(value) else value


def _label_or_number(cell: Any, labels: bool) -> Any:
    if isinstance(cell, np.generic) or (isinstance(cell, np.ndarray) and not cell.ndim):
        cell = cell.item()
    if not isinstance(cell, int | float) and not (labels and isinstance(cell, str)):
        raise TypeError
    return cell


def check_shape(array: Array, shape: tuple[int | None, ...], what: str, noun: str) -> None:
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


def wrong_type(value: Any, what: str, wanted: str) -> Mismatch:
    if value is None:
        advice = " Is a `return` missing?" if what == RESULT else ""
        return Mismatch(f"{what} is None, but should be {wanted}.{advice}")
    kinds = {str: "text", dict: "a dictionary", set: "a set", np.ndarray: "an array"}
    kind = kinds.get(type(value), f"a {type(value).__name__}")
    if isinstance(value, list | tuple | np.ndarray) and wanted.startswith("an array"):
        noun = wanted.rpartition(" ")[2].removesuffix("s")
        for place, cell in np.ndenumerate(np.asarray(value, dtype=object)):
            try:
                _label_or_number(cell, noun == "label")
            except TypeError:
                problem = f"{name_at(what, place)} is {brief(cell)}, but should be a {noun}."
                return Mismatch(problem, brief(value))
    elif isinstance(value, numbers.Number | np.generic):
        kind = brief(value)
    elif callable(value):
        kind = "a function" if inspect.isroutine(value) else brief(value)
    return Mismatch(f"{what} is {kind}, but should be {wanted}.", brief(value))


def without_library(value: Any) -> Any:
    """A tensor, a sparse matrix, records or a pandas container as a plain array. Else as it is."""
    if is_tensor(value):
        return tensor_values(value)
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:  # its records are tuples
        return np.asarray(value).astype(object)[()]
    if is_sparse(value) and math.prod(value.shape) <= _MOST_DENSE_CELLS:
        return value.toarray()
    if not is_pandas(value, "DataFrame", "Series", "Index", "Categorical", "ExtensionArray"):
        return value
    array = np.asarray(value)
    if array.dtype.kind == "O":  # outside pandas, its own words for a missing value mean nothing
        missing = sys.modules["pandas"].isna(array)
        missing[missing] = [cell is not None for cell in array[missing]]
        array = np.where(missing, np.nan, array)
    return array


def is_pandas(value: Any, *kinds: str) -> bool:
    if not (pd := sys.modules.get("pandas")):
        return False
    return isinstance(value, tuple(vars(pd).get(k) or getattr(pd.api.extensions, k) for k in kinds))


def first_place(flags: Array) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(flags), np.shape(flags)))


def name_at(what: str, place: tuple[int | str, ...]) -> str:
    """`w[0]`. A phrase, such as "the labels from your model", takes no brackets."""
    if not place:
        return what
    inside = ", ".join(map(str, place))
    is_name = re.fullmatch(r"(your )?[\w.]+(\[.*\])?", what)
    if is_name:
        return f"{what}[{inside}]"
    outer = re.fullmatch(r"the entry (\[.*?\]) of (.*)", what)
    before, whole = outer.groups() if outer else ("", what)
    return f"the entry {before}[{inside}] of {whole}"
