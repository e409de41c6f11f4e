"""What today's deadlines make of a student's several attempts. None of it is stored."""

from datetime import datetime

from msgspec.structs import replace

from autograder.course import Course, Week
from autograder.gradebook.attempts import latest, replaced_by
from autograder.gradebook.entries import Attempt
from autograder.gradebook.ledger import charge_for, dates_for
from autograder.gradebook.policy.lateness import days_late
from autograder.gradebook.store import Gradebook


def reviewed(
    course: Course, book: Gradebook, week_id: str, history: list[Attempt]
) -> list[Attempt]:
    week = next((one for one in course.weeks if one.id == week_id), None)
    if not week or not week.due:
        return history
    return _with_missed(course, book, week, _with_after_late(course, book, week, history))


def _with_after_late(
    course: Course, book: Gradebook, week: Week, history: list[Attempt]
) -> list[Attempt]:
    """Work with no time of its own is as late as the work that it replaced, or later."""
    timed = {"", *(attempt.work for attempt in history if attempt.submitted_at)}
    for work in dict.fromkeys(a.work for a in history if a.work not in timed):
        if (old := replaced_by(work, history)) and (dates := dates_for(book, week, old)):
            rulings = book.rulings(week.id, old.person.id)
            if charge_for(old, dates.due, rulings, 0, course.settings.late):
                history = [replace(a, after_late=True) if a.work == work else a for a in history]
    return history


def _with_missed(
    course: Course, book: Gradebook, week: Week, history: list[Attempt]
) -> list[Attempt]:
    """Work that came after the last date does not displace work that came before it."""
    if "" not in week.deadlines or not (newest := latest(history)):
        return history
    student, dates = newest.person.id, dates_for(book, week, newest)
    rulings = book.rulings(week.id, student)
    last = rulings.late_until(dates) if dates else None

    def is_past(at: datetime | None) -> bool:
        return bool(at and last and days_late(at, last, course.settings.late.grace_minutes))

    if newest.action != "seen" or not is_past(newest.handed_in(rulings)):
        return history
    # A source that shows no time, or was read in another zone, goes by the work's other sightings.
    timed = [(a, at) for a in history if (at := a.handed_in(rulings))]
    in_time = {a.work for a, at in timed if not is_past(at) and not _misread(a, newest)}
    too_late = {a.work for a, _ in timed} - in_time
    marked = [
        replace(a, missed=True)
        if a.action == "seen" and (a.work in too_late or is_past(a.handed_in(rulings)))
        else replace(a, hold="")  # the change that it waited for is here
        if a.hold == "outdated" and not newest.hold
        else a
        for a in history
    ]
    earlier = latest([attempt for attempt in marked if not attempt.missed])
    return marked if earlier and earlier.has_answers else history


def _misread(old: Attempt, new: Attempt) -> bool:
    """Whether the course's zone has been corrected since."""
    return old.work == new.work and bool(old.zone and new.zone) and old.zone != new.zone
