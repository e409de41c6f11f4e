"""Keep a list, an array or a frame the same at both ends, as if the two shared one object."""

import copy
import io
import itertools
import os
import pickle
import sys
from array import array
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from autograder.wire import WireError, values
from autograder.wire.notebook.exact import unwrap, wrap

_REMEMBERED = 32
_REMEMBERED_BYTES = 128 << 20
_INNER, _INNER_DEPTH = 16, 6
_MOST_BYTES = 20 << 20
_MOST_CELLS = 2_000_000
_SURELY_FITS_BYTES = 500_000
#: Besides those just used, the latest values are watched for changes, up to this many bytes.
_WATCHED_BYTES = 16_000
_LEAST_COST = 1_000
_DATA_LIBRARIES = frozenset({"numpy", "pandas", "pyarrow", "collections", "datetime", "array"})

#: A value's number, or 0 if it is not shared; and its form, unless the other end has that already.
Packed = tuple[Any, ...]


class _Shared(NamedTuple):
    value: Any
    image: list[bytes]  # as the other end last knew it
    size: int


class SharedObjects:
    """One end numbers its values upwards from 1, and the other downwards from -1.

    The tests' end decides which are remembered, and tells the other with each request.
    """

    def __init__(self, step: int, lend: Callable[[Any], Any], borrow: Callable[..., Any]) -> None:
        #: Asked before a value is changed in place, with its number.
        self.may_change: Callable[[int, Any], bool] = lambda number, value: True
        self._numbers = itertools.count(step, step)
        self._of_tests = step > 0
        self._lend = lend
        self._borrow = borrow
        self._shared: dict[int, _Shared] = {}  # the latest comes last
        self._just_used: set[int] = set()
        self._inner_left = 0

    def latest(self) -> bytes:
        """Forget all but the latest values, and give their numbers."""
        sizes = [one.size for one in self._shared.values()]
        while len(sizes) > _REMEMBERED or sum(sizes[1:]) > _REMEMBERED_BYTES:
            del sizes[0]
            del self._shared[next(iter(self._shared))]
        return array("q", self._shared).tobytes()

    def forget(self, but_for: bytes = b"") -> None:
        for number in self._shared.keys() - array("q", but_for):
            del self._shared[number]

    def pack(self, items: Iterable[Any]) -> list[Packed]:
        """These, and after them any others that this end has changed in place."""
        self._inner_left = _INNER
        packed = [*map(self._pack, items)]
        sent, budget = {one[0] for one in packed}, _WATCHED_BYTES
        for number, one in reversed([*self._shared.items()]):
            if number not in sent:
                # An answer may keep what it was given, and change it in a later call.
                kept = number > 0 and not self._of_tests and sys.getrefcount(one.value) > 2
                in_use = kept or number in self._just_used
                budget -= 0 if in_use else one.size
                if (in_use or budget >= 0) and not _matches(one.value, one.image):
                    self._inner_left = _INNER
                    packed.append(self._pack(one.value))
        self._just_used = set()
        return packed

    def unpack(self, packed: Packed, inner: bool = False) -> Any:
        number, *form = packed
        if not form:
            shared = self._shared[number]
        else:
            value, old = unwrap(form[0], self._unwrap_other), self._shared.get(number)
            if not number or not _is_mutable(value):
                return value
            if old and type(old.value) is type(value):
                if _encoded(value) != _encoded(old.value):
                    if not self.may_change(number, old.value):
                        self._shared[number] = _shared(value, _image(value))
                        return value  # from now on, the other end's is shared with a copy
                    overwrite(old.value, value)
                value = old.value
            shared = _shared(value, _image(value))
        self._remember(number, shared, inner)
        self._just_used.add(number)
        return shared.value

    def _pack(self, value: Any, depth: int = 0) -> Packed:
        if not _is_mutable(value):
            return 0, wrap(value, self._lend, depth, self._wrap_inner)
        number = next((n for n, one in self._shared.items() if one.value is value), 0)
        if number and _matches(value, self._shared[number].image):
            self._remember(number, self._shared[number], bool(depth))
            return (number,)
        try:
            shared = _shared(value, _image_if_small(value))
            if len(shared.image[0]) > _SURELY_FITS_BYTES:
                _encoded(value)
            form = wrap(value, self._lend, depth, self._wrap_inner)
        except WireError:  # an item crosses with what holds it, or else that stays where it is too
            return 0, wrap(value, self._lend, depth) if depth else self._lend(value)
        if self._of_tests and type(value) is np.ndarray and not value.flags.writeable:
            form = "read-only", form  # a test's way to see that an answer leaves it alone
        self._remember(number := number or next(self._numbers), shared, bool(depth))
        return number, form

    def _wrap_inner(self, value: Any, lend: Any, depth: int) -> Any:
        """The first few are shared too: the arrays in a tuple, or the rows of `[row] * 3`."""
        if (
            self._inner_left
            and depth < _INNER_DEPTH
            and (type(value) is tuple or _is_mutable(value))
        ):
            self._inner_left -= 1
            return "shared", *self._pack(value, depth + 1)
        return wrap(value, lend, depth)

    def _unwrap_other(self, word: str, *parts: Any) -> Any:
        if word == "read-only":
            value = unwrap(parts[0], self._unwrap_other)
            np.ndarray.setflags(value, write=False)
            return value
        return self.unpack(parts, inner=True) if word == "shared" else self._borrow(word, *parts)

    def _remember(self, number: int, shared: _Shared, inner: bool) -> None:
        """An item does not take the place of a value that crossed in its own right."""
        if not inner:
            self._shared.pop(number, None)
        elif number not in self._shared:
            self._shared = {number: shared, **self._shared}
        self._shared[number] = shared


def overwrite(target: Any, content: Any) -> None:
    if isinstance(target, np.ndarray):
        writeable = target.flags.writeable
        if target.size == content.size and (writeable or not content.flags.writeable):
            target.flags.writeable = True  # one that is read-only may be a view of one that is not
            if target.shape != content.shape:
                target.shape = content.shape
            target[...] = content
            target.flags.writeable = writeable
    elif isinstance(target, array | bytearray):
        target[:] = content
    elif isinstance(target, list | deque):
        target.clear()
        target.extend(content)
    elif isinstance(target, dict | set):
        target.clear()
        target.update(content)
    else:  # pandas has no public way to replace a whole frame in place
        target.__setstate__(content.__getstate__())


def snapshot(value: Any) -> Any:
    """What `overwrite` needs to undo itself."""
    return value.copy() if _is_frame(value) else copy.copy(value)


def _is_mutable(value: Any) -> bool:
    kind = type(value)
    if _is_frame(value):
        return kind.__name__ in ("DataFrame", "Series")
    standard = kind.__module__ in ("builtins", "collections")
    holds_items = standard and issubclass(kind, list | dict | set | deque)
    return holds_items or kind in (np.ndarray, array, bytearray)


def _image_if_small(value: Any) -> list[Any]:
    too_many = _is_frame(value) and value.size > _MOST_CELLS
    if too_many or sum(map(len, image := _image(value))) > _MOST_BYTES:
        raise WireError
    return image


def _shared(value: Any, image: list[Any]) -> _Shared:
    size = max(sum(map(len, image)), _LEAST_COST * (4 if _is_frame(value) else 1))
    return _Shared(value, [*map(bytes, image)], size)


def _is_frame(value: Any) -> bool:
    return str(type(value).__module__).startswith("pandas")


def _encoded(value: Any) -> bytes:
    return values.encode(wrap(value, id), id)


def _matches(value: Any, before: list[bytes]) -> bool:
    now = _image(value)
    # `startswith` takes a view of an array, and so needs no copy of it.
    return [*map(len, now)] == [*map(len, before)] and all(map(bytes.startswith, before, now))


def _image(value: Any) -> list[Any]:
    """Bytes that change if the value does. This is far quicker than encoding it."""
    if type(value) is np.ndarray and value.nbytes < _WATCHED_BYTES and not value.dtype.hasobject:
        return [f"{value.shape}{value.dtype.str}".encode(), value.tobytes()]
    file, arrays = io.BytesIO(), list[pickle.PickleBuffer]()
    try:
        _Imager(file, 5, buffer_callback=arrays.append).dump(value)
    except Exception:  # it is nested too deeply, or holds something that a library will not pickle
        return [os.urandom(8)]  # so it always seems to have changed
    return [file.getvalue(), *(one.raw() for one in arrays)]


class _Imager(pickle.Pickler):
    """What it writes is only ever compared, and never loaded."""

    def reducer_override(self, item: Any) -> Any:
        kind = type(item)
        is_data = str(kind.__module__).partition(".")[0] in _DATA_LIBRARIES and not callable(item)
        if is_data or item is int or kind in (complex, slice, range):
            return NotImplemented
        return int, (id(item),)
