"""Every student's late days, spent in the order in which their weeks fall due."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec.structs import replace

from autograder.course import Course, LatePolicy, Week
from autograder.course.deadlines import Deadline, section_keys
from autograder.formats.people import Person
from autograder.gradebook.attempts import standing
from autograder.gradebook.entries import Attempt
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.policy.lateness import Charge, charge, days_late
from autograder.gradebook.store import Gradebook
from autograder.text import listed

#: By week, then by student. Work that was on time has no entry.
Ledger = dict[str, dict[str, Charge]]


def deadline(week: Week, person: Person, attempt: Attempt | None = None) -> datetime | None:
    """Before any extension."""
    return week.due_for(_section(person, attempt))


def dates_for(book: Gradebook, week: Week, attempt: Attempt) -> Deadline | None:
    """Before any extension."""
    person = book.person(attempt.person.id) if week.deadlines.keys() - {""} else None
    return week.deadline(_section(person or attempt.person, attempt))


def _section(person: Person, attempt: Attempt | None) -> str:
    """A change of section does not reach work that is already in."""
    return (attempt.person.section if attempt else "") or person.section


def lateness_costs(course: Course, week: Week) -> bool:
    """Whether late work can lose points: by the day, or all of them after a last date."""
    last_date = any(dates.late_until for dates in week.deadlines.values())
    return bool(week.due and (course.settings.late.percent_per_day or last_date))


def empty_sections(book: Gradebook, weeks: Iterable[Week]) -> list[str]:
    """A notice for each section with a date and no students, since its name may be misspelt."""
    named = {key for week in weeks for key in week.deadlines} - {""}
    cells = book.sections() if named else []
    has = (
        f"Its sections are {listed(sorted(cells)[:20])}." if cells else "It has no Section column."
    )
    return [
        f"`section_due` names {key!r}, but nobody on the roster is in that section. {has}"
        for key in sorted(named.difference(*map(section_keys, cells)))
    ]


def charge_for(
    attempt: Attempt, due: datetime, rulings: Rulings, pool: int, policy: LatePolicy
) -> Charge | None:
    """`pool` is the free days that the student has left."""
    due = rulings.due(due)
    saved_late = attempt.saved_at and days_late(attempt.saved_at, due, policy.grace_minutes)
    may_be_late = attempt.late_unknown or attempt.after_late or bool(saved_late)
    return charge(attempt.handed_in(rulings), may_be_late, due, pool, policy)


def late_ledger(
    book: Gradebook, course: Course, student: str | None = None, versions: Mapping[str, str] = {}
) -> Ledger:
    """For the class, or one `student`. `versions` names any week's suite that is not in use."""
    policy = course.settings.late
    late: dict[str, list[tuple[Deadline, str, Attempt, Rulings]]] = defaultdict(list)
    for week in course.weeks:
        if not week.due:
            continue
        decisions = book.decisions(week.id, student)
        for key, history in book.histories(week.id, student, versions.get(week.id)):
            attempt, rulings = standing(history), Rulings(decisions.get(key, ()))
            if not attempt or book.earns_nothing(week.id, attempt) or rulings.get("excusal"):
                continue
            dates = dates_for(book, week, attempt)
            if dates and charge_for(attempt, dates.due, rulings, 0, policy):
                late[key].append((dates, week.id, attempt, rulings))
    ledger: Ledger = {week.id: {} for week in course.weeks}
    for key in sorted(late):
        pool, untimed = policy.free_days, ""
        for dates, week_id, attempt, rulings in sorted(late[key], key=lambda x: (x[0].due, x[1])):
            if cost := charge_for(attempt, dates.due, rulings, pool, policy):
                last, at = rulings.late_until(dates), cost.submitted_at
                if last and at and days_late(at, last, policy.grace_minutes):
                    cost = replace(cost, free=0, left=pool, percent=100.0, missed=last)
                if cost.free and untimed and policy.percent_per_day:
                    cost = replace(cost, waits_for=untimed)
                if not at and attempt.hold != "draft" and not rulings.get("override"):
                    untimed = untimed or week_id
                ledger[week_id][key], pool = cost, cost.left
    return ledger
