"""The dates in `course.yaml`: when a week is due for each section, and until when it is taken."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from msgspec import Struct

_DATE = re.compile(
    r"(?:day +(?P<day>\d{1,3})|(?P<shift>[+-] *\d{1,3}) *days?|(\d{4})[-/](\d\d?)[-/](\d\d?))"
    r"(?:[ t]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
)


class Deadline(Struct, frozen=True):
    due: datetime
    late_until: datetime | None = None  # None if late work is always taken


class BadDate(Exception):
    def __init__(self, where: tuple[str, ...], message: str, inherited: bool = False) -> None:
        super().__init__(message)
        self.where = where
        self.inherited = inherited  # it is among the course's keys, not the week's


class _Written(Protocol):
    @property
    def late_until(self) -> str | None: ...
    @property
    def section_due(self) -> dict[str, str]: ...


def section_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def section_keys(cell: str) -> set[str]:
    """A roster's cell may list several: Canvas writes `A, B, and C`."""
    whole = section_key(cell)
    return {whole, *re.split(r" ?[,;] ?(?:and )?| and ", whole)} - {""}


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    term_start: date | None

    def read(
        self,
        where: tuple[str, ...],
        text: str,
        clock: time = time(23, 59),
        due: datetime | None = None,
    ) -> datetime:
        """`2027-01-18 23:59`, `day 8 23:59` from `term_start`, or `+2 days` from `due`."""
        found = _DATE.fullmatch(text.strip().lower())
        try:
            if not found or (found["shift"] and not due):
                raise ValueError
            if found["shift"] and due:
                day, clock = (
                    due.date() + timedelta(int(found["shift"].replace(" ", ""))),
                    due.time(),
                )
            elif not found["day"]:
                day = date(*map(int, found.group(3, 4, 5)))
            elif self.term_start:
                day = self.term_start + timedelta(days=int(found["day"]) - 1)
            else:
                message = f"{text!r} counts from `term_start`, which is missing. Add it."
                raise BadDate(where, message)
            if found["hour"]:
                clock = time(int(found["hour"]), int(found["minute"]), int(found["second"] or 0))
        except (ValueError, OverflowError):
            fix = "Write it like `2027-01-18 23:59`, or `day 8 23:59` to count from term_start"
            fix += ", or `+2 days` to count from `due`." if due else "."
            raise BadDate(where, f"{text!r} is not a date. {fix}") from None
        return datetime.combine(day, clock, self.zone)

    def deadlines(
        self, release: datetime | None, due: datetime | None, week: _Written, course: _Written
    ) -> dict[str, Deadline]:
        """By `section_key`, with "" for everyone else. The week's keys go before the course's."""
        if due is None:
            if week.section_due or week.late_until:
                key = "section_due" if week.section_due else "late_until"
                raise BadDate((key,), f"`{key}` needs the week to have a `due`. Add one.")
            return {}
        dues = {"": due}
        for written in (course, week):
            for name, text in written.section_due.items():
                where = ("section_due", name)
                own = dues[section_key(name)] = self._from_due(where, text, due, written is course)
                if written is course and not text.lstrip().startswith(("+", "-")):
                    message = "for the whole course, count from each week's `due`, like `+2 days`."
                    raise BadDate(where, message, True)
                if release and own < release:
                    message = f"section {name} would be due before the release. Change a date."
                    raise BadDate(where, message, written is course)
        last, inherited = week.late_until or course.late_until, not week.late_until
        if not last:
            return {key: Deadline(own) for key, own in dues.items() if key}
        ends = {k: self._from_due(("late_until",), last, own, inherited) for k, own in dues.items()}
        if ends[""] < due:
            message = f"`late_until` is before a due date, {due:%Y-%m-%d %H:%M}. Make it later."
            raise BadDate(("late_until",), message, inherited)
        return {key: Deadline(own, max(own, ends[key])) for key, own in dues.items()}

    def _from_due(
        self, where: tuple[str, ...], text: str, due: datetime, inherited: bool
    ) -> datetime:
        try:
            return self.read(where, text, due=due)
        except BadDate as bad:
            bad.inherited = inherited
            raise
