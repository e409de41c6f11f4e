"""`grade`: take in a source, run what has no result yet, and write the week's reports."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course import Course, Week, check_out_folder
from autograder.errors import InputError
from autograder.formats.people import Roster
from autograder.gradebook.attempts import standing_attempts
from autograder.gradebook.entries import SuiteVersion
from autograder.gradebook.store import Gradebook
from autograder.marking.tasks import Task
from autograder.staff.publish import Published, default_out, editing, publish
from autograder.staff.receive import Received, enrol, receive
from autograder.text import counted
from autograder.workers.pool import Pool
from autograder.workers.version import suite_version

if TYPE_CHECKING:
    from autograder.workers.cluster.pool import ClusterPool

#: Told how many submissions have been run, and of how many.
Progress = Callable[[int, int], None]


@dataclass
class Graded:
    received: Received | None  # None if only stored submissions were graded
    ran: int  # distinct submissions that had no result
    published: Published
    other_weeks: list[Published]  # their late charges changed


def grade(
    course: Course,
    week: Week,
    source: Path | None = None,
    out: Path | None = None,
    *,
    jobs: int | None = None,
    seed: str | None = None,
    roster: Roster | None = None,
    confined: bool = True,
    scheduler: str | None = None,
    gradebook: Path | None = None,
    progress: Progress = lambda done, total: None,
    on_wait: Callable[[], None] = lambda: None,
    tell: Callable[[str], None] = lambda line: None,
) -> Graded:
    """Grade the whole week, with whatever `source` adds to it.

    `gradebook` names a file to use in place of the course's own, which is then left untouched.
    `scheduler` is the address of a cluster to grade on, and `tell` is given news of its workers.
    """
    drop = course.settings.drop_folder
    drop_folder = course.root / Path(drop).expanduser() if drop else None
    source, source_named = source or drop_folder, source is not None
    out = out or default_out(course, week)
    _check_places(source, out)
    check_out_folder(course, out)
    if scheduler is not None:
        _check_cluster_options(jobs, confined)
    seed = course.settings.seed if seed is None else seed
    with editing(course, on_wait, gradebook, create=True) as book:
        received = None
        if source:
            dropped = drop_folder is not None and source.resolve() == drop_folder.resolve()
            received = receive(book, course, week, source, roster, dropped)
        elif not next(standing_attempts(book, week.id), None):
            raise InputError(
                f"Nothing has been handed in for {week.id}. Name the folder, download or file to "
                f"grade (`autograder grade {week.id} SOURCE`), or set drop_folder in course.yaml."
            )
        elif roster:
            enrol(book, course, roster)
        out.mkdir(parents=True, exist_ok=True)
        secrets = [path.resolve() for path in (source, drop_folder, out, book.path.parent) if path]
        pool: Pool | ClusterPool
        if scheduler is None:
            pool = Pool(week, jobs=jobs, confined=confined, secrets=secrets)
        else:
            from autograder.workers.cluster import pool as cluster

            pool = cluster.ClusterPool(week, scheduler, secrets, tell)
        with pool:
            version = suite_version(week, seed, confined)
            known = book.suite(week.id, version)
            suite = SuiteVersion(
                version=version,
                outline=known.outline if known else pool.outline(),
                confined=confined,
                confined_version="" if confined else suite_version(week, seed, True),
                other_seed=seed != course.settings.seed,
            )
            works = _to_run(book, week, suite, received)
            if source_named and received and not confined:
                _check_trusted(book, week, set(works) - received.works)
            tasks = ((work, Task(book.files(work), seed)) for work in works)
            for done, (work, outcome) in enumerate(pool.run(tasks), 1):
                if done == 1:  # not before: a grader that cannot start must not hide old results
                    book.use_suite(week.id, suite)
                book.add_result(week.id, version, work, outcome.result)
                progress(done, len(works))
        book.use_suite(week.id, suite)
        published, *others = publish(book, course, [week], out)
    return Graded(received, len(works), published, others)


def _check_places(source: Path | None, out: Path) -> None:
    if source and not source.exists():
        raise InputError(f"{source} does not exist. Name a folder, an LMS download or one file.")
    if source and out.resolve().is_relative_to(source.resolve()):
        raise InputError(
            f"The results would go to {out}, inside {source}, and be taken for a student's work. "
            "Name the folder that holds only the submissions, or give --out another folder."
        )


def _check_cluster_options(jobs: int | None, confined: bool) -> None:
    if not confined:
        raise InputError("A cluster runs only confined code. Drop --unconfined or --scheduler.")
    if jobs:
        raise InputError("A cluster runs one job for each of its workers' threads. Drop --jobs.")
    if not find_spec("distributed"):
        raise InputError(
            "--scheduler needs the extra `dask`. In the grader's folder: `pip install '.[dask]'`."
        )


def _to_run(
    book: Gradebook, week: Week, suite: SuiteVersion, received: Received | None
) -> list[str]:
    skip = {""} | book.finished(week.id, suite.version)
    if received and not suite.confined:
        skip |= book.finished(week.id, suite.confined_version) - received.works
    works = dict.fromkeys(attempt.work for attempt in standing_attempts(book, week.id))
    return [work for work in works if work not in skip]


def _check_trusted(book: Gradebook, week: Week, stored: set[str]) -> None:
    """Trusting one file is no reason to let the rest of the class out of the sandbox."""
    last = book.suite(week.id)
    trusted = book.finished(week.id, last.version) if last and not last.confined else set()
    if others := stored - trusted:
        raise InputError(
            f"That would also run {counted(len(others), 'stored submission')} with no sandbox, "
            "for want of an up-to-date result. Nothing was run. First regrade the class with "
            f"`autograder grade {week.id}`, adding --unconfined only if you trust all of it."
        )
