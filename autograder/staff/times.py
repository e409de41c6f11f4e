"""A table of hand-in times."""

from datetime import datetime
from pathlib import Path

from autograder.errors import InputError
from autograder.formats import rosters
from autograder.formats.people import Directory
from autograder.formats.tables import read_table
from autograder.formats.times import read_time as read_time
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.staff.decide import Desk

_TIME_HEADINGS = (
    *("submitted", "submitted at", "handed in", "Last modified (submission)"),
    *("submission time", "submission timestamp", "timestamp", "time"),
)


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
