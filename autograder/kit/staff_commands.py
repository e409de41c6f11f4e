"""In a kit's wheel, this takes the place of every staff command in `autograder/cli`."""

from autograder.cli.app import app
from autograder.errors import InputError

NAMES = "demo export grade gradebook import init new release similar verify"


def _refuse() -> None:
    raise InputError(
        "That command is for the course's staff, and is not part of a student's kit. "
        "Yours are `autograder check` and `autograder submit`."
    )


def register() -> None:
    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    for name in NAMES.split():
        app.command(name, hidden=True, context_settings=anything)(_refuse)


if __package__ == "autograder.cli":
    register()
