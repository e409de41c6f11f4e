"""pandas objects as plain parts, and back. pandas is imported only when one crosses."""

from typing import Any

import numpy as np


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """The parts of a frame, series, index or pandas array. None for other pandas objects."""
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        columns = [_values(value.iloc[:, i]) for i in range(value.shape[1])]
        return "frame", columns, value.index, value.columns
    if isinstance(value, pd.Series):
        return "series", _values(value), value.index, value.name
    if isinstance(value, pd.MultiIndex):
        return "levels", [value.get_level_values(i) for i in range(value.nlevels)]
    if isinstance(value, pd.Index):
        return "index", _values(value), value.name
    if isinstance(value, pd.Categorical):
        return "categorical", value.codes, value.categories, value.ordered
    if isinstance(value, pd.api.extensions.ExtensionArray):
        name = str(value.dtype) if str(value.dtype) in _EXTENSION_TYPES else "object"
        return "array", [None if item is pd.NA else item for item in value], name
    if isinstance(value, pd.Timestamp):
        return "timestamp", value.isoformat()
    return None


def put_together(kind: str, *parts: Any) -> Any:
    import pandas as pd

    if kind == "frame":
        columns, index, names = parts
        frame = pd.DataFrame({i: _series(column) for i, column in enumerate(_checked(columns))})
        rows = frame.set_axis(_checked(index)) if columns else pd.DataFrame(index=_checked(index))
        return rows.set_axis(_checked(names), axis="columns")
    if kind == "series":
        return _series(parts[0]).set_axis(_checked(parts[1])).rename(_label(parts[2]))
    if kind == "levels":
        return pd.MultiIndex.from_arrays([_checked(level) for level in _checked(parts[0])])
    if kind == "index":
        return pd.Index(_checked(parts[0]), parts[0].dtype, name=_label(parts[1]))
    if kind == "categorical":
        return pd.Categorical.from_codes(_checked(parts[0]), _checked(parts[1]), parts[2] is True)
    if kind == "array" and parts[1] in _EXTENSION_TYPES:
        return pd.Series(_checked(parts[0]), dtype=parts[1]).array
    if kind == "timestamp":
        return pd.Timestamp(str(parts[0]))
    raise ValueError(kind)


_EXTENSION_TYPES = {"object", "str", "string", "boolean", "Float32", "Float64"} | {
    f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _series(values: Any) -> Any:
    import pandas as pd

    return pd.Series(_checked(values), dtype=values.dtype)


def _checked(part: Any) -> Any:
    """pandas calls what is callable, and a student's handle must not be asked for its data."""
    import pandas as pd

    if not isinstance(part, list | np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        raise ValueError
    return part


def _label(name: Any) -> Any:
    return name if isinstance(name, str | int | float | tuple | np.generic) else None
