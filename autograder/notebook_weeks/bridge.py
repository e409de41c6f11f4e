"""A connection to a running notebook, over which objects seem to be shared."""

import ast
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any, NoReturn

import msgspec
import numpy as np
import pytest

from autograder.authoring.comparison import Mismatch
from autograder.child.notebook import names
from autograder.child.notebook.formats import Fall
from autograder.notebook_weeks.errors import rebuilt
from autograder.notebook_weeks.file_guard import FileGuard, guarded_by
from autograder.notebook_weeks.proxies import Origin, Proxy
from autograder.sandbox.connection import Connection, Link
from autograder.sandbox.stream import StreamLink
from autograder.wire import WireError, protocol
from autograder.wire.notebook.exact import unwrap, wrap
from autograder.wire.notebook.shared_objects import SharedObjects, overwrite, snapshot
from autograder.wire.tree import SCALARS

_MUTATION = "changing an argument"
#: With no reference to show that a test means them for an object, these could settle a verdict.
_NEVER_ASSUMED = (".equals", ".all", ".any", ".compare")
_UNCHANGING = (Proxy, bool, int, float, str)
_GENERATORS: dict[str, Any] = {
    "numpy": (np.random, np.random.get_state),
    "random": (random, random.getstate),
}


class Bridge(Connection):
    def __init__(self, link: Link, folder: Path) -> None:
        super().__init__(link)
        self.folder = folder  # where the tests find the week's files
        self.scope: Any = None  # the globals that test cells share
        self.cells_run: list[str] = []  # the test cells that have run there
        self.secrets: dict[str, Path] = {}  # the files that only tests may read
        self.untried = False  # whether the week lacks a solution
        self.moved_inside = ""  # why every test of this exercise runs in the notebook
        self.forgeable = ""  # why one of them did
        self.attention = ""  # what one of them did that staff should know of
        self.hidden_lines: set[tuple[str, int]] = set()
        self.points = 0.0  # of the exercise that is being tested
        self.listening = False  # whether a test may be reading what the answer prints
        self.unlike_the_solution = ""  # a kind of object that only this answer gave
        self.last_called = ""
        #: What the reference needed in this exercise's tests, beyond giving data. None if unknown.
        self.allowed: set[str] | None = None
        self.needed: set[str] = set()
        self.rehearsing = False  # whether this is the reference
        #: In one process, there is nothing to protect.
        self.guard = FileGuard(folder, self._may_open) if isinstance(link, StreamLink) else None
        self._shared = SharedObjects(1, self._lend, self._borrow)
        self._shared.may_change = self._may_change
        self._proxies: dict[int, Proxy] = {}
        self._functions: dict[int, tuple[Any, ...]] = {}
        self._read: dict[str, Any] = {}
        self._streams: dict[str, bytes] = {}  # the generators that are shared, as last sent
        self._undo: list[tuple[Any, Any]] = []
        self._ignoring_changes = False

    def allow(self, seconds: float) -> None:
        """Start a cell or an exercise, with a fresh share of each limit."""
        self.last_called = self.forgeable = self.attention = self.unlike_the_solution = ""
        self._streams = {}
        self._forget()
        if isinstance(self.link, StreamLink):
            self.link.slept = 0.0
        self.request(protocol.ALLOW, seconds)

    def exchange(self, message: bytes) -> bytes:
        with guarded_by(None):  # the link looks after the child's own files
            return super().exchange(message)

    def borrow(self, number: int, name: str, summary: str) -> Proxy:
        """Every object of the child's is one, even inside an array."""
        return self._proxies.setdefault(number, Proxy(Origin(self, number)))

    def number_of_borrowed(self, value: object) -> int | None:
        return value.__origin__.number if type(value) is Proxy else None

    def permits(self, habit: str) -> bool:
        self.needed.add(habit)
        if self.allowed is None:  # in one process, there is nothing to protect
            trusted = self.rehearsing or not isinstance(self.link, StreamLink)
            return trusted or habit not in _NEVER_ASSUMED
        return habit in self.allowed

    def refuse(self, message: str) -> NoReturn:
        """Fail the test, even if it catches this."""
        self.broken_check = self.broken_check or Mismatch(message)
        self.attention = "could not use an object that the answer gave. Staff can check it"
        if self.untried:
            self.attention = "could not use this answer, and has not been tried on a solution"
        raise Mismatch(message)

    def read(self, name: str) -> Any:
        if name not in self._read:
            self._read[name] = self.touch("get", (name,))
        return self._read[name]

    def run_inside(self, kind: str, text: str, offset: int) -> tuple[Any, ...]:
        """The child gets the test, the secret files that it names, and earlier tests' imports."""
        named = {n: path.read_bytes() for n, path in self.secrets.items() if path.stem in text}
        self.link.provide(named)
        earlier = (s for cell in self.cells_run for s in names.parse_cell(cell).statements)
        imports = "\n".join(map(ast.unparse, names.imports_in(earlier)))
        self.cells_run = []
        modules = {name: code for name, code in named.items() if name.endswith(".py")}
        reply = self.touch("test", (kind, text, offset, imports, modules))
        try:
            shape = tuple[float | None, str, Fall | None, Any]
            earned, printed, fall, raised = msgspec.convert(reply, shape)
            return earned, printed, fall, raised and rebuilt(*raised)
        except Exception as fault:
            raise self._garbled(fault) from None

    def touch(self, action: str, args: tuple[Any, ...], kwargs: Any = None) -> Any:
        shared, kwargs = self._shared, kwargs or {}
        if action != "get":  # data may change in place, but the child tells of a name's new meaning
            self._read = {k: v for k, v in self._read.items() if type(v) in _UNCHANGING}
        if action == "call":
            self.last_called = args[0].__origin__.name
        streams = self._new_streams() if action == "call" else {}
        items, remembered = [*args, *kwargs.values()], shared.latest()
        try:
            given = shared.pack(items), len(items), [*kwargs]
            reply = self.request(
                protocol.TOUCH, action, *given, remembered, streams, self.listening
            )
        except Exception as problem:
            self._forget()  # there is no telling what the child has seen
            if isinstance(problem, WireError):
                self.refuse(f"The test cannot pass on {problem}.")
            raise
        self.log.clear()
        self._traffic = 0  # a test may read one large frame many times, and none of it is kept
        try:
            raised, packed, printed, rebound = reply
            value, *_ = map(shared.unpack, packed)
            for name in rebound:
                self._read.pop(name, None)
            if self.listening:
                sys.stdout.write(str.__str__(printed))
            error = raised and rebuilt(*raised)
        except Exception as fault:
            raise self._garbled(fault) from None
        if error and action == "next" and raised[0][0] == "builtins:StopIteration":
            raise StopIteration
        if error:
            raise error
        return value

    @contextmanager
    def watching_arguments(self, ignore_changes: bool) -> Iterator[list[Any]]:
        """Gives the test's own values that the answer changed, where the reference changed none.

        They are put back at the end, so that no later test pays for it.
        """
        self._undo, self._ignoring_changes = [], ignore_changes
        try:
            yield self._undo
        finally:
            for value, content in reversed(self._undo):
                overwrite(value, content)
            if self._undo:
                self._forget()

    def share_streams(self, *libraries: str) -> None:
        """The next call gets these global generators, or else both, as they then stand."""
        self._streams |= dict.fromkeys(libraries or _GENERATORS, b"")

    @contextmanager
    def watching_seeds(self) -> Iterator[None]:
        """A test that seeds a global generator seeds the notebook's, even with one seed twice."""

        def watched(library: str, real: Callable[..., None]) -> Callable[..., None]:
            def seed(*args: Any, **kwargs: Any) -> None:
                real(*args, **kwargs)
                self.share_streams(library)

            return seed

        with pytest.MonkeyPatch.context() as patch:
            for library, (module, _) in _GENERATORS.items():
                patch.setattr(module, "seed", watched(library, module.seed))
            yield

    def _forget(self) -> None:
        self._read.clear()
        self._shared.forget()

    def _new_streams(self) -> dict[str, Any]:
        """The shared generators that the test has seeded or used. They never come back."""
        new = {}
        for library, before in self._streams.items():
            state = _GENERATORS[library][1]()
            if (now := pickle.dumps(state)) != before:
                self._streams[library], new[library] = now, state
        return new

    def _may_change(self, number: int, value: Any) -> bool:
        if number < 0 or self.permits(_MUTATION):
            return True
        if not self._ignoring_changes and not any(value is saved for saved, _ in self._undo):
            self._undo.append((value, snapshot(value)))
        return not self._ignoring_changes

    def _may_open(self, habit: str, as_named: str) -> bool:
        """Only what the test also opens for the solution."""
        if self.permits(habit) and (self.rehearsing or self.allowed is not None):
            return True
        self._note_refusal(as_named)
        return False

    def _lend(self, value: Any) -> Any:
        if type(value) is Proxy:
            return "object", value
        if isinstance(value, np.random.Generator):  # its state comes back with the reply
            return value
        if not callable(value):
            self.refuse(
                f"The test passes an object of its own ({type(value).__name__}) to the notebook. "
                "Only functions, and data of up to 20 MB, can cross."
            )

        def relay(args: Any, kwargs: Any) -> Any:
            self._read.clear()
            with guarded_by(self.guard):
                result = value(*unwrap(args, self._borrow), **unwrap(kwargs, self._borrow))
            return wrap(result, self._lend)

        vars(relay)["original"] = value
        if id(value) not in self._functions:
            name = getattr(value, "__name__", "function")
            self._functions[id(value)] = "function", relay, name, _parameters(value)
        return self._functions[id(value)]

    def _borrow(self, word: str, item: Any, *details: Any) -> Any:
        if word == "function":
            return vars(item).get("original", item) if type(item) is FunctionType else None
        if word == "masked":  # or masking every entry would pass most comparisons
            self.unlike_the_solution = "masked array"
            return item
        if type(item) is not Proxy:
            raise WireError("a malformed message")
        origin = item.__origin__
        name, identity, container, kind = details
        if kind and not self.permits(f"giving {kind[:60]}"):
            self.unlike_the_solution = f"object of type {kind[:60]}"
        origin.name = name[:60] if type(name) is str and name.isidentifier() else ""
        origin.identity, origin.container = str.__str__(identity), container is True
        return item


def _parameters(function: Callable[..., Any]) -> list[tuple[Any, ...]] | None:
    """Each one's name, kind and any default, for an answer that asks for the signature."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError):
        return None
    found: list[tuple[Any, ...]] = []
    for one in parameters:
        default = one.default if type(one.default) in SCALARS else None
        found.append((one.name, int(one.kind), *[default] * (one.default is not one.empty)))
    return found
