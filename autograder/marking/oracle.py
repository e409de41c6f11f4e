"""Where a test's expected values come from."""

from typing import Any, Protocol

from autograder.child.loader.prepare import prepare
from autograder.course import Week
from autograder.marking.project import assemble
from autograder.marking.tasks import solution_files
from autograder.sandbox.connection import Connection, Link
from autograder.sandbox.libraries import is_importable
from autograder.sandbox.local import LocalLink
from autograder.wire import values
from autograder.wire.references import Encoded


class Oracle(Protocol):
    """The live reference, or a recording of it."""

    def begin_test(self, name: str, number: int) -> None: ...

    @property
    def module(self) -> Any:
        """What the `reference` fixture gives."""

    def case(self, request: tuple[Any, ...], sent: Encoded) -> tuple[Encoded, bytes]:
        """For one `compare`: the message to put to the student, and the reference's reply."""


class _ReferenceConnection(Connection):
    """The reference runs beside the tests, so it could take values that no sandbox can."""

    def admit(self, library: str) -> None:
        if not is_importable(library, tuple(self.libraries)):
            raise TypeError(
                f"this passes the answer a value of {library}'s, so add {library} to the week's "
                "`libraries` in course.yaml"
            )


class LiveOracle:
    def __init__(self, week: Week, exercises: list[str]) -> None:
        self._files = assemble(week, solution_files(week)).files
        self.prepared = prepare(self._files, week.id, exercises, f"{week.solution}/")
        #: Replies to calls that held nothing but data. A class shares its data, so they repeat.
        self.known: dict[bytes, bytes] = {}
        self._week = week
        self._first = exercises[0] if exercises else ""
        self._number = 0
        self._connection: Connection | None = None

    def begin_test(self, name: str, number: int) -> None:
        self._number = number
        if self._connection:
            self._connection.begin_test(number)

    @property
    def module(self) -> Any:
        return self._connect().module

    def case(self, request: tuple[Any, ...], sent: Encoded) -> tuple[Encoded, bytes]:
        if sent.plain and (reply := self.known.get(sent.message)):
            return sent, reply
        connection = self._connect()
        ours = sent if sent.plain else connection.encode(request)
        reply = connection.exchange(ours.message)
        connection.interpret(reply, ours)  # raises, if the reference did
        if sent.plain:
            _insist_on_data(reply)
            self.known[sent.message] = reply
        return sent, reply

    def load(self, exercise: str, private: bool = False, link: Link | None = None) -> Connection:
        """A fresh copy of the reference, in this process."""
        connection = _ReferenceConnection(link or LocalLink(), private)
        connection.load(self.prepared.plan, exercise, self._week.libraries)
        return connection

    def load_watched(self, exercise: str) -> Connection:
        """The same, ready to be held to an exercise's rules."""
        plan = prepare(self._files, self._week.id, [exercise], watch=True).watched_plan
        connection = Connection(LocalLink())
        connection.load(plan, exercise, self._week.libraries)
        return connection

    def _connect(self) -> Connection:
        if not self._connection:
            self._connection = self.load(self._first, private=True)
            self._connection.begin_test(self._number)
        return self._connection


def _insist_on_data(reply: bytes) -> None:
    """A reply with the reference's bytes passes unread, but objects that differ can share those."""
    objects: list[object] = []
    values.decode(reply, objects.append)
    if objects:
        raise TypeError(
            "`compare` cannot be used on an object or a function: it is not plain data. "
            "Write a scenario that returns what the object does, such as its predictions"
        )
