"""scipy's sparse matrices as plain parts, and back. scipy is imported only when one crosses."""

import importlib
import sys
from typing import Any

import numpy as np

#: The other formats can take far more memory than their entries, so they arrive as the first.
_FORMATS = ("csr", "csc", "coo")


def is_sparse(value: object) -> bool:
    issparse = getattr(sys.modules.get("scipy.sparse"), "issparse", None)
    return bool(issparse and issparse(value))


def take_apart(value: Any) -> tuple[Any, ...]:
    form = value.format if value.format in _FORMATS else _FORMATS[0]
    family = "matrix" if isinstance(value, sys.modules["scipy.sparse"].spmatrix) else "array"
    flat = value if value.ndim == 2 else value.tocoo().reshape((1, -1))
    rows = (flat.T if form == "csc" else flat).tocsr()
    count = rows.nnz
    return form, family, value.shape, np.diff(rows.indptr), rows.indices[:count], rows.data[:count]


def put_together(
    form: str, family: str, shape: Any, lengths: Any, columns: Any, entries: Any
) -> Any:
    """Always by way of coordinates: scipy checks those, but its C code trusts row pointers."""
    scipy: Any = importlib.import_module("scipy.sparse")
    arrays = all(
        type(part) is np.ndarray and part.ndim == 1 for part in (lengths, columns, entries)
    )
    if not arrays or form not in _FORMATS or entries.dtype.kind not in "biufc":
        raise ValueError
    if type(shape) is not tuple or not all(type(n) is int for n in shape):
        raise ValueError
    flat = shape if len(shape) == 2 else (1, int(np.prod(shape, dtype=object)))
    flat = flat[::-1] if form == "csc" else flat
    if len(lengths) != flat[0] or lengths.min(initial=0) < 0:
        raise ValueError
    if lengths.sum(dtype=float) != len(entries):
        raise ValueError
    rows = np.repeat(np.arange(len(lengths), dtype=columns.dtype), lengths)
    make = {"matrix": scipy.coo_matrix, "array": scipy.coo_array}[family]
    matrix = make((entries, (rows, columns)), shape=flat)
    return (matrix.T if form == "csc" else matrix).reshape(shape).asformat(form)
