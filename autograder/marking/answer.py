"""One submission's code, loaded for an exercise in a fresh place."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from autograder.child.loader.plan import DRAWING_LIBRARIES, Loaded, Loading
from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.marking.data_files import find_data
from autograder.marking.rules import Rules
from autograder.marking.substitution import ConfinedReference, StandIn
from autograder.marking.tasks import Task
from autograder.marking.watching import start_watching
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.sandbox.scratch import data_files


class Running(NamedTuple):
    connection: Connection
    loaded: Loaded | None  # None if the answer did not live through loading
    stand_ins: list[StandIn]


class Answer:
    def __init__(
        self,
        week: Week,
        host: Host,
        task: Task,
        prepared: Prepared,
        reference: Prepared | None,
        unused: Connection | None = None,
    ) -> None:
        """`unused` is a child in which no student code has run yet."""
        self.week = week
        self.task = task
        self.prepared = prepared
        self.has_reference = reference is not None
        self.refused: list[str] = []
        self._host = host
        self._reference = reference
        self._unused = unused

    def uses(self, name: str, how: Loading) -> list[str]:
        uses = self.prepared.uses[name] + (self.prepared.all_uses if how.whole else [])
        return [u for u in uses if how.draws or u == "pylab" or u not in DRAWING_LIBRARIES]

    def reference(self, seconds: float) -> ConfinedReference:
        assert self._reference
        return ConfinedReference(self.week, self._host, self._reference, seconds)

    @contextlib.contextmanager
    def running(
        self,
        name: str,
        how: Loading,
        replaced: Sequence[str] = (),
        share_of_time: float = 1.0,
        rules: Rules | None = None,
    ) -> Iterator[Running]:
        """The reference answers its calls to the exercises that are `replaced`."""
        week, prepared, files = self.week, self.prepared, self.task.files
        with contextlib.ExitStack() as stack:
            stand_ins = []
            if replaced:
                reference = self.reference(week.limits.cpu_seconds)
                stack.callback(reference.close)
                stand_ins = [StandIn(reference, one) for one in replaced]
            connection = self._connect(self.uses(name, how))
            stack.callback(lambda: self.refused.extend(connection.refused))
            stack.callback(connection.link.close)
            seconds = week.limits.cpu_seconds * self.task.share_of_time * share_of_time
            renamed = {n: found.content for n, found in find_data(week, files).items() if found}
            connection.link.provide(data_files(files, prepared.file, how.whole) | renamed)
            substitutes = {one.__name__: one for one in stand_ins}
            plan = prepared.watched_plan if rules else prepared.plan
            request = plan, name, week.libraries, seconds, substitutes, how
            loaded = None
            # The first test will meet it again.
            with contextlib.suppress(Stopped, StudentError, msgspec.ValidationError):
                loaded = msgspec.convert(connection.load(*request), Loaded)
            # Staff hear of an experiment's refusals, but no failed test is blamed on them.
            if how.whole:
                self.refused += connection.refused
                connection.refused = []
            if rules:
                start_watching(connection, rules.watch(week, name))
            yield Running(connection, loaded, stand_ins)

    def close(self) -> None:
        if self._unused:
            self._unused.link.close()
        self._unused = None

    def _connect(self, uses: list[str]) -> Connection:
        if not self._host.suits_any_child(uses):
            self.close()
        connection, self._unused = self._unused, None
        return connection or Connection(self._host.start(uses))
