"""Errors are not carried forward: the reference stands in for the exercises that one builds on."""

import contextlib
from collections.abc import Hashable
from typing import Any

from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.sandbox.connection import Connection, Substitute
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.sandbox.libraries import needed_for
from autograder.wire import WireError, protocol, values
from autograder.wire.references import Encoded

_MOST_CALLS_KEPT = 300
_MOST_CALLS_REMEMBERED = 10_000
_MOST_BYTES_A_CALL = 4096

#: What a worker has worked out that holds for every student, by keys that cannot clash.
Learnt = dict[Hashable, Any]
Answered = tuple[Encoded, bytes]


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
    def __init__(self, reference: ConfinedReference, name: str, replies: Learnt | None) -> None:
        """`replies` outlast it, so they are only for a helper with one right result for a call."""
        self.__name__ = name
        #: Calls on plain data, each with the reply that the reference gave.
        self.answered: list[Answered] = []
        self._reference = reference
        self._replies = replies
        self._last: Answered | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.used, answered = True, None
        operation = protocol.CALL_ON_STATE if "." in self.__name__ else protocol.CALL
        try:
            connection = self._reference.connection(self.__name__)
            sent = connection.encode((operation, self.__name__, args, kwargs))
            value = connection.interpret(reply := connection.exchange(sent.message), sent)
            if sent.plain:
                self._note(answered := (sent, reply))
            return value
        finally:
            self._last = answered

    def remember(self, number: int, message: bytes) -> None:
        """A class makes the same calls, and the reference then needs no child."""
        if self._replies is None or not self._last or len(self._replies) >= _MOST_CALLS_REMEMBERED:
            return
        if len(message) + len(self._last[1]) <= _MOST_BYTES_A_CALL:
            with contextlib.suppress(WireError):
                for part in (self._last[0].message, self._last[1]):
                    values.decode(part, values.only_data)
                self._replies[self.__name__, number, message] = self._last

    def reply_to(self, number: int, message: bytes) -> bytes | None:
        if not self._replies or len(message) > _MOST_BYTES_A_CALL:
            return None
        answered: Answered | None = self._replies.get((self.__name__, number, message))
        if not answered:
            return None
        self.used = True
        self._note(answered)
        return answered[1]

    def _note(self, answered: Answered) -> None:
        if len(self.answered) < _MOST_CALLS_KEPT:
            self.answered.append(answered)


def may_draw(week: Week, reference: Prepared) -> bool:
    """Whether its results could rest on a random state. Libraries may draw without being asked."""
    return bool(needed_for(week, reference.all_uses)) or b"random" in reference.plan
