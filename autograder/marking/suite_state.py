"""Notice tests that leave something in their own module, and put it back to run them again."""

import copy
from collections import deque
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

import numpy as np
import pytest

_PLAIN = (list, dict, set, tuple, int, float, str)


def suite_state(items: Iterable[pytest.Item]) -> list[str]:
    """Equal before and after, unless a variable of their modules has changed."""
    return [_shown(value, m.__name__) for m in _modules(items) for value in _variables(m).values()]


def saved_state(items: Iterable[pytest.Item]) -> Callable[[], None]:
    """What puts their modules' variables back as they are now. An iterator stays used."""
    saved: dict[int, tuple[Any, Any]] = {}

    def save(value: Any, home: str) -> None:
        if id(value) in saved:
            return
        inner: Iterable[object] = ()
        if isinstance(value, list | dict | set | deque | np.ndarray):
            saved[id(value)] = value, copy.copy(value)
        if isinstance(value, list | dict | tuple | deque):
            inner = value.values() if isinstance(value, dict) else value
        elif _is_own(value, home):
            saved[id(value)] = value, (variables := _variables(value))
            inner = variables.values()
        for one in inner:
            save(one, home)

    def put_back() -> None:
        for value, old in saved.values():
            _put_back(value, old)

    for module in _modules(items):
        save(module, module.__name__)
    return put_back


def _put_back(value: Any, old: Any) -> None:
    """In place, since a function's default or another variable may be the same object."""
    if isinstance(value, np.ndarray):
        if value.flags.writeable and value.shape == old.shape:
            value[...] = old
    elif isinstance(value, list | deque):
        value.clear()
        value.extend(old)
    elif isinstance(value, dict | set):
        value.clear()
        value.update(old)
    else:
        now = _variables(value)
        for name in now.keys() - old.keys():
            delattr(value, name)
        for name in (name for name in old if name not in now or now[name] is not old[name]):
            setattr(value, name, old[name])


def _modules(items: Iterable[pytest.Item]) -> list[ModuleType]:
    return [*filter(None, dict.fromkeys(getattr(item, "module", None) for item in items))]


def _variables(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if not name.startswith(("__", "@"))}


def _is_own(value: object, home: str) -> bool:
    name = "__name__" if isinstance(value, ModuleType) else "__module__"
    return getattr(value, name, None) == home and hasattr(value, "__dict__")


def _shown(value: object, home: str) -> str:
    if isinstance(value, _PLAIN) or type(value).__module__ in ("collections", "itertools", "numpy"):
        return repr(value)
    return repr(_variables(value)) if _is_own(value, home) else str(id(value))
