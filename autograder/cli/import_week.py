"""`autograder import`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, app
from autograder.cli.output import say
from autograder.text import counted, listed


@app.command("import")
def import_(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="nbgrader's source/ASSIGNMENT, or Otter's notebook, zip or tests.",
        ),
    ],
    week: Annotated[str, typer.Option("--as", metavar="WEEK", help="A name like week01_mse.")],
    solution: Annotated[
        Path | None,
        typer.Option(metavar="NOTEBOOK", help="A solved notebook, if PATH holds no solution."),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Make a week of an nbgrader or Otter assignment."""
    from autograder.course import load_course
    from autograder.exchange.importing.import_week import import_week

    added, tested, notes = import_week(load_course(course), path, week, solution)
    by_tests, by_people = sum(tested.values()), sum(one.points for one in added.written)
    say(
        [
            f"Imported {listed(added.notebooks)} as {added.name}, with no dates yet.",
            f"  Tested: {counted(len(tested), 'question')}, {counted(by_tests, 'point')}",
            f"  Marked by people: {counted(len(added.written), 'question')}, "
            f"{counted(by_people, 'point')}",
        ]
    )
    if notes:
        say(["", "Look at these:", *(f"- {note}" for note in notes), ""])
    say([f"Next: `autograder verify {added.id}`, then `autograder grade {added.id} SOURCE`."])
