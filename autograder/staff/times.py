"""A table of hand-in times."""

from datetime import datetime
from pathlib import Path

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats import rosters
from autograder.formats.people import Directory
from autograder.formats.tables import Table, read_table
from autograder.formats.times import read_time
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.staff.decide import Desk
from autograder.staff.summary import some
from autograder.staff.worksheets import take_worksheet, wrong_worksheet

_TIME_HEADINGS = (
    *("submitted", "submitted at", "handed in", "Last modified (submission)"),
    *("submission time", "submission timestamp", "timestamp", "time"),
)


def take_times(desk: Desk, path: Path, reason: str) -> tuple[list[str], list[Week]]:
    """Record the times that are new. Returns what to tell staff, and the weeks to report again."""
    table = read_table(path, [*_TIME_HEADINGS, *rosters.HEADINGS])
    if sheet := rosters.worksheet_of(table):
        taken = take_worksheet(desk, sheet)
        if not taken:
            raise wrong_worksheet(sheet, desk.week)
        count, strangers, notices = taken.times, [*taken.strangers.values()], taken.notices
        weeks = taken.outdates
    else:
        decisions, strangers = _new_times(desk, table, reason)
        desk.book.add_decisions(decisions)
        count, notices, weeks = len(decisions), [], [desk.week]
    if strangers:
        notices.append(f"With a time, but no submission here ({len(strangers)}): {some(strangers)}")
    return [f"New times: {count}.", *notices], weeks


def _new_times(desk: Desk, table: Table, reason: str) -> tuple[list[Decision], list[str]]:
    """Also the people with a time but no submission in the gradebook."""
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
    drafts = (desk.draft("time", key, reason, moment=moment) for key, moment in times.items())
    new = [
        d for d in drafts if Rulings(earlier.get(d.student, ())).submitted_at(d.work) != d.moment
    ]
    return new, strangers
