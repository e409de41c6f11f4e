"""Put a worksheet's times on the course's clock.

Moodle writes them in the zone of the downloader's profile, and does not name it. Two things show
it: where the sheet puts the deadline, and how its times differ from those of the files in the zip.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.formats.worksheets import Listing, Worksheet

_STEP = timedelta(minutes=15)  # every zone's offset is a multiple of this
_SLACK = timedelta(minutes=2)  # the sheet has no seconds, and saving a file takes a moment
_WEST, _EAST = timedelta(hours=-12), timedelta(hours=14)


class SheetClock:
    """`saved` has the time of each participant's newest file, where the zip gives one."""

    def __init__(
        self, sheet: Worksheet, week: Week, zone: ZoneInfo, saved: Mapping[str, datetime]
    ) -> None:
        self._listings, self._week, self._zone = sheet.listings, week, zone
        self._saved = {number: self._wall(moment) for number, moment in saved.items()}
        #: How far the sheet is ahead of the zip, if most of their times agree on that.
        self.ahead_of_zip = self._ahead_of_zip()
        by_deadline = self._shifts_by_deadline()
        #: How far the sheet is ahead of the course.
        self.shift = self._choose(by_deadline)
        self._usual_due = None if self.shift in by_deadline else self._implied_due()

    def moment(self, shown: datetime) -> datetime:
        return (shown - self.shift).replace(tzinfo=self._zone)

    def later_deadline(self, listing: Listing) -> datetime | None:
        """The deadline that Moodle showed this student, if it is after the course's."""
        due = self._week.due
        if due and listing.extension:  # their section may be due before the rest
            due = min([due, *(dates.due for dates in self._week.deadlines.values())])
        shown = listing.extension or listing.due
        if not shown and due and listing.modified and self.moment(listing.modified) > due:
            shown = self._usual_due
        return self.moment(shown) if shown and due and self.moment(shown) > due else None

    def predates_the_files(self, listing: Listing) -> bool:
        """Whether the student changed their work after the sheet was downloaded."""
        saved = self._saved.get(listing.number)
        if not saved or not listing.modified or self._lead is None:
            return False
        return saved + self._lead > listing.modified + _SLACK

    def follows_the_files(self, listing: Listing) -> bool:
        """Whether the student did something after saving the files that we have."""
        saved = self._saved.get(listing.number)
        ahead = self.shift if self.ahead_of_zip is None else self.ahead_of_zip
        return bool(saved and listing.modified and listing.modified > saved + ahead + _SLACK)

    @cached_property
    def _lead(self) -> timedelta | None:
        """The least that the sheet can be ahead of the zip. An early one fits few of the files."""
        if self.ahead_of_zip is not None:
            return self.ahead_of_zip
        if any(abs(gap - self.shift) <= _SLACK for gap in self._gaps()):
            return self.shift
        if max(self._saved.values()) - min(self._saved.values()) <= _SLACK:
            return None  # they were all copied at once, so their times say nothing
        offsets = (saved.replace(tzinfo=self._zone).utcoffset() for saved in self._saved.values())
        return self.shift + min([timedelta(), *filter(None, offsets)])  # the zip may be in UTC

    def _gaps(self) -> list[timedelta]:
        return [
            listing.modified - self._saved[listing.number]
            for listing in self._listings
            if listing.modified and listing.number in self._saved
        ]

    def _wall(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone).replace(tzinfo=None)

    def _ahead_of_zip(self) -> timedelta | None:
        steps = Counter((gap + _SLACK) // _STEP for gap in self._gaps())
        for step in sorted(steps, key=lambda step: (-steps[step], abs(step)))[:1]:
            # One student alone may just have taken an hour to press Submit.
            enough = 2 * steps[step] >= steps.total() and (steps[step] > 1 or not step)
            if enough and abs(step * _STEP) <= _EAST - _WEST:
                return step * _STEP
        return None

    def _shifts_by_deadline(self) -> list[timedelta]:
        """The zones in which Moodle's deadline would be the course's, the likeliest first."""
        due = self._week.due
        if not due:
            return []
        ours = {self._wall(each) for each in (due, *(d.due for d in self._week.deadlines.values()))}
        shown = Counter(listing.due for listing in self._listings if listing.due)
        if ours & shown.keys():
            return [timedelta()]
        span = (max(shown, key=shown.__getitem__),) * 2 if shown else self._due_by_status()
        if not span:
            return []
        offset = due.utcoffset() or timedelta()
        shifts = (_WEST + n * _STEP - offset for n in range((_EAST - _WEST) // _STEP + 1))
        wall = self._wall(due).replace(second=0)
        fitting = [shift for shift in shifts if span[0] <= wall + shift <= span[1]]
        return sorted(fitting, key=lambda shift: (bool(shift), shift % timedelta(hours=1)))

    def _due_by_status(self) -> tuple[datetime, datetime] | None:
        """The earliest and the latest that the deadline can be, by how late each student is."""
        late = [
            (listing.modified, *listing.late_by)
            for listing in self._listings
            if listing.modified and listing.late_by and not listing.extension
        ]
        if not late:
            return None
        earliest = max(at - timedelta(seconds=most) for at, _, most in late)
        return earliest, min(at - timedelta(seconds=least - 59) for at, least, _ in late)

    def _choose(self, by_deadline: list[timedelta]) -> timedelta:
        by_zip = self.ahead_of_zip
        if by_zip is not None and by_zip in by_deadline:
            return by_zip
        if by_deadline and (by_zip is None or not by_deadline[0]):
            return by_deadline[0]
        if by_zip is not None and self._week.due:
            # The zip is on the server's clock, which is the course's or else UTC.
            if_utc = by_zip - (self._week.due.utcoffset() or timedelta())
            if if_utc in by_deadline:
                return if_utc
        return by_zip or timedelta()

    def _implied_due(self) -> datetime | None:
        """Moodle's own deadline where no column has it. Work that it calls punctual met it."""
        if span := self._due_by_status():
            return span[1].replace(second=0)
        if not any(listing.overdue for listing in self._listings):
            return None  # the assignment may have no deadline at all
        usual = (each for each in self._listings if each.status != "none" and not each.extension)
        return max(filter(None, (listing.modified for listing in usual)), default=None)
