"""The one interface to an answer, wherever it runs: call, get, set, delete, run a scenario."""

import inspect
import math
from collections.abc import Collection, Mapping
from typing import Any, Protocol

import msgspec
import numpy as np

from autograder.child.loader.plan import Loading
from autograder.errors import GraderError
from autograder.records import Failure, Files, Status
from autograder.sandbox.faults import (
    Stopped,
    StudentError,
    endless_loop,
    out_of_time,
    student_error,
)
from autograder.sandbox.handles import Address, Handle, SecretGenerator
from autograder.text import printable, shorten
from autograder.wire import WireError, encodable, gradients, protocol
from autograder.wire.channel import Asker
from autograder.wire.pickled import pickle_object
from autograder.wire.references import Encoded, End, Seeded, set_states, states_of

#: From an answer, in one exercise. A test that sends much may get a few times as much back.
MAX_TRAFFIC_BYTES = 256 << 20
_BACK_FOR_EACH_BYTE = 4
MAX_TRANSCRIPT_BYTES = 128 << 10
_OF_A_CALL = str, tuple, dict  # quicker than patterns, and a search makes hundreds of calls


class Link(Asker, Protocol):
    """A running answer. `ask` raises Stopped if it has gone."""

    cpu_seconds: float

    def announce(self, requests: list[bytes]) -> None:
        """These will be asked next, in order, until one of them fails."""

    def provide(self, files: Files) -> None:
        """Put what was handed in into the answer's working folder."""

    def change(self, operation: str, names: list[str], open_files: list[int]) -> int | str:
        """See `Scratch.change`."""

    def close(self) -> None: ...


class Step(msgspec.Struct):
    """One of a test's own requests, kept in case it has to be shown."""

    request: bytes
    reply: bytes = b""


class Substitute:
    """Answers the student's calls to an earlier exercise, through all of this one's tests."""

    used = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def remember(self, number: int, message: bytes) -> None:
        """The call that has just ended came in this message, which names it by `number`."""

    def reply_to(self, number: int, message: bytes) -> bytes | None:
        """If the message is a call that it remembers. Reading one takes longer than the rest."""


class Connection(End):
    def __init__(self, link: Link, private: bool = False) -> None:
        """`private` is for the reference, whose lines no student may see."""
        super().__init__()
        self._private = private
        self.link = link
        self.module = Handle(Address(self, None))
        self.stopped: Stopped | None = None
        self.refused: list[str] = []
        self.changed_files = False
        self.breach: tuple[str, ...] | None = None  # the first broken rule
        self._traffic = 0
        self._depth = 0
        self._substitutes: list[Substitute] = []
        self.begin_test(0)

    def begin_test(self, number: int) -> None:
        self.recall(Substitute, number)
        self.log: list[Step] = []
        self.transcript: list[bytes] = []
        self.broken_check: AssertionError | None = None
        self._transcript_size = 0

    def request(self, *request: object) -> Any:
        sent = self.encode(request)
        return self.interpret(self.exchange(sent.message), sent)

    def load(
        self,
        plan: bytes,
        exercise: str,
        libraries: list[str],
        seconds: float = math.inf,
        substitutes: Mapping[str, Substitute] | None = None,
        how: Loading | None = None,
    ) -> Any:
        """Run what an exercise needs. Returns the fields of a `Loaded`."""
        self.libraries = libraries
        self._substitutes = [*(substitutes or {}).values()]
        request = plan, exercise, libraries, substitutes or {}, seconds, tuple(how or ())
        return self.request(protocol.LOAD, *request)

    def exchange(self, message: bytes) -> bytes:
        if self.stopped:
            raise self.stopped
        step = Step(message)
        if not self._depth:
            self.log.append(step)
            self._traffic -= _BACK_FOR_EACH_BYTE * len(message)
        self._depth += 1
        try:
            reply = step.reply = self.link.ask(message, self._serve)
            self._note(reply)
        except WireError as error:
            raise self._garbled(error) from None
        except Stopped as stopped:
            self.stopped = stopped
            raise
        finally:
            self._depth -= 1
        return reply

    def interpret(self, reply: bytes, sent: Encoded) -> Any:
        """The value in a reply, or else the exception."""
        try:
            outcome, *details = self.decode(reply)[0]
            if outcome == protocol.RETURNED:
                value, states = details
                set_states(sent.generators, states)
                return value
            base, message, location, line = (printable(shorten(text, 1200)) for text in details)
            timed_out = outcome == protocol.TIME_UP
        except Exception as error:
            raise self._garbled(error) from None
        if self._private:
            message, location, line = f"The reference could not use this ({message})", "", ""
        if timed_out:
            self.stopped = out_of_time(self.link.cpu_seconds, location, line)
            if protocol.NEVER_ENDS in message:
                self.stopped = endless_loop(location, line)
            raise self.stopped
        status: Status = "error"
        if outcome == protocol.MISSING or base == "NotImplementedError":
            status = "not_implemented"
        raise student_error(base, status, Failure(message, location=location, source_line=line))

    def borrow(self, number: int, name: str, summary: str) -> object:
        name, kind = (text[:60] if text.isidentifier() else "" for text in (name, summary))
        return Handle(Address(self, number, name, kind or "unknown"))

    def number_of_borrowed(self, value: object) -> int | None:
        if type(value) is Handle and value.__address__.owner is self:
            return value.__address__.number
        return None

    def describe(self, value: Any) -> tuple[str, str]:
        if type(value) is Handle:
            return value.__address__.name, ""
        summary = (value.__doc__ or "") if inspect.isfunction(value) else ""
        return getattr(value, "__name__", "function"), summary.strip().partition("\n")[0]

    def pickle(self, value: object) -> tuple[Any, ...] | None:
        return pickle_object(value, self.libraries)

    def disguise(self, generator: np.random.Generator) -> Seeded | None:
        if isinstance(generator, SecretGenerator):
            return generator.stand_in()
        return super().disguise(generator)

    def _serve(self, message: bytes) -> bytes:
        """Answer a request from the child. It may call what it was lent, and little else."""
        for substitute in self._substitutes:
            if reply := substitute.reply_to(self._numbers[id(substitute)], message):
                self._note(message, remember=False)
                return reply
        request, generators = self.decode(message)
        match request:
            case (word, function, args, kwargs) if (
                (type(word), type(args), type(kwargs)) == _OF_A_CALL
                and word == protocol.CALL
                and callable(function)
            ):
                self._note(message, remember=not isinstance(function, Substitute))
                reply = self._call_back(function, args, kwargs, generators)
                if isinstance(function, Substitute):
                    function.remember(self._numbers[id(function)], message)
                return reply
            case (str(protocol.CHANGE), str(operation), list(names), list(open_files)) if (
                _is_a_change(names, open_files)
            ):
                self.changed_files = True
                outcome = self.link.change(operation, names, open_files)
                return self.encode((protocol.RETURNED, outcome, ())).message
            case (str(protocol.BROKE), str(), str(), str(), str()):
                self.breach = self.breach or tuple(printable(text[:300]) for text in request[1:])
            case (str(protocol.REFUSED), str(operation)):
                self._note_refusal(operation)
            case _:
                raise WireError("a request that makes no sense")
        return self.encode((protocol.RETURNED, None, ())).message

    def _call_back(
        self, function: Any, args: Any, kwargs: Any, generators: Collection[np.random.Generator]
    ) -> bytes:
        try:
            passes_on = isinstance(function, (Handle, Substitute))
            value = (
                function(*args, **kwargs)
                if passes_on
                else gradients.compute(function, args, kwargs)
            )
            return self.encode((protocol.RETURNED, value, states_of(generators))).message
        except GraderError:
            raise
        except Exception as error:
            if isinstance(error, AssertionError) and not isinstance(error, StudentError):
                self.broken_check = self.broken_check or error  # even if the student catches it
            text = encodable(str(error))
            return self.encode((protocol.RAISED, protocol.builtin_base(error), text)).message

    def _note(self, message: bytes, remember: bool = True) -> None:
        self._traffic += len(message)
        if self._traffic > MAX_TRAFFIC_BYTES:
            raise WireError(
                f"far too much data: the limit is {MAX_TRAFFIC_BYTES >> 20} MB an exercise"
            )
        if remember:
            self._transcript_size += len(message)
            if self._transcript_size <= MAX_TRANSCRIPT_BYTES:
                self.transcript.append(message)

    def _note_refusal(self, operation: str) -> None:
        self.refused = [*dict.fromkeys([*self.refused, printable(operation[:200])])][:10]

    def _garbled(self, error: Exception) -> Stopped:
        what = error if isinstance(error, WireError) else "a malformed message"
        self.stopped = Stopped("error", Failure(f"Your answer sent {what}."))
        return self.stopped


def _is_a_change(names: list[object], open_files: list[object]) -> bool:
    paths = 0 < len(names) <= 2 and all(type(one) is str and len(one) < 4096 for one in names)
    return paths and all(type(one) is int for one in open_files)
