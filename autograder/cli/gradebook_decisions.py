"""The gradebook's commands that decide something about a student, and show what was decided."""

from datetime import time
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, WeekArgument
from autograder.cli.gradebook import (
    ByOption,
    StudentArgument,
    TableOption,
    commands,
    desk_for,
    give_table,
    reading,
    republish,
)
from autograder.cli.output import say
from autograder.errors import InputError

if TYPE_CHECKING:
    from autograder.gradebook.policy.decisions import Decision
    from autograder.staff.decide import Desk

Students = Annotated[
    list[str], typer.Argument(metavar="STUDENT...", help="Ids, logins, emails, names or groups.")
]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Kept for staff; students never see it.")]
Exercise = Annotated[
    str, typer.Option(metavar="NAME", help="One exercise. [default: the whole week]")
]


class Withdrawable(str, Enum):
    extension = "extension"
    excusal = "excusal"
    override = "override"
    time = "time"
    mark = "mark"


def record(desk: "Desk", decisions: "list[Decision]") -> None:
    from autograder.staff.decide import describe

    desk.book.add_decisions(decisions)
    say(f"{made.student}, {made.week}: {describe(made, desk.course)}" for made in decisions)
    republish(desk)


@commands.command()
def extend(
    week: WeekArgument,
    students: Students,
    days: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Days after the due date.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as '2027-01-21 17:00'.")
    ] = None,
    reopen: Annotated[
        bool, typer.Option("--reopen", help="Take new work from those who have seen their grade.")
    ] = False,
    reason: Reason = "",
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Give students a later deadline."""
    from autograder.formats.times import read_time

    with desk_for(course, week, by, turn=False) as desk:
        moment = read_time(until, desk.course.zone, time(23, 59)) if until else None
        record(desk, desk.extend(students, days, moment, reason, reopen))


@commands.command()
def excuse(
    week: WeekArgument,
    students: Students,
    reason: Reason = "",
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Leave a week out of students' totals."""
    with desk_for(course, week, by, turn=False) as desk:
        record(desk, desk.excuse(students, reason))


@commands.command()
def override(
    week: WeekArgument,
    student: StudentArgument,
    points: Annotated[float, typer.Argument(metavar="POINTS", help="The new score.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown on the scorecard.")],
    exercise: Exercise = "",
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Set the score of a week or an exercise."""
    with desk_for(course, week, by, turn=False) as desk:
        record(desk, desk.override(student, points, exercise, reason))


@commands.command()
def submitted(
    week: WeekArgument,
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]")] = None,
    when: Annotated[
        str | None, typer.Argument(metavar="[TIME]", help="Such as '2027-01-19 08:30'.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="FILE", help="A table of students and times, or Moodle's worksheet."
        ),
    ] = None,
    reason: Reason = "",
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Enter when work was handed in."""
    from autograder.formats.times import read_time
    from autograder.staff.times import take_times

    with desk_for(course, week, by) as desk:
        if student and when and not table:
            record(desk, desk.submitted(student, read_time(when, desk.course.zone), reason))
        elif table and not student:
            lines, weeks = take_times(desk, table, reason)
            say(lines)
            republish(desk, weeks)
        else:
            raise InputError("Give either a STUDENT and a TIME, or --from FILE.")


@commands.command()
def withdraw(
    week: WeekArgument,
    student: StudentArgument,
    what: Withdrawable,
    exercise: Exercise = "",
    reason: Reason = "",
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Take back a decision. The history keeps it."""
    with desk_for(course, week, by, turn=what is Withdrawable.time) as desk:
        record(desk, desk.withdraw(student, what.value, exercise, reason))


@commands.command()
def history(
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]")] = None,
    out: TableOption = None,
    course: CourseOption = None,
) -> None:
    """List who decided what, when and why."""
    from autograder.staff.term import history_table

    with reading(course) as (book, loaded):
        give_table(history_table(book, loaded, student), loaded, out)
