"""`autograder.check()` and `submit()` in a notebook: the cells that were run, with no file."""

import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.errors import GraderError, InputError
from autograder.marking.data_files import file_of
from autograder.marking.tasks import PUBLIC_SEED, Task
from autograder.records import Files, Result
from autograder.reports.notebook import result_html
from autograder.reports.terminal import result_text
from autograder.student import check as terminal
from autograder.student.live_host import LiveHost
from autograder.student.public import PublicTests, with_public_tests
from autograder.text import listed
from autograder.workspace import work
from autograder.workspace.layout import Assignment, find_assignments
from autograder.workspace.named_data import with_named_data


class Shown:
    """What a notebook displays under the cell."""

    def __init__(self, result: Result, title: str = "") -> None:
        self.result, self.title = result, title

    def _repr_html_(self) -> str:
        return result_html(self.result, self.title)

    def __repr__(self) -> str:
        return result_text(self.result, title=self.title)


def check(week: int | str | None = None) -> None:
    """Run the week's public tests on the functions as they are now defined, and show the result."""
    _in_a_notebook("check", week, lambda *facts: Shown(_check(*facts)))


def submit(week: int | str | None = None) -> None:
    """Hand the cells that have been run in to the course server, and show the scorecard."""
    _in_a_notebook("submit", week, _submit)


def _in_a_notebook(
    name: str,
    week: int | str | None,
    command: Callable[[Assignment, dict[str, Any], list[str]], Shown | None],
) -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    if not ipython or not shell:
        print(f"autograder.{name}() is for notebooks. In a terminal, run: autograder {name}")
        return
    try:
        wanted = None if week is None else str(week)
        assignment = work.current(find_assignments(Path.cwd()), wanted)
        shown = command(assignment, shell.user_ns, shell.history_manager.input_hist_raw[1:])
    except (InputError, GraderError) as error:
        print(f"error: {error}", file=sys.stderr)
    else:
        if shown:
            ipython.display.display(shown)


def _submit(assignment: Assignment, namespace: dict[str, Any], history: list[str]) -> Shown | None:
    from autograder.student import course_server
    from autograder.student.submit import files_to_send

    week, kit = assignment
    if not kit:
        raise InputError("This is the course itself. `submit` is for a kit that `release` built.")
    # After a restart, half of the work must not replace the whole.
    coded = (name for name in kit.exercises if not week.files and not file_of(week, name))
    wanted = {name.partition(".")[0] for name in coded}
    if unrun := sorted(name for name in wanted if name not in namespace):
        raise InputError(f"Nothing was handed in. First run the cells that define {listed(unrun)}.")
    login = course_server.saved_login(Path(week.root)) or course_server.ask_for_link(
        Path(week.root)
    )
    if week.files:
        files = files_to_send(assignment, week.stub)
    else:
        cells = [cell for cell in history if login.token not in cell]
        files = with_named_data(assignment, _as_files(assignment, namespace, cells), Path.cwd())
    delivered = login.hand_in(week, files)
    return Shown(delivered.result, delivered.headline) if delivered else None


def _as_files(assignment: Assignment, namespace: dict[str, Any], history: list[str]) -> Files:
    unrun: dict[str, Any] = {
        "cell_type": "code",
        "metadata": {},
        "execution_count": None,
        "outputs": [],
    }
    about = {"metadata": {}, "nbformat": 4, "nbformat_minor": 4}  # so that Jupyter can open it
    content = {"cells": [{**unrun, "source": cell} for cell in history], **about}
    cells = json.dumps(content, indent=0).encode()
    week, kit = assignment
    files = work.gathered(week, assignment.notebook.name, cells, Path.cwd())
    # An old cell may have imported the script. It goes too only if an answer still comes from it.
    answers = [namespace.get(name.partition(".")[0]) for name in (kit.exercises if kit else ())]
    script = sys.modules.get(week.id)
    if not any(script and inspect.getmodule(answer) is script for answer in answers):
        files.pop(week.stub.name, None)
    return files


def _check(assignment: Assignment, namespace: dict[str, Any], history: list[str]) -> Result:
    week = assignment.week
    if week.files:  # the answers are in the week's files, and not in this notebook
        return terminal.check(assignment).result
    files = _as_files(assignment, namespace, history)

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
                "afresh, and runs no shell lines and few magics. It finds: "
                f"{(failure.message if failure else loaded.feedback).rstrip('.')}.{line} "
                "Define all that it needs with plain Python, in this notebook."
            )
    return warnings
