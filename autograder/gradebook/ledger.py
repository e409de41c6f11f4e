"""Every student's late days, spent in the order in which the weeks fall due."""

from autograder.course import Course
from autograder.gradebook.attempts import standing_attempts
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.policy.lateness import Charge, charge
from autograder.gradebook.store import Gradebook

#: By week, then by student. Work that was on time has no entry.
Ledger = dict[str, dict[str, Charge]]


def late_ledger(book: Gradebook, course: Course) -> Ledger:
    policy = course.settings.late
    ledger: Ledger = {week.id: {} for week in course.weeks}
    pools: dict[str, int] = {}
    for due, week in sorted((week.due, week.id) for week in course.weeks if week.due):
        decisions = book.decisions(week)
        for attempt in standing_attempts(book, week):
            student = attempt.person.id
            rulings = Rulings(decisions.get(student, ()))
            if rulings.get("excusal") or not attempt.readable:
                continue
            handed_in = attempt.handed_in(rulings)
            pool = pools.get(student, policy.free_days)
            if late := charge(handed_in, attempt.late_unknown, rulings.due(due), pool, policy):
                ledger[week][student] = late
                pools[student] = late.left
    return ledger
