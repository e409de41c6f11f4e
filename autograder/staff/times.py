"""Times that staff type or paste, one at a time or as a table of hand-in times."""

import re
from datetime import datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil import parser

from autograder.errors import InputError
from autograder.formats import rosters
from autograder.formats.people import Directory
from autograder.formats.tables import read_table
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.staff.decide import Desk
from autograder.text import shorten

_TIME_HEADINGS = (
    *("submitted", "submitted at", "handed in", "Last modified (submission)"),
    *("submission time", "submission timestamp", "timestamp", "time"),
)


def read_time(text: str, zone: ZoneInfo, clock: time | None = None) -> datetime:
    """A time in `zone`, unless it gives an offset. A date alone takes `clock`, if there is one."""

    def refuse(why: str) -> InputError:
        return InputError(f"{shorten(text, 60)!r} {why}. Write it like 2027-01-19 14:30.")

    names = []

    def its_zone(name: str | None, offset: int | None) -> ZoneInfo | int:
        if offset is None:
            names.append(name)
        return zone if offset is None else offset

    # dateutil reads GMT+1 as POSIX does: an hour behind.
    plain = re.sub(r"(?:GMT|UTC)(?=[+-])|o'clock", "", text[:200].strip())
    year_first = bool(re.match(r"\d{4}", plain))
    try:
        # What differs between the two readings was left out, or is ambiguous.
        one, other = (
            parser.parse(plain, default=default, dayfirst=dayfirst, tzinfos=its_zone)
            for default, dayfirst in (
                (datetime(2000, 1, 1), False),
                (datetime(2004, 3, 2, 1), not year_first),
            )
        )
        one.utcoffset()
    except (ValueError, ArithmeticError):
        raise refuse("is not a date and time") from None
    if one.year != other.year or not 2000 <= one.year < 2200 or not re.search(r"\d{4}", plain):
        raise refuse("needs its year, in full")
    if one.date() != other.date():
        raise refuse("could be more than one day")
    if any(name not in (None, one.tzname()) for name in names):
        raise refuse(f"is not in the course's time zone, {zone.key}")
    if one.hour == other.hour:
        return one
    if clock is None:
        raise refuse("has no time of day")
    return datetime.combine(one.date(), clock, zone)


def times_from_table(desk: Desk, path: Path, reason: str) -> tuple[list[Decision], list[str]]:
    """The times that are new, and the people with a time but no submission in the gradebook."""
    table = read_table(path, [*_TIME_HEADINGS, *rosters.HEADINGS])
    column = table.require(*_TIME_HEADINGS)
    rows = [(row, person) for row, person in rosters.people_in(table) if row[column].strip("-")]
    ours = list(desk.people.values())
    times: dict[str, datetime] = {}
    strangers = []
    matches = Directory(ours).match([person for _, person in rows])
    for (row, person), match in zip(rows, matches, strict=True):
        try:
            moment = read_time(row[column], desk.course.zone)
        except InputError as error:
            raise table.error(row, column, str(error)) from None
        if match.found is None and match.candidates:
            message = f"{person.label} is listed twice, or could be more than one student."
            raise table.error(row, column, message)
        if match.found is None or ours[match.found].id not in desk.attempts:
            strangers.append(person.label)
            continue
        student = ours[match.found].id
        for partner in desk.partners(student):
            times.setdefault(partner, moment)
        times[student] = moment
    earlier = desk.book.decisions(desk.week.id)
    drafts = [
        desk.draft("time", student, reason, moment=moment)
        for student, moment in times.items()
        if Rulings(earlier.get(student, ())).submitted_at(desk.attempts[student].work) != moment
    ]
    return drafts, strangers
