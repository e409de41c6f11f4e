"""pandas objects as plain parts, and back. pandas is imported only when one crosses."""

import contextlib
import importlib
import sys
from typing import Any

import numpy as np

from autograder.wire.moments import zone, zone_name

Parts = tuple[Any, ...]

_EXTENSION_TYPES = {"object", "str", "string", "boolean", "Float32", "Float64"} | {
    f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def take_apart(value: Any) -> Parts | None:
    """The parts of a frame, series, index, array, scalar or dtype. None for anything else."""
    pd = sys.modules["pandas"]
    if isinstance(value, pd.DataFrame):
        columns = [_values(column) for _, column in value.items()]
        return "frame", columns, value.index, value.columns
    if isinstance(value, pd.Series):
        return "series", _values(value), value.index, value.name
    if isinstance(value, pd.MultiIndex):
        return "coded levels", [*value.levels], [*value.codes], [*value.names]
    if isinstance(value, pd.RangeIndex):
        # The numbers go too, or a few bytes could stand for any amount of memory.
        return "range", np.asarray(value), value.name, value.start, value.stop, value.step
    if isinstance(value, pd.Index):
        timed = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
        return "index", _values(value), value.name, value.freqstr if timed else None
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _array_parts(pd, value)
    if isinstance(value, pd.api.extensions.ExtensionDtype):
        return "dtype", pd.array([], dtype=value)
    return _scalar_parts(pd, value)


def _array_parts(pd: Any, array: Any) -> Parts:
    dtype = array.dtype
    if isinstance(array, pd.Categorical):
        return "categorical", array.codes, array.categories, array.ordered
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", array.tz_convert(None).to_numpy(), zone_name(array.tz)
    if isinstance(dtype, pd.PeriodDtype):
        return "periods", array.asi8, str(dtype)
    if isinstance(dtype, pd.IntervalDtype):
        return "intervals", array.left, array.right, array.closed
    if isinstance(dtype, pd.SparseDtype):
        return "sparse", array.to_dense(), dtype.fill_value
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        return "masked", array.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0)), array.isna()
    if isinstance(getattr(dtype, "numpy_dtype", dtype), np.dtype) and not _is_arrow(pd, dtype):
        return "numpy", array.to_numpy()
    cells = np.fromiter(array.astype(object), object, len(array))
    cells[np.asarray(array.isna())] = None
    if _is_arrow(pd, dtype):
        return "arrow", cells, str(dtype)
    return "array", cells, str(dtype) if str(dtype) in _EXTENSION_TYPES else "object"


def _scalar_parts(pd: Any, value: Any) -> Parts | None:
    if value is pd.NA or value is pd.NaT:
        return "missing", value is pd.NaT
    if isinstance(value, pd.Timestamp):
        return "instant", value.to_datetime64(), zone_name(value.tz)
    if isinstance(value, pd.Timedelta):
        return "duration", value.to_timedelta64()
    if isinstance(value, pd.Period):
        return "period", value.ordinal, value.freqstr
    if isinstance(value, pd.Interval):
        return "interval", value.left, value.right, value.closed
    if isinstance(value, pd.offsets.BaseOffset):
        with contextlib.suppress(ValueError):
            if pd.tseries.frequencies.to_offset(value.freqstr) == value:
                return "offset", value.freqstr
    return None


def put_together(kind: str, *parts: Any) -> Any:
    pd: Any = importlib.import_module("pandas")

    def checked(part: Any) -> Any:
        """pandas calls what is callable, and a student's handle must not be asked for its data."""
        if not isinstance(part, list | np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
            raise ValueError
        return part

    def series(values: Any) -> Any:
        return pd.Series(checked(values), dtype=values.dtype, copy=False)

    match kind, *parts:
        case "frame", list(columns), index, names:
            if any(len(checked(column)) != len(checked(index)) for column in columns):
                raise ValueError  # pandas would pad the short ones
            frame = pd.DataFrame(dict(enumerate(map(series, columns))), range(len(checked(index))))
            frame.index, frame.columns = index, checked(names)
            return frame
        case "series", values, index, name:
            made = series(values)
            made.index, made.name = checked(index), _label(name)
            return made
        case "coded levels", list(levels), list(codes), list(names):
            levels, codes = [*map(checked, levels)], [*map(checked, codes)]
            return pd.MultiIndex(levels, codes, names=[*map(_label, names)])
        case "range", values, name, int(start), int(stop), int(step):
            if len(range(start, stop, step)) == len(checked(values)):
                return pd.RangeIndex(start, stop, step, name=_label(name))
        case "index", values, name, *frequency:
            index = pd.Index(values, checked(values).dtype, name=_label(name), tupleize_cols=False)
            if frequency and type(frequency[0]) is str:
                with contextlib.suppress(ValueError):  # one with holidays has no name
                    index.freq = frequency[0]
            return index
        case "dtype", array:
            return checked(array).dtype
        case "categorical", codes, categories, bool(ordered):
            return pd.Categorical.from_codes(checked(codes), checked(categories), ordered)
        case "zoned", np.ndarray() as instants, name:
            return pd.DatetimeIndex(instants).tz_localize("UTC").tz_convert(zone(name)).array
        case "periods", np.ndarray() as ordinals, str(name):
            return pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(name))
        case "intervals", left, right, str(closed):
            return pd.arrays.IntervalArray.from_arrays(checked(left), checked(right), closed)
        case "sparse", np.ndarray() as dense, fill:
            return pd.arrays.SparseArray(dense, dtype=pd.SparseDtype(dense.dtype, _label(fill)))
        case "masked", np.ndarray() as values, np.ndarray(ndim=1) as mask:
            family = {"b": "Boolean", "f": "Floating"}.get(values.dtype.kind, "Integer")
            return getattr(pd.arrays, f"{family}Array")(values, mask)
        case "numpy", np.ndarray() as values:
            return series(values).array
        case "arrow", np.ndarray() as cells, str(name):
            return _arrow_array(pd, cells, name)
        case "array", cells, str(name) if name in _EXTENSION_TYPES:
            return pd.Series(checked(cells), dtype=name).array
        case "levels", list(levels):  # only in recordings of format 1
            return pd.MultiIndex.from_arrays([*map(checked, levels)])
    return _scalar(pd, kind, *parts)


def _scalar(pd: Any, *parts: Any) -> Any:
    match parts:
        case "missing", bool(is_time):
            return pd.NaT if is_time else pd.NA
        case "instant", np.datetime64() as instant, name:
            naive = pd.Timestamp(instant)
            return naive if name is None else naive.tz_localize("UTC").tz_convert(zone(name))
        case "duration", np.timedelta64() as duration:
            return pd.Timedelta(duration)
        case "period", int(ordinal), str(frequency):
            return pd.Period(ordinal=ordinal, freq=frequency)
        case "interval", left, right, str(closed):
            return pd.Interval(left, right, closed)
        case "offset", str(name):
            return pd.tseries.frequencies.to_offset(name)
        case "timestamp", str(text):  # only in recordings of format 1
            return pd.Timestamp(text)
    raise ValueError


def _is_arrow(pd: Any, dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype)


def _arrow_array(pd: Any, cells: Any, name: str) -> Any:
    arrow = importlib.import_module("pyarrow")
    if name == "string[pyarrow]":  # pandas keeps that name for another type
        return pd.array(cells, dtype=pd.ArrowDtype(arrow.string()))
    try:
        return pd.array(cells, dtype=pd.ArrowDtype.construct_from_string(name))
    except (TypeError, NotImplementedError):  # a nested type has no name, but its cells show it
        return pd.arrays.ArrowExtensionArray(arrow.array(cells))


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _label(name: Any) -> Any:
    return None if callable(name) else name
