"""Keep a list, an array or a frame the same at both ends, as if the two shared one object."""

import copy
import itertools
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autograder.wire import WireError, values
from autograder.wire.notebook.exact import unwrap, wrap

_REMEMBERED = 32
_REMEMBERED_BYTES = 128 << 20
_MOST_BYTES = 20 << 20
_MOST_CELLS = 2_000_000
#: Besides those just used, the latest values are watched for changes, up to this many bytes.
_WATCHED_BYTES = 16_000
_LEAST_COST = 1_000


class _Snapshot(NamedTuple):
    value: Any
    fingerprint: int
    size: int


class SharedObjects:
    """One end numbers its values upwards from 1, and the other downwards from -1."""

    def __init__(self, step: int, lend: Callable[[Any], Any], borrow: Callable[..., Any]) -> None:
        #: Asked before a value is changed in place, with its number.
        self.may_change: Callable[[int, Any], bool] = lambda number, value: True
        self._numbers = itertools.count(step, step)
        self._lend = lend
        self._borrow = borrow
        self._shared: dict[int, _Snapshot] = {}  # the latest comes last
        self._just_used: set[int] = set()

    def forget(self) -> None:
        self._shared, self._just_used = {}, set()

    def pack(self, value: Any) -> tuple[int, Any]:
        number = 0
        if _is_mutable(value):
            if not (fresh := _snapshot(value)):
                return 0, self._lend(value)  # too large to copy, so it stays where it is
            known = (n for n, snapshot in self._shared.items() if snapshot.value is value)
            number = next(known, 0) or next(self._numbers)
            self._remember(number, fresh)
        return number, wrap(value, self._lend)

    def unpack(self, packed: tuple[int, Any]) -> Any:
        number, form = packed
        value = unwrap(form, self._borrow)
        if not number or not _is_mutable(value) or not (snapshot := _snapshot(value)):
            return value
        old = self._shared.get(number)
        if old and type(old.value) is type(value):
            if snapshot.fingerprint != old.fingerprint:
                if not self.may_change(number, old.value):
                    return value
                overwrite(old.value, value)
            snapshot = snapshot._replace(value=old.value)
        self._remember(number, snapshot)
        self._just_used.add(number)
        return snapshot.value

    def changes(self) -> list[tuple[int, Any]]:
        """The values that this end has changed in place since the other last saw them."""
        changed, budget = [], _WATCHED_BYTES
        for number, snapshot in reversed([*self._shared.items()]):
            if number not in self._just_used:
                budget -= snapshot.size
                if budget < 0:
                    continue
            if (now := _snapshot(snapshot.value)) and now.fingerprint != snapshot.fingerprint:
                changed.append(snapshot.value)
        self._just_used = set()
        return [self.pack(value) for value in changed]

    def _remember(self, number: int, snapshot: _Snapshot) -> None:
        self._shared.pop(number, None)
        self._shared[number] = snapshot
        sizes = [one.size for one in self._shared.values()]
        while len(sizes) > _REMEMBERED or sum(sizes[1:]) > _REMEMBERED_BYTES:
            del sizes[0]
            del self._shared[next(iter(self._shared))]


def overwrite(target: Any, content: Any) -> None:
    if isinstance(target, np.ndarray):
        if target.size == content.size and target.flags.writeable:
            if target.shape != content.shape:
                target.shape = content.shape
            target[...] = content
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
    return copy.copy(value) if isinstance(value, list | deque | dict | set) else value.copy()


def _is_mutable(value: Any) -> bool:
    kind = type(value)
    if str(kind.__module__).startswith("pandas"):
        return kind.__name__ in ("DataFrame", "Series")
    standard = kind.__module__ in ("builtins", "collections")
    return kind is np.ndarray or (standard and issubclass(kind, list | dict | set | deque))


def _snapshot(value: Any) -> _Snapshot | None:
    """None for a value that cannot cross."""
    is_frame = str(type(value).__module__).startswith("pandas")
    if is_frame and value.size > _MOST_CELLS:
        return None
    try:
        message = values.encode(wrap(value, id), id)
    except WireError:
        return None
    size = max(len(message), _LEAST_COST * (4 if is_frame else 1))
    return _Snapshot(value, hash(message), size) if size <= _MOST_BYTES else None
