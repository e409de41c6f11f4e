"""What the server grades, and when: practice results at once, and grades while nobody waits."""

import logging
import threading
import time
from datetime import datetime

from autograder.course import Week
from autograder.errors import GraderError, InputError
from autograder.formats.people import Person
from autograder.gradebook.marks import plain_card
from autograder.gradebook.results import is_blank
from autograder.gradebook.stamps import now
from autograder.records import Result, Status
from autograder.server import uploads
from autograder.server.lanes import Duty, Lanes, Outdated
from autograder.server.line import WaitingLine
from autograder.server.uploads import StoredUpload
from autograder.staff.service import Service

log = logging.getLogger(__name__)

_WARM_WEEKS = 3
_QUIET_SECONDS = 1.0  # with no live work, before any grade is worked out
_LOOKING_SECONDS = 600  # a week stays warm this long after a student has looked at it


class Grading:
    def __init__(self, service: Service, jobs: int) -> None:
        self.jobs = jobs
        self.line = WaitingLine()
        self.faults: dict[str, str] = {}  # by week: why none of it can be graded
        self.wanted = threading.Event()  # set when `keep_warm` has something to do
        self._service = service
        self._lanes = Lanes(service, most=jobs + _WARM_WEEKS + 1)
        self._looked_at: dict[str, float] = {}
        self._settled: dict[str, object] = {}  # by week: what it held when last it was all graded
        self._last_fault = float("-inf")
        self._closed = threading.Event()
        self._waiters = threading.Semaphore(8)  # each holds one of the web server's threads

    def resume(self) -> None:
        """The queue is what has no result yet, so a restart loses nothing."""
        with self._service.reading() as book:
            for upload in uploads.waiting(book):
                self.line.join(upload)

    def close(self) -> None:
        self._closed.set()
        self.line.close()
        self._lanes.close()

    def expect(self, week: Week) -> None:
        """A student is looking at this week, and may soon hand it in."""
        news = week.id not in self._recent()[:_WARM_WEEKS]
        self._looked_at[week.id] = time.monotonic()
        if news:
            self.wanted.set()

    def wait_for(self, upload: str, seconds: float) -> None:
        """Until it has its result, unless too many others are waiting like this."""
        if self._waiters.acquire(blocking=False):
            try:
                self.line.wait_for(upload, seconds)
            finally:
                self._waiters.release()

    def work_through(self, duty: Duty) -> None:
        """A thread's whole job."""
        while upload := self.line.take(duty):
            again: Duty | None = duty
            try:
                again = self._practise(upload, duty)
            except Outdated:
                pass
            except Exception as error:
                self._note_fault(upload.week, error)
            finally:
                self.line.finish(upload, again)

    def keep_warm(self, open_weeks: list[Week]) -> None:
        """The weeks that students are looking at, then those due soonest, and any that failed."""
        recent, moment = self._recent(), now()

        def urgency(week: Week) -> tuple[int, float]:
            rank = recent.index(week.id) if week.id in recent else len(recent)
            return rank, _distance(week.due, moment)

        wanted = sorted(open_weeks, key=urgency)[:_WARM_WEEKS]
        busiest = min(wanted, key=lambda week: _distance(week.due, moment), default=None)
        weeks = self._service.course.weeks
        for week in [*wanted, *(w for w in weeks if w.id in self.faults and w not in wanted)]:
            try:
                self._lanes.warm(week, self.jobs if week == busiest else 1)
            except Outdated:
                self.wanted.set()
            except Exception as error:
                self._note_fault(week.id, error)
            else:
                self.faults.pop(week.id, None)
                self.line.stop_week(week.id, False)
        self._lanes.rest()
        self.resume()

    def settle(self, week: Week) -> None:
        """Work out the week's grades, giving way to live work. A released week's do not move."""
        service, practice = self._service, self._service.version(week, practice=True)
        with service.reading() as book:
            query = "SELECT count(*) FROM attempts WHERE week = ?"
            (count,) = book.db.execute(query, (week.id,)).fetchone()
            # A merge, an extension or a new last date can each make another attempt count.
            # A release that is taken back no longer keeps its tests in use.
            held = count, book.last_edit(), week.deadlines, book.released_suite(week.id)
            if not count or self._settled.get(week.id) == (held, practice):
                return
            for upload in uploads.faulty(book, week.id, practice):
                self.line.join(upload._replace(shown_at=None))
        tried, version = set[str](), service.version(week)
        self._await_quiet()
        # Again, since an attempt that turns out to hold no answers gives way to an earlier one.
        while works := {attempt.work for attempt in service.pending(week)} - tried:
            tried |= works
            for work in works:
                self._await_quiet()
                with self._lanes.lease(week, "final") as lane:
                    if lane.version != version or week not in service.course.weeks:
                        return
                    if _has(lane.run(work), "grader_error") and not self._closed.is_set():
                        lane.run(work)  # a worker may have been killed
        with service.writing(durable=False) as book:
            suite = book.suite(week.id, version)
            if suite and (book.released_suite(week.id) or suite).version == version:
                book.use_suite(week.id, suite)
        self._settled[week.id] = held, practice

    def run_again(self, week: Week, works: list[str]) -> None:
        """When `settle` next comes to the week."""
        with self._service.writing() as book:
            book.reopen(week.id, works)
        self._settled.pop(week.id, None)

    def run_when_quiet(self, week: Week, work: str, practice: bool) -> None:
        """For work that may no longer count, and that nobody waits for."""
        self._await_quiet()
        with self._lanes.lease(week, "slow" if practice else "final") as lane:
            lane.run(work)

    def _practise(self, upload: StoredUpload, duty: Duty) -> Duty | None:
        """Returns the lane that it must wait for next, if any."""
        week = self._service.course.week(upload.week)
        with self._lanes.lease(week, duty) as lane:
            result = lane.run(upload.work)
        if self._closed.is_set() or (duty == "quick" and _has(result, "timeout", "grader_error")):
            return "slow"
        card = plain_card(Person(""), week, result)
        with self._service.writing(durable=False) as book:
            uploads.record(book, upload.id, lane.version, card, is_blank(result))
        return None

    def _await_quiet(self) -> None:
        while not self.line.is_quiet(_QUIET_SECONDS):
            if self._closed.wait(0.2):
                raise GraderError("The server is stopping.")

    def _recent(self) -> list[str]:
        times = dict(self._looked_at)
        fresh = (week for week in times if time.monotonic() - times[week] < _LOOKING_SECONDS)
        return sorted(fresh, key=lambda week: -times[week])

    def _note_fault(self, week: str, error: Exception) -> None:
        fault = str(error) if isinstance(error, GraderError | InputError) else repr(error)
        if self.faults.get(week) != fault and not self._closed.is_set():
            log.error("%s cannot be graded: %s", week, fault)
        self.faults[week] = fault
        self.line.stop_week(week, True)
        if time.monotonic() - self._last_fault > 5:  # the first may be a passing one
            self.wanted.set()
        self._last_fault = time.monotonic()


def _has(result: Result, *statuses: Status) -> bool:
    return any(exercise.status in statuses for exercise in result.exercises)


def _distance(due: datetime | None, moment: datetime) -> float:
    return abs((due - moment).total_seconds()) if due else float("inf")
