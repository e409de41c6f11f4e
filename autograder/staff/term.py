"""The whole term as tables: each student's total, their late days, and what staff decided."""

from autograder.course import Course
from autograder.errors import InputError
from autograder.gradebook.ledger import late_ledger
from autograder.gradebook.marks import WeekMarks, graded_weeks
from autograder.gradebook.policy.adjusting import clock
from autograder.gradebook.policy.term import term_total
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import find_students, known_people
from autograder.staff.decide import Rows, describe

_UNDECIDED = ("needs_marking", "grader_error", "late_unknown", "unmatched", "extended")


def term_table(book: Gradebook, course: Course) -> Rows:
    """Over the weeks graded so far. A student with a week still undecided gets no total."""
    weeks = graded_weeks(book, course)
    if not weeks:
        raise InputError("No week has been graded yet. Run `autograder grade WEEK SOURCE` first.")
    people, ledger = known_people(book, course), late_ledger(book, course)
    outcomes: dict[str, dict[str, tuple[str, float]]] = {student: {} for student in people}
    most = {}
    for week in weeks:
        marks = WeekMarks(book, course, week, ledger)
        most[week.id] = marks.max_score
        for mark in marks:
            outcomes.get(mark.person.id, {})[week.id] = (mark.state, mark.score or 0.0)
    columns = [f"{week} (of {points:g})" for week, points in most.items()]
    table: Rows = [["student", "name", *columns, "percent", "dropped", "late_days_used"]]
    for student in sorted(people, key=lambda student: (student.casefold(), student)):
        own = {week: outcomes[student].get(week, ("missing", 0.0)) for week in most}
        counted = {
            week.id: (own[week.id][1] / most[week.id], week.weight)
            for week in weeks
            if own[week.id][0] != "excused" and most[week.id]
        }
        total = term_total(counted, course.settings.drop_lowest)
        held = any(own[week][0] in _UNDECIDED and weight for week, (_, weight) in counted.items())
        table.append(
            [
                student,
                people[student].name,
                *(score if state == "graded" else state for state, score in own.values()),
                None if held or total.percent is None else round(total.percent, 2),
                "" if held else " ".join(total.dropped),
                sum(late[student].free for late in ledger.values() if student in late),
            ]
        )
    return table


def ledger_table(book: Gradebook, course: Course, wanted: str | None) -> Rows:
    """Every late hand-in, or one student's, in the order in which free days were spent."""
    ledger = late_ledger(book, course)
    weeks = [week for _, week in sorted((w.due, w.id) for w in course.weeks if w.due)]
    table: Rows = [
        ["student", "week", "due", "handed_in", "days_late", "free_used", "free_left", "penalty_%"]
    ]
    everyone = {student for late in ledger.values() for student in late}
    for student in _students(book, course, wanted) or sorted(everyone):
        for week in weeks:
            if late := ledger[week].get(student):
                moment = late.submitted_at
                when = clock(moment.astimezone(course.zone)) if moment else "late, time unknown"
                cost = None if late.days is None else late.percent
                row = (clock(late.due), when, late.days, late.free, late.left, cost)
                table.append([student, week, *row])
    return table


def history_table(book: Gradebook, course: Course, wanted: str | None) -> Rows:
    students = _students(book, course, wanted)
    table: Rows = [["week", "student", "when", "by", "decision"]]
    for week in course.weeks:
        for student, decisions in sorted(book.decisions(week.id).items()):
            for made in decisions if student in students or not students else ():
                when = clock(made.at.astimezone(course.zone))
                table.append([week.id, student, when, made.author, describe(made, course)])
    return table


def _students(book: Gradebook, course: Course, wanted: str | None) -> list[str]:
    found = find_students(known_people(book, course), wanted) if wanted else []
    return [person.id for person in found]
