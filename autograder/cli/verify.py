"""`autograder verify`."""

from typing import Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, app
from autograder.cli.output import progress_bar, say
from autograder.errors import GraderError, InputError
from autograder.text import counted
from autograder.verify import DEFAULT_SEEDS


@app.command()
def verify(
    week: Annotated[
        str | None, typer.Argument(metavar="[WEEK]", help="[default: every week]")
    ] = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="How many data sets to try.")
    ] = DEFAULT_SEEDS,
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also try small changes to the reference.")
    ] = False,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Check that right answers pass, and known wrong ones fail."""
    from autograder.course import load_course
    from autograder.verify import table
    from autograder.verify import week as workflow

    loaded = load_course(course)
    weeks = [loaded.week(week)] if week else loaded.weeks
    if not weeks:
        raise InputError("The course has no weeks yet. Add one with `autograder new`.")
    problems = []
    say([table.heading(mutants)])
    for one in weeks:
        with progress_bar() as progress:
            verified = workflow.verify(loaded, one, seeds, mutants, jobs, progress)
        say(table.rows(verified, by_exercise=len(weeks) == 1))
        if len(weeks) == 1:
            say(table.untried(verified))
        problems += table.problems(verified)
    say(problems)
    if problems:
        raise GraderError(f"verify found {counted(len(problems), 'problem')}.")
    say([f"\nAll is well, on {counted(seeds, 'seed')}."])
