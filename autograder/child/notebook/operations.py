"""Do to the notebook what a test outside does to its stand-ins, or run a whole test here."""

import ast
import contextlib
import inspect
import io
import math
import numbers
import operator
import os
import random
import reprlib
import sys
import warnings
from collections import UserList
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograder.child.clock import TimeUp
from autograder.child.notebook import names
from autograder.child.notebook.formats import CaseRunner
from autograder.child.notebook.program import NotebookProgram
from autograder.wire import encodable
from autograder.wire.notebook.exact import is_data, unwrap, wrap
from autograder.wire.notebook.shared_objects import SharedObjects
from autograder.wire.sparse import is_sparse
from autograder.wire.tensors import is_tensor, tensor_values

MAX_PRINTED_CHARACTERS = 200_000
_MOST_DENSE_CELLS = 20_000_000
_TEST = "the test"
_CONTAINERS: tuple[Any, ...] = (list, tuple, set, dict)


class _Lent:
    """Crosses as a handle, even if the wire format would have flattened what is inside."""

    def __init__(self, value: object) -> None:
        self.value = value


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_PRINTED_CHARACTERS - self.tell(), 0)])
        return len(text)


class Operations:
    def __init__(
        self,
        program: NotebookProgram,
        report: Callable[[BaseException], tuple[str, ...]],
        lets_through: Callable[[BaseException], bool],
    ) -> None:
        self.shared = SharedObjects(-1, self._lend, self._borrow)
        self._program = program
        self._report = report
        self._lets_through = lets_through
        self._lent: dict[int, _Lent] = {}
        self._borrowed: dict[int, Callable[..., Any]] = {}
        self._read: dict[str, Any] = {}
        self._actions: dict[str, Callable[..., Any]] = {
            **{f.__name__: f for f in (getattr, setattr, delattr, len, iter, next, str, repr)},
            **{f.__name__: f for f in (type, callable, dir, reversed, format)},
            **{f.__name__: f for f in (operator.getitem, operator.setitem, operator.delitem)},
            "get": self._get,
            "set": program.namespace.__setitem__,
            "delete": program.namespace.__delitem__,
            "names": lambda: list(program.namespace),
            "nothing": lambda: None,
            "call": lambda function, /, *args, **kwargs: function(*args, **kwargs),
            "test": self._test,
            "descends from": _descends_from,
            "content": _content,
            "fspath": os.fspath,
            "defines": lambda value, name: any(name in vars(k) for k in type(value).__mro__[:-1]),
        }

    def touch(
        self, action: str, packed: Any, count: int, keywords: Any, *rest: Any
    ) -> tuple[Any, ...]:
        """The first `count` of `packed` are the arguments, of which the last have `keywords`.

        Returns any exception, the value and what else has changed, what was printed, and the names
        that no longer mean what the test was told.
        """
        remembered, streams, listen = rest
        shared, printed = self.shared, _Printed()
        shared.forget(but_for=remembered)
        args = [*map(shared.unpack, packed)][:count]
        named = {name: args.pop(index - len(keywords)) for index, name in enumerate(keywords)}
        for library, state in streams.items():
            (random.setstate if library == "random" else np.random.set_state)(state)
        error = value = None
        try:
            with contextlib.redirect_stdout(printed if listen else sys.stdout):
                value = self._actions[action](*args, **named)
        except BaseException as raised:
            error = self._described(raised)
        namespace = self._program.namespace
        rebound = [name for name, was in self._read.items() if namespace.get(name, self) is not was]
        for name in rebound:
            del self._read[name]
        return error, shared.pack([value]), encodable(printed.getvalue()), rebound

    def _get(self, name: str) -> Any:
        value = self._read[name] = self._program.get(name)
        return value

    def _described(self, error: BaseException) -> tuple[Any, ...]:
        if isinstance(error, TimeUp) or self._lets_through(error):
            raise error
        return _ancestry(type(error)), _words(error), *self._report(error)

    def _test(self, kind: str, text: str, offset: int, imports: str, modules: Any) -> Any:
        """As the test's own tool would: the points, the output, any fall and the answer's error."""
        program, notebook = self._program, self._program.namespace
        program.files |= modules
        exec(compile(ast.Module(names.quiet_imports(imports), []), _TEST, "exec"), notebook)
        runner = CaseRunner(
            text, _TEST, offset, notebook if kind == "cell" else {**notebook}, reprlib.repr
        )
        real = sys.modules["builtins"]
        if "builtins" in text:  # `patch("builtins.input")` must reach the notebook's own
            sys.modules["builtins"] = module = type("builtins", (), {})()
            module.__dict__ = notebook["__builtins__"]
        try:
            with warnings.catch_warnings(record=True):
                warnings.simplefilter("default")
                return *runner.run(kind, notebook), None, None
        except BaseException as error:
            described, where = self._described(error), program.locate(error)
            theirs = where and where[0] not in modules
            return None, "", tuple(runner.fall(error)), described if theirs else None
        finally:
            sys.modules["builtins"] = real

    def _lend(self, value: Any) -> tuple[Any, ...]:
        if any(value is function for function in self._borrowed.values()):
            return "function", value.lent
        lent = self._lent.setdefault(id(value), _Lent(value))
        name = getattr(value, "__name__", "") if callable(value) else ""
        identity = _ancestry(value)[0] if isinstance(value, type) else ""
        container = isinstance(value, _CONTAINERS)
        kind = "" if callable(value) else type(value).__name__
        return "object", lent, name if type(name) is str else "", identity, container, kind

    def _borrow(self, word: str, item: Any, name: str = "", parameters: Any = None) -> Any:
        if word == "object":
            return item.value if type(item) is _Lent else item
        if word == "masked":
            return np.ma.masked_invalid(item)
        if item.number in self._borrowed:
            return self._borrowed[item.number]

        def function(*args: Any, **kwargs: Any) -> Any:
            return unwrap(item(wrap(args, self._lend), wrap(kwargs, self._lend)), self._borrow)

        vars(function)["lent"] = item
        function.__name__ = function.__qualname__ = name
        if parameters is not None:
            vars(function)["__signature__"] = inspect.Signature(
                [
                    inspect.Parameter(key, kind, default=[*default, inspect.Parameter.empty][0])
                    for key, kind, *default in parameters
                ]
            )
        return self._borrowed.setdefault(item.number, function)


def _ancestry(kind: type) -> list[str]:
    return [f"{base.__module__}:{base.__qualname__}" for base in kind.__mro__][:20]


def _words(error: BaseException) -> str:
    with contextlib.suppress(Exception):
        return encodable(str(error)[:5_000])
    return ""


def _descends_from(kind: type, parent: Any) -> bool:
    """`parent` is a class, or the name of a library's."""
    if isinstance(parent, str):
        module, _, name = parent.partition(":")
        if parent in _ancestry(kind):
            return True
        parent = getattr(sys.modules.get(module), name, ())
    return issubclass(kind, parent)


def _content(value: Any) -> tuple[Any, bool]:
    """The plain data that it holds, if any; and whether that is of another kind than it is."""
    if base := next((kind for kind in _CONTAINERS if isinstance(value, kind)), None):
        items = dict.items(value) if base is dict else base.__iter__(value)
        return base(items), False
    if isinstance(value, Mapping | UserList):
        return dict(value) if isinstance(value, Mapping) else list(value), True
    if is_tensor(value):
        return tensor_values(value)[()], True
    if isinstance(value, numbers.Number):  # sympy's, for one
        number: Any = value
        return int(number) if isinstance(value, numbers.Integral) else float(number), True
    if is_sparse(value) and math.prod(value.shape) <= _MOST_DENSE_CELLS:
        return value.toarray(), True
    offers = hasattr(type(value), "__array__") or hasattr(type(value), "__array_interface__")
    if offers and not is_data(value):
        return np.asarray(value), True
    return value, False  # in a tuple, even a very large array crosses
