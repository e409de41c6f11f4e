"""All that one running server holds, and the work that goes on behind its pages."""

import hmac
import logging
import secrets
import shutil
import threading
from collections.abc import Callable
from functools import partial

from autograder.course import Course, Week
from autograder.errors import GraderError, InputError
from autograder.gradebook.ledger import empty_sections
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.server.facts import recall, remember
from autograder.server.grading import Grading
from autograder.server.kits import Kits
from autograder.server.live_course import LiveCourse
from autograder.server.releases import release_of
from autograder.server.throttle import Throttle
from autograder.staff.service import Service
from autograder.workers.pool import core_count

log = logging.getLogger(__name__)

DEFAULT_URL = "http://127.0.0.1:8000"
_ROOM_NEEDED = 100 << 20


def public_url(book: Gradebook, course: Course) -> str:
    """The setting, or else the address at which the server last listened."""
    return course.settings.server.url.rstrip("/") or recall(book, "address", str) or DEFAULT_URL


class Site:
    def __init__(self, course: Course, jobs: int | None = None) -> None:
        self.service = Service(course, jobs=1)
        self.grading = Grading(self.service, jobs or core_count())
        self.kits = Kits(course)
        self.failed_sign_ins = Throttle(per_minute=20)
        self.address = DEFAULT_URL  # where it listens
        self.cache: dict[object, object] = {}  # for any area to keep what is slow to work out
        self.troubles: dict[str, str] = {}  # by subject: what areas add to `notices`, or ""
        self.lms = ""  # the address of the LMS that people come from, if LTI is connected
        self._live = LiveCourse(course)
        self._threads: list[threading.Thread] = []
        self._alarms: list[threading.Event] = []
        self._closed = False
        with self.service.writing() as book:
            self.secret = recall(book, "secret", str) or secrets.token_hex(32)
            remember(book, "secret", self.secret)
            self._outlines = recall(book, "outlines", dict[str, dict[str, float]]) or {}

    @property
    def course(self) -> Course:
        return self.service.course

    @property
    def url(self) -> str:
        return self.course.settings.server.url.rstrip("/") or self.address

    def reload(self) -> None:
        self.service.course = self._live.refresh()

    def keyed_hash(self, text: str) -> bytes:
        return hmac.digest(self.secret.encode(), text.encode(), "sha256")

    def outline(self, week: Week) -> dict[str, float]:
        """Its exercises when it last passed `verify`. Empty if it never has."""
        return self._outlines.get(week.name, {})

    def is_open(self, week: Week) -> bool:
        """Whether students may know of it. A bad edit does not close a week that has opened."""
        return bool(self.outline(week)) and (not week.release or week.release <= now())

    def problem(self, week: Week) -> str:
        """Why its grading has stopped, if it has."""
        return self.kits.problem(week) or self.grading.faults.get(week.id, "")

    def for_sound_weeks(self, task: Callable[[Week], None]) -> None:
        """The latest first. A failure is raised only once the other weeks have had their turn."""
        failures = []
        for week in reversed(self.course.weeks):
            try:
                if not self.problem(week):
                    task(week)
            except Exception as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def notices(self) -> list[str]:
        """What staff must put right."""
        found = [text for text in (self._live.problem, *self.troubles.values()) if text]
        for week in self.course.weeks:
            if problem := self.kits.problem(week):
                effect = "keeps its last good kit" if self.is_open(week) else "stays closed"
                found.append(f"Week {week.number} {effect}. {problem}")
            if fault := self.grading.faults.get(week.id):
                found.append(f"Week {week.number} takes uploads, but cannot be graded. {fault}")
        with self.service.reading() as book:
            return found + empty_sections(book, self.course.weeks)

    def health(self) -> list[str]:
        """Anyone may read these, so they give no detail."""
        problems = []
        try:
            with self.service.writing() as book:
                remember(book, "health", secrets.token_hex(4))
        except (GraderError, InputError, OSError):
            problems.append("cannot write")
        if shutil.disk_usage(self.course.state).free < _ROOM_NEEDED:
            problems.append("the disk is nearly full")
        alive = self._threads and all(thread.is_alive() for thread in self._threads)
        if not alive or any(week.id in self.grading.faults for week in self.course.weeks):
            problems.append("cannot grade")
        return problems

    def start(self, build_kits: bool = True) -> None:
        self.grading.resume()
        for duty, count in (("quick", self.grading.jobs), ("slow", max(1, self.grading.jobs // 4))):
            for _ in range(count):
                self._spawn(partial(self.grading.work_through, duty))  # type: ignore[arg-type]
        self.repeat(self._keep_warm, alarm=self.grading.wanted)
        self.repeat(partial(self.for_sound_weeks, self.grading.settle), seconds=5)
        if build_kits:
            self.repeat(self.build_kits, seconds=15)

    def repeat(
        self, task: Callable[[], None], seconds: float = 10, alarm: threading.Event | None = None
    ) -> None:
        """In a thread of its own, until the server stops. Setting `alarm` cuts a pause short."""
        wake, said = alarm or threading.Event(), ""

        def loop() -> None:
            nonlocal said
            while not self._closed:
                try:
                    self.reload()
                    task()
                except Exception as error:
                    if not self._closed and said != (said := repr(error)):
                        log.exception("A background task failed, and will be tried again.")
                wake.wait(seconds)
                wake.clear()

        self._alarms.append(wake)
        self._spawn(loop)

    def close(self) -> None:
        self._closed = True
        self.kits.close()
        self.grading.close()
        for alarm in self._alarms:
            alarm.set()
        for thread in self._threads:
            thread.join(5)
        self.service.close()

    def build_kits(self) -> None:
        """Every week's that has changed, starting with those that students need soonest."""

        def urgency(week: Week) -> tuple[bool, bool, float]:
            dates = [abs((d - now()).total_seconds()) for d in (week.release, week.due) if d]
            has_kit = bool(self.kits.file(week, f"{week.name}.zip"))
            return has_kit, bool(week.release and week.release > now()), min(dates, default=0.0)

        built = True
        while built:
            self.reload()
            course = self.course
            built = any(self.build_kit(course, week) for week in sorted(course.weeks, key=urgency))

    def build_kit(self, course: Course, week: Week) -> bool:
        """Returns False if nothing had changed."""
        built = self.kits.refresh(course, week)
        outline = self.kits.outline(week) or self.outline(week)
        if self.kits.problem(week) and not self.is_open(week):
            outline = {}
        if outline != self.outline(week):
            self.declare_sound(week, outline)
        return built

    def declare_sound(self, week: Week, outline: dict[str, float]) -> None:
        """It may open. With an empty `outline`, it may not."""
        with self.service.writing() as book:
            remember(book, "outlines", self._outlines | {week.name: outline})
        self._outlines[week.name] = outline
        self.grading.wanted.set()

    def _keep_warm(self) -> None:
        with self.service.reading() as book:
            released = {week.id for week in self.course.weeks if release_of(book, week.id)}
        weeks = [week for week in self.course.weeks if self.is_open(week)]
        self.grading.keep_warm([week for week in weeks if week.id not in released] or weeks[-1:])

    def _spawn(self, target: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=target, daemon=True))
        self._threads[-1].start()
