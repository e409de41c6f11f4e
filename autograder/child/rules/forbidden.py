"""Tell a forbidden function by what it is, and not by what the answer calls it."""

import builtins
import functools
import sys
from collections.abc import Iterator, Sequence
from types import BuiltinMethodType, MethodType, MethodWrapperType, ModuleType
from typing import Any

import numpy as np

_BOUND = (BuiltinMethodType, MethodType, MethodWrapperType)


class Forbidden:
    """A name is a function, a class, a method, or a module with all that is in it."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._modules_seen = 0
        self._by_id: dict[int, tuple[str, object]] = {}
        self._classes: dict[type, str] = {}
        self._modules: list[str] = []

    def name_of(self, value: Any) -> str:
        """The name that forbids it, or ""."""
        if len(sys.modules) != self._modules_seen:  # nothing is imported just to be forbidden
            self._look_up()
        if found := self._by_id.get(id(value)):
            return found[0]
        kind = type(value)
        if kind is functools.partial:
            return self.name_of(value.func)
        if kind in _BOUND and not isinstance(owner := value.__self__, ModuleType | None):
            plain = getattr(value, "__func__", None) or getattr(type(owner), value.__name__, None)
            # `np.add.reduce` uses `np.add`, and `model.fit` uses the model's class.
            if found := self._by_id.get(id(plain)) or self._by_id.get(id(owner)):
                return found[0]
            kind = type(owner)
        for forbidden, name in self._classes.items():
            if forbidden in (value if isinstance(value, type) else kind).__mro__:
                return name
        home = f"{getattr(value, '__module__', '')}." if self._modules else ""
        return next((name for name in self._modules if home.startswith(f"{name}.")), "")

    def _look_up(self) -> None:
        self._modules_seen, self._modules = len(sys.modules), []
        for name in self._names:
            value = _loaded(name)
            if isinstance(value, ModuleType):
                self._modules.append(name)
            elif isinstance(value, type) and value.__module__ != "builtins":
                self._classes[value] = name
            for one in _contents(name) if isinstance(value, ModuleType) else [value]:
                inner = getattr(one, "__func__", None) or getattr(one, "__wrapped__", None)
                self._by_id.update({id(f): (name, f) for f in (one, inner) if f is not None})


def _loaded(name: str) -> Any:
    first, *rest = name.split(".")
    value = vars(builtins).get(first) or sys.modules.get(first)
    for part in rest:
        is_module = isinstance(value, ModuleType)
        value = vars(value).get(part) if is_module else getattr(value, part, None)
    return value


def _contents(package: str) -> Iterator[object]:
    """What was written in C may not know its module. What it took from others is not its own."""
    top = package.partition(".")[0]
    for name, module in list(sys.modules.items()):
        if f"{name}.".startswith(f"{package}.") and "._" not in name:
            for key in getattr(module, "__dict__", {}).get("__all__", ()):
                value = vars(module).get(key)
                home = str(getattr(value, "__module__", None) or top).partition(".")[0]
                is_numpys = package != "numpy" and value is vars(np).get(key)
                if callable(value) and home.lstrip("_") == top and not is_numpys:
                    yield value
