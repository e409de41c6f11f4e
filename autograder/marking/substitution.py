"""Errors are not carried forward: the reference stands in for the exercises that one builds on."""

import contextlib
from collections.abc import Hashable
from typing import Any

from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.sandbox.connection import Connection, Substitute
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.wire import WireError, protocol, values
from autograder.wire.references import Encoded

_MOST_CALLS_KEPT = 300
_MOST_CALLS_REMEMBERED = 10_000
_MOST_BYTES_A_CALL = 4096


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
    def __init__(
        self, reference: ConfinedReference, name: str, replies: dict[Hashable, Any] | None
    ) -> None:
        """`replies` outlast it, so they are only for a helper with one right result for a call."""
        self.__name__ = name
        #: Calls on plain data, each with the reply that the reference gave.
        self.answered: list[tuple[Encoded, bytes]] = []
        self._reference = reference
        self._replies = replies

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.used = True
        operation = protocol.CALL_ON_STATE if "." in self.__name__ else protocol.CALL
        request = operation, self.__name__, args, kwargs
        replies, message = self._replies, b""
        if replies is not None:
            with contextlib.suppress(WireError):
                message = values.encode(request, values.only_data)
        if replies and (reply := replies.get((StandIn, message))):
            sent, value = Encoded(message, [], True), values.decode(reply, values.only_data)[1]
        else:
            connection = self._reference.connection(self.__name__)
            sent = connection.encode(request)
            value = connection.interpret(reply := connection.exchange(sent.message), sent)
            if message == sent.message:
                self._remember(message, reply)
        if sent.plain and len(self.answered) < _MOST_CALLS_KEPT:
            self.answered.append((sent, reply))
        return value

    def _remember(self, message: bytes, reply: bytes) -> None:
        """A class makes the same calls, and the reference then needs no child."""
        assert self._replies is not None
        is_small = len(message) + len(reply) <= _MOST_BYTES_A_CALL
        if is_small and len(self._replies) < _MOST_CALLS_REMEMBERED:
            with contextlib.suppress(WireError):
                values.decode(reply, values.only_data)
                self._replies[StandIn, message] = reply
