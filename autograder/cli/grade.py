"""`autograder grade`."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, WeekArgument, app
from autograder.cli.output import progress_bar, say, say_waiting
from autograder.errors import GraderError
from autograder.text import printable


@app.command()
def grade(
    week: WeekArgument,
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="A folder with one entry for each student, an LMS download or one file. "
            "[default: the course's drop folder, or else what the gradebook holds]",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where results go. [default: grades/weekNN]"),
    ] = None,
    jobs: JobsOption = None,
    seed: Annotated[
        str | None, typer.Option(metavar="N", help="Use this seed, not the course's.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class list. It is remembered.")
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run code that you trust without the sandbox.")
    ] = False,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Grade on a dask cluster: tls://head-node:8786."),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Grade a week, and write scorecards, scores.csv and a report."""
    started = time.monotonic()
    from autograder.course import load_course
    from autograder.formats.rosters import read_roster
    from autograder.staff import grade as workflow
    from autograder.staff.summary import fault_summary, grade_summary

    loaded = load_course(course)
    with progress_bar() as progress:
        graded = workflow.grade(
            loaded,
            loaded.week(week),
            source,
            out,
            jobs=jobs,
            seed=seed,
            roster=read_roster(roster) if roster else None,
            confined=not unconfined,
            scheduler=scheduler,
            progress=progress,
            on_wait=say_waiting,
            tell=lambda line: print(printable(line), file=sys.stderr),
        )
    if unconfined:
        say(["Student code ran without the sandbox (--unconfined)."])
    say(grade_summary(graded, time.monotonic() - started))
    if graded.published.faults:
        raise GraderError(fault_summary(graded.published))
