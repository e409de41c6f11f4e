"""A value as a tree, and a heap of bytes."""

import itertools
import numbers
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, MappingView, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from autograder.wire import WireError, frames, moments, sparse, tensors
from autograder.wire.channel import MAX_MESSAGE_BYTES
from autograder.wire.tree import (
    ARRAY,
    BIG_INT,
    BYTES,
    COMPLEX,
    DICT,
    DTYPE,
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
    TOO_LARGE,
    TOO_MANY,
    TUPLE,
    Tree,
    dtype_name,
    encode_tree,
)

_NEVER_PACKED = SCALARS - {int, str}
_REFERRED = {FunctionType, np.random.Generator}
_LONG = 1000  # items
_MOST_TEXT_IN_TREE = 1 << 20
_LIBRARY_OF = {PANDAS: "pandas", TENSOR: "torch", SPARSE: "scipy"}


class Packer:
    """Most messages are a few small values, so the commonest kinds take the fewest steps."""

    __slots__ = ("_admit", "_flat_items", "_items", "_refer", "_size", "_text", "_whole", "heap")

    def __init__(
        self,
        refer: Callable[[Any], Tree],
        whole: Collection[str],
        admit: Callable[[str], None] | None,
    ) -> None:
        self.heap: list[Any] = []
        self._refer = refer
        self._whole = whole
        self._admit = admit
        self._items = self._flat_items = self._text = self._size = 0

    def make_room(self, size: int) -> None:
        self._size += size
        if self._size > MAX_MESSAGE_BYTES:
            raise WireError(TOO_LARGE)

    def pack(self, value: Any, depth: int) -> Tree:
        kind = type(value)
        if kind is tuple:
            return self._container(TUPLE, value, depth) if value else [TUPLE]
        if kind is str:
            self._text += len(value)
            return value if self._text < _MOST_TEXT_IN_TREE else [TEXT, self._put(value.encode())]
        if kind is np.ndarray:
            return self._array(ARRAY, value, depth)
        if kind in _NEVER_PACKED:
            return value
        if kind is np.float64:  # the commonest of numpy's scalars, without the cost of an array
            return [FLOAT64, float(value)]
        if kind is int:
            return value if -(1 << 63) <= value < 1 << 63 else [BIG_INT, hex(value)]
        if kind is list:
            return self._container(LIST, value, depth)
        if kind is dict:
            return self._container(DICT, [*value, *value.values()], depth) if value else [DICT]
        if kind in _REFERRED or str(kind.__module__).startswith("autograder."):
            return self._referred(value, depth)
        if isinstance(value, np.generic):
            return self._array(SCALAR, np.asarray(value), depth)
        return self._unusual(value, depth)

    def _put(self, data: bytes) -> int:
        self.make_room(len(data))
        self.heap.append(data)
        return len(data)

    def _flat(self, tag: int, items: Sequence[Any], *shape: int) -> Tree | None:
        if not SCALARS.issuperset(map(type, items)):
            return None
        self._flat_items += len(items)
        if self._flat_items > MAX_FLAT_ITEMS:
            raise WireError(TOO_MANY)
        try:
            return [FLAT, tag, self._put(encode_tree(items)), *shape]
        except OverflowError:  # a huge integer
            return None

    def _container(self, tag: int, items: Sequence[Any], depth: int) -> Tree:
        if len(items) > _LONG and (flat := self._flat(tag, items)):
            return flat
        self._items += len(items)
        if depth > MAX_DEPTH:
            raise WireError("a value that is nested too deeply, or that contains itself")
        if self._items > MAX_ITEMS:
            raise WireError(TOO_MANY)
        depth += 1
        tree: list[Tree] = [tag]
        for item in items:
            tree.append(item if type(item) in _NEVER_PACKED else self.pack(item, depth))
        return tree

    def _array(self, tag: int, array: np.ndarray[Any, Any], depth: int) -> Tree:
        if dtype := dtype_name(array.dtype):
            self.make_room(size := array.nbytes)
            # A large one is copied only once, into the message.
            large = size > _MOST_TEXT_IN_TREE
            self.heap.append(array.ravel().view("u1").data if large else array.tobytes())
            return [tag, dtype, *array.shape]
        if tag == SCALAR:
            return self.pack(array.item(), depth)
        if array.size > MAX_FLAT_ITEMS:
            raise WireError(TOO_MANY)
        cells = array.ravel().tolist()
        flat = self._flat(OBJECTS, cells, *array.shape) if len(cells) > _LONG else None
        return flat or self._container(OBJECTS, [array.shape, *cells], depth)

    def _referred(self, value: Any, depth: int) -> Tree:
        tree = self._refer(value)
        return self._container(tree[0], tree[1:], depth) if type(tree) is tuple else tree

    def _unusual(self, value: Any, depth: int) -> Tree:
        """Subclasses and look-alikes cross as the plain value, without their own methods."""
        library = str(type(value).__module__).partition(".")[0]
        if isinstance(value, bytes | bytearray):
            return [BYTES, self._put(bytes(value))]
        if isinstance(value, str):
            return self.pack(str.__str__(value), depth)
        if isinstance(value, numbers.Integral):
            return self.pack(int(value), depth)
        if isinstance(value, complex):
            return [COMPLEX, value.real, value.imag]
        if isinstance(value, numbers.Real) or library == "decimal":
            return float(value)
        if isinstance(value, np.ndarray):
            if np.ma.is_masked(value):  # what lies under a mask is not the answer
                value = np.ma.asarray(value, float if value.dtype.kind in "biuf" else object)
                value = value.filled(np.nan)
            return self._array(ARRAY, np.asarray(value), depth)
        if found := _in_parts(value, library):
            if self._admit and found[0] in _LIBRARY_OF:
                self._admit(_LIBRARY_OF[found[0]])
            return self._container(*found, depth)
        if library in self._whole:
            return self._referred(value, depth)
        if isinstance(value, np.dtype) and (value.kind == "O" or dtype_name(value)):
            return [DTYPE, value.str]
        if isinstance(value, slice):
            return self._container(SLICE, (value.start, value.stop, value.step), depth)
        if isinstance(value, Mapping):
            return self.pack(dict(value), depth)
        if isinstance(value, set | frozenset):
            return self._container(SET if isinstance(value, set) else FROZEN_SET, [*value], depth)
        lazy = isinstance(value, Iterator) and library in ("builtins", "itertools")
        if lazy or isinstance(value, Sequence | MappingView | deque) or library == "array":
            items = list(itertools.islice(value, MAX_ITEMS + 1))
            if len(items) > MAX_ITEMS:
                raise WireError(f"an iterator of over {MAX_ITEMS:,} items, which is far too large")
            return self._container(TUPLE if isinstance(value, tuple) else LIST, items, depth)
        return self._referred(value, depth)


def _in_parts(value: Any, library: str) -> tuple[int, Sequence[Any]] | None:
    if "pandas" in sys.modules and (parts := frames.take_apart(value)):
        return PANDAS, parts
    if (library == "torch" or tensors.is_tensor(value)) and (parts := tensors.take_apart(value)):
        return TENSOR, parts
    if sparse.is_sparse(value):
        return SPARSE, sparse.take_apart(value)
    return (MOMENT, moments.take_apart(value)) if isinstance(value, moments.KINDS) else None
