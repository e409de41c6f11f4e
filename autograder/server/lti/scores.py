"""Send the LMS the grades that students can see, and keep account of what it has.

The queue is the difference between the two. So no change is missed, and a restart loses nothing.
"""

import time
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from autograder.formats.people import Person
from autograder.gradebook.store import Gradebook
from autograder.server.lti.client import LmsClient, LmsFailure, SentScore
from autograder.server.lti.hookup import Hookup, hookup_of
from autograder.server.lti.members import all_members, member_of, student_of
from autograder.server.releases import release_of
from autograder.server.site import Site
from autograder.server.student_view import StudentView

_FIRST_PAUSE, _LONGEST_PAUSE = 5, 600  # seconds
_ENOUGH_FAILURES = 3  # in a row, to leave a column alone until the next round


class ScoreDelivery(Struct, frozen=True, omit_defaults=True):
    wanted: SentScore | None = None  # None while the student sees no grade
    sent: SentScore | None = None
    unsure: bool = False  # whether the LMS may have something else by now
    problem: str = ""
    tries: int = 0
    retry_at: float = 0.0

    @property
    def waiting(self) -> bool:
        return bool(self.wanted) and (self.unsure or self.wanted != self.sent)


class DeliveryRow(NamedTuple):
    week: str
    person: Person
    delivery: ScoreDelivery


def deliveries(book: Gradebook, hookup: Hookup) -> list[DeliveryRow]:
    """For the students and columns that there are now."""
    return [
        DeliveryRow(hookup.columns[column], person, delivery)
        for member in all_members(book).values()
        if (person := student_of(book, member))
        for column, delivery in _stored(book, member.id).items()
        if column in hookup.columns
    ]


def any_failing(book: Gradebook, hookup: Hookup) -> bool:
    """One failure or two is a hiccup."""
    query = "SELECT member, lineitem FROM lti_scores WHERE json_extract(record, '$.tries') > 2"
    return any(
        column in hookup.columns and student_of(book, member_of(book, user))
        for user, column in book.db.execute(query).fetchall()
    )


def retry_now(book: Gradebook) -> None:
    book.db.execute("UPDATE lti_scores SET record = json_remove(record, '$.retry_at')")


def send_again(book: Gradebook, column: str) -> None:
    unsure = "json_set(record, '$.unsure', json('true'))"
    book.db.execute(f"UPDATE lti_scores SET record = {unsure} WHERE lineitem = ?", (column,))


def send_changes(site: Site, client: LmsClient, hookup: Hookup) -> None:
    with site.service.reading() as book:
        users = list(all_members(book))
        released = {week for week in hookup.columns.values() if release_of(book, week)}
    failures = Counter[str]()
    for user in users:
        for column in _due(site, user, hookup.columns, released):
            if failures[column] >= _ENOUGH_FAILURES:
                continue
            try:
                _send(site, client, user, column)
                failures[column] = 0
            except LmsFailure as failure:
                failures[column] += failure.general
        time.sleep(0)  # requests come first


def _due(site: Site, user: str, columns: dict[str, str], released: Collection[str]) -> list[str]:
    """Bring one student's part of the queue up to date, and return the columns to send now."""
    with site.service.reading() as book:
        old = _stored(book, user)
        weeks = {c: week for c, week in columns.items() if week in released or c in old}
        seen = _seen(site, book, user, weeks.values())
    new = {c: _wanting(old.get(c), seen[week]) for c, week in weeks.items() if week in seen}
    if changed := [column for column in new if new[column] != old.get(column)]:
        with site.service.writing(durable=False) as book:
            for column in changed:
                _store(book, user, column, new[column])
    return [column for column, one in new.items() if one.waiting and one.retry_at <= time.time()]


def _send(site: Site, client: LmsClient, user: str, column: str) -> None:
    with site.service.writing() as book:
        # Looked at again, since the last request may have taken half a minute.
        hookup = hookup_of(book)
        week = hookup.columns.get(column, "") if hookup else ""
        score = _seen(site, book, user, [week]).get(week)
        if not score:
            return
        delivery = replace(_wanting(_stored(book, user).get(column), score), unsure=True)
        _store(book, user, column, delivery)
    try:
        client.send(column, user, score)
        delivery = ScoreDelivery(score, score)
    except LmsFailure as failure:
        pause = min(_FIRST_PAUSE * 2 ** min(delivery.tries, 10), _LONGEST_PAUSE)
        tried = replace(delivery, problem=str(failure), tries=delivery.tries + 1)
        delivery = replace(tried, retry_at=time.time() + pause)
        raise
    finally:
        with site.service.writing(durable=False) as book:
            if column in _stored(book, user):  # unless they have just left
                _store(book, user, column, delivery)


def _seen(
    site: Site, book: Gradebook, user: str, weeks: Collection[str]
) -> dict[str, SentScore | None]:
    """Empty for anyone but a student."""
    person = student_of(book, member_of(book, user)) if weeks else None
    if not person:
        return {}
    view = StudentView(site, book, person)
    grades = {week: own.grade if (own := view.week(week)) else None for week in weeks}
    return {
        week: SentScore(grade.score, grade.max_score) if grade and grade.max_score else None
        for week, grade in grades.items()
    }


def _wanting(old: ScoreDelivery | None, score: SentScore | None) -> ScoreDelivery:
    old = old or ScoreDelivery()
    return old if old.wanted == score else ScoreDelivery(score, old.sent, old.unsure)


def _stored(book: Gradebook, user: str) -> dict[str, ScoreDelivery]:
    rows = book.db.execute("SELECT lineitem, record FROM lti_scores WHERE member = ?", (user,))
    return {column: json.decode(record, type=ScoreDelivery) for column, record in rows}


def _store(book: Gradebook, user: str, column: str, delivery: ScoreDelivery) -> None:
    record = json.encode(delivery).decode()
    book.db.execute("REPLACE INTO lti_scores VALUES (?, ?, ?)", (user, column, record))
