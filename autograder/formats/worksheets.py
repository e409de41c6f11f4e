"""What Moodle's grading worksheet says about each student's hand-in for one assignment."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.formats.people import Person, Roster
from autograder.formats.tables import Row, Table
from autograder.formats.times import read_time

_EXTENSION = re.compile(r"extension granted until:? *(.+?)(?: - |$)", re.IGNORECASE)
_LATE = re.compile(r"((?:\d+ (?:day|hour|min|sec)s? +)+)late\b", re.IGNORECASE)
_SECONDS = {"day": 86_400, "hour": 3600, "min": 60, "sec": 1}
# What Moodle puts in place of a group's name. It is no group in any other week.
_NO_GROUP = re.compile(r"default group|(not a )?member of (any|more than).*", re.IGNORECASE)


class Listing(Struct, frozen=True, omit_defaults=True):
    """One row. Its times have no zone: they are on the clock of whoever downloaded the sheet."""

    person: Person
    status: Literal["submitted", "draft", "none"] = "none"
    group: str = ""
    modified: datetime | None = None
    due: datetime | None = None  # shown only if somebody has an override
    extension: datetime | None = None
    late_by: tuple[int, int] | None = None  # the fewest seconds that the status allows, and most
    overdue: bool = False

    @property
    def number(self) -> str:
        """Moodle's participant number, which it uses for no other person or assignment."""
        return self.person.ids["moodle"]


class Worksheet(Roster, frozen=True):
    """A roster with more to say."""

    name: str
    listings: list[Listing]

    @property
    def anonymous(self) -> bool:
        return all(person.anonymous for person in self.people)


def worksheet_in(table: Table, people: list[tuple[Row, Person]]) -> Worksheet:
    status, due = table.column("Status"), table.column("Due date")
    modified = table.column("Last modified (submission)")

    def moment(row: Row, column: int | None, text: str) -> datetime | None:
        try:
            return _clock_time(text) if column is not None and text.strip("-") else None
        except InputError as error:
            raise table.error(row, column or 0, str(error)) from None

    listings = []
    for row, person in people:
        if not person.ids.get("moodle"):
            message = "this is not like `Participant 12`. Download the worksheet again."
            raise table.error(row, table.require("Identifier"), message)
        said = row[status].casefold()
        extension = _EXTENSION.search(row[status])
        at = moment(row, modified, row[modified])
        handed_in = at and not said.startswith(("no submission", "reopened"))
        listings.append(
            Listing(
                person=replace(person, group="") if _NO_GROUP.fullmatch(person.group) else person,
                status="draft" if "draft" in said else "submitted" if handed_in else "none",
                group=person.group,
                modified=at,
                due=moment(row, due, row[due]),
                extension=moment(row, status, extension[1]) if extension else None,
                late_by=_late_by(said),
                overdue="overdue" in said,
            )
        )
    return Worksheet([listing.person for listing in listings], table.path.name, listings)


@lru_cache(maxsize=256)  # most rows have the same due date
def _clock_time(text: str) -> datetime:
    return read_time(text, ZoneInfo("UTC")).replace(tzinfo=None)


def _late_by(status: str) -> tuple[int, int] | None:
    """Moodle gives the largest unit and the next, rounded down: `5 days 12 hours late`."""
    found = _LATE.search(status[:300])
    if not found:
        return None
    parts = [
        (int(n), _SECONDS[unit]) for n, unit in re.findall(r"(\d{1,4}) ([a-z]+?)s?\b", found[1])
    ]
    least = sum(count * seconds for count, seconds in parts)
    dropped = max((seconds for seconds in _SECONDS.values() if seconds < parts[0][1]), default=1)
    return least, least + dropped - 1
