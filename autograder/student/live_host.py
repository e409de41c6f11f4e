"""Answers that are already defined in a notebook's kernel, behind the usual boundary."""

import linecache
import sys
from collections.abc import Collection
from functools import partial
from typing import Any

from autograder.child.loader.errors import Missing, calls_to_blame
from autograder.child.loader.plan import Loaded, Plan
from autograder.child.loader.program import Program
from autograder.sandbox.local import LocalHost, LocalLink, LocalServer

_UNSET = object()


class LiveHost(LocalHost):
    def __init__(self, cpu_seconds: float, namespace: dict[str, Any]) -> None:
        super().__init__(cpu_seconds)
        self._server = partial(_LiveServer, namespace)

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        return LocalLink(self._cpu_seconds, server=self._server)


class _LiveServer(LocalServer):
    def __init__(self, namespace: dict[str, Any], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._namespace = namespace

    def _load(
        self,
        plan: bytes,
        name: str,
        libraries: list[str],
        substitutes: Any,
        seconds: float,
        how: tuple[Any, ...] = (),
    ) -> object:
        self.program = self._live = _LiveProgram(
            Plan.from_bytes(plan), libraries, {}, self._clock, {}
        )
        self._live.enter(self._namespace)
        self._clock.allow(seconds)
        return tuple(Loaded([], [], [], left_out=False, draws=False))

    def _set(self, target: Any, name: str, value: object) -> None:
        if target is None:
            self._live.remember(name)
        super()._set(target, name, value)

    def _delete(self, target: Any, name: str) -> None:
        if target is None:
            self._live.remember(name)
        super()._delete(target, name)


class _LiveProgram(Program):
    """The notebook's own names. Whatever a test changes among them is put back."""

    def enter(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self._before: dict[str, object] = {}
        self._line = ""
        if "print" not in namespace:  # thousands of calls would bury the result
            self.remember("print")
            namespace["print"] = _quiet_print

    def remember(self, name: str) -> None:
        self._before.setdefault(name, self.namespace.get(name, _UNSET))

    def get(self, name: str) -> Any:
        root, _, attribute = name.partition(".")
        if root not in self.namespace:
            raise Missing(f"{root} is not defined yet. Run the cell that defines it.")
        return getattr(self.namespace[root], attribute) if attribute else self.namespace[root]

    def why_undefined(self, name: str) -> None:
        """An old cell's fault says nothing of the names as they are now."""

    def locate(self, error: BaseException) -> tuple[str, int] | None:
        for frame, line in calls_to_blame(error):
            if frame.f_globals is self.namespace:
                self._line = linecache.getline(frame.f_code.co_filename, line or 1).strip()
                return f"the cell of {frame.f_code.co_name}", line or 1
        return None

    def source_line(self, place: str, line: int) -> str:
        return self._line

    def close(self) -> None:
        super().close()
        for name, value in self._before.items():
            self.namespace[name] = value
            if value is _UNSET:
                del self.namespace[name]
        self._before = {}


def _quiet_print(*values: object, file: Any = None, **options: Any) -> None:
    if file not in (None, sys.stdout, sys.stderr):
        print(*values, file=file, **options)
