"""Take in Moodle's grading worksheet for work that is in the gradebook already.

A download that comes with its worksheet, or after it, is joined to it as it is read.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.assignment_names import week_numbers
from autograder.formats.people import Person
from autograder.formats.worksheets import Worksheet
from autograder.gradebook.attempts import latest, saved_after
from autograder.gradebook.entries import Attempt, Run
from autograder.gradebook.ledger import deadline
from autograder.gradebook.loose_ends import LooseEnds
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.intake.identity import identify
from autograder.intake.layouts import moodle
from autograder.intake.layouts.base import Download, Upload
from autograder.intake.worksheet import Join, is_dated_in
from autograder.staff.amend import hand_over
from autograder.staff.decide import Desk
from autograder.staff.people import unmasked
from autograder.text import counted, printable


@dataclass
class TakenSheet:
    rows: dict[str, Person] = field(default_factory=dict)  # as the sheet has them, by key
    notices: list[str] = field(default_factory=list)
    outdates: list[Week] = field(default_factory=list)  # the weeks whose reports it changes
    times: int = 0  # how many are new
    strangers: dict[str, str] = field(default_factory=dict)  # handed in there, but not here: labels


def take_worksheet(desk: Desk, sheet: Worksheet, *, named_for_it: bool = True) -> TakenSheet | None:
    """Record what is new in it, as one run. None if it is not this week's worksheet.

    `named_for_it`: staff gave it for this very week, which counts where nothing else can tell.
    """
    held = _from_moodle(desk)
    named = moodle.named_in(own[0].entry for own in held)
    download = Download(
        "Moodle", list(map(_upload, (_last_saved(desk, own[0]) for own in held), named))
    )
    if not held:
        if not named_for_it or not _may_be_for(desk, sheet):
            return None
        owners = _owners(desk, sheet, set())
        for listing in sheet.listings:
            attempt = latest(desk.book.history(desk.week.id, owners[listing.number].id))
            if attempt and not attempt.upload:
                held.append([attempt])
                download.attempts.append(_upload(attempt, listing.person))
    join = Join(download, sheet, desk.week, desk.course.zone)
    if held and not join.fits:
        return None
    join.fill_in()
    return _Taking(desk, sheet, download, held).record()


def wrong_worksheet(sheet: Worksheet, week: Week, fix: str = "") -> InputError:
    return InputError(
        f"{printable(sheet.name)} is not the worksheet for {week.name}: its participant numbers or "
        f"its dates are another assignment's. Download that of this week's assignment{fix}."
    )


def extensions(
    book: Gradebook, week: Week, deadlines: Mapping[str, datetime]
) -> Iterator[Decision]:
    """Moodle's extensions and overrides, by key. Each is entered once, and shortens no other."""
    for student, until in deadlines.items():
        made = book.decisions(week.id, student).get(student, [])
        due = deadline(week, book.person(student) or Person(student))
        entered = any((old.kind, old.moment) == ("extension", until) for old in made)
        if due and not entered and until > Rulings(made).due(due):
            yield Decision("extension", week.id, student, "Moodle", now(), moment=until)


def _from_moodle(desk: Desk) -> list[list[Attempt]]:
    """Each student's last attempt from Moodle. A group's members are in one list."""
    entries: defaultdict[tuple[str, str], list[Attempt]] = defaultdict(list)
    for _, history in desk.book.histories(desk.week.id):
        own = [a for a in history if a.layout == "Moodle" and moodle.is_entry(a.entry)]
        if attempt := latest(own):
            entries[attempt.entry, attempt.work].append(attempt)
    return list(entries.values())


def _last_saved(desk: Desk, attempt: Attempt) -> Attempt:
    """What the sheet speaks of: this work, unless files with no answers were saved after it."""
    since = [
        other
        for other in desk.book.history(desk.week.id, attempt.person.id)
        if not other.has_answers and other.work != attempt.work and saved_after(other, attempt)
    ]
    return latest(since) or attempt


def _upload(attempt: Attempt, person: Person) -> Upload:
    upload = Upload([person], attempt.entry, [])
    upload.saved_at, upload.downloaded_at = attempt.saved_at, attempt.downloaded_at
    return upload


def _may_be_for(desk: Desk, sheet: Worksheet) -> bool:
    """With no participant numbers of this week's to compare."""
    numbers = {listing.number for listing in sheet.listings}
    for week in set(desk.book.run_weeks()) - {"", desk.week.id}:
        if any(p.ids.get("moodle") in numbers for p in desk.book.seen_in(week).values()):
            return False
    dated = is_dated_in(sheet, desk.week, desk.course.zone)
    title = re.sub(r"-\d+( ?\(\d+\))?\.\w+$", "", sheet.name)  # without Moodle's module number
    return not week_numbers(title) - {desk.week.number} if dated is None else dated


def _owners(desk: Desk, sheet: Worksheet, groups: set[str]) -> dict[str, Person]:
    """Each row's person under their key, by participant number. `groups` are keys of no person."""
    known = [p for p in desk.people.values() if p.id not in groups and not p.anonymous]
    rows = Download("Moodle", [Upload([person], "", []) for person in sheet.people])
    found = identify(rows, desk.book.roster(), known)
    return {row.people[0].ids["moodle"]: found.people[at] for row, (at,) in found.attempts}


class _Taking:
    def __init__(
        self, desk: Desk, sheet: Worksheet, download: Download, held: list[list[Attempt]]
    ) -> None:
        self.desk, self.sheet, self.download = desk, sheet, download
        self.pairs = list(zip(download.attempts, held, strict=True))
        # Until now, each of these groups was taken for a student.
        self.groups = {
            own[0].person.id
            for upload, own in self.pairs
            if upload.team and not own[0].group and own[0].action == "seen"
        }
        self.owners = _owners(desk, sheet, self.groups)
        self.names = Counter(person.name for person in sheet.people)
        self.attempts: list[Attempt] = []
        self.decisions: list[Decision] = []
        self.merges: dict[str, str] = {}
        self.taken = TakenSheet(notices=download.notices)

    def record(self) -> TakenSheet:
        book, week, taken = self.desk.book, self.desk.week, self.taken
        for upload, own in self.pairs:
            if upload.listed:
                self._settle(upload, [self._dated(attempt, upload) for attempt in own])
        seen = list(self.owners.values())
        self.merges |= unmasked(book, week, seen)
        deadlines = {self.owners[n].id: due for n, due in self.download.deadlines.items()}
        self.decisions += extensions(book, week, deadlines)
        taken.rows = {self.owners[each.number].id: each.person for each in self.sheet.listings}
        with_work = {p.ids["moodle"] for up, _ in self.pairs if up.listed for p in up.people}
        idle = [each for each in self.sheet.listings if each.number not in with_work]
        taken.strangers = {
            self.owners[each.number].id: each.person.label
            for each in idle
            if each.status == "submitted"
        }
        unseen = all(old.listings != self.sheet.listings for old in book.worksheets(week.id))
        awaited = LooseEnds(book, week.id).newly_awaited(taken.strangers)
        if unseen or self.attempts or self.decisions or self.merges or awaited is not None:
            others = {other for gone in self.merges for other in book.weeks_of(gone)}
            taken.outdates = [w for w in self.desk.course.weeks if w == week or w.id in others]
            named = {person.id: person for person in seen}  # as the sheet spells them
            self.attempts = [
                replace(a, person=named.get(a.person.id, a.person)) for a in self.attempts
            ]
            absent = [] if book.has_roster() else [self.owners[each.number] for each in idle]
            absent = [person for person in absent if not person.anonymous]
            source = f"the worksheet {printable(self.sheet.name)}"
            run = Run(source, self.desk.author, now(), [], taken.notices, absent, self.merges, True)
            run = replace(run, awaited=awaited)
            seen = [person for person in seen if not person.anonymous]
            book.add_run(week.id, run, self.attempts, None, seen, self.decisions, self.sheet)
        if extended := sum(made.author == "Moodle" for made in self.decisions):
            taken.notices = [*taken.notices, f"{counted(extended, 'extension')} came from Moodle."]
        return taken

    def _dated(self, attempt: Attempt, upload: Upload) -> Attempt:
        """With what the sheet says of it. Only a new download brings work that has changed."""
        if upload.saved_at != attempt.saved_at and upload.hold != "outdated":
            return attempt  # the row is of a later attempt, with no answers
        zone = self.desk.course.settings.time_zone if upload.at else ""
        new = replace(attempt, submitted_at=upload.at, zone=zone, hold=upload.hold, action="seen")
        after = latest([attempt, new]) or attempt
        if attempt.hold == "outdated" or _facts(after) == _facts(attempt):
            return attempt
        self.attempts.append(new)
        self.taken.times += after.submitted_at != attempt.submitted_at
        return after

    def _settle(self, upload: Upload, own: list[Attempt]) -> None:
        """Give the work to those whom the sheet names. Staff's choices and teams stand."""
        holder = self.desk.book.person(own[0].person.id) or own[0].person
        numbers = [person.ids["moodle"] for person in upload.people]
        owners = [self.owners[number] for number in numbers]
        if holder.id not in self.groups:
            owner = owners[0]
            if own[0].action != "seen" or own[0].group or upload.team or holder.id == owner.id:
                return
            if not holder.ids.keys() - {"moodle"} and not self.desk.book.is_enrolled(holder.id):
                self.merges[holder.id] = owner.id
                return
            if not self.desk.book.person(owner.id) and self.names[owner.name] == 1:
                # One student, to whom Moodle and the roster give different addresses.
                self.owners[numbers[0]] = replace(owner, id=holder.id)
                return
        attempts, decisions = hand_over(self.desk, own, owners, upload.team)
        for attempt in attempts:
            is_owner = attempt.work == own[0].work and attempt.action == "chosen"
            name = own[0].feedback_name if is_owner else attempt.feedback_name
            self.attempts.append(replace(attempt, feedback_name=name))
        self.decisions += decisions


def _facts(attempt: Attempt) -> tuple[datetime | None, str]:
    return attempt.submitted_at, attempt.hold
