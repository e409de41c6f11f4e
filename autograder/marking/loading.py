"""Have a child read a submission. No student code runs yet, so what it says can be believed."""

from typing import Any

from autograder.child.loader.sources import may_hold_code
from autograder.errors import GraderError
from autograder.records import Failure, Files
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped, StudentError
from autograder.wire import encodable


def code_only(files: Files) -> Files:
    """The other files keep their names, for saying what was handed in."""
    return {encodable(name): data if may_hold_code(name) else b"" for name, data in files.items()}


def ask_loader(connection: Connection, *request: object) -> Any:
    """Raises Stopped if the submission is too much for it, and GraderError if it breaks."""
    try:
        return connection.request(*request)
    except (Stopped, StudentError) as error:
        connection.link.close()
        if not isinstance(error, Stopped | MemoryError | RecursionError):
            raise GraderError(f"The loader failed: {error}") from None
    raise Stopped("error", Failure("The submitted code is too large or too tangled to read."))
