"""`autograder export`."""

import shlex
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, WeekArgument, app
from autograder.cli.grade import progress_bar, say

if TYPE_CHECKING:
    from autograder.course import Week

export = typer.Typer(help="Take a week to nbgrader, Otter or Gradescope.", no_args_is_help=True)
app.add_typer(export, name="export")

_GRADESCOPE_ANSWER_MB = 512  # what its default 768 MB leaves for one answer


class Visibility(str, Enum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"
    hidden = "hidden"


@export.command()
def nbgrader(
    week: WeekArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The nbgrader course's folder.")],
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Write the week as an nbgrader source assignment, in DIR/source."""
    chosen, notebook = _export_notebook("nbgrader", week, out, jobs, course)
    needs = shlex.quote(f"source/{chosen.name}/checker-requirements.txt")
    say(
        [
            "Next, in the Python that nbgrader grades with:",
            f"  cd {shlex.quote(str(out))}",
            f"  pip install -r {needs}",
            f"  nbgrader validate {notebook.relative_to(out).as_posix()}",
            f"  nbgrader generate_assignment {chosen.name}",
        ]
    )


@export.command()
def otter(
    week: WeekArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder for this week alone.")],
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Write the week as an Otter master notebook, with its files."""
    _, notebook = _export_notebook("otter", week, out, jobs, course)
    say(
        [
            "Next, in the Python that has Otter:",
            f"  cd {shlex.quote(str(out))}",
            "  pip install -r checker-requirements.txt",
            f"  otter assign {notebook.name} dist",
        ]
    )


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
    from autograder.course import load_course
    from autograder.workflows.export import export_gradescope

    loaded = load_course(course)
    chosen = loaded.week(week)
    with progress_bar() as progress:
        path, points = export_gradescope(loaded, chosen, out, visibility.value, jobs, progress)
    lines = [
        f"Wrote {path}. It holds the solutions: keep it from students.",
        f"Upload it to a programming assignment with {points:g} autograder points.",
    ]
    lines += [f"Add a manual question for {q.name}, out of {q.points:g}." for q in chosen.written]
    if (extra := chosen.limits.memory_mb - _GRADESCOPE_ANSWER_MB) > 0:
        lines.append(f"This week's memory limit needs a container of at least {768 + extra} MB.")
    say(lines)


def _export_notebook(
    tool: str, week: str, out: Path, jobs: int | None, course: Path | None
) -> tuple["Week", Path]:
    from autograder.course import load_course
    from autograder.workflows.export import export_notebook

    loaded = load_course(course)
    chosen = loaded.week(week)
    with progress_bar() as progress:
        path, points = export_notebook(loaded, chosen, tool, out, jobs, progress)
    say([f"Wrote {path}, with {points:g} tested points. It holds the solutions."])
    return chosen, path
