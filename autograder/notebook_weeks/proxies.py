"""A student's object, as a test that expects to share its process sees it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn, Protocol

import numpy as np

_FORWARDED = (
    "setattr delattr getitem setitem delitem len iter next reversed str repr format dir fspath"
)
_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor"
_ON_CONTENT = "lt le gt ge float int index round abs neg"
_LARGE = "a very large array"
_PLAIN_TYPES = (np.ndarray, list, dict, set, str, float)
_DESCRIPTIVE = ("__doc__", "__name__", "__qualname__", "__module__", "__dict__", "__bases__")


class Remote(Protocol):
    """The way to the object itself: see `bridge`."""

    rehearsing: bool

    def permits(self, habit: str) -> bool: ...
    def refuse(self, message: str) -> NoReturn: ...
    def touch(self, action: str, args: tuple[Any, ...], kwargs: Any = None) -> Any: ...


@dataclass
class Origin:
    """Where an object lies, and what the child said of it."""

    bridge: Remote
    number: int
    name: str = ""
    identity: str = ""  # "module:name", for a class
    container: bool = False  # a subclass of list, tuple, set or dict


class Proxy:
    """It can be called, read, indexed and iterated over. Its own methods never settle an
    equality, an order, a truth value or a number."""

    __slots__ = ("__origin__",)
    __origin__: Origin

    def __init__(self, origin: Origin) -> None:
        object.__setattr__(self, "__origin__", origin)

    def __getattribute__(self, name: str) -> Any:
        if name in _DESCRIPTIVE:
            return _touch("getattr", self, name)
        as_array = name == "__array__" and not self.__origin__.container
        # numpy cannot read a sparse matrix, so a test that gives it one wants an array.
        if as_array and not _is_sparse(self) and (content := _data_in(self)) is not None:
            return partial(np.asarray, content)
        if name.startswith("__") and name.endswith("__"):
            return object.__getattribute__(self, name)
        # A look-alike must not get to answer `result.equals(expected)`.
        if not self.__origin__.bridge.permits(f".{name}") and _belongs_to_data(name):
            return getattr(_content(self), name)
        return _touch("getattr", self, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__origin__.bridge.touch("call", (self, *args), kwargs)

    def __eq__(self, other: object) -> Any:
        if self is other or other is None:
            return self is other
        if self.__origin__.identity and isinstance(other, type):
            return self.__origin__.identity == identity_of(other)
        by_identity = self.__origin__.bridge.permits("==") and _has_only_defaults(self, "__eq__")
        if self.__origin__.identity or by_identity:
            return False
        return _content(self) == other

    def __bool__(self) -> bool:
        return _has_only_defaults(self, "__bool__", "__len__") or bool(_content(self))

    def __contains__(self, item: object) -> bool:
        if not self.__origin__.container and _touch("defines", self, "__contains__") is False:
            return item in list(iter(self))
        return item in _content(self)

    def __ne__(self, other: object) -> Any:
        equal = self == other
        return not equal if isinstance(equal, bool) else ~equal

    __hash__ = object.__hash__


def type_of(value: Any) -> Any:
    return _touch("type", value) if type(value) is Proxy else type(value)


def is_callable(value: Any) -> bool:
    return _touch("callable", value) is True if type(value) is Proxy else callable(value)


def is_instance(value: Any, kinds: Any) -> bool:
    if isinstance(kinds, tuple):
        return any(is_instance(value, kind) for kind in kinds)
    if type(value) is not Proxy and type(kinds) is not Proxy:
        return isinstance(value, kinds)
    if kinds is np.ndarray and not value.__origin__.bridge.permits(_LARGE):
        return isinstance(_data_in(value, as_it_is=True), np.ndarray)
    return is_subclass(type_of(value), kinds)


def is_subclass(kind: Any, parents: Any) -> bool:
    if isinstance(parents, tuple):
        return any(is_subclass(kind, parent) for parent in parents)
    if type(kind) is not Proxy:
        if type(parents) is Proxy:  # a named tuple of the student's arrives as one of ours
            return hasattr(kind, "_fields") and kind.__name__ == parents.__origin__.name
        return issubclass(kind, parents)
    if type(parents) is Proxy:
        return _touch("descends from", kind, parents) is True
    if issubclass(parents, int | float | str | np.generic):  # these would have crossed as data
        return False
    if parents is np.ndarray and not kind.__origin__.bridge.permits(_LARGE):
        return False
    return _touch("descends from", kind, identity_of(parents)) is True


def identity_of(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _touch(action: str, proxy: Proxy, *args: Any) -> Any:
    return proxy.__origin__.bridge.touch(action, (proxy, *args))


def _refuse(proxy: Proxy) -> NoReturn:
    proxy.__origin__.bridge.refuse(
        "Your answer gave an object of its own where the test needs plain data, such as a "
        "number, a list or an array."
    )


def _content(proxy: Proxy) -> Any:
    content = _data_in(proxy)
    return _refuse(proxy) if content is None else content


def _data_in(proxy: Proxy, as_it_is: bool = False) -> Any:
    """What a subclass of list or a very large array holds, or the numbers in a tensor or the like.

    Tests whose own solution gives a tensor may rely on more than its numbers, so it gets none.
    """
    match _touch("content", proxy):
        case content, converted if not callable(content):
            if not (converted and (as_it_is or proxy.__origin__.bridge.rehearsing)):
                return content
    return None


def _has_only_defaults(proxy: Proxy, *methods: str) -> bool:
    """Then Python's own rule gives the answer, and none of the object's code has a say."""
    if proxy.__origin__.container:
        return False
    return all(_touch("defines", proxy, method) is False for method in methods)


def _is_sparse(proxy: Proxy) -> bool:
    return _touch("defines", proxy, "tocsr") is True


def _belongs_to_data(name: str) -> bool:
    pandas = sys.modules.get("pandas")
    kinds = (*_PLAIN_TYPES, *((pandas.DataFrame, pandas.Series) if pandas else ()))
    return name == "equals" or any(hasattr(kind, name) for kind in kinds)


def _forwarded(action: str) -> Callable[..., Any]:
    return lambda proxy, *args: _touch(action, proxy, *args)


def _on_content(method: str) -> Callable[..., Any]:
    """`abs(answer - expected) < 1e-6` must not be the answer's to decide."""

    def apply(proxy: Proxy, *others: Any) -> Any:
        function = getattr(_content(proxy), method, None)
        return function(*others) if function else NotImplemented if others else _refuse(proxy)

    return apply


for _name in _FORWARDED.split():
    setattr(Proxy, f"__{_name}__", _forwarded(_name))
for _name in _ON_CONTENT.split():
    setattr(Proxy, f"__{_name}__", _on_content(f"__{_name}__"))
for _name in (f"__{side}{one}__" for side in ("", "r") for one in _ARITHMETIC.split()):
    setattr(Proxy, _name, _on_content(_name))
