"""The command line. Each module here declares commands, and imports its workflow only when run."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import NoReturn

from autograder.cli.app import app
from autograder.cli.staff import refuse_staff_commands
from autograder.errors import GraderError, InputError
from autograder.text import printable


def main() -> None:
    # Looking for garbage among the modules, as they load and at the end, slows a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    for name in names:
        import_module(f"{__name__}.{name}")
    if "grade" not in names:
        refuse_staff_commands()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="autograder")
    except InputError as error:
        _stop(str(error), 2)
    except GraderError as error:
        _stop(str(error), 1)
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)
    except Exception as error:
        if os.environ.get("AUTOGRADER_DEBUG"):
            raise
        _stop(f"The grader failed ({error!r}). Set AUTOGRADER_DEBUG=1 to see where.", 1)


def _stop(message: str, code: int) -> NoReturn:
    print(f"error: {printable(message)}", file=sys.stderr)
    sys.exit(code)
