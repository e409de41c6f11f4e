"""Errors are not carried forward: the reference stands in for the exercises that one builds on."""

import contextlib
import itertools
from collections.abc import Hashable
from typing import Any

import numpy as np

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
    def __init__(
        self, reference: ConfinedReference, name: str, replies: Learnt | None, model: object = None
    ) -> None:
        """`replies` outlast it, so they are only for a helper with one right result for a call.

        Its results come in the containers of the `model`, if there is one.
        """
        self.__name__ = name
        #: Calls on plain data, each with the reply that the reference gave.
        self.answered: list[Answered] = []
        self._reference = reference
        self._model = model
        self._replies = replies if model is None else None
        self._first_reply = b""
        self._last: Answered | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.used, answered = True, None
        operation = protocol.CALL_ON_STATE if "." in self.__name__ else protocol.CALL
        try:
            connection = self._reference.connection(self.__name__)
            sent = connection.encode((operation, self.__name__, args, kwargs))
            value = connection.interpret(reply := connection.exchange(sent.message), sent)
            self._first_reply = self._first_reply or reply
            if sent.plain:
                self._note(answered := (sent, reply))
            return _held_like(self._model, value)
        finally:
            self._last = answered

    def is_unlike(self, model: object) -> bool:
        """Whether that would hold the first result in other containers."""
        with contextlib.suppress(WireError):
            value = values.decode(self._first_reply, values.only_data)[1]
            forms = (
                values.encode(one, values.only_data) for one in (value, _held_like(model, value))
            )
            return next(forms) != next(forms)
        return False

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
        self.used, self._first_reply = True, self._first_reply or answered[1]
        self._note(answered)
        return answered[1]

    def _note(self, answered: Answered) -> None:
        if len(self.answered) < _MOST_CALLS_KEPT:
            self.answered.append(answered)


def _held_like(model: Any, value: Any) -> Any:
    """The same numbers, with a list, a tuple or an array wherever `model` has one."""
    if not (_is_sequence(model) and _is_sequence(value)):
        return value
    if type(model) is np.ndarray:
        with contextlib.suppress(ValueError):  # its rows may differ in length
            return np.asarray(value)
        return value
    items = value.tolist() if type(value) is np.ndarray and value.ndim == 1 else value
    in_parts = type(model) is tuple and len(model) == len(items)
    models = model if in_parts else itertools.repeat(next(iter(model), None))
    return type(model)(map(_held_like, models, items))


def _is_sequence(value: Any) -> bool:
    return type(value) in (list, tuple) or (type(value) is np.ndarray and value.ndim > 0)


def may_draw(week: Week, reference: Prepared) -> bool:
    """Whether its results could rest on a random state. Libraries may draw without being asked."""
    return bool(needed_for(week, reference.all_uses)) or b"random" in reference.plan
