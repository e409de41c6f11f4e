"""Releasing a week's grades. Students then see those of one version of its suite, and no other."""

from datetime import datetime

from msgspec import Struct, json

from autograder.course import Week
from autograder.errors import InputError
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.staff.service import Move, Service
from autograder.text import counted


class GradeRelease(Struct, frozen=True):
    version: str  # empty if this takes the release back
    author: str
    at: datetime


def release_of(book: Gradebook, week: str) -> GradeRelease | None:
    query = "SELECT record FROM releases WHERE week = ? ORDER BY id DESC"
    row = book.db.execute(query, (week,)).fetchone()
    last = json.decode(row[0], type=GradeRelease) if row else None
    return last if last and last.version else None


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
        release = release_of(book, week.id)
        shown = release and book.suite(week.id, release.version)
    if not shown or shown.version == service.version(week):
        return []
    return service.moves(week, shown)


def release_grades(service: Service, week: Week, author: str, seen: str | None = None) -> None:
    """Also how a regrade is applied. `seen` is the version whose effect the author was shown."""
    suite = service.suite(week)
    if seen not in (None, suite.version):
        raise InputError(f"The tests of {week.id} have just changed. Look at the week again.")
    if count := ungraded(service, week):
        still = counted(count, "student's work", "students' work")
        raise InputError(f"{still} is still being graded. Try again in a moment.")
    with service.writing() as book:
        book.use_suite(week.id, suite)
        _add(book, week, GradeRelease(suite.version, author, now()))


def withdraw_grades(service: Service, week: Week, author: str) -> None:
    with service.writing() as book:
        _add(book, week, GradeRelease("", author, now()))


def _add(book: Gradebook, week: Week, release: GradeRelease) -> None:
    record = json.encode(release).decode()
    book.db.execute("INSERT INTO releases (week, record) VALUES (?, ?)", (week.id, record))
