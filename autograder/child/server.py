"""Answer a test's requests with the student's code."""

import contextlib
import copy
import operator
import re
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from autograder.child.clock import Clock, TimeUp
from autograder.child.loader.errors import Missing, NotLoaded, explain
from autograder.child.loader.plan import Loading, Plan
from autograder.child.loader.prepare import prepare
from autograder.child.loader.program import Program
from autograder.child.loader.whole import WholeProgram
from autograder.child.reading import slips
from autograder.child.rules.watcher import Watch
from autograder.child.scenario import place_in_scenario, run_scenario
from autograder.wire import WireError, encodable, gradients, protocol
from autograder.wire.channel import Asker
from autograder.wire.pickled import unpickle_object
from autograder.wire.references import End, set_states, states_of
from autograder.wire.sparse import is_sparse
from autograder.wire.tensors import is_tensor
from autograder.wire.tree import SCALARS

_SECONDS_TO_READ_A_HUGE_FILE = 1
_INSTALLED_PATH = re.compile(
    r"""(?:[A-Za-z]:)?[\\/][^\s'"()]*[\\/](?:site-packages|python3[\d.]*)"""
)


class _Cursor:
    """Crosses as a handle. The iterator itself would be read to its end, and it may have none."""

    def __init__(self, iterable: Any) -> None:
        self._iterator = iter(iterable)

    def __next__(self) -> Any:
        return next(self._iterator)


def _next(iterator: Any) -> tuple[Any, ...]:
    """The item, if there is one: a StopIteration that crossed could end any loop of the test's."""
    try:
        return (next(iterator),)
    except StopIteration:
        return ()


#: What a test can do to an object, besides calling it and using its attributes.
_USES: dict[str, Callable[..., Any]] = {
    "len": len,
    "iter": _Cursor,
    "next": _next,
    **{word: getattr(operator, word) for word in protocol.OPERATORS},
}


def _use(target: object, word: str, args: tuple[Any, ...]) -> object:
    return _USES[word](target, *args)


class TestFunction:
    """A function of the test's. It runs there."""

    def __init__(self, server: "Server", number: int, name: str) -> None:
        self._server = server
        self.number = number
        self.__name__ = self.__qualname__ = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return gradients.ask_for(partial(self._server.ask, protocol.CALL, self), args, kwargs)

    def __deepcopy__(self, memo: object) -> "TestFunction":
        return self


class Server(End):
    def __init__(
        self, tests: Asker, clock: Clock, cpu_seconds: float, overrides: Mapping[str, object]
    ) -> None:
        super().__init__()
        self.program: Program | None = None
        self._tests = tests
        self._clock = clock
        self._cpu_seconds = cpu_seconds
        self._overrides = overrides
        self._one_asker = threading.RLock()
        self._started = 0.0
        self._operations: dict[str, Callable[..., object]] = {
            protocol.PREPARE: self._prepare,
            protocol.LOAD: self._load,
            protocol.OPEN_NOTEBOOK: self._open_notebook,
            protocol.CALL: self._call,
            protocol.REPEAT: self._repeat,
            protocol.SCENARIO: lambda *request: run_scenario(self._program, *request),
            protocol.GET: self._get,
            protocol.SET: self._set,
            protocol.DELETE: self._delete,
            protocol.USE: _use,
            protocol.CALL_ON_STATE: self._call_method,
            protocol.WATCH: self._watch,
            protocol.READ: lambda exercise: slips(self._program, exercise),
            protocol.CPU_USED: lambda: time.process_time() - self._started,
        }

    def handle(self, request: bytes) -> bytes:
        return self.attempt(request)[0]

    def attempt(self, request: bytes) -> tuple[bytes, bool]:
        """The reply, and whether it holds a value."""
        was_running, self._clock.running = self._clock.running, True
        try:
            try:
                (operation, *arguments), generators = self.decode(request)
                del request  # a large data set must not take the answer's memory twice
                value = self._operations[operation](*arguments)
                del arguments
                reply = self.encode((protocol.RETURNED, value, states_of(generators)))
                if self._clock.expired:
                    raise TimeUp
                return reply.message, True
            finally:
                self._clock.running = was_running
        except BaseException as error:
            if self.lets_through(error):
                raise
            return self.encode(self._report(error)).message, False

    def lets_through(self, error: BaseException) -> bool:
        """Whether an exception is not the student's, and is none of our business."""
        return False

    def ask(self, *request: object) -> Any:
        with self._one_asker:
            sent = self.encode(request)
            outcome, *details = self.decode(self._tests.ask(sent.message, self.handle))[0]
        if outcome != protocol.RETURNED:
            raise protocol.exception_type(details[0])(details[1])
        set_states(sent.generators, details[1])
        return details[0]

    def borrow(self, number: int, name: str, summary: str) -> object:
        return TestFunction(self, number, name)

    def number_of_borrowed(self, value: object) -> int | None:
        return value.number if type(value) is TestFunction else None

    def unpickle(self, data: bytes, inside: list[object]) -> object:
        return unpickle_object(data, inside)

    def describe(self, value: Any) -> tuple[str, str]:
        name = getattr(value, "__name__", "")
        return name if type(name) is str else "", type(value).__name__

    @property
    def _program(self) -> Program:
        assert self.program
        return self.program

    def _prepare(self, files: dict[str, bytes], *details: Any) -> object:
        self._clock.allow(self._cpu_seconds + _SECONDS_TO_READ_A_HUGE_FILE)
        return tuple(prepare(files, *details))

    def _load(
        self,
        plan: bytes,
        name: str,
        libraries: list[str],
        substitutes: Any,
        seconds: float,
        how: tuple[Any, ...] = (),
    ) -> object:
        loading = Loading(*how)
        self.program = (WholeProgram if loading.whole else Program)(
            Plan.from_bytes(plan), libraries, substitutes, self._clock, self._overrides, loading
        )
        loaded = self.program.load(name, seconds)
        self._clock.allow(seconds)
        self._started = time.process_time()
        notes = [_without_paths(encodable(note)) for note in loaded.notes[:20]]
        return tuple(loaded._replace(notes=notes))

    def _watch(self, fields: tuple[Any, ...] | None) -> int:
        watcher = self._program.watcher
        assert watcher
        if fields:
            watch, answer = Watch(*fields), None
            with contextlib.suppress(Exception):  # the first test will meet it again
                answer = self._program.get(watch.exercise)
            watcher.start(watch, answer, lambda *about: self.ask(protocol.BROKE, *about))
        return watcher.steps

    def _open_notebook(self, opening: bytes) -> bytes:
        from autograder.child.notebook.kernel import Kernel

        kernel = Kernel(opening, self._clock, self._overrides, self._report, self.lets_through)
        self.program = kernel.program
        self._operations.update(kernel.operations)
        return kernel.contents

    def _function(self, target: Any) -> Any:
        return self._program.get(target) if type(target) is str else target

    def _call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        return gradients.compute(self._function(target), args, kwargs)

    def _repeat(self, target: Any, args: tuple[Any, ...], kwargs: Any, times: int) -> object:
        function = self._function(target)
        # Results are copied too: a function may return the same array each time, changed.
        return [
            _fresh(function(*map(_fresh, args), **{k: _fresh(v) for k, v in kwargs.items()}))
            for _ in range(times)
        ]

    def _get(self, target: Any, name: str) -> object:
        return self._program.get(name) if target is None else getattr(target, name)

    def _set(self, target: Any, name: str, value: object) -> None:
        if target is None:
            self._program.namespace[name] = value
        else:
            setattr(target, name, value)

    def _delete(self, target: Any, name: str) -> None:
        if target is None:
            self._program.get(name)
            del self._program.namespace[name]
        else:
            delattr(target, name)

    def _call_method(self, name: str, args: Any, kwargs: dict[str, Any]) -> object:
        return gradients.compute(partial(self._call_on_state, name), args, kwargs)

    def _call_on_state(self, name: str, attributes: Any, args: Any, kwargs: Any) -> object:
        """A method's value on an object with these attributes, and those that it changed."""
        owner, _, method = name.rpartition(".")
        instance = object.__new__(self._program.get(owner))
        vars(instance).update(attributes)
        before = {key: self.encode(value).message for key, value in attributes.items()}
        result = getattr(instance, method)(*args, **kwargs)
        # The caller may be holding on to an attribute, so one that did not change is left alone.
        after = vars(instance).items()
        return result, {k: v for k, v in after if self.encode(v).message != before.get(k)}

    def _report(self, error: BaseException) -> tuple[str, str, str, str, str]:
        program = self.program
        where = program.locate(error) if program else None
        outcome, message = protocol.RAISED, explain(error)
        cause = error if isinstance(error, NotLoaded) else None
        if program and isinstance(error, NameError | AttributeError | ImportError):
            cause = program.why_undefined(getattr(error, "name", None) or "?")
        if isinstance(error, TimeUp) or self._clock.expired:
            outcome = protocol.TIME_UP
        elif isinstance(error, Missing):
            outcome, message = protocol.MISSING, str(error)
        elif isinstance(error, WireError):
            message = f"Your answer sent {error}"
        elif cause:
            message, where = cause.problem.message, (cause.problem.place, cause.problem.line)
        if program and where:
            location, line = f"{where[0]}, line {where[1]}", program.source_line(*where)[:300]
        else:
            location, line = place_in_scenario(error)
        message, location, line = map(encodable, (message, location, line))
        return outcome, protocol.builtin_base(error), _without_paths(message), location, line


def _fresh(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.copy()
    if type(value) in SCALARS:
        return value
    if type(value) in (list, tuple):
        return type(value)(map(_fresh, value))
    if is_tensor(value):
        return value.detach().clone().requires_grad_(value.requires_grad)
    copied = type(value) in (dict, set) or is_sparse(value) or hasattr(type(value), "iloc")
    return copy.deepcopy(value) if copied else value


def _without_paths(message: str) -> str:
    """Libraries name their own files in messages, and those lie in the staff's folders."""
    return _INSTALLED_PATH.sub("...", message)
