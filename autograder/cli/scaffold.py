"""`autograder init` and `autograder new`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import CourseOption, app
from autograder.cli.output import say


class Starter(str, Enum):
    plain = "plain"
    sklearn = "sklearn"
    torch = "torch"
    project = "project"
    contest = "contest"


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
    like: Annotated[
        Starter, typer.Option(case_sensitive=False, help="The kind of week to start from.")
    ] = Starter.plain,
    course: CourseOption = None,
) -> None:
    """Add a small week that works, with example exercises to replace."""
    from autograder.course import load_course
    from autograder.staff.scaffold import add_week

    added = add_week(load_course(course), week, like.value)
    given, solved = added.assignment, added.solution
    files = {
        given / "README.md": "the handout",
        **{given / n: "stubs, whose docstrings are the specification" for n in added.answer_files},
        **{given / name: "provided to students" for name in added.provided},
        **dict.fromkeys(sorted(given.glob("*.csv")), "data for students"),
        added.public_tests: "the tests behind a student's `check`",
        **{solved / name: "the reference" for name in (*added.answer_files, *added.hand_in)},
        solved / "make_data.py": "the script that made the week's data files",
        solved / "mistakes.py": "known wrong answers, with their hints",
        solved / "alternatives.py": "other right answers",
        added.hidden / f"test_{added.id}.py": "the tests that earn points",
        added.hidden / "labels.csv": "the hidden labels",
    }
    names = {str(p.relative_to(added.root)): what for p, what in files.items() if p.exists()}
    say([f"Added {added.name} to course.yaml, with no dates yet. Its files:"])
    say(f"  {name:<{max(map(len, names))}}  {what}" for name, what in names.items())
    say([f"Replace the examples with your own, then run `autograder verify {added.id}`."])
