"""A student's kit has only the student's commands. The others say so."""

from autograder.cli.app import app
from autograder.errors import InputError

NAMES = "demo export grade gradebook import init invite new release serve similar verify"


def _refuse() -> None:
    raise InputError(
        "That command is for the course's staff, and is not part of a student's kit. "
        "Yours are `autograder check`, `submit` and `login`."
    )


def refuse_staff_commands() -> None:
    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    for name in NAMES.split():
        app.command(name, hidden=True, context_settings=anything)(_refuse)
