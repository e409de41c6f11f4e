"""`autograder demo`."""

import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, PortOption, app
from autograder.cli.output import progress_bar, say
from autograder.errors import GraderError


@app.command()
def demo(
    students: Annotated[
        int, typer.Option(min=1, max=20_000, metavar="N", help="The size of the class.")
    ] = 30,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go.")] = Path("demo"),
    week: Annotated[
        str | None, typer.Option("--week", metavar="WEEK", help="[default: the first]")
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Run the course server for such a class instead.")
    ] = False,
    port: PortOption = 8000,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Invent a class from a week's known mistakes, and grade it."""
    if serve:
        return _serve(course, students, port, jobs)
    started = time.monotonic()
    from autograder.staff import demo as workflow
    from autograder.staff.summary import fault_summary, grade_summary

    with progress_bar() as progress:
        graded = workflow.demo(course, week, students, out, jobs, progress)
    say(grade_summary(graded, time.monotonic() - started))
    if graded.published.faults:
        raise GraderError(fault_summary(graded.published))
    scores = sorted((score or 0, student) for student, score in graded.published.scores.items())
    example = out / "scorecards" / f"{scores[len(scores) // 4][1]}.html"
    say([f"A scorecard: {example}", f"The invented students' work: {out / 'submissions'}"])
    return None


def _serve(folder: Path | None, students: int, port: int, jobs: int | None) -> None:
    from autograder.server import demo, run

    with tempfile.TemporaryDirectory(prefix="autograder-demo-") as scratch:
        course = demo.copy_in_mid_term(folder, Path(scratch, "course"))
        with run.opened(course, jobs) as site:
            with progress_bar() as progress:
                demo.populate(site, students, progress)

            def ready() -> None:
                say(f"{who + ':':<15}{link}" for who, link in demo.links(site).items())
                newest = next(week for week in reversed(course.weeks) if site.is_open(week))
                say([f"A file to hand in for week {newest.number}: {newest.reference}"])
                say([f"The course is a copy, in {course.root}. Ctrl-C stops, and deletes it."])

            run.serve(site, "127.0.0.1", port, ready)
