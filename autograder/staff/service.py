"""One submission is received, graded and read back. The commands and the server both call this.

It prints nothing and writes no report. Any number of threads may share one `Service`, beside any
number of other processes, and no lock is held while students' code runs.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Course, Week
from autograder.formats.people import Roster
from autograder.gradebook.attempts import latest, standing
from autograder.gradebook.connections import Connections
from autograder.gradebook.database import locked
from autograder.gradebook.entries import Attempt, SuiteVersion
from autograder.gradebook.marks import Mark, WeekMarks
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.store import Gradebook
from autograder.marking.tasks import Task, practice_seed
from autograder.records import Files, Result
from autograder.staff.decide import Desk
from autograder.staff.pools import Pools, Runner
from autograder.staff.receive import Received, enrol, receive
from autograder.staff.uploads import record_upload
from autograder.workers.pool import Pool
from autograder.workers.version import material_version, suite_version

#: Told how many submissions have been run, and of how many.
Progress = Callable[[int, int], None]
#: A student, their score before, and their score after.
Move = tuple[str, float | None, float | None]


class Service:
    """Students are named by their keys. `course` may be replaced at any time.

    `gradebook` is a file to use in place of the course's own, and `seed` a seed in place of its
    seed. `start_pool` makes a week's workers, if the usual ones will not do.
    """

    def __init__(
        self,
        course: Course,
        *,
        jobs: int | None = None,
        confined: bool = True,
        seed: str | None = None,
        gradebook: Path | None = None,
        create: bool = True,
        start_pool: Callable[[Week], Runner] | None = None,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        self._confined, self._seed, self._on_wait = confined, seed, on_wait
        self._connections = Connections(course, gradebook, create)
        self.path = self._connections.path
        secrets, state = [course.root / "grades"], self.path.parent
        self._pools = Pools(
            start_pool or (lambda week: Pool(week, jobs, confined, secrets, state=state))
        )
        self._writer = threading.RLock()  # threads queue here, as SQLite would make them poll

    @property
    def course(self) -> Course:
        return self._connections.course

    @course.setter
    def course(self, course: Course) -> None:
        self._connections.course = course

    def __enter__(self) -> "Service":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.close(failure)

    def stop_workers(self) -> None:
        """Free their memory. They start again when they are needed."""
        self._pools.close()

    def close(self, failure: object = None) -> None:
        self._pools.close(failure)
        self._connections.close()

    @contextmanager
    def reading(self) -> Iterator[Gradebook]:
        """The gradebook as it is now. Nothing that others write shows until the block ends."""
        with self._connections.borrow() as book, book.snapshot():
            yield book

    @contextmanager
    def writing(self, durable: bool = True) -> Iterator[Gradebook]:
        """One short transaction, which calls from inside the block join. If `durable`, it is on
        the disk when the block ends."""
        with self._writer, self._connections.borrow() as book, book.transaction(durable):
            yield book

    @contextmanager
    def editing(self) -> Iterator[Gradebook]:
        """The turn to take in a source or move work. Uploads and decisions need none."""
        with self._connections.borrow() as book, locked(self.path, "turn", self._on_wait):
            yield book

    def enrol(self, roster: Roster, author: str = "") -> list[str]:
        """Remember the class list, and return what staff should know about it."""
        with self.editing() as book:
            return enrol(book, self.course, roster, author)

    def take_in(
        self,
        week: Week,
        source: Path,
        roster: Roster | None = None,
        drop_folder: bool = False,
        author: str = "",
    ) -> Received:
        with self.editing() as book:
            return receive(book, self.course, week, source, roster, drop_folder, author)

    def submit(
        self,
        week: Week,
        student: str,
        files: Files,
        *,
        group: bool = False,
        entry: str = "",
        receipt: str = "",
        at: datetime | None = None,
    ) -> Attempt:
        """Store one upload, for the student or their `group`. A repeat of the last is the last."""
        with self.writing() as book:
            return record_upload(book, week, student, files, group, entry, receipt, at)

    def decide(
        self, week: Week, author: str, draft: Callable[[Desk], list[Decision]]
    ) -> list[Decision]:
        """As in `decide(week, "Kit", lambda desk: desk.excuse(["ada"], "Ill"))`."""
        with self.writing() as book:
            decisions = draft(Desk(book, self.course, week, author))
            book.add_decisions(decisions)
        return decisions

    def scorecard(self, week: Week, student: str, suite: SuiteVersion | None = None) -> Mark | None:
        """Under `suite`, or the one in use. None if there is none, or the student is not known."""
        with self.reading() as book:
            suite = suite or book.suite(week.id)
            return WeekMarks(book, self.course, week, suite=suite).of(student) if suite else None

    def seed(self, practice: bool = False) -> str:
        seed = self.course.settings.seed if self._seed is None else self._seed
        return practice_seed(seed) if practice else seed

    def version(self, week: Week, practice: bool = False) -> str:
        """Of the week's files and the grader as they are now, which may not be the one in use."""
        return suite_version(week, self.seed(practice), self._confined)

    def suite(self, week: Week, practice: bool = False, pool: Runner | None = None) -> SuiteVersion:
        """That version, with its exercises. The first call for it loads the tests."""
        seed, version = self.seed(practice), self.version(week, practice)
        with self.reading() as book:
            if known := book.suite(week.id, version):
                return replace(known, other_seed=seed != self.course.settings.seed)
        with nullcontext(pool) if pool else self._pool(week) as workers:
            suite = SuiteVersion(
                version=version,
                outline=workers.outline(),
                confined=self._confined,
                confined_version="" if self._confined else suite_version(week, seed, True),
                other_seed=seed != self.course.settings.seed,
                material=material_version(week, seed),
            )
        with self.writing(durable=False) as book:
            book.add_suite(week.id, suite)
            if not practice and not book.suite(week.id):
                book.use_suite(week.id, suite)
        return suite

    def moves(self, week: Week, before: SuiteVersion | None = None) -> list[Move]:
        """What a regrade would move. Call `grade_pending(week, apply=False)` first."""
        after = self.suite(week)
        with self.reading() as book:
            marks = (WeekMarks(book, self.course, week, suite=suite) for suite in (before, after))
            old, new = ({mark.person.id: mark.score for mark in each} for each in marks)
        return [(key, old[key], new.get(key)) for key in old if old[key] != new.get(key)]

    def result(self, week: Week, work: str, practice: bool = False) -> Result | None:
        suite = SuiteVersion(self.version(week, practice), {})
        with self.reading() as book:
            return book.result(week.id, suite, work)

    def pending(self, week: Week, practice: bool = False) -> list[Attempt]:
        """The attempts that count and have no result yet, or only a grader's error.

        Also those that missed the last date, so that an extension needs no regrade.
        """
        return self._pending(week, self.version(week, practice))

    def _pending(self, week: Week, version: str) -> list[Attempt]:
        with self.reading() as book:
            done = {"", *book.finished(week.id, version)}
            wanted = (
                attempt
                for _, history in book.histories(week.id, version=version)
                for rule in ((standing, latest) if any(a.missed for a in history) else (latest,))
                if (attempt := rule(history))
            )
            return [attempt for attempt in wanted if attempt.work not in done]

    def run(
        self,
        week: Week,
        work: str,
        practice: bool = False,
        pool: Runner | None = None,
        share_of_time: float = 1.0,
        suite: SuiteVersion | None = None,
    ) -> Result:
        """Grade one work, if that is not done. A timeout on a share of the time is not kept.

        A caller that brings its own `pool` names the `suite` that it loaded.
        """
        suite = suite or self.suite(week, practice)
        with self.reading() as book:
            if book.is_finished(week.id, suite.version, work):
                return book.result(week.id, suite, work) or Result([])
            task = Task(book.files(work), self.seed(practice), share_of_time=share_of_time)
        with nullcontext(pool) if pool else self._pool(week) as workers:
            [(_, outcome)] = workers.run([(work, task)])
        result = outcome.result
        if share_of_time >= 1 or all(each.status != "timeout" for each in result.exercises):
            with self.writing(durable=False) as book:
                book.add_result(week.id, suite.version, work, result)
        return result

    def grade_pending(
        self,
        week: Week,
        apply: bool = True,
        progress: Progress = lambda done, total: None,
        choose: Callable[[list[str]], list[str]] = lambda works: works,
    ) -> int:
        """Run what has no result, or what `choose` keeps of it, and return how many that was.

        Grades move only at the end, and only if `apply`.
        """
        seed, tried, done = self.seed(), set[str](), 0
        # One pool and one version throughout, even if the tests are edited meanwhile.
        with self._pool(week) as pool, self._connections.borrow() as book:
            suite = self.suite(week, pool=pool)
            # Repeated, as an attempt that turns out to hold no answers gives way to an earlier one.
            while True:
                pending = dict.fromkeys(a.work for a in self._pending(week, suite.version))
                if not (works := choose([work for work in pending if work not in tried])):
                    break
                tried.update(works)
                for work, outcome in pool.run((w, Task(book.files(w), seed)) for w in works):
                    with self._writer:
                        book.add_result(week.id, suite.version, work, outcome.result)
                    progress(done := done + 1, len(tried))
        if apply:
            with self.writing(durable=False) as book:
                book.use_suite(week.id, suite)
        return done

    def _pool(self, week: Week) -> AbstractContextManager[Runner]:
        return self._pools.using(week, material_version(week, ""))
