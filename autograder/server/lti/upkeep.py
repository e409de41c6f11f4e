"""Keep the roster, the grade columns and the grades in step with the LMS."""

import threading
import time
from typing import cast

from autograder.errors import InputError
from autograder.formats.people import Person
from autograder.gradebook.store import Gradebook
from autograder.server.lti import area, scores
from autograder.server.lti.client import LmsClient, own_keys
from autograder.server.lti.hookup import Hookup, LtiCourse, LtiPlatform, amend_hookup, hookup_of
from autograder.server.lti.members import ManyLeavers, follow_roles, follow_students
from autograder.server.releases import release_of
from autograder.server.site import Site
from autograder.server.throttle import Throttle

_LISTS_LAST, _AFTER_A_FAILURE, _WAIT = 300, 60, 10  # seconds
_REST = 20  # times as long as a round of grades took, so that a large class costs 5% of a core


class Upkeep:
    """Nothing here needs to outlast a restart."""

    def __init__(self, site: Site) -> None:
        self.problems: dict[str, str] = {}
        self.leavers: list[Person] = []  # whom the class list would drop, if an instructor agreed
        self.asks_for_list = Throttle(per_minute=3)
        self._site = site
        self._client: LmsClient | None = None
        self._listing = threading.Lock()
        self._next_lists = self._next_grades = self._last_asked = float("-inf")
        self._releases: object = None

    def client(self, platform: LtiPlatform) -> LmsClient:
        client = self._client
        if not client or client.platform != platform:
            client = self._client = LmsClient(platform, own_keys(self._site.service))
        return client

    def hurry(self) -> None:
        """Do everything in the next round."""
        self._next_lists = self._next_grades = float("-inf")

    def round(self) -> None:
        with self._site.service.reading() as book:
            releases = [release_of(book, week.id) for week in self._site.course.weeks]
        if releases != self._releases:
            self._releases = releases
            self.hurry()
        if time.monotonic() >= self._next_lists:
            self.read_lists()
        if time.monotonic() >= self._next_grades and (hookup := self._hookup()):
            self._next_grades, started = 0.0, time.thread_time()
            scores.send_changes(self._site, self.client(hookup.platform), hookup)
            if self._next_grades == 0.0:  # unless staff have asked for more meanwhile
                self._next_grades = time.monotonic() + _REST * (time.thread_time() - started)
        self.report()

    def read_lists(self, may_leave: int = 0) -> None:
        """The class list and the grade columns. Those who ask at once share one reading."""
        asked = time.monotonic()
        if not self._listing.acquire(timeout=_WAIT):
            return
        try:
            if may_leave or self._last_asked < asked:
                self._last_asked = time.monotonic()
                self._read_lists(may_leave)
        finally:
            self._listing.release()

    def report(self) -> None:
        with self._site.service.reading() as book:
            hookup = hookup_of(book)
            failing = hookup and scores.any_failing(book, hookup)
        self._site.lms = hookup.platform.address if hookup and hookup.course else ""
        said = [*dict.fromkeys(self.problems.values())]
        said += ["Some grades have not reached the LMS."] * bool(failing)
        self._site.troubles["lti"] = f"LTI: {' '.join(said)} See the LTI page." if said else ""

    def _read_lists(self, may_leave: int) -> None:
        hookup, problems, leavers = self._hookup(), {}, []
        if hookup and hookup.course:
            client = self.client(hookup.platform)
            try:
                self._read_class(client, hookup.course, may_leave)
            except InputError as error:
                problems["roster"] = str(error)
                leavers = error.people if isinstance(error, ManyLeavers) else []
            try:
                self._read_columns(client, hookup)
            except InputError as error:
                problems["grades"] = str(error)
        self.problems, self.leavers = problems, leavers
        self._next_lists = time.monotonic() + (_AFTER_A_FAILURE if problems else _LISTS_LAST)

    def _read_class(self, client: LmsClient, course: LtiCourse, may_leave: int) -> None:
        if not course.members_url:
            return
        users, service = client.class_list(course), self._site.service
        with service.writing() as book:
            if _still(book, course):
                follow_roles(book, users)  # even if the students must wait
        with service.editing(), service.writing() as book:
            if _still(book, course):
                follow_students(book, users, may_leave)

    def _read_columns(self, client: LmsClient, hookup: Hookup) -> None:
        if not hookup.course or not hookup.course.columns_url:
            return
        found = client.columns(hookup.course)
        columns = {column: week for column, (week, _) in found.items()}
        maxima = {column: most for column, (_, most) in found.items()}
        with self._site.service.writing() as book:
            if _still(book, hookup.course):
                amend_hookup(book, columns=columns, maxima=maxima)
                for column, _ in maxima.items() - hookup.maxima.items():
                    scores.send_again(book, column)  # or 7 of 10 would become 7 of 100

    def _hookup(self) -> Hookup | None:
        with self._site.service.reading() as book:
            return hookup_of(book)


def _still(book: Gradebook, course: LtiCourse) -> bool:
    """An instructor may have disconnected it while the LMS was answering."""
    hookup = hookup_of(book)
    return bool(hookup and hookup.serves(course))


def upkeep(site: Site) -> Upkeep:
    return cast(Upkeep, site.cache.get(Upkeep) or site.cache.setdefault(Upkeep, Upkeep(site)))


@area.chore
def keep_up(site: Site) -> None:
    upkeep(site).round()
