"""`autograder.check()` in a notebook: test the live definitions, with no notebook file on disk."""

import json
import sys
from pathlib import Path
from typing import Any

from autograder.errors import GraderError, InputError
from autograder.marking.tasks import PUBLIC_SEED, Task
from autograder.records import Files, Result
from autograder.reports.notebook import result_html
from autograder.reports.terminal import result_text
from autograder.student import check as terminal
from autograder.student.live_host import LiveHost
from autograder.student.public import PublicTests, with_public_tests
from autograder.workspace import work
from autograder.workspace.layout import Assignment, find_assignments
from autograder.workspace.named_data import with_named_data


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
    if week.files:  # the answers are in the week's files, and not in this notebook
        return terminal.check(assignment).result
    cells = json.dumps({"cells": [{"source": cell} for cell in history]}, indent=0).encode()
    files = work.gathered(week, assignment.notebook.name, cells, Path.cwd())
    files.pop(week.stub.name, None)  # a notebook is handed in without the script

    def mark(tests: PublicTests) -> Result:
        host = LiveHost(week.limits.cpu_seconds, namespace)
        marks = tests.mark(host, Task(files, PUBLIC_SEED), [])
        return Result([marked.result for marked in marks])

    live = with_public_tests(assignment, mark)
    live.attention = _differences(assignment, live, with_named_data(assignment, files, Path.cwd()))
    return live


def _differences(assignment: Assignment, live: Result, files: Files) -> list[str]:
    """What passes here, but not when the grader's loader is given the cells that have been run."""
    good = {one.name for one in live.exercises if one.is_fine}
    if not good:
        return []
    warnings = []
    for loaded in terminal.run(assignment, files).result.exercises:
        if loaded.name in good and loaded.broke_rule:  # only loaded code is watched
            live.exercises = [loaded if one.name == loaded.name else one for one in live.exercises]
        elif loaded.name in good and not loaded.is_fine:
            failure = loaded.failure
            line = f" At: `{failure.source_line}`." if failure and failure.source_line else ""
            warnings.append(
                f"`{loaded.name}` passes here, but would fail when graded. The grader starts "
                "afresh, and runs no magics, shell lines or experiments. It finds: "
                f"{(failure.message if failure else loaded.feedback).rstrip('.')}.{line} "
                "Define all that it needs with plain Python, in this notebook."
            )
    return warnings
