"""`autograder gradebook`: the group of commands, and what they share.

The commands are in the other `gradebook_*` modules.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import app
from autograder.cli.output import say, say_waiting
from autograder.text import printable

if TYPE_CHECKING:
    from autograder.course import Course, Week
    from autograder.formats.table_writer import Cell
    from autograder.gradebook.store import Gradebook
    from autograder.staff.decide import Desk

commands = typer.Typer(
    help="Extensions, overrides, marking and exports, after `grade`.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(commands, name="gradebook")

StudentArgument = Annotated[
    str, typer.Argument(metavar="STUDENT", help="An id, login, email, name or group.")
]
ByOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who decided. [default: your login]")
]
TableOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write a .csv or .xlsx file. [default: print the table]"),
]


@contextmanager
def desk_for(
    course: Path | None, week: str, by: str | None = None, *, turn: bool = True
) -> Iterator["Desk"]:
    """A decision that stays when new work comes in needs no `turn`, and so waits for nobody."""
    from autograder.course import load_course
    from autograder.gradebook.connections import open_gradebook
    from autograder.gradebook.stamps import login
    from autograder.staff.decide import Desk
    from autograder.staff.publish import editing

    loaded = load_course(course)
    chosen = loaded.week(week)
    with editing(loaded, say_waiting) if turn else open_gradebook(loaded) as book:
        yield Desk(book, loaded, chosen, by or login())


@contextmanager
def reading(course: Path | None) -> Iterator[tuple["Gradebook", "Course"]]:
    from autograder.course import load_course
    from autograder.gradebook.connections import open_gradebook

    loaded = load_course(course)
    with open_gradebook(loaded) as book, book.snapshot():
        yield book, loaded


def republish(desk: "Desk", weeks: "list[Week] | None" = None) -> None:
    from autograder.gradebook.database import is_locked
    from autograder.staff.publish import grading_lock, publish
    from autograder.staff.summary import change_summary

    if is_locked(desk.book.path, grading_lock(desk.week)):
        say([f"{desk.week.id} is being graded. Its reports will have this when that ends."])
    say(change_summary(publish(desk.book, desk.course, weeks or [desk.week])))


def give_table(rows: Sequence[Sequence["Cell"]], course: "Course", out: Path | None) -> None:
    """Write it to `out`, or else show it."""
    from autograder.formats.table_writer import write_table
    from autograder.staff.publish import make_out_folder

    if not out:
        show_table(rows)
        return
    make_out_folder(course, out.parent)
    write_table(out, [str(heading) for heading in rows[0]], rows[1:])
    say([f"Wrote {out}."])


def show_table(rows: Sequence[Sequence["Cell"]]) -> None:
    """The first row is the headings."""
    from autograder.reports.wording import points

    texts = [
        [" ".join(printable(c).split()) if isinstance(c, str) else points(c) for c in row]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    say("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)
