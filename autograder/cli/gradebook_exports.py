"""The gradebook's commands that write reports, uploads and summaries."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, WeekArgument
from autograder.cli.gradebook import TableOption, commands, desk_for, give_table, reading, republish
from autograder.cli.output import say, say_waiting
from autograder.errors import GraderError, InputError

if TYPE_CHECKING:
    from autograder.staff.decide import Desk
    from autograder.staff.hand_back import Sent

FileOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="[default: beside the week's report]")
]


@commands.command()
def export(
    week: WeekArgument,
    lms_export: Annotated[
        Path | None,
        typer.Argument(
            metavar="[EXPORT]",
            help="The grades file from Canvas, Moodle, Blackboard or Brightspace. "
            "[default: write a plain .csv or .xlsx]",
        ),
    ] = None,
    out: FileOption = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The assignment's name in the LMS.")
    ] = None,
    out_of: Annotated[
        float | None,
        typer.Option(metavar="N", help="The LMS's maximum, if its export does not give one."),
    ] = None,
    zero_missing: Annotated[
        bool, typer.Option("--zero-missing", help="Give 0 for missing or unreadable work.")
    ] = False,
    late_as_is: Annotated[
        bool, typer.Option("--late-as-is", help="Send late work that has no time, unpenalised.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """Write a week's grades, ready to upload."""
    from autograder.staff.hand_back import Sent, export_table, export_to_lms

    if not lms_export and (column is not None or out_of is not None):
        raise InputError("--column and --out-of are for an LMS's grades file. Name the EXPORT.")
    with desk_for(course, week) as desk:
        name = f"upload{lms_export.suffix}" if lms_export else "grades.csv"
        sent = Sent(_place(desk, out, name), zero_missing, late_as_is)
        if lms_export:
            try:
                export_to_lms(desk, sent, lms_export, column, out_of)
            finally:
                if sent.outdates:
                    republish(desk, sent.outdates)
        else:
            export_table(desk, sent)
    _report(sent, "grade")


@commands.command()
def feedback(week: WeekArgument, out: FileOption = None, course: CourseOption = None) -> None:
    """Zip the scorecards for Canvas or Moodle."""
    from autograder.staff.hand_back import Sent, export_feedback

    with desk_for(course, week) as desk:
        sent = Sent(_place(desk, out, "feedback.zip"))
        export_feedback(desk, sent)
    _report(sent, "scorecard")


@commands.command()
def report(
    week: Annotated[
        str | None, typer.Argument(metavar="[WEEK]", help="[default: every graded week]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: where they last went]")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Rewrite reports under today's policy."""
    from autograder.course import load_course
    from autograder.staff.publish import editing, publish
    from autograder.staff.summary import change_summary, fault_summary

    loaded = load_course(course)
    if out and not week:
        raise InputError("--out takes one week's reports. Name the WEEK.")
    with editing(loaded, say_waiting) as book:
        written = publish(book, loaded, [loaded.week(week)] if week else loaded.weeks, out)
    if not written:
        raise InputError(
            "There is nothing to report until `autograder grade WEEK SOURCE` has finished."
        )
    say(change_summary(written))
    if faults := [fault_summary(each) for each in written if each.faults]:
        raise GraderError("\n".join(faults))


@commands.command()
def term(out: TableOption = None, course: CourseOption = None) -> None:
    """Show each student's weeks and total."""
    from autograder.staff.term import term_table

    with reading(course) as (book, loaded):
        give_table(term_table(book, loaded), loaded, out)


@commands.command()
def ledger(
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]")] = None,
    out: TableOption = None,
    course: CourseOption = None,
) -> None:
    """Show how late days were spent."""
    from autograder.staff.term import ledger_table

    with reading(course) as (book, loaded):
        give_table(ledger_table(book, loaded, student), loaded, out)


def _place(desk: "Desk", out: Path | None, name: str) -> Path:
    from autograder.staff.publish import last_out, make_out_folder

    path = out or last_out(desk.book, desk.course, desk.week) / name
    make_out_folder(desk.course, path.parent)
    return path


def _report(sent: "Sent", noun: str) -> None:
    from autograder.staff.summary import sent_summary

    say(sent_summary(sent, noun))
    if sent.held.get("grader_error"):
        raise typer.Exit(1)
