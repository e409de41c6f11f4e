"""The tags and limits of a message's tree. See `values.py`."""

import functools
import re
from typing import Any

import msgspec
import numpy as np

from autograder.wire.channel import MAX_MESSAGE_BYTES

MAX_TREE_BYTES = 4 << 20
MAX_ITEMS = 1_000_000
MAX_FLAT_ITEMS = 10_000_000  # in long containers that hold only numbers and text
MAX_DEPTH = 100

Tree = Any
LIST, TUPLE, SET, DICT, BYTES, BIG_INT, COMPLEX, ARRAY, SCALAR, OBJECTS, PANDAS, SLICE = range(12)
FROZEN_SET, FLOAT64, TENSOR, SPARSE, MOMENT, DTYPE, TEXT, FLAT = range(12, 20)
#: These tags belong to the two ends of a connection. See `references.py`.
FIRST_REFERENCE_TAG = 20

SCALARS = frozenset({type(None), bool, int, float, str})
_DTYPE = re.compile(r"[<>|](?:[biufcUS][1-9]\d{0,6}|[Mm]8\[[a-zA-Z]{1,2}\])")
TOO_LARGE = f"a value that is far too large: the limit is {MAX_MESSAGE_BYTES >> 20} MB"
TOO_MANY = (
    f"a value that is far too large: the limit is {MAX_FLAT_ITEMS:,} items in flat lists, and "
    f"{MAX_ITEMS:,} items or {MAX_TREE_BYTES >> 20} MB in nested ones. An array holds more"
)
encode_tree = msgspec.msgpack.Encoder().encode


@functools.lru_cache(256)
def dtype_name(dtype: np.dtype[Any]) -> str:
    return dtype.str if _DTYPE.fullmatch(dtype.str) else ""


@functools.lru_cache(256)
def named_dtype(name: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(name):
        raise ValueError
    return np.dtype(name)
