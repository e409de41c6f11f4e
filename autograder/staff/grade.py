"""`grade`: take in a source, run what has no result yet, and write the week's reports."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from autograder.course import Course, Week, check_out_folder
from autograder.errors import InputError
from autograder.formats.people import Roster
from autograder.gradebook.attempts import standing_attempts
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.database import locked
from autograder.staff.pools import Runner
from autograder.staff.publish import Published, default_out, grading_lock, make_out_folder, publish
from autograder.staff.receive import Received
from autograder.staff.service import Progress, Service
from autograder.text import counted
from autograder.workers.pool import Pool
from autograder.workers.version import suite_version


@dataclass
class Graded:
    received: Received | None  # None if only stored submissions were graded
    ran: int  # distinct submissions that had no result
    published: Published
    other_weeks: list[Published]  # their late charges or their people changed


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

    def start_pool(week: Week) -> Runner:
        secrets = [p.resolve() for p in (source, drop_folder, out, service.path.parent) if p]
        if scheduler is None:
            return Pool(
                week, jobs=jobs, confined=confined, secrets=secrets, state=service.path.parent
            )
        from autograder.workers.cluster.pool import ClusterPool

        return ClusterPool(week, scheduler, secrets, tell)

    service = Service(
        course,
        confined=confined,
        seed=seed,
        gradebook=gradebook,
        start_pool=start_pool,
        on_wait=on_wait,
    )
    with service, ExitStack() as grading:
        grading.enter_context(locked(service.path, grading_lock(week), on_wait))
        received = None
        if source:
            dropped = drop_folder is not None and source.resolve() == drop_folder.resolve()
            received = service.take_in(week, source, roster, dropped)
        else:
            _check_stored(service, week)
            for notice in service.enrol(roster) if roster else ():
                tell(notice)
        make_out_folder(course, out)
        choose = list if confined else _trusted(service, week, received, source_named)
        ran = service.grade_pending(week, progress=progress, choose=choose)
        service.stop_workers()
        with open_gradebook(course, service.path) as book:
            if received:
                received.settle(book, week)
            last_edit = book.last_edit()
            published, *others = publish(book, course, [week], out)
            grading.close()
            if received and received.merged:
                others = publish(book, course, [other for other in course.weeks if other != week])
            if book.last_edit() != last_edit:  # its author left these reports to us
                others += publish(book, course, [week])
    return Graded(received, ran, published, others)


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


def _check_stored(service: Service, week: Week) -> None:
    with service.reading() as book:
        if not next(standing_attempts(book, week.id), None):
            raise InputError(
                f"Nothing has been handed in for {week.id}. Name the folder, download or file to "
                f"grade (`autograder grade {week.id} SOURCE`), or set drop_folder in course.yaml."
            )


def _trusted(
    service: Service, week: Week, received: Received | None, source_named: bool
) -> Callable[[list[str]], list[str]]:
    """Which works may run with no sandbox. Trusting one file is no reason to trust the class."""
    with service.reading() as book:
        last = book.suite(week.id)
        trusted = book.finished(week.id, last.version) if last and not last.confined else set()
        stored = {attempt.work for _, history in book.histories(week.id) for attempt in history}
        confined_version = suite_version(week, service.seed(), confined=True)
        good = book.finished(week.id, confined_version) - received.works if received else set()

    def choose(pending: list[str]) -> list[str]:
        works = [work for work in pending if work in stored and work not in good]
        if source_named and received and (others := set(works) - received.works - trusted):
            raise InputError(
                f"That would also run {counted(len(others), 'stored submission')} with no sandbox, "
                "for want of an up-to-date result. It was not run. First regrade the class with "
                f"`autograder grade {week.id}`, adding --unconfined only if you trust all of it."
            )
        return works

    return choose
