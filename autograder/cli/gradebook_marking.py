"""The gradebook's commands for written answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, WeekArgument
from autograder.cli.gradebook import ByOption, StudentArgument, commands, desk_for, republish
from autograder.cli.gradebook_decisions import record
from autograder.cli.output import say
from autograder.text import counted, listed

if TYPE_CHECKING:
    from autograder.staff.decide import Desk


@commands.command()
def sheets(
    week: WeekArgument,
    markers: Annotated[
        list[str] | None, typer.Argument(metavar="[MARKER...]", help="Names. [default: you]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: marking/ beside the report]")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV, not xlsx.")] = False,
    course: CourseOption = None,
) -> None:
    """Share unmarked answers among markers."""
    from autograder.staff.publish import last_out
    from autograder.staff.summary import place
    from autograder.staff.written_answers import write_sheets

    with desk_for(course, week) as desk:
        folder = out or last_out(desk.book, desk.course, desk.week) / "marking"
        written = write_sheets(desk, markers or [desk.author], folder, ".csv" if csv else ".xlsx")
        say(f"{place(path)}: {counted(rows, 'answer')}" for path, rows in written.items())
        then = f"Fill in `points`, then run `autograder gradebook merge {desk.week.id} SHEET...`."
        say([then if written else "No answer is unmarked.", *_conflicts(desk)])


@commands.command()
def merge(
    week: WeekArgument,
    files: Annotated[list[Path], typer.Argument(metavar="SHEET...")],
    course: CourseOption = None,
) -> None:
    """Take in marking sheets. Exits 1 if marks disagree."""
    from autograder.staff.written_answers import merge_sheets

    with desk_for(course, week) as desk:
        merged = merge_sheets(desk, files)
        known = f" {merged.repeated} had been merged before." if merged.repeated else ""
        say([f"Recorded {counted(merged.added, 'mark')}.{known}"])
        republish(desk)
        say(f"Not used, since the submission has changed: {row}" for row in merged.stale)
        if merged.stale:
            say([f"`autograder gradebook sheets {desk.week.id}` has the new answers."])
        if lines := list(_conflicts(desk)):
            say(lines)
            raise typer.Exit(1)


@commands.command()
def mark(
    week: WeekArgument,
    student: StudentArgument,
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    points: Annotated[float, typer.Argument(metavar="POINTS")],
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Shown on the scorecard.")] = "",
    by: ByOption = None,
    course: CourseOption = None,
) -> None:
    """Mark one answer, or settle a conflict."""
    with desk_for(course, week, by, turn=False) as desk:
        record(desk, desk.mark(student, question, points, comment))


def _conflicts(desk: "Desk") -> Iterator[str]:
    from autograder.staff.written_answers import conflicts

    found = conflicts(desk)
    for answer in found:
        given = listed(f"{mark.author} gave {mark.points:g}" for mark in answer.marks)
        yield f"Conflict: {answer.label}, {answer.question}: {given}."
    if found:
        settle = f"autograder gradebook mark {desk.week.id} STUDENT QUESTION POINTS"
        yield f"These stay unmarked until you settle each with `{settle}`."
