"""Values as Python text: exact, to paste, or rounded, to read."""

import math
from typing import Any

import numpy as np

from autograder.text import printable, shorten

MAX_SHOWN_CHARACTERS = 600
_MAX_SHOWN_ITEMS = 60
_NATURAL_TYPES = ("float64", "int64", "bool")


class Source(str):
    """Text that is Python already."""


def literal(value: Any) -> str:
    """Python that rebuilds the value, given `import numpy as np`."""
    return printable(_text(value, exact=True))


def brief(value: Any) -> str:
    """Enough to recognise the value."""
    return printable(shorten(_text(value, exact=False), MAX_SHOWN_CHARACTERS))


def _text(value: Any, exact: bool) -> str:
    if isinstance(value, Source):
        return str(value)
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
    if not isinstance(value, list | tuple | set | dict):
        return repr(value)
    items = list(value) if exact else list(value)[:_MAX_SHOWN_ITEMS]
    if isinstance(value, dict):
        parts = [f"{_text(key, exact)}: {_text(value[key], exact)}" for key in items]
    else:
        parts = [_text(item, exact) for item in items]
    inside = ", ".join(parts + ["..."] * (len(items) < len(value)))
    if isinstance(value, tuple):
        return f"({inside}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{inside}]"
    return f"{{{inside}}}" if value or isinstance(value, dict) else "set()"


def _float(value: float, exact: bool) -> str:
    if not math.isfinite(value):
        return (
            repr(value).replace("inf", "np.inf").replace("nan", "np.nan") if exact else repr(value)
        )
    return repr(value if exact else float(f"{value:.6g}") + 0.0)


def _array(array: np.ndarray[Any, Any], exact: bool) -> str:
    if not exact:
        corner: tuple[Any, ...] = (*[slice(_MAX_SHOWN_ITEMS + 1)] * array.ndim, ...)
        return _text(array[corner].tolist(), exact)
    natural = array.dtype.name in _NATURAL_TYPES or array.dtype.kind in "US"
    if not array.size:
        return f"np.zeros({array.shape}, dtype={array.dtype.str!r})"
    dtype = "" if natural else f", dtype={array.dtype.name!r}"
    return f"np.array({_text(array.tolist(), exact)}{dtype})"
