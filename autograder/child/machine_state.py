"""A fingerprint of all that some of a student's code can read. If in doubt, there is none."""

import builtins
import dis
import hashlib
import pickle
from collections.abc import Collection
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.child.bytecode import with_inner
from autograder.child.loader.plan import Plan

_MOST_BYTES = 1 << 18
_STEADY_MODULES = ("math", "numpy", "numpy.linalg")
#: With these, code can read something that is in no variable.
_OUTSIDE = """
    random spawn rand randn id hash input open eval exec globals locals vars dir getattr breakpoint
    empty empty_like ndarray base ctypes data datetime64 array_repr load loadtxt genfromtxt fromfile
    fromregex memmap lib core ma testing matlib ctypeslib os sys time get_ipython seterr
"""
_OUTSIDE_NAMES = frozenset(_OUTSIDE.split())
_OF_EVERY_CLASS = ("__dict__", "__weakref__", "__annotations__")
_IMPORT = dis.opmap["IMPORT_NAME"]


class Unknowable(Exception):
    pass


def fingerprint(plan: Plan, code: CodeType, scope: dict[str, Any], variables: object) -> bytes:
    """Raises Unknowable, or another exception, if `code` could depend on anything else."""
    digest = _Digest()
    _Walker(digest, plan).dump((variables, _globals_read(code, scope)))
    return digest.hash.digest()


def _globals_read(code: CodeType, scope: dict[str, Any]) -> list[tuple[str, object]]:
    names: set[str] = set()
    for inner in with_inner([code]):
        names.update(inner.co_names)
        if _IMPORT in inner.co_code[::2]:
            raise Unknowable
    if names & _OUTSIDE_NAMES or any(n.startswith("__") and n != "__init__" for n in names):
        raise Unknowable
    return [(name, scope[name]) for name in sorted(names & scope.keys())]


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._size = 0

    def write(self, data: Any) -> None:
        self._size += len(data)
        if self._size > _MOST_BYTES:
            raise Unknowable
        self.hash.update(data)


class _Walker(pickle.Pickler):
    """pickle walks the built-in values, and notes which are the same object. Nothing is loaded."""

    def __init__(self, digest: _Digest, plan: Plan) -> None:
        super().__init__(digest, 4)
        self._files: Collection[str] = plan.texts
        self._modules: Collection[str] = plan.modules

    def reducer_override(self, value: Any) -> Any:
        return NotImplemented if value is str else (str, (), [self._contents(value)])

    def _contents(self, value: Any) -> object:
        kind = type(value)
        if kind is np.ndarray or (isinstance(value, np.generic) and kind.__module__ == "numpy"):
            if value.dtype.hasobject or value.nbytes > _MOST_BYTES:
                raise Unknowable
            layout = value.dtype.str, value.shape, value.strides, value.base is None
            return kind.__name__, repr(layout), value.tobytes()
        if kind in (complex, range, slice):
            return repr(value)
        if kind is np.random.Generator:
            return value.bit_generator.state
        if kind is FunctionType and value.__code__.co_filename in self._files:
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            own = value.__defaults__, value.__kwdefaults__, vars(value), cells
            return id(value.__code__), own, _globals_read(value.__code__, value.__globals__)
        if kind in (staticmethod, classmethod):
            return value.__func__
        if kind is type and value.__module__ in self._modules:
            members = [pair for pair in vars(value).items() if pair[0] not in _OF_EVERY_CLASS]
            if any(b is not object and b.__module__ not in self._modules for b in value.__mro__):
                raise Unknowable
            return id(value), value.__bases__, members
        if kind.__module__ in self._modules:
            return kind, vars(value)
        if _is_steady(value):
            return id(value)
        raise Unknowable


def _is_steady(value: Any) -> bool:
    """Whether it is a library's, and gives the same for the same arguments."""
    name = getattr(value, "__name__", None)
    if type(value) is ModuleType:
        return name in _STEADY_MODULES
    if not (callable(value) and type(name) is str) or name in _OUTSIDE_NAMES:
        return False
    in_library = getattr(value, "__module__", None) in _STEADY_MODULES
    is_own = type(value) is not np.vectorize and "vectorized" not in name
    return (in_library and is_own) or vars(builtins).get(name) is value
