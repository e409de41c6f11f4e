"""Join a Moodle download to its grading worksheet, which has what the zip leaves out."""

import html
import re
import unicodedata
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from statistics import median_low
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.formats.people import names_disagree, squashed
from autograder.formats.worksheet_clock import SheetClock
from autograder.formats.worksheets import Listing, Worksheet
from autograder.intake.layouts.base import Download, Upload


class Join:
    """Each upload's rows. An upload has one person, as the name in the zip gave it."""

    def __init__(self, download: Download, sheet: Worksheet, week: Week, zone: ZoneInfo) -> None:
        self._download, self._sheet, self._week, self._zone = download, sheet, week, zone
        self._numbered = {listing.number: listing for listing in sheet.listings}
        self._groups: defaultdict[str, list[Listing]] = defaultdict(list)
        for listing in sheet.listings:
            if listing.group:
                self._groups[_as_in_a_zip(listing.group)].append(listing)
        self._pairs = [(upload, *self._rows(upload)) for upload in download.attempts]
        saved = {
            listing.number: upload.saved_at
            for upload, listings, _ in self._pairs
            for listing in listings
            if upload.saved_at
        }
        self._clock = SheetClock(sheet, week, zone, saved)

    def _rows(self, upload: Upload) -> tuple[list[Listing], str]:
        """The rows, and the group's name if it is a group's."""
        person = upload.people[0]
        members = self._groups.get(_as_in_a_zip(person.name), [])
        if len({listing.group for listing in members}) == 1:
            return members, members[0].group
        listing = self._numbered.get(person.ids.get("moodle", ""))
        # A group's id may equal some participant's number, so there the name must agree.
        if not listing or (self._groups and not _is_named(upload, listing)):
            return [], ""
        return [listing], ""

    @property
    def fits(self) -> bool:
        """Whether it is this assignment's worksheet."""
        matched = [pair for pair in self._pairs if pair[1]]
        if any(not group and _is_named(upload, rows[0]) for upload, rows, group in matched):
            return True
        # Groups last from week to week, and a hidden name confirms nothing. Times must decide.
        likely = any(
            group or not (rows[0].person.name and upload.people[0].name)
            for upload, rows, group in matched
        )
        agree = self._clock.ahead_of_zip is not None
        return likely and (agree or is_dated_in(self._sheet, self._week, self._zone) is True)

    def fill_in(self) -> None:
        """Give the download its students, times, drafts and deadlines."""
        download, clock, present = self._download, self._clock, set()
        for upload, listings, group in self._pairs:
            if not listings:
                continue
            present |= {listing.number for listing in listings}
            if group or not listings[0].person.anonymous:
                upload.people = [listing.person for listing in listings]
            upload.group, upload.team, upload.listed = "", group, True
            self._time(upload, max(listings, key=lambda listing: listing.status != "none"))
        download.worksheet = self._sheet
        for listing in self._sheet.listings:
            if listing.number not in present and not listing.person.anonymous:
                download.absent.append(listing.person)
            if deadline := clock.later_deadline(listing):
                download.deadlines[listing.number] = deadline
        if hours := clock.shift / timedelta(hours=1):
            download.notices.append(
                f"The worksheet's times are {abs(hours):g} h "
                f"{'ahead of' if hours > 0 else 'behind'} {self._zone.key}, and were corrected."
            )

    def _time(self, upload: Upload, listing: Listing) -> None:
        if listing.status == "none" or self._clock.predates_the_files(listing):
            return
        at = listing.modified and self._clock.moment(listing.modified).astimezone(timezone.utc)
        if listing.status == "draft":
            upload.hold = "draft"
        elif (
            at
            and upload.downloaded_at
            and upload.downloaded_at < at <= datetime.now(timezone.utc)
            and self._clock.follows_the_files(listing)
        ):
            upload.hold = "outdated"
        else:
            upload.at = at


def is_dated_in(sheet: Worksheet, week: Week, zone: ZoneInfo) -> bool | None:
    """Whether most of its work came in as this week fell due. None if nothing shows that."""
    times = [listing.modified for listing in sheet.listings if listing.modified]
    if not times or not week.due:
        return None
    early = week.due - median_low(times).replace(tzinfo=zone)
    return timedelta(days=-1) <= early < timedelta(days=6.5)


def _is_named(upload: Upload, listing: Listing) -> bool:
    """Moodle before 4.1 gives each member of a group a folder, named `Group-Full Name`."""
    theirs, listed = upload.people[0], listing.person
    if not theirs.name or not listed.name:
        return not theirs.name and (not listed.name or not listing.group)
    with_group = squashed(listing.group + listed.name)
    return not names_disagree(theirs, listed) or squashed(theirs.name) == with_group


def _as_in_a_zip(name: str) -> str:
    plain = re.sub(r"""["`|'\u2019:\\/]""", "", unicodedata.normalize("NFC", name))
    plain = html.escape(plain).replace("&", "").replace("_", " ")
    return " ".join(plain.casefold().split())
