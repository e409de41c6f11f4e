"""`autograder export`."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, WeekArgument, app
from autograder.cli.output import progress_bar, say
from autograder.exchange.export.gradescope_visibility import Visibility

if TYPE_CHECKING:
    from autograder.exchange.export.export_week import Exported, Exporter

export = typer.Typer(help="Take a week to nbgrader, Otter or Gradescope.", no_args_is_help=True)
app.add_typer(export, name="export")

_GRADESCOPE_ANSWER_MB = 512  # what its default 768 MB leaves for one answer


@export.command()
def nbgrader(
    week: WeekArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The nbgrader course's folder.")],
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Write the week as an nbgrader source assignment, in DIR/source."""
    with _exporter(week, jobs, course) as exporter:
        exported = exporter.to_nbgrader(out)
    notebook = exported.path.relative_to(out)
    steps = f"validate {notebook.as_posix()}", f"generate_assignment {notebook.parent.name}"
    _say_next(exported, out, "that nbgrader grades with", *(f"nbgrader {step}" for step in steps))


@export.command()
def otter(
    week: WeekArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder for this week alone.")],
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Write the week as an Otter master notebook, with its files."""
    with _exporter(week, jobs, course) as exporter:
        exported = exporter.to_otter(out)
    _say_next(exported, out, "that has Otter", f"otter assign {exported.path.name} dist")


@export.command()
def gradescope(
    week: WeekArgument,
    out: Annotated[Path, typer.Option(metavar="PATH", help="The zip, or a folder for it.")],
    visibility: Annotated[
        Visibility, typer.Option(help="When students see their points and hints.")
    ] = Visibility.visible,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Write the week as a Gradescope autograder zip."""
    with _exporter(week, jobs, course) as exporter:
        path, points = exporter.to_gradescope(out, visibility)
    chosen = exporter.week
    lines = [
        f"Wrote {path}. It holds the solutions: keep it from students.",
        f"Upload it to a programming assignment with {points:g} autograder points.",
    ]
    lines += [f"Add a manual question for {q.name}, out of {q.points:g}." for q in chosen.written]
    if (extra := chosen.limits.memory_mb - _GRADESCOPE_ANSWER_MB) > 0:
        lines.append(f"This week's memory limit needs a container of at least {768 + extra} MB.")
    say(lines)


@contextmanager
def _exporter(week: str, jobs: int | None, course: Path | None) -> Iterator["Exporter"]:
    from autograder.course import load_course
    from autograder.exchange.export.export_week import Exporter

    loaded = load_course(course)
    with progress_bar() as progress:
        yield Exporter(loaded, loaded.week(week), jobs, progress)


def _say_next(exported: "Exported", out: Path, which_python: str, *commands: str) -> None:
    from autograder.exchange.export.material import REQUIREMENTS

    needs = exported.path.relative_to(out).with_name(REQUIREMENTS).as_posix()
    steps = f"cd {shlex.quote(str(out))}", f"pip install -r {needs}", *commands
    say(
        [
            f"Wrote {exported.path}, with {exported.points:g} tested points. "
            "It holds the solutions.",
            f"Next, in the Python {which_python}:",
            *(f"  {step}" for step in steps),
        ]
    )
