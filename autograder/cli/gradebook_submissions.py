"""The gradebook's commands about who is in the class and which of their work counts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, WeekArgument
from autograder.cli.gradebook import (
    ByOption,
    StudentArgument,
    commands,
    desk_for,
    republish,
    show_table,
)
from autograder.cli.output import say, say_waiting
from autograder.text import counted

if TYPE_CHECKING:
    from autograder.staff.decide import Desk


@commands.command()
def roster(
    file: Annotated[Path, typer.Argument(metavar="FILE")], course: CourseOption = None
) -> None:
    """Remember the class list."""
    from autograder.course import load_course
    from autograder.formats.rosters import read_roster
    from autograder.staff.publish import editing, publish
    from autograder.staff.receive import enrol
    from autograder.staff.summary import change_summary

    loaded, people = load_course(course), read_roster(file)
    with editing(loaded, say_waiting, create=True) as book:
        notices = enrol(book, loaded, people)
        say([f"The roster now has {counted(len(book.enrolled()), 'student')}.", *notices])
        say(change_summary(publish(book, loaded, loaded.weeks)))


@commands.command()
def runs(week: WeekArgument, course: CourseOption = None) -> None:
    """List what has been taken in for a week."""
    from autograder.staff.amend import runs_table

    with desk_for(course, week) as desk:
        show_table(runs_table(desk))


@commands.command()
def undo(
    week: WeekArgument,
    run: Annotated[
        int | None, typer.Argument(metavar="[RUN]", help="From `runs`. [default: the last]")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Take back a source graded by mistake."""
    from autograder.staff import amend
    from autograder.staff.publish import publish
    from autograder.staff.summary import change_summary

    with desk_for(course, week) as desk:
        undone = amend.undo(desk.book, desk.week, run)
        say([f"Undone: {undone.source}"])
        # A run may have brought a roster or joined two records, which shows in every week.
        say(change_summary(publish(desk.book, desk.course, desk.course.weeks)))
        if run and amend.needs_its_source_again(desk.book, desk.week, run, undone):
            again = f'`autograder grade {desk.week.id} "{undone.source}"`'
            say([f"A later run of this source took in only what had changed. Run {again} now."])


@commands.command()
def attempts(week: WeekArgument, student: StudentArgument, course: CourseOption = None) -> None:
    """List what a student has handed in."""
    from autograder.staff.amend import attempts_table

    with desk_for(course, week) as desk:
        show_table(attempts_table(desk, student))


@commands.command()
def use(
    week: WeekArgument,
    student: StudentArgument,
    attempt: Annotated[int, typer.Argument(metavar="ATTEMPT", help="From `attempts`.")],
    course: CourseOption = None,
) -> None:
    """Choose which attempt counts."""
    from autograder.staff.amend import use_attempt

    with desk_for(course, week) as desk:
        _report(desk, f"Recorded: {use_attempt(desk, student, attempt)}.")


@commands.command()
def assign(
    week: WeekArgument,
    graded_as: Annotated[str, typer.Argument(metavar="ID", help="The id that it was graded as.")],
    student: StudentArgument,
    course: CourseOption = None,
) -> None:
    """Give one week's work to its student or group."""
    from autograder.staff import amend

    with desk_for(course, week) as desk:
        _report(desk, f"Recorded: {amend.assign(desk, graded_as, student)}.")


@commands.command()
def same(
    other: Annotated[str, typer.Argument(metavar="ID", help="The record that goes away.")],
    student: StudentArgument,
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Make two records of one person into one."""
    from autograder.course import load_course
    from autograder.gradebook.stamps import login
    from autograder.staff.amend import same_person
    from autograder.staff.publish import editing, publish
    from autograder.staff.summary import change_summary

    loaded = load_course(course)
    with editing(loaded, say_waiting) as book:
        number, what = same_person(book, by or login(), other, student)
        say([f"Recorded: {what}. To take it back: `autograder gradebook undo WEEK {number}`."])
        say(change_summary(publish(book, loaded, loaded.weeks)))


@commands.command()
def remove(week: WeekArgument, student: StudentArgument, course: CourseOption = None) -> None:
    """Take one submission out of a week."""
    from autograder.staff import amend

    with desk_for(course, week) as desk:
        _report(desk, f"Recorded: {amend.remove(desk, student)}.")


@commands.command()
def rerun(week: WeekArgument, student: StudentArgument, course: CourseOption = None) -> None:
    """Have the next `grade` run unchanged work again."""
    with desk_for(course, week) as desk:
        students = desk.with_work(student)
        desk.book.reopen(desk.week.id, [desk.attempts[each].work for each in students])
        say([f"Now run `autograder grade {desk.week.id}`."])


def _report(desk: "Desk", line: str) -> None:
    say([line])
    republish(desk)
