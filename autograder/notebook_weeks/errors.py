"""A student's exceptions, rebuilt so that a test can catch them by their own classes."""

import sys

from autograder.records import Failure
from autograder.sandbox.faults import StudentError
from autograder.text import printable, shorten
from autograder.wire import protocol

_LIBRARIES = ("numpy", "pandas", "sklearn", "scipy", "json", "statistics", "decimal")


class Mirrors:
    def __init__(self) -> None:
        self._classes: dict[str, type[Exception]] = {}

    def class_for(self, ancestry: list[str]) -> type[Exception]:
        """`ancestry` names the class and then its bases, each as `module:name`."""
        identity, *older = ancestry[:20]
        module, _, name = identity.partition(":")
        if module == "builtins" or not older:
            return protocol.exception_type(name)
        if module.partition(".")[0] in _LIBRARIES and module in sys.modules:
            found = vars(sys.modules[module]).get(name)
            if isinstance(found, type) and issubclass(found, Exception):
                return found
        if identity not in self._classes:
            parents = dict.fromkeys(self.class_for(older[i:]) for i in range(len(older)))
            bases = sorted(parents, key=lambda parent: -len(parent.__mro__))
            self._classes[identity] = type(name, tuple(bases), {"__module__": module})
        return self._classes[identity]

    def error(self, ancestry: list[str], words: str, *report: str) -> StudentError:
        outcome, base, message, location, line = (printable(shorten(t, 1200)) for t in report)
        mirror, words = self.class_for(ancestry), str.__str__(words)
        bases = (StudentError,) if mirror is Exception else (StudentError, mirror)
        details = {"__module__": mirror.__module__, "__str__": lambda _: words}
        kind: type[StudentError] = type(mirror.__name__, bases, details)
        error = kind.__new__(kind)
        error.args = (words,)
        unwritten = outcome == protocol.MISSING or message.startswith("NotImplementedError")
        error.status = "not_implemented" if unwritten or base == "NotImplementedError" else "error"
        error.failure = Failure(message, location=location, source_line=line)
        return error
