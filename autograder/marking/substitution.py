"""Errors are not carried forward: the reference stands in for a student's failed exercise."""

from typing import Any

from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.sandbox.connection import Connection, Substitute
from autograder.sandbox.host import Host
from autograder.wire import protocol


class StandIns:
    """The student chooses the arguments, so the reference runs in a child with limits."""

    def __init__(self, names: list[str], week: Week, host: Host, reference: Prepared) -> None:
        self.substitutes = {name: _StandIn(self, name) for name in names}
        self._week = week
        self._host = host
        self._reference = reference
        self._connection: Connection | None = None

    @property
    def used(self) -> list[str]:
        return [name for name, substitute in self.substitutes.items() if substitute.used]

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not self._connection:
            reference, week = self._reference, self._week
            self._connection = Connection(self._host.start(reference.uses[name]), private=True)
            self._connection.load(reference.plan, name, week.libraries, week.limits.cpu_seconds)
        self._connection.log.clear()
        operation = protocol.CALL_ON_STATE if "." in name else protocol.CALL
        return self._connection.request(operation, name, args, kwargs)

    def close(self) -> None:
        if self._connection:
            self._connection.link.close()


class _StandIn(Substitute):
    def __init__(self, owner: StandIns, name: str) -> None:
        self._owner = owner
        self.__name__ = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.used = True
        return self._owner.call(self.__name__, args, kwargs)
