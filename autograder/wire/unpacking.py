"""The value in a tree and a heap of bytes, neither of which is trusted."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
import numpy as np

from autograder.wire import WireError, frames, moments, sparse, tensors
from autograder.wire.tree import (
    ARRAY,
    BIG_INT,
    BYTES,
    COMPLEX,
    DICT,
    DTYPE,
    FIRST_REFERENCE_TAG,
    FLAT,
    FLOAT64,
    FROZEN_SET,
    LIST,
    MAX_DEPTH,
    MAX_FLAT_ITEMS,
    MAX_ITEMS,
    MOMENT,
    OBJECTS,
    PANDAS,
    SCALAR,
    SCALARS,
    SET,
    SLICE,
    SPARSE,
    TENSOR,
    TEXT,
    TOO_MANY,
    TUPLE,
    Tree,
    named_dtype,
)

_MADE_OF_PARTS: dict[int, Any] = {PANDAS: frames, TENSOR: tensors, SPARSE: sparse, MOMENT: moments}
_decode_flat = msgspec.msgpack.Decoder(
    Annotated[list[bool | int | float | str | None], msgspec.Meta(max_length=MAX_FLAT_ITEMS)]
).decode


class Unpacker:
    """Most messages are a few small values, so the commonest kinds take the fewest steps."""

    __slots__ = ("_empty_rows", "_flat_items", "_message", "_offset", "_resolve")

    def __init__(self, message: bytes, offset: int, resolve: Callable[[list[Any]], object]) -> None:
        self._message = message
        self._offset = offset
        self._resolve = resolve
        self._empty_rows = self._flat_items = 0

    def unpack(self, tree: Tree, depth: int) -> Any:
        """This uses `tree` up."""
        if type(tree) is not list:
            if type(tree) in SCALARS:
                return tree
            raise ValueError
        if depth > MAX_DEPTH + 1:
            raise ValueError
        tag = tree[0]
        if tag == ARRAY:
            return self._array(tree)
        if tag == FLOAT64 and type(tree[1]) is float:
            return np.float64(tree[1])
        if tag == SCALAR:
            return self._array(tree)[()]
        del tree[0]
        items, place = tree, 0
        for item in items:
            if type(item) not in SCALARS:
                items[place] = self.unpack(item, depth + 1)
            place += 1  # noqa: SIM113 (quicker than enumerate, for a few items)
        if tag == FLAT:
            tag, items = items[0], self._flat(*items)
        if tag == TUPLE:
            return tuple(items)
        if tag >= FIRST_REFERENCE_TAG:
            return self._resolve([tag, *items])
        if tag == DICT:
            half = len(items) // 2
            return dict(zip(items[:half], items[half:], strict=True)) if items else {}
        return items if tag == LIST else self._unusual(tag, items)

    def _array(self, tree: list[Any]) -> np.ndarray[Any, Any]:
        # numpy refuses a malformed shape, but its own check of the length can overflow.
        view = np.ndarray(tree[2:], named_dtype(dtype := tree[1]), self._message, self._offset)
        self._advance(size := view.nbytes)
        if not size or len(tree) > 32:
            self._checked(view)
        if dtype[1] == "U" and np.frombuffer(view, dtype[0] + "u4").max(initial=0) > 0x10FFFF:
            raise ValueError
        return view.copy()

    def _flat(self, tag: int, size: int, *shape: int) -> list[Any]:
        items: list[Any] = _decode_flat(self._take(size))
        self._flat_items += len(items)
        if self._flat_items > MAX_FLAT_ITEMS:
            raise WireError(TOO_MANY)
        return [shape, *items] if tag == OBJECTS else items

    def _take(self, size: int) -> memoryview:
        return memoryview(self._message)[self._advance(size) : self._offset]

    def _unusual(self, tag: int, items: list[Any]) -> Any:
        if tag == OBJECTS:
            shape, *cells = items
            if type(shape) is not tuple:
                raise ValueError
            return self._checked(np.fromiter(cells, object, len(cells)).reshape(shape))
        if tag in _MADE_OF_PARTS:
            return _MADE_OF_PARTS[tag].put_together(*items)
        if tag == BYTES:
            return bytes(self._take(*items))
        if tag == TEXT:
            return str(self._take(*items), "utf-8")
        if tag == DTYPE:
            return np.dtype(object) if items == ["|O"] else named_dtype(*items)
        if tag == BIG_INT:
            return int(items[0], 16)
        if tag == COMPLEX:
            return complex(*items)
        if tag == SLICE:
            return slice(*items)
        if tag in (SET, FROZEN_SET):
            return set(items) if tag == SET else frozenset(items)
        raise ValueError

    def _checked(self, array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        if array.ndim > 32:
            raise ValueError
        if not array.size:
            # A (10**12, 0) array takes no bytes, until somebody loops over it.
            self._empty_rows += math.prod(n or 1 for n in array.shape)
            if self._empty_rows > MAX_ITEMS:
                raise WireError(TOO_MANY)
        return array

    def _advance(self, size: int) -> int:
        """Use up some of the heap. Returns where that part starts."""
        start, self._offset = self._offset, self._offset + size
        if not start <= self._offset <= len(self._message):
            raise ValueError
        return start
