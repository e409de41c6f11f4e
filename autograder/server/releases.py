"""Releasing a week's grades. Students then see those of one version of its suite, and no other."""

from datetime import datetime

from msgspec import Struct, json

from autograder.course import Week
from autograder.errors import InputError
from autograder.gradebook.entries import SuiteVersion
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.staff.service import Move, Service
from autograder.text import counted


class GradeRelease(Struct, frozen=True):
    version: str  # empty if this takes the release back
    author: str
    at: datetime
    planned: datetime | None = None  # with no version: when to release


def history(book: Gradebook, week: str) -> list[GradeRelease]:
    """The newest first."""
    rows = book.db.execute("SELECT record FROM releases WHERE week = ? ORDER BY id DESC", (week,))
    return [json.decode(record, type=GradeRelease) for (record,) in rows]


def release_of(book: Gradebook, week: str) -> GradeRelease | None:
    return next((last for last in history(book, week)[:1] if last.version), None)


def plan_of(book: Gradebook, week: str) -> GradeRelease | None:
    return next((last for last in history(book, week)[:1] if last.planned), None)


def before_regrade(book: Gradebook, week: str) -> GradeRelease | None:
    """The release that the last regrade took the place of."""
    last = history(book, week)[:2]
    return last[1] if len({one.version for one in last} - {""}) == 2 else None


def suite_shown(book: Gradebook, week: str) -> SuiteVersion | None:
    """The one whose grades students see or, before a release, the one in use."""
    return book.released_suite(week) or book.suite(week)


def ungraded(service: Service, week: Week) -> int:
    """How many students' work has yet to meet the suite as it is now."""
    version = service.version(week)
    with service.reading() as book:
        query = "SELECT work FROM results WHERE week = ? AND version = ?"
        tried = {work for (work,) in book.db.execute(query, (week.id, version))}
        return sum(attempt.work not in tried for attempt in service.pending(week))


def would_move(service: Service, week: Week) -> list[Move]:
    """What releasing again would do to the grades that students see, once none is `ungraded`."""
    with service.reading() as book:
        shown = book.released_suite(week.id)
    if not shown or shown.version == service.version(week):
        return []
    return service.moves(week, shown)


def release_grades(
    service: Service,
    week: Week,
    author: str,
    seen: str | None = None,
    plan: GradeRelease | None = None,
) -> None:
    """Also how a regrade is applied. `seen` is the version whose effect the author was shown.

    If it is by a `plan` that has just been called off, nothing happens.
    """
    suite = service.suite(week)
    if seen not in (None, suite.version):
        raise InputError(f"The tests of {week.id} have just changed. Look at the week again.")
    if count := ungraded(service, week):
        still = counted(count, "student's work", "students' work")
        raise InputError(f"{still} is still being graded. Try again in a moment.")
    with service.writing() as book:
        last = release_of(book, week.id)
        if (plan and plan_of(book, week.id) != plan) or (last and last.version == suite.version):
            return
        book.use_suite(week.id, suite)
        _add(book, week, GradeRelease(suite.version, author, now()))


def undo_regrade(service: Service, week: Week, author: str, seen: str | None = None) -> None:
    """`seen` is the version to leave, so that a second request does not bring it back."""
    with service.writing() as book:
        earlier = before_regrade(book, week.id)
        suite = earlier and book.suite(week.id, earlier.version)
        if not suite or seen not in (None, history(book, week.id)[0].version):
            raise InputError("There is no regrade to take back.")
        book.use_suite(week.id, suite)
        _add(book, week, GradeRelease(suite.version, author, now()))


def plan_release(service: Service, week: Week, author: str, moment: datetime) -> None:
    """`withdraw_grades` calls it off."""
    if moment <= now():
        raise InputError("That time has passed. Give a later one, or release the grades now.")
    with service.writing() as book:
        if release_of(book, week.id):
            raise InputError("These grades have been released already.")
        _add(book, week, GradeRelease("", author, now(), moment))


def release_if_planned(service: Service, week: Week) -> None:
    """It waits for grading, and for some work: the LMS's download may have been forgotten."""
    with service.reading() as book:
        plan = plan_of(book, week.id)
        if not plan or not plan.planned or plan.planned > now():
            return
        if not next(book.histories(week.id), None):
            return
    if not ungraded(service, week):
        release_grades(service, week, plan.author, plan=plan)


def withdraw_grades(service: Service, week: Week, author: str) -> None:
    with service.writing() as book:
        _add(book, week, GradeRelease("", author, now()))


def _add(book: Gradebook, week: Week, release: GradeRelease) -> None:
    record = json.encode(release).decode()
    book.db.execute("INSERT INTO releases (week, record) VALUES (?, ?)", (week.id, record))
