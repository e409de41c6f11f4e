"""`autograder similar`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, WeekArgument, app
from autograder.cli.output import say


@app.command()
def similar(
    week: WeekArgument,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The page to write. [default: grades/weekNN/similar.html]"
        ),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Rank the pairs of submissions that share uncommon code. No score changes."""
    from autograder.course import load_course
    from autograder.staff import similar as workflow
    from autograder.staff.publish import default_out

    loaded = load_course(course)
    chosen = loaded.week(week)
    say(workflow.similar(loaded, chosen, out or default_out(loaded, chosen) / "similar.html"))
