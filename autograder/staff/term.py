"""The whole term as tables: each student's total, their late days, and what staff decided."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.course import Course
from autograder.errors import InputError
from autograder.gradebook.ledger import deadline, late_ledger
from autograder.gradebook.marks import WeekMarks, graded_weeks
from autograder.gradebook.policy.adjusting import clock
from autograder.gradebook.policy.term import Total, term_total
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import find_students, known_people
from autograder.records import Standing
from autograder.staff.decide import Rows, describe

#: The states in which a week has its place in a total.
SETTLED = ("graded", "excused", "missing", "unreadable")
#: A student's state in a week, their score, and the week's points.
WeekScore = tuple[Standing, float, float]


def student_total(course: Course, weeks: Mapping[str, WeekScore]) -> Total:
    """Over these weeks, by id. There is no total while one that counts is undecided."""
    weights = {week.id: week.weight for week in course.weeks}
    counted = {
        week: (score / most, weights[week])
        for week, (state, score, most) in weeks.items()
        if state != "excused" and most and weights[week]
    }
    if any(weeks[week][0] not in SETTLED for week in counted):
        return Total(None, [])
    return term_total(counted, course.settings.drop_lowest)


def term_table(book: Gradebook, course: Course) -> Rows:
    """Over the weeks graded so far. One that is still open on the server is left out."""
    today = now()
    weeks = [
        week
        for week in graded_weeks(book, course)
        if not week.due or week.due < today or book.runs(week.id)
    ]
    if not weeks:
        raise InputError("No week has been graded yet. Run `autograder grade WEEK SOURCE` first.")
    people, ledger = known_people(book), late_ledger(book, course)
    scores: dict[str, dict[str, WeekScore]] = defaultdict(dict, {s: {} for s in book.enrolled()})
    nothing: dict[str, WeekScore] = {}
    begun: set[tuple[str, str]] = set()  # each student and week that counts even before it is due
    for week in weeks:
        marks = WeekMarks(book, course, week, ledger, final=True)
        nothing[week.id] = (
            "unmatched" if marks.loose_ends.names_hidden else marks.in_a_total("missing"),
            0.0,
            marks.max_score,
        )
        for mark in marks:
            if mark.person.id in people and not mark.person.anonymous:
                state = marks.in_a_total(mark.state)
                scores[mark.person.id][week.id] = (state, mark.score or 0.0, marks.max_score)
                if mark.score or state == "excused" or (mark.attempt and mark.attempt.has_answers):
                    begun.add((mark.person.id, week.id))
    columns = [f"{week} (of {most:g})" for week, (_, _, most) in nothing.items()]
    table: Rows = [["student", "name", *columns, "percent", "dropped", "late_days_used"]]
    for student in sorted(scores, key=lambda student: (student.casefold(), student)):
        own = nothing | scores[student]
        cells: dict[str, float | str] = {
            week: score if state == "graded" else state for week, (state, score, _) in own.items()
        }
        for week in weeks:
            dues = week.due, deadline(week, people[student])
            if (student, week.id) not in begun and all(due and due > today for due in dues):
                cells[week.id] = "not_due"
                del own[week.id]
        total = student_total(course, own)
        table.append(
            [
                student,
                people[student].name,
                *cells.values(),
                None if total.percent is None else round(total.percent, 2),
                " ".join(total.dropped),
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
    for student in _students(book, wanted) or sorted(everyone):
        for week in weeks:
            if late := ledger[week].get(student):
                moment = late.submitted_at
                when = clock(moment.astimezone(course.zone)) if moment else "late, time unknown"
                cost = None if late.days is None else late.percent
                row = (clock(late.due), when, late.days, late.free, late.left, cost)
                table.append([student, week, *row])
    return table


def history_table(book: Gradebook, course: Course, wanted: str | None) -> Rows:
    students = _students(book, wanted)
    table: Rows = [["week", "student", "when", "by", "decision"]]
    for week in course.weeks:
        for student, decisions in sorted(book.decisions(week.id).items()):
            for made in decisions if student in students or not students else ():
                when = clock(made.at.astimezone(course.zone))
                table.append([week.id, student, when, made.author, describe(made, course)])
    return table


def _students(book: Gradebook, wanted: str | None) -> list[str]:
    found = find_students(known_people(book), wanted) if wanted else []
    return [person.id for person in found]
