"""`autograder release`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, WeekArgument, app
from autograder.cli.output import progress_bar, say


@app.command()
def release(
    week: WeekArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the kit goes.")] = Path("kits"),
    early: Annotated[
        bool, typer.Option("--early", help="Build it before its release date.")
    ] = False,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Verify a week, and build the students' kit."""
    from autograder.course import load_course
    from autograder.kit import release as workflow

    loaded = load_course(course)
    chosen = loaded.week(week)
    with progress_bar() as progress:
        released = workflow.release(loaded, chosen, out, early, jobs, progress)
    say(
        [
            f"{chosen.name} passes `verify`. No solution, hidden test or seed was found.",
            f"Give students: {released.archive}",
            *[f"And for Colab: {released.notebook}"] * (not chosen.files),
            f"The same kit, unpacked: {released.folder}",
        ]
    )
    drop = loaded.settings.drop_folder
    if drop and not (loaded.root / Path(drop).expanduser()).is_dir():
        say([f"The drop folder, {drop}, does not exist yet. `submit` fails until it does."])
