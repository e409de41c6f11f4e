"""A student's exceptions, rebuilt so that a test can catch them by their library's classes."""

import sys

from autograder.records import Failure
from autograder.sandbox.faults import StudentError
from autograder.text import printable, shorten
from autograder.wire import protocol

_LIBRARIES = ("numpy", "pandas", "sklearn", "scipy", "json", "statistics", "decimal")


def rebuilt(ancestry: list[str], words: str, *report: str) -> StudentError:
    """`ancestry` names the class and then its bases, each as `module:name`."""
    outcome, base, message, location, line = (printable(shorten(t, 1200)) for t in report)
    known, words = _nearest_class(ancestry[:20]), str.__str__(words)
    module, _, name = ancestry[0].partition(":")
    bases = (StudentError,) if known is Exception else (StudentError, known)
    kind: type[StudentError] = type(name, bases, {"__module__": module, "__str__": lambda _: words})
    error = kind.__new__(kind)
    error.args = (words,)
    unwritten = outcome == protocol.MISSING or message.startswith("NotImplementedError")
    error.status = "not_implemented" if unwritten or base == "NotImplementedError" else "error"
    error.failure = Failure(message, location=location, source_line=line)
    return error


def _nearest_class(ancestry: list[str]) -> type[Exception]:
    for module, _, name in (identity.partition(":") for identity in ancestry):
        if module == "builtins":
            return protocol.exception_type(name)
        if module.partition(".")[0] in _LIBRARIES and module in sys.modules:
            found = vars(sys.modules[module]).get(name)
            if isinstance(found, type) and issubclass(found, Exception):
                return found
    return Exception
