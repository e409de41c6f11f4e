"""Values as Python text: exact, to paste, or rounded, to read."""

import math
import sys
from itertools import islice
from types import FunctionType
from typing import Any

import numpy as np

from autograder.text import printable, shorten
from autograder.wire.sparse import is_sparse
from autograder.wire.tensors import is_tensor, tensor_values

MAX_SHOWN_CHARACTERS = 600
_MAX_SHOWN_ITEMS = 60
_MAX_PASTED_ITEMS = 10_000
_NATURAL_TYPES = ("float64", "int64", "bool")


class Source(str):
    """Text that is Python already."""


def literal(value: Any) -> str:
    """Python that rebuilds the value, given the usual imports: np, pd, torch and scipy."""
    return printable(_text(value, exact=True))


def brief(value: Any) -> str:
    """Enough to recognise the value."""
    return printable(shorten(_text(value, exact=False), MAX_SHOWN_CHARACTERS))


def _text(value: Any, exact: bool) -> str:
    if isinstance(value, Source):
        return str(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return repr(value).replace("numpy.", "np.") if exact else str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return _float(value, exact)
    if isinstance(value, int) and value.bit_length() > 4000:
        return "<a huge integer>"
    if isinstance(value, np.ndarray):
        return _array(value, exact)
    if isinstance(value, slice):
        return f"slice{_text((value.start, value.stop, value.step), exact)}"
    if isinstance(value, str | bytes):
        return repr(value[: 2 * _MAX_PASTED_ITEMS])
    if isinstance(value, FunctionType):  # its address would differ in every run
        return f"<function {value.__name__}>"
    if not isinstance(value, list | tuple | set | frozenset | dict):
        try:
            return _of_a_library(value, exact)
        except Exception:  # pandas holds values that it cannot print, such as very distant times
            return f"<a {type(value).__name__} that cannot be shown>"
    items = list(islice(value, _MAX_PASTED_ITEMS if exact else _MAX_SHOWN_ITEMS))
    if isinstance(value, dict):
        parts = [f"{_text(key, exact)}: {_text(value[key], exact)}" for key in items]
    else:
        parts = [_text(item, exact) for item in items]
    if isinstance(value, set | frozenset):  # so that two can be compared by eye
        parts.sort(key=lambda text: (len(text), text))
    inside = ", ".join(parts + ["..."] * (len(items) < len(value)))
    if isinstance(value, tuple):
        return f"({inside}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{inside}]"
    if isinstance(value, frozenset):
        return f"frozenset({{{inside}}})" if value else "frozenset()"
    return f"{{{inside}}}" if value or isinstance(value, dict) else "set()"


def _float(value: float, exact: bool) -> str:
    if not math.isfinite(value):
        return (
            repr(value).replace("inf", "np.inf").replace("nan", "np.nan") if exact else repr(value)
        )
    if exact:
        return repr(value)
    if abs(value) >= 1e12:
        return f"{value:.6g}"
    # Never fewer digits than stand before the point: 4108729 is not 4108730.0.
    return repr(round(value, 1) if abs(value) >= 1e5 else float(f"{value:.6g}") + 0.0)


def _array(array: np.ndarray[Any, Any], exact: bool) -> str:
    if not exact:
        return _text(_corner(array), exact)
    if array.size > _MAX_PASTED_ITEMS:
        return f"<an array of shape {array.shape}, too large to show>"
    natural = array.dtype.name in _NATURAL_TYPES or array.dtype.kind in "US"
    if not array.size:
        return f"np.zeros({array.shape}, dtype={array.dtype.str!r})"
    dtype = "" if natural else f", dtype={array.dtype.name!r}"
    return f"np.array({_text(_cells(array), exact)}{dtype})"


def _cells(array: np.ndarray[Any, Any]) -> Any:
    return (array.astype(str) if array.dtype.kind == "M" else array).tolist()


def _corner(array: np.ndarray[Any, Any]) -> Any:
    """More than there is room to show, but not much more, however many axes there are."""
    cuts, room = [], MAX_SHOWN_CHARACTERS
    for length in reversed(array.shape):
        cuts.append(slice(kept := min(length, _MAX_SHOWN_ITEMS + 1, room + 1)))
        room //= kept or 1
    corner: tuple[Any, ...] = (*reversed(cuts), ...)
    return _cells(array[corner])


def _of_a_library(value: Any, exact: bool) -> str:
    if is_tensor(value):
        if not exact:
            return _array(tensor_values(value), exact)
        tensor = f"torch.tensor({_array(tensor_values(value), exact)}, dtype={value.dtype}"
        return tensor + (", requires_grad=True)" if value.requires_grad else ")")
    if is_sparse(value):
        return _sparse(value, exact)
    pd = sys.modules.get("pandas")
    return _pandas(pd, value, exact) if pd else repr(value)


def _sparse(matrix: Any, exact: bool) -> str:
    if math.prod(matrix.shape) <= MAX_SHOWN_CHARACTERS:
        inside = _array(matrix.toarray(), exact)
    elif exact and matrix.ndim == 2:
        entries = matrix.tocoo()
        inside = f"{_text((entries.data, (entries.row, entries.col)), exact)}, {matrix.shape}"
    else:
        return f"<a sparse matrix of shape {matrix.shape}, with {matrix.nnz} entries>"
    return f"scipy.sparse.{type(matrix).__name__}({inside})" if exact else inside


def _pandas(pd: Any, value: Any, exact: bool) -> str:
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        if exact and value.size > _MAX_PASTED_ITEMS:
            return f"<a {type(value).__name__} of shape {value.shape}, too large to show>"
        if not exact:
            value = getattr(value, "iloc", value)[(slice(_MAX_SHOWN_ITEMS + 1),) * value.ndim]
    if isinstance(value, pd.DataFrame | pd.Series):
        return _table(pd, value, exact)
    if isinstance(value, pd.MultiIndex) and exact:
        levels = [value.get_level_values(level) for level in range(value.nlevels)]
        return f"pd.MultiIndex.from_arrays({_text(levels, exact)})"
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        if not exact:
            return _text(list(value), exact)
        if not isinstance(value, pd.Index):
            return _column(pd, value)
        name = "" if value.name is None else f", name={_text(value.name, exact)}"
        return f"pd.Index({_column(pd, value)}{name})"
    if not type(value).__module__.startswith("pandas"):
        return repr(value)
    if isinstance(value, pd.Interval) and exact:
        return f"pd.Interval{_text((value.left, value.right, value.closed), exact)}"
    return ("pd.NA" if value is pd.NA else f"pd.{value!r}") if exact else str(value)


def _table(pd: Any, table: Any, exact: bool) -> str:
    numbered = table.index.names == [None] and table.index.equals(pd.RangeIndex(len(table)))
    index = "" if numbered else f", index={_text(table.index, exact)}"
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    texts = [_column(pd, c) if exact else _text(list(c), exact) for c in columns]
    if table.ndim == 1:
        name = f", name={_text(table.name, exact)}" if exact and table.name is not None else ""
        return f"{'pd.' * exact}Series({texts[0]}{index}{name})"
    pairs = (f"{_text(c.name, exact)}: {text}" for c, text in zip(columns, texts, strict=True))
    return f"{'pd.' * exact}DataFrame({{{', '.join(pairs)}}}{index})"


def _column(pd: Any, column: Any) -> str:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "Om":
        return _array(np.asarray(column), True)
    cells = _text(list(column), True)
    if isinstance(dtype, pd.CategoricalDtype):
        return f"pd.Categorical({cells}, {_text(dtype.categories, True)}, {dtype.ordered})"
    return cells if str(dtype) in ("object", "str") else f"pd.array({cells}, {str(dtype)!r})"
