"""Mark one exercise on a notebook's live definitions, against recorded answers."""

import builtins
import contextlib
import functools
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from autograder.child import surroundings
from autograder.course import Limits
from autograder.errors import GraderError
from autograder.exchange.export.packs import Pack
from autograder.files import write_files
from autograder.marking.collection import Suite, Test, with_suite
from autograder.marking.exercise import BeforeTest, Examiner
from autograder.marking.recording import Recording, ReplayingOracle
from autograder.marking.submission import mark_submission
from autograder.marking.tasks import Task
from autograder.records import ExerciseResult, Failure, Files
from autograder.sandbox.faults import Stopped
from autograder.sandbox.launch import can_fork
from autograder.sandbox.supervise import Send, in_a_fork
from autograder.sandbox.waiting import ASLEEP_EXIT_CODE, BUSY_EXIT_CODES, Alarm
from autograder.student.live_host import LiveHost

_RECENT_CELLS = 100
_Run = Callable[[BeforeTest | None], ExerciseResult]


def mark(
    pack: Pack, exercise: str, namespace: dict[str, Any], earlier: list[ExerciseResult]
) -> ExerciseResult:
    def run(before_test: BeforeTest | None) -> ExerciseResult:
        # nbgrader gives nothing for a cell that writes to stderr.
        with (
            open(os.devnull, "w", encoding="utf-8") as nowhere,
            contextlib.redirect_stdout(nowhere),
            contextlib.redirect_stderr(nowhere),
            np.errstate(all="ignore"),
            pytest.MonkeyPatch.context() as imports,
        ):
            tests = Path(folder, pack.tests)
            if tests.is_dir():
                _put_modules_first(tests, imports)

            def use(suite: Suite) -> ExerciseResult:
                imports.undo()
                return _mark(pack, suite, exercise, namespace, earlier, before_test)

            return with_suite(tests, use)

    with tempfile.TemporaryDirectory(prefix="autograder-") as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        write_files(Path(folder), pack.files)
        result = _surviving(run, pack.week.limits) if can_fork() else run(None)
    if result.status == "grader_error":
        raise GraderError(result.fault)
    return result


def _put_modules_first(folder: Path, patch: pytest.MonkeyPatch) -> None:
    """A hidden suite's `helpers.py` must win over a student's file of the same name."""
    own = {
        script.relative_to(folder).parts[0].removesuffix(".py") for script in folder.rglob("*.py")
    }
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        patch.delitem(sys.modules, name)

    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(folder)]) if name in own else None

    patch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])


def _surviving(run: _Run, limits: Limits) -> ExerciseResult:
    """Run in a fork of the kernel. If a test ends it, a new one runs the tests before that one."""
    fatal: dict[int, Stopped] = {}

    def work(send: Send) -> None:
        alarm = functools.cache(lambda: Alarm(limits))

        def before_test(test: Test) -> Stopped | None:
            send(test.number)
            alarm()  # only now, since loading the suite is not their time
            return fatal.get(test.number)

        try:
            _leave_the_kernel()
            send(run(before_test))
        except Exception as error:
            send(str(error) if isinstance(error, GraderError) else repr(error))

    while True:
        sent, code, _ = in_a_fork(work)
        last = sent[-1] if sent else "The tests did not start."
        if isinstance(last, ExerciseResult):
            return last
        if isinstance(last, str) or last in fatal:
            raise GraderError(last if isinstance(last, str) else f"The tests died ({code}).")
        if code in (ASLEEP_EXIT_CODE, *BUSY_EXIT_CODES):
            message = "Your code did not finish. Is it waiting, or in a loop that never ends?"
            fatal[last] = Stopped("timeout", Failure(message))
        else:
            message = "Your code ended or crashed the Python interpreter. Return a value."
            fatal[last] = Stopped("error", Failure(message))


def _leave_the_kernel() -> None:
    surroundings.detach_standard_streams()
    # The kernel's own input() and display() would use sockets that belong to the parent.
    vars(builtins).update(input=_no_input, display=surroundings.BUILTINS["display"])
    surroundings.seed_everything()


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody can type while the tests run")


def _mark(
    pack: Pack,
    suite: Suite,
    name: str,
    namespace: dict[str, Any],
    earlier: list[ExerciseResult],
    before_test: BeforeTest | None,
) -> ExerciseResult:
    if name not in suite.exercises:  # an exercise need not have public tests
        return ExerciseResult(name, "passed", 0.0, 0.0, "")
    week, recording = pack.week, Recording.from_bytes(pack.recording)
    examiner = Examiner(
        suite, ReplayingOracle(recording), f"{pack.seed} {week.id}", None, before_test
    )
    host = LiveHost(week.limits.cpu_seconds, namespace)
    before = list(suite.exercises)[: list(suite.exercises).index(name)]
    failed = [one for one in earlier if one.name in before and one.status != "passed"]
    task = Task(_cells_run(week.id, namespace) if failed else {}, pack.seed, [name], explain=False)
    [marked] = mark_submission(week, examiner, host, task, failed, recording.known_mistakes)
    return marked.result


def _cells_run(week: str, namespace: dict[str, Any]) -> Files:
    """IPython's history. It is only read, to find which exercises an answer builds on."""
    cells = [{"source": text} for text in namespace.get("_ih", [])[-_RECENT_CELLS:]]
    return {f"{week}.ipynb": json.dumps({"cells": cells}).encode()}
