"""Python values as bytes, with no pickle.

A message is a 4-byte length, a MessagePack tree of that length, and a heap of raw bytes. In the
tree, a scalar stands for itself and anything else is a list that starts with a tag. What is bulky
takes its bytes from the heap in order, so no byte can be made to count twice.
"""

import functools
import itertools
import math
import numbers
import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, MappingView, Sequence
from types import FunctionType
from typing import Annotated, Any

import msgspec
import numpy as np

from autograder.wire import WireError, frames, moments, sparse, tensors

MAX_MESSAGE_BYTES = 256 << 20
MAX_TREE_BYTES = 4 << 20
MAX_ITEMS = 1_000_000
MAX_FLAT_ITEMS = 10_000_000  # in long containers that hold only numbers and text
MAX_DEPTH = 100

Tree = Any
LIST, TUPLE, SET, DICT, BYTES, BIG_INT, COMPLEX, ARRAY, SCALAR, OBJECTS, PANDAS, SLICE = range(12)
FROZEN_SET, FLOAT64, TENSOR, SPARSE, MOMENT, DTYPE, TEXT, FLAT = range(12, 20)
#: These tags belong to the two ends of a connection. See `references.py`.
FIRST_REFERENCE_TAG = 20

_SCALARS = frozenset({type(None), bool, int, float, str})
_NEVER_PACKED = _SCALARS - {int, str}
_LONG = 1000  # items
_MOST_TEXT_IN_TREE = 1 << 20
_MADE_OF_PARTS: dict[int, Any] = {PANDAS: frames, TENSOR: tensors, SPARSE: sparse, MOMENT: moments}
_DTYPE = re.compile(r"[<>|](?:[biufcUS][1-9]\d{0,6}|[Mm]8\[[a-zA-Z]{1,2}\])")
TOO_LARGE = f"a value that is far too large: the limit is {MAX_MESSAGE_BYTES >> 20} MB"
_TOO_MANY = (
    f"a value that is far too large: the limit is {MAX_FLAT_ITEMS:,} items in flat lists, and "
    f"{MAX_ITEMS:,} items or {MAX_TREE_BYTES >> 20} MB in nested ones. An array holds more"
)
_encode_tree = msgspec.msgpack.Encoder().encode
_decode_tree = msgspec.msgpack.Decoder().decode
_decode_flat = msgspec.msgpack.Decoder(
    Annotated[list[bool | int | float | str | None], msgspec.Meta(max_length=MAX_FLAT_ITEMS)]
).decode


def encode(value: object, refer: Callable[[Any], Tree], whole: Collection[str] = ()) -> bytes:
    """`refer` gives the tree for whatever is not data, or a tuple: a tag, and values to pack.

    It also gets the containers of the libraries in `whole`, which would otherwise arrive plain.
    """
    packer = _Packer(refer, whole)
    try:
        tree = _encode_tree(packer.pack(value, 0))
    except UnicodeEncodeError:
        raise WireError("text that is not valid Unicode") from None
    if len(tree) > MAX_TREE_BYTES:
        raise WireError(_TOO_MANY)
    packer.make_room(4 + len(tree))
    return b"".join([len(tree).to_bytes(4, "little"), tree, *packer.heap])


def decode(message: bytes, resolve: Callable[[list[Any]], object]) -> Any:
    """The value in an untrusted message. Raises WireError, and nothing else, if there is none."""
    size = int.from_bytes(message[:4], "little")
    if size > MAX_TREE_BYTES:
        raise WireError(_TOO_MANY)
    try:
        tree = _decode_tree(message[4 : 4 + size])
        return _Unpacker(message, 4 + size, resolve).unpack(tree, 0)
    except WireError:
        raise
    except Exception:
        raise WireError("a malformed message") from None


class _Packer:
    def __init__(self, refer: Callable[[Any], Tree], whole: Collection[str]) -> None:
        self.heap: list[Any] = []
        self._refer = refer
        self._whole = whole
        self._items = self._flat_items = self._text = self._size = 0

    def make_room(self, size: int) -> None:
        self._size += size
        if self._size > MAX_MESSAGE_BYTES:
            raise WireError(TOO_LARGE)

    def pack(self, value: Any, depth: int) -> Tree:
        kind = type(value)
        if kind is str:
            self._text += len(value)
            return value if self._text < _MOST_TEXT_IN_TREE else [TEXT, self._put(value.encode())]
        if kind in _NEVER_PACKED:
            return value
        if kind is np.ndarray:
            return self._array(ARRAY, value, depth)
        if kind is tuple:
            return self._container(TUPLE, value, depth)
        if kind is np.float64:  # the commonest of numpy's scalars, without the cost of an array
            return [FLOAT64, float(value)]
        if kind is int:
            return value if -(1 << 63) <= value < 1 << 63 else [BIG_INT, hex(value)]
        if kind is list:
            return self._container(LIST, value, depth)
        if kind is dict:
            return self._container(DICT, [*value, *value.values()], depth)
        if isinstance(value, np.generic):
            return self._array(SCALAR, np.asarray(value), depth)
        return self._unusual(value, depth)

    def _put(self, data: bytes) -> int:
        self.make_room(len(data))
        self.heap.append(data)
        return len(data)

    def _flat(self, tag: int, items: Sequence[Any], *shape: int) -> Tree | None:
        if not _SCALARS.issuperset(map(type, items)):
            return None
        self._flat_items += len(items)
        if self._flat_items > MAX_FLAT_ITEMS:
            raise WireError(_TOO_MANY)
        try:
            return [FLAT, tag, self._put(_encode_tree(items)), *shape]
        except OverflowError:  # a huge integer
            return None

    def _container(self, tag: int, items: Sequence[Any], depth: int) -> Tree:
        if len(items) > _LONG and (flat := self._flat(tag, items)):
            return flat
        self._items += len(items)
        if depth > MAX_DEPTH:
            raise WireError("a value that is nested too deeply, or that contains itself")
        if self._items > MAX_ITEMS:
            raise WireError(_TOO_MANY)
        depth += 1
        return [tag, *[x if type(x) in _NEVER_PACKED else self.pack(x, depth) for x in items]]

    def _array(self, tag: int, array: np.ndarray[Any, Any], depth: int) -> Tree:
        if dtype := _dtype_name(array.dtype):
            self.make_room(size := array.nbytes)
            # A large one is copied only once, into the message.
            large = size > _MOST_TEXT_IN_TREE
            self.heap.append(array.ravel().view("u1").data if large else array.tobytes())
            return [tag, dtype, *array.shape]
        if tag == SCALAR:
            return self.pack(array.item(), depth)
        if array.size > MAX_FLAT_ITEMS:
            raise WireError(_TOO_MANY)
        cells = array.ravel().tolist()
        flat = self._flat(OBJECTS, cells, *array.shape) if len(cells) > _LONG else None
        return flat or self._container(OBJECTS, [array.shape, *cells], depth)

    def _referred(self, value: Any, depth: int) -> Tree:
        tree = self._refer(value)
        return self._container(tree[0], tree[1:], depth) if type(tree) is tuple else tree

    def _unusual(self, value: Any, depth: int) -> Tree:
        """Subclasses and look-alikes cross as the plain value, without their own methods."""
        library = str(type(value).__module__).partition(".")[0]
        if library == "autograder" or type(value) is FunctionType:
            return self._referred(value, depth)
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
            return self._container(*found, depth)
        if library in self._whole:
            return self._referred(value, depth)
        if isinstance(value, np.dtype) and (value.kind == "O" or _dtype_name(value)):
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


class _Unpacker:
    def __init__(self, message: bytes, offset: int, resolve: Callable[[list[Any]], object]) -> None:
        self._message = message
        self._offset = offset
        self._resolve = resolve
        self._empty_rows = self._flat_items = 0

    def unpack(self, tree: Tree, depth: int) -> Any:
        if type(tree) in _SCALARS:
            return tree
        if type(tree) is not list or depth > MAX_DEPTH + 1:
            raise ValueError
        tag = tree[0]
        if tag == FLOAT64 and type(tree[1]) is float:
            return np.float64(tree[1])
        if tag in (ARRAY, SCALAR):
            array = self._array(tree[1], tree[2:])
            return array if tag == ARRAY else array[()]
        depth += 1
        items = [x if type(x) in _SCALARS else self.unpack(x, depth) for x in tree[1:]]
        if tag == FLAT:
            tag, items = items[0], self._flat(*items)
        if tag == TUPLE:
            return tuple(items)
        if tag == LIST:
            return items
        if tag == DICT:
            half = len(items) // 2
            return dict(zip(items[:half], items[half:], strict=True))
        if tag >= FIRST_REFERENCE_TAG:
            return self._resolve([tag, *items])
        return self._unusual(tag, items)

    def _array(self, dtype: str, shape: list[Any]) -> np.ndarray[Any, Any]:
        # numpy refuses a malformed shape, but its own check of the length can overflow.
        view = self._checked(np.ndarray(shape, _named_dtype(dtype), self._message, self._offset))
        self._advance(view.nbytes)
        if dtype[1] == "U" and np.frombuffer(view, dtype[0] + "u4").max(initial=0) > 0x10FFFF:
            raise ValueError
        return view.copy()

    def _flat(self, tag: int, size: int, *shape: int) -> list[Any]:
        items: list[Any] = _decode_flat(self._take(size))
        self._flat_items += len(items)
        if self._flat_items > MAX_FLAT_ITEMS:
            raise WireError(_TOO_MANY)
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
            return np.dtype(object) if items == ["|O"] else _named_dtype(*items)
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
                raise WireError(_TOO_MANY)
        return array

    def _advance(self, size: int) -> int:
        """Use up some of the heap. Returns where that part starts."""
        start, self._offset = self._offset, self._offset + size
        if not start <= self._offset <= len(self._message):
            raise ValueError
        return start


@functools.lru_cache(256)
def _dtype_name(dtype: np.dtype[Any]) -> str:
    return dtype.str if _DTYPE.fullmatch(dtype.str) else ""


@functools.lru_cache(256)
def _named_dtype(name: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(name):
        raise ValueError
    return np.dtype(name)
