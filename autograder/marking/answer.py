"""One submission's code, loaded afresh for each exercise."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from autograder.child.loader.plan import DRAWING_LIBRARIES, Loaded, Loading
from autograder.child.loader.prepare import Prepared
from autograder.course import Week
from autograder.marking.children import Children
from autograder.marking.data_files import find_data
from autograder.marking.rules import Rules
from autograder.marking.substitution import ConfinedReference, Learnt, StandIn
from autograder.marking.tasks import Task
from autograder.marking.watching import start_watching
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import STOPPED_A_LINE, Stopped, StudentError, with_refusals
from autograder.sandbox.host import Host
from autograder.sandbox.scratch import data_files

T = TypeVar("T")

#: The only way of loading that leaves a child fit for more.
_PLAINLY = Loading(draws=False)
_SHARE_OF_TIME_ON_TRIAL = 0.1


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
        unused: Connection | None,
        replies_of: Callable[[str], Learnt | None],
    ) -> None:
        """`unused` is a child in which no student code has run yet. See `StandIn` for replies."""
        self.week = week
        self.task = task
        self.prepared = prepared
        self.has_reference = reference is not None
        self.refused: list[str] = []
        #: By helper: a result of the student's own, whose containers its stand-in copies.
        self.imitated: dict[str, object] = {}
        self._replies_of = replies_of
        self._host = host
        self._reference = reference
        self._children = Children(host, unused)
        self._worth_a_trial = True

    def uses(self, name: str, how: Loading) -> list[str]:
        uses = self.prepared.uses[name] + (self.prepared.all_uses if how.whole else [])
        return [u for u in uses if how.draws or u == "pylab" or u not in DRAWING_LIBRARIES]

    def reference(self, seconds: float) -> ConfinedReference:
        assert self._reference
        return ConfinedReference(self.week, self._host, self._reference, seconds)

    def on_trial(
        self,
        name: str,
        how: Loading,
        attempt: Callable[[Running], T | None],
        replaced: Sequence[str] = (),
    ) -> T | None:
        """What `attempt` gives in the child of the last exercise. None is a failure.

        That counts for nothing: the exercise must then have a fresh child, and its whole time. So
        must one whose tests the child has seen, since it could have kept what they showed it.
        """
        if not self._worth_a_trial or how != _PLAINLY or name in self._children.seen:
            return None
        with self._stand_ins(replaced) as stand_ins:
            if not (used := self._in_used_child(name, how, stand_ins, _SHARE_OF_TIME_ON_TRIAL)):
                return None
            outcome = None
            try:
                outcome = attempt(used)
            finally:
                self._worth_a_trial = not used.connection.stopped  # a slow answer would pay twice
                self._done_with(used.connection, outcome is not None)
        if outcome is not None:
            self.refused += used.connection.refused
        return outcome

    @contextlib.contextmanager
    def running(
        self,
        name: str,
        how: Loading,
        replaced: Sequence[str] = (),
        share_of_time: float = 1.0,
        rules: Rules | None = None,
        scored: bool = True,
    ) -> Iterator[Running]:
        """The reference answers its calls to the exercises that are `replaced`.

        What is `scored` gets a fresh child.
        """
        with contextlib.ExitStack() as stack:
            stand_ins = stack.enter_context(self._stand_ins(replaced))
            running, uses = None, self.uses(name, how)
            if not scored and not rules and how == _PLAINLY:
                running = self._in_used_child(name, how, stand_ins, share_of_time)
            connection = running.connection if running else self._children.fresh(uses)
            stack.callback(lambda: self.refused.extend(connection.refused))
            reusable = False
            stack.callback(lambda: self._done_with(connection, reusable))
            running = running or self._load(connection, name, how, stand_ins, share_of_time, rules)
            # An experiment's refusals get a note, but no failed test is blamed on them.
            if how.whole and connection.refused:
                if running.loaded:
                    note = with_refusals(STOPPED_A_LINE, connection.refused)
                    running.loaded.if_failed.append(note)
                self.refused += connection.refused
                connection.refused = []
            if rules:
                start_watching(connection, rules.watch(self.week, name))
            yield running
            reusable = how == _PLAINLY and running.loaded is not None

    def close(self) -> None:
        """No child is left. Later runs start new ones."""
        self._children.close()

    @contextlib.contextmanager
    def _stand_ins(self, replaced: Sequence[str]) -> Iterator[list[StandIn]]:
        if not replaced:
            yield []
            return
        with contextlib.closing(self.reference(self.week.limits.cpu_seconds)) as reference:
            yield [
                StandIn(reference, name, self._replies_of(name), self.imitated.get(name))
                for name in replaced
            ]

    def _in_used_child(
        self, name: str, how: Loading, stand_ins: list[StandIn], share_of_time: float
    ) -> Running | None:
        if not (connection := self._children.used(self.uses(name, how), share_of_time)):
            return None
        running = self._load(connection, name, how, stand_ins, share_of_time, None)
        # With more time, or more memory, it might have left nothing out.
        if running.loaded and not running.loaded.notes:
            return running
        connection.link.close()
        return None

    def _load(
        self,
        connection: Connection,
        name: str,
        how: Loading,
        stand_ins: list[StandIn],
        share_of_time: float,
        rules: Rules | None,
    ) -> Running:
        self._children.seen.add(name)
        week, prepared, files = self.week, self.prepared, self.task.files
        seconds = week.limits.cpu_seconds * min(self.task.share_of_time, share_of_time)
        renamed = {n: found.content for n, found in find_data(week, files).items() if found}
        connection.link.provide(data_files(files, prepared.file, how.whole) | renamed)
        substitutes = {one.__name__: one for one in stand_ins}
        plan = prepared.watched_plan if rules else prepared.plan
        request = plan, name, week.libraries, seconds, substitutes, how
        loaded = None
        # The first test will meet it again.
        with contextlib.suppress(Stopped, StudentError, msgspec.ValidationError):
            loaded = msgspec.convert(connection.load(*request), Loaded)
        return Running(connection, loaded, stand_ins)

    def _done_with(self, connection: Connection, reusable: bool) -> None:
        if not (reusable and self._children.keep(connection)):
            connection.link.close()
