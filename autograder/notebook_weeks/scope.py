"""The globals of test code: its own names, and behind them the notebook's."""

import ast
import builtins
import contextlib
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from autograder.child.loader.stand_ins import Inert
from autograder.child.notebook import names, stand_ins
from autograder.notebook_weeks import proxies
from autograder.notebook_weeks.bridge import Bridge
from autograder.sandbox.faults import StudentError
from autograder.wire import WireError, values
from autograder.wire.notebook.exact import wrap


class Sharing(NamedTuple):
    """Which names belong to the notebook. docs/importing.md explains each set."""

    theirs: frozenset[str]
    live: frozenset[str] = frozenset()
    published: frozenset[str] = frozenset()


class Scope(dict[str, Any]):
    def __init__(
        self, student: Bridge, sharing: Sharing, given: dict[ast.stmt, CodeType], lasting: bool
    ) -> None:
        """Unless `lasting`, what the test binds or deletes is seen by nothing else."""
        super().__init__(__name__="__main__", __builtins__=dict(_BUILTINS))
        self._student = student
        self._given = given
        self._sharing = Sharing(sharing.theirs)
        self._lasting = False
        self._deleted: set[str] = set()
        self._bound: set[str] = set()
        for statement, code in given.items():
            try:
                exec(code, self)
            except ImportError:  # only the tests that use it fail
                self._deleted |= names.bound([statement])
        for name in sharing.theirs & self._bound:  # a star import may bring anything
            super().__delitem__(name)
        self._bound = set()
        if lasting:
            self._sharing, self._lasting = sharing, True

    def __missing__(self, name: str) -> Any:
        theirs = name in self._sharing.theirs or name in self._sharing.live
        ours = not theirs and (name in _BUILTINS or name.startswith("__"))
        if not ours and name not in self._deleted:
            with contextlib.suppress(StudentError):
                return self._student.read(name)
        raise KeyError(name)

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self._sharing.live and not isinstance(value, BaseException):
            self.pop(name, None)
            self._student.touch("set", (name, value))
        else:
            self._bound.add(name)
            super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        had_own = self.pop(name, self) is not self
        if not self._lasting:
            self._deleted.add(name)
        elif not had_own or name in self._sharing.theirs:
            try:
                self._student.touch("delete", (name,))
            except StudentError:
                if not had_own:
                    raise KeyError(name) from None

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        theirs = self._student.touch("names", ())
        found = [name for name in theirs if type(name) is str and name not in self._deleted]
        return iter(dict.fromkeys([*super().keys(), *found]))

    def keys(self) -> Any:
        return dict.fromkeys(iter(self)).keys()

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def sibling(self) -> "Scope":
        """The notebook's own globals, in which every change reaches the notebook at once."""
        theirs = self._sharing.theirs
        return Scope(self._student, Sharing(theirs, theirs), self._given, lasting=True)

    def close(self) -> None:
        """Once the verdict is in, hand the notebook the names that its later cells may use."""
        student, sharing = self._student, self._sharing
        student.touch("nothing", ())  # what was changed in place
        if not self._lasting:
            return
        for name in self._bound & (sharing.theirs | sharing.published) & super().keys():
            if _can_be_left(self[name]):
                student.touch("set", (name, self[name]))
                if name in sharing.theirs:
                    self.pop(name)
        self._bound = set()


def _can_be_left(value: Any) -> bool:
    def refuse(item: Any) -> None:
        if type(item) not in (proxies.Proxy, np.random.Generator):
            raise WireError

    with contextlib.suppress(WireError):
        return bool(values.encode(wrap(value, refuse), refuse))
    return False


def _import(name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if name.partition(".")[0] in stand_ins.PACKAGES:
        return stand_ins.stand_in(name, bool(fromlist))
    return __import__(name, None, None, fromlist, level)


_BUILTINS = {
    **vars(builtins),
    "__import__": _import,
    "isinstance": proxies.is_instance,
    "issubclass": proxies.is_subclass,
    "callable": proxies.is_callable,
    "display": Inert(),
}
