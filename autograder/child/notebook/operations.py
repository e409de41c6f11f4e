"""Do to the notebook's names and objects what a test does to its stand-ins for them."""

import contextlib
import io
import operator
import sys
from collections.abc import Callable
from typing import Any

from autograder.child.clock import TimeUp
from autograder.child.notebook.program import NotebookProgram
from autograder.wire import encodable
from autograder.wire.notebook.exact import unwrap, wrap
from autograder.wire.notebook.random_state import get_streams, set_streams
from autograder.wire.notebook.shared_objects import SharedObjects

MAX_PRINTED_CHARACTERS = 200_000
_CONTAINERS = (list, tuple, set, dict)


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
        self._actions: dict[str, Callable[..., Any]] = {
            **{f.__name__: f for f in (getattr, setattr, delattr, len, iter, next, str, repr)},
            **{f.__name__: f for f in (type, callable, dir, reversed, format)},
            "get": program.get,
            "set": program.namespace.__setitem__,
            "delete": program.namespace.__delitem__,
            "names": lambda: list(program.namespace),
            "nothing": lambda: None,
            "call": lambda function, /, *args, **kwargs: function(*args, **kwargs),
            "descends from": _descends_from,
            "content": _content,
            "defines": lambda value, name: any(name in vars(k) for k in type(value).__mro__[:-1]),
        }

    def touch(
        self,
        action: str,
        args: Any,
        kwargs: Any,
        changes: Any,
        streams: Any,
        tell_streams: bool,
        listen: bool,
    ) -> tuple[Any, ...]:
        """The exception or else the value, what was printed, and what else has changed."""
        shared, printed = self.shared, _Printed()
        for packed in changes:
            shared.unpack(packed)
        if streams:
            set_streams(streams)
        error = value = None
        try:
            with contextlib.redirect_stdout(printed if listen else sys.stdout):
                function = self._actions.get(action) or getattr(operator, action)
                named = {name: shared.unpack(packed) for name, packed in kwargs.items()}
                value = function(*map(shared.unpack, args), **named)
        except BaseException as raised:
            if isinstance(raised, TimeUp) or self._lets_through(raised):
                raise
            error = _ancestry(type(raised)), _words(raised), *self._report(raised)
        changes = shared.changes()
        text = encodable(printed.getvalue())
        return error, shared.pack(value), text, changes, tell_streams and get_streams()

    def _lend(self, value: Any) -> tuple[Any, ...]:
        if any(value is function for function in self._borrowed.values()):
            return "function", value.lent
        lent = self._lent.setdefault(id(value), _Lent(value))
        is_class = isinstance(value, type)
        if is_class and issubclass(value, Exception):
            return "error class", lent, _ancestry(value)
        name = getattr(value, "__name__", "") if callable(value) else ""
        identity = _ancestry(value)[0] if is_class else ""
        container = isinstance(value, _CONTAINERS)
        return "object", lent, name if type(name) is str else "", identity, container

    def _borrow(self, word: str, item: Any) -> Any:
        if word == "object":
            return item.value if type(item) is _Lent else item

        def function(*args: Any, **kwargs: Any) -> Any:
            return unwrap(item(wrap(args, self._lend), wrap(kwargs, self._lend)), self._borrow)

        vars(function)["lent"] = item
        function.__name__ = item.__name__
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


def _content(value: Any) -> Any:
    """What a subclass of list or dict holds, without its own methods."""
    base: Any = next(kind for kind in _CONTAINERS if isinstance(value, kind))
    return dict(dict.items(value)) if base is dict else base(base.__iter__(value))
