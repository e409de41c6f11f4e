"""The Typer application, and the arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Grade a machine-learning course: fairly, safely and in seconds.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

WeekArgument = Annotated[str, typer.Argument(metavar="WEEK", help="1, week01 or week01_mse.")]
CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="The course's folder. [default: here, or a folder above]"
    ),
]
PortOption = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="The server's. 0 takes a free one.")
]
JobsOption = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Processes to use. [default: one per core]"),
]


@app.callback()
def _commands() -> None:
    pass
