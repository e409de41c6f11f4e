"""`autograder.check()` in a notebook: test the live definitions, with no notebook file on disk."""

import json
import linecache
import sys
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from autograder.child.plan import Plan
from autograder.child.program import Missing, Program
from autograder.errors import GraderError, InputError
from autograder.records import Files, Result
from autograder.reports.notebook import result_html
from autograder.reports.terminal import result_text
from autograder.sandbox.local import LocalHost, LocalLink, LocalServer
from autograder.student import check as terminal
from autograder.student.public import PublicTests, with_public_tests
from autograder.suite.tasks import PUBLIC_SEED, Task
from autograder.workspace import work
from autograder.workspace.layout import Assignment, find_assignments

_UNSET = object()


class Shown:
    """What a notebook displays under the cell."""

    def __init__(self, result: Result) -> None:
        self.result = result

    def _repr_html_(self) -> str:
        return result_html(self.result)

    def __repr__(self) -> str:
        return result_text(self.result)


def check(week: int | str | None = None) -> None:
    """Run the week's public tests on the functions as they are now defined, and show the result."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    if not ipython or not shell:
        print("autograder.check() is for notebooks. In a terminal, run: autograder check")
        return
    try:
        wanted = None if week is None else str(week)
        assignment = work.current(find_assignments(Path.cwd()), wanted)
        result = _check(assignment, shell.user_ns, shell.history_manager.input_hist_raw[1:])
    except (InputError, GraderError) as error:
        print(f"error: {error}", file=sys.stderr)
    else:
        ipython.display.display(Shown(result))


def _check(assignment: Assignment, namespace: dict[str, Any], history: list[str]) -> Result:
    week = assignment.week
    cells = json.dumps({"cells": [{"source": cell} for cell in history]}, indent=0).encode()
    files = work.with_helpers(assignment.notebook.name, cells, Path.cwd())
    files.pop(week.stub.name, None)  # a notebook is handed in without the script

    def mark(tests: PublicTests) -> Result:
        host = LiveHost(week.limits.cpu_seconds, namespace)
        marks = tests.mark(host, Task(files, PUBLIC_SEED), tests.names, [])
        return Result([marked.result for marked in marks])

    live = with_public_tests(assignment, mark)
    live.attention = _differences(assignment, live, files)
    return live


def _differences(assignment: Assignment, live: Result, files: Files) -> list[str]:
    """What passes here, but not when the grader's loader is given the cells that have been run."""
    good = {one.name for one in live.exercises if one.status in ("passed", "needs_marking")}
    if not good:
        return []
    warnings = []
    for loaded in terminal.run(assignment, files).result.exercises:
        if loaded.name in good and loaded.status not in ("passed", "needs_marking"):
            failure = loaded.failure
            line = f" At: `{failure.source_line}`." if failure and failure.source_line else ""
            warnings.append(
                f"`{loaded.name}` passes here, but would fail when graded. The grader starts "
                "afresh, and runs no magics, shell lines or experiments. It finds: "
                f"{(failure.message if failure else loaded.feedback).rstrip('.')}.{line} "
                "Define all that it needs with plain Python, in this notebook."
            )
    return warnings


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
        self, plan: bytes, name: str, libraries: list[str], substitutes: Any, seconds: float
    ) -> list[str]:
        self.program = self._live = _LiveProgram(
            Plan.from_bytes(plan), libraries, {}, self._clock, {}
        )
        self._live.enter(self._namespace)
        self._clock.allow(seconds)
        return []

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
        found, entry = None, error.__traceback__
        while entry:
            code = entry.tb_frame.f_code
            if entry.tb_frame.f_globals is self.namespace:
                found = f"the cell of {code.co_name}", entry.tb_lineno or 1
                self._line = linecache.getline(code.co_filename, found[1]).strip()
            entry = entry.tb_next
        return found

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
