"""A week's written answers, kept in memory. Only those of students with news are read again."""

from typing import NamedTuple

from autograder.gradebook.marking_log import rubrics_of
from autograder.gradebook.policy.decisions import priced
from autograder.gradebook.store import Gradebook
from autograder.staff.decide import Desk
from autograder.staff.piles import Piles
from autograder.staff.written_answers import WrittenAnswer, answers_of

_LAST_ROWS = """SELECT
    (SELECT ifnull(max(id), 0) FROM attempts), (SELECT ifnull(max(id), 0) FROM decisions),
    (SELECT ifnull(max(rowid), 0) FROM results),
    (SELECT ifnull(max(id), 0) FROM marking WHERE week = ?)"""


class LastRows(NamedTuple):
    """These tables are only added to, so a later moment has no smaller number."""

    attempt: int
    decision: int
    result: int
    logged: int


class KeptAnswers(NamedTuple):
    basis: object  # a change in this can reach everybody
    last: LastRows
    by_student: dict[str, list[WrittenAnswer]]  # a group's are under its first member
    piles: dict[str, Piles]  # by question, as they are asked for

    @property
    def answers(self) -> list[WrittenAnswer]:
        return [answer for own in self.by_student.values() for answer in own]


def up_to_date(desk: Desk, kept: KeptAnswers | None) -> KeptAnswers:
    """At least as new as what `desk` sees. `kept` is left as it is, for other threads."""
    book, week = desk.book, desk.week
    suite = book.suite(week.id)
    basis = book.last_run(), suite, week, desk.course.settings.late
    last = LastRows(*book.db.execute(_LAST_ROWS, (week.id,)).fetchone())
    if not suite or not week.written:
        return KeptAnswers(basis, last, {}, {})
    if not kept or kept.basis != basis:
        return KeptAnswers(basis, last, answers_of(desk, desk.attempts), {})
    if last <= kept.last:
        return kept
    students, by_student = _with_news(book, week.id, kept.last), kept.by_student
    if last.logged != kept.last.logged:
        by_student = _repriced(desk, by_student)
    elif not students:
        return kept._replace(last=last)
    return KeptAnswers(basis, last, by_student | answers_of(desk, students), {})


def _with_news(book: Gradebook, week: str, since: LastRows) -> set[str]:
    """With all who have handed in together with them."""

    def new(column: str, table: str, after: int) -> set[str]:
        query = f"SELECT {column} FROM {table} NOT INDEXED WHERE rowid > ? AND week = ?"
        return {value for (value,) in book.db.execute(query, (after, week))}

    students = new("student", "attempts", since.attempt)
    students |= new("student", "decisions", since.decision)
    if works := new("work", "results", since.result):
        rows = book.db.execute("SELECT student, work FROM attempts WHERE week = ?", (week,))
        students |= {student for student, work in rows if work in works}
    groups = {attempt.group for key in students for attempt in book.history(week, key)}
    return students.union(*(book.team_members(week, group) for group in groups if group))


def _repriced(
    desk: Desk, by_student: dict[str, list[WrittenAnswer]]
) -> dict[str, list[WrittenAnswer]]:
    rubrics = rubrics_of(desk.book, desk.week.id)

    def again(one: WrittenAnswer) -> WrittenAnswer:
        marks = [priced(mark, rubrics[one.question], one.max_score) for mark in one.marks]
        return one._replace(marks=marks)

    return {student: list(map(again, own)) for student, own in by_student.items()}
