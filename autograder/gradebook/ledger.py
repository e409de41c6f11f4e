"""Every student's late days, spent in the order in which their weeks fall due."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from autograder.course import Course, LatePolicy, Week
from autograder.formats.people import Person
from autograder.gradebook.attempts import standing
from autograder.gradebook.entries import Attempt
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.policy.lateness import Charge, charge, days_late
from autograder.gradebook.store import Gradebook

#: By week, then by student. Work that was on time has no entry.
Ledger = dict[str, dict[str, Charge]]


def deadline(week: Week, person: Person, attempt: Attempt | None = None) -> datetime | None:
    """Before any extension. A change of section does not reach work that is already in."""
    return week.due_for((attempt and attempt.person.section) or person.section)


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
    late: dict[str, list[tuple[datetime, str, Attempt, Rulings]]] = defaultdict(list)
    for week in course.weeks:
        if not week.due:
            continue
        decisions, by_section = book.decisions(week.id, student), len(week.deadlines) > 1
        for key, history in book.histories(week.id, student, versions.get(week.id)):
            attempt, rulings = standing(history), Rulings(decisions.get(key, ()))
            if not attempt or book.earns_nothing(week.id, attempt) or rulings.get("excusal"):
                continue
            due = deadline(week, (by_section and book.person(key)) or attempt.person, attempt)
            if due and charge_for(attempt, due, rulings, 0, policy):
                late[key].append((due, week.id, attempt, rulings))
    ledger: Ledger = {week.id: {} for week in course.weeks}
    for key in sorted(late):
        pool = policy.free_days
        for due, week_id, attempt, rulings in sorted(late[key], key=lambda line: line[:2]):
            if cost := charge_for(attempt, due, rulings, pool, policy):
                ledger[week_id][key], pool = cost, cost.left
    return ledger


def charges(book: Gradebook, course: Course, person: Person) -> dict[str, Charge]:
    """One student's late hand-ins, by week."""
    ledger = late_ledger(book, course, person.id)
    return {week: late[person.id] for week, late in ledger.items() if late}
