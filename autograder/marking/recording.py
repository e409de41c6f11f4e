"""A suite's expected values without the reference: recorded once, and replayed anywhere.

A recording holds messages in the wire format, and none of the reference's code.
See `recorder.py` for how it is made.
"""

import zlib
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from autograder.authoring.comparison import agree
from autograder.errors import GraderError
from autograder.marking.hints import Known
from autograder.marking.rules import Rules
from autograder.marking.transcripts import Transcript, behaviour
from autograder.records import Files
from autograder.sandbox.connection import Connection
from autograder.wire import values
from autograder.wire.channel import Serve
from autograder.wire.references import PICKLED, Encoded, Reference

#: Raise the number when this file's records, or the wire format, change their meaning.
_HEADER = b"autograder recording 2\n"
#: Format 2 only adds kinds of value.
_READABLE = (_HEADER, b"autograder recording 1\n")


class Exchange(Struct, array_like=True):
    """One request to the reference."""

    request: bytes
    case: bytes = b""  # for a `compare`, the same call as it was put to the student
    callbacks: list[bytes] = []  # the reference's calls to the test's own functions
    reply: bytes = b""


class Tape(Struct, array_like=True):
    test: str
    exchanges: list[Exchange] = []


class RecordedMistake(Struct, array_like=True):
    name: str
    hint: str
    transcript: Transcript


class Recording(Struct):
    tapes: dict[int, Tape] = {}  # by the test's number
    mistakes: dict[str, list[RecordedMistake]] = {}  # by exercise
    rules: dict[str, Rules] = {}
    libraries: list[str] = []

    def to_bytes(self) -> bytes:
        return _HEADER + zlib.compress(self.unpacked(), 9)

    def unpacked(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Recording":
        try:
            if data.startswith(_READABLE):
                return msgspec.msgpack.decode(zlib.decompress(data[len(_HEADER) :]), type=cls)
        except (zlib.error, msgspec.MsgspecError):
            pass
        raise GraderError("The recorded answers are damaged, or are for another version.")

    def number_of(self, test: str) -> int:
        """Handles are numbered by their test, so a test must keep the number that it had."""
        return next((number for number, tape in self.tapes.items() if tape.test == test), 0)

    def known_mistakes(self, exercise: str) -> dict[str, Known]:
        return known(self.mistakes.get(exercise, []))


def known(mistakes: list[RecordedMistake]) -> dict[str, Known]:
    return {one.name: Known(one.hint, behaviour(one.transcript)) for one in mistakes}


class ReplayingOracle:
    """Stands where the reference would. It repeats the reference's calls to the test, too."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._link = _ReplayLink()
        self._connection = Connection(self._link, private=True)
        self._connection.libraries = recording.libraries

    def begin_test(self, name: str, number: int) -> None:
        tape = self._recording.tapes.get(number)
        self._link.load(name, tape.exchanges if tape and tape.test == name else [])
        self._connection.begin_test(number)

    @property
    def module(self) -> Any:
        return self._connection.module

    def case(self, request: tuple[Any, ...], sent: Encoded) -> tuple[Encoded, bytes]:
        """The student gets the recorded inputs, whatever this machine's numpy would have drawn."""
        link = self._link
        exchange = link.find(lambda one: one.case == sent.message) or link.next_case()
        if sent.plain:
            link.waiting = [one for one in link.waiting if one is not exchange]
        else:
            ours = self._connection.encode(request)
            link.chosen = exchange
            self._connection.interpret(self._connection.exchange(ours.message), ours)
        return sent._replace(message=_with_handles_of(sent, exchange.case)), exchange.reply


class _ReplayLink:
    cpu_seconds = float("inf")

    def __init__(self) -> None:
        self.load("", [])

    def load(self, test: str, exchanges: list[Exchange]) -> None:
        self._test = test
        self.waiting = list(exchanges)
        self.chosen: Exchange | None = None

    def find(self, fits: Callable[[Exchange], bool]) -> Exchange | None:
        return next(filter(fits, self.waiting), None)

    def next_case(self) -> Exchange:
        return self.find(lambda one: bool(one.case)) or self._unrecorded()

    def ask(self, request: bytes, serve: Serve) -> bytes:
        exchange, self.chosen = self.chosen, None
        exchange = (
            exchange
            or self.find(lambda one: not one.case and one.request == request)
            or self.find(lambda one: not one.case and _nearly_equal(one.request, request))
            or self._unrecorded()
        )
        self.waiting = [one for one in self.waiting if one is not exchange]
        for callback in exchange.callbacks:
            serve(callback)
        return exchange.reply

    def _unrecorded(self) -> Exchange:
        raise GraderError(f"{self._test} asks the reference something that was not recorded.")

    def announce(self, requests: list[bytes]) -> None:
        pass

    def provide(self, files: Files) -> None:
        """It has no folder of its own."""

    def change(self, operation: str, names: list[str], open_files: list[int]) -> int | str:
        return 0

    def close(self) -> None:
        pass


def _with_handles_of(sent: Encoded, recorded: bytes) -> bytes:
    """Handles are numbered as they are lent, and one right answer may borrow more than another.

    A pickle is today's too: this machine's version of a library may not read another's.
    """
    if sent.message == recorded:
        return recorded
    today: list[Reference] = []

    def note(fields: list[Any]) -> Reference:
        today.append(Reference(*fields))
        return today[-1]

    values.decode(sent.message, note)
    if not today:
        return recorded
    in_order = iter(today)
    case = values.decode(recorded, lambda fields: next(in_order, Reference(*fields)))
    return values.encode(case, lambda one: (one.tag, one.number, *one.details))


def _nearly_equal(one: bytes, other: bytes) -> bool:
    """Another machine may round a test's own arithmetic differently, and pickle differently."""

    def telling(fields: list[Any]) -> tuple[Any, ...]:
        return tuple(fields[:2] if fields[0] == PICKLED else fields)

    try:
        return agree(values.decode(one, telling), values.decode(other, telling))
    except TypeError:
        return False
