"""`autograder init` and `autograder new`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, app
from autograder.cli.output import say


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Start a course, with a random seed and a warm-up week."""
    from autograder.staff.scaffold import start_course

    course = start_course(folder)
    say(
        [
            f"Started a course in {folder}, with the warm-up week {course.weeks[0].name}.",
            "Set its title and time zone in course.yaml. Then, in that folder:",
            "  autograder demo                   grade an invented class",
            "  autograder release 0 --out kits   build the students' kit",
            "  autograder new week01_topic       add a week of your own",
        ]
    )


@app.command()
def new(
    week: Annotated[str, typer.Argument(metavar="WEEK", help="A name like week01_mse.")],
    course: CourseOption = None,
) -> None:
    """Add a week, with one example exercise to replace."""
    from autograder.course import load_course
    from autograder.staff.scaffold import add_week

    added = add_week(load_course(course), week)
    files = {
        added.assignment / "README.md": "the handout",
        added.stub: "the stubs, whose docstrings are the specification",
        added.public_tests: "the tests behind a student's `check`",
        added.reference: "the reference",
        added.solution / "mistakes.py": "known wrong answers, with their hints",
        added.solution / "alternatives.py": "other right answers",
        added.hidden / f"test_{added.id}.py": "the tests that earn points",
    }
    names = {str(path.relative_to(added.root)): what for path, what in files.items()}
    say([f"Added {added.name} to course.yaml, with no dates yet. Its files:"])
    say(f"  {name:<{max(map(len, names))}}  {what}" for name, what in names.items())
    say([f"Replace the example exercise, then run `autograder verify {added.id}`."])
