"""Errors are not carried forward: the reference stands in for the exercises that one builds on."""

from typing import Any

from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.sandbox.connection import Connection, Substitute
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.wire import protocol
from autograder.wire.references import Encoded

_MOST_CALLS_KEPT = 300


class ConfinedReference:
    """For arguments that no test chose, the reference runs in a child with limits."""

    def __init__(self, week: Week, host: Host, reference: Prepared, seconds: float) -> None:
        self._week = week
        self._host = host
        self._reference = reference
        self._seconds = seconds
        self._connection: Connection | None = None

    def connection(self, name: str) -> Connection:
        if not self._connection:
            reference = self._reference
            self._connection = Connection(self._host.start(reference.uses[name]), private=True)
            self._connection.load(reference.plan, name, self._week.libraries, self._seconds)
        self._connection.log.clear()
        return self._connection

    def reply(self, name: str, request: bytes) -> bytes:
        """Nothing if it hangs or crashes. The next request then starts afresh."""
        try:
            return self.connection(name).exchange(request)
        except (Stopped, StudentError):
            self.close()
            return b""

    def close(self) -> None:
        if self._connection:
            self._connection.link.close()
        self._connection = None


class StandIn(Substitute):
    def __init__(self, reference: ConfinedReference, name: str) -> None:
        self.__name__ = name
        #: Calls on plain data, each with the reply that the reference gave.
        self.answered: list[tuple[Encoded, bytes]] = []
        self._reference = reference

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.used = True
        connection = self._reference.connection(self.__name__)
        operation = protocol.CALL_ON_STATE if "." in self.__name__ else protocol.CALL
        sent = connection.encode((operation, self.__name__, args, kwargs))
        value = connection.interpret(reply := connection.exchange(sent.message), sent)
        if sent.plain and len(self.answered) < _MOST_CALLS_KEPT:
            self.answered.append((sent, reply))
        return value
