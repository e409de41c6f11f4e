"""Mark one exercise on a notebook's live definitions, against recorded answers."""

import contextlib
import json
import os
import sys
import tempfile
import warnings
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from autograder.errors import GraderError
from autograder.exchange.export.forking import Watch, in_a_fork
from autograder.exchange.export.packs import Pack
from autograder.files import write_files
from autograder.marking.collection import Suite, Test, with_suite
from autograder.marking.exercise import Examiner
from autograder.marking.feedback import with_feedback
from autograder.marking.hints import add_hint
from autograder.marking.recording import Recording, ReplayingOracle
from autograder.marking.submission import Marker
from autograder.marking.tasks import Task
from autograder.marking.trial import Trial
from autograder.records import ExerciseResult, Files
from autograder.sandbox.launch import can_fork
from autograder.student.live_host import LiveHost

_RECENT_CELLS = 100


def mark(
    pack: Pack, exercise: str, namespace: dict[str, Any], earlier: list[ExerciseResult]
) -> ExerciseResult:
    def run(watch: Watch) -> ExerciseResult:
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
                return _mark(pack, _watched(suite, watch), exercise, namespace, earlier)

            return with_suite(tests, use)

    with tempfile.TemporaryDirectory(prefix="autograder-") as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        write_files(Path(folder), pack.files)
        seconds = pack.week.limits.wall_seconds
        result = in_a_fork(run, seconds) if can_fork() else run(lambda number: None)
    if result.status == "grader_error":
        raise GraderError(result.fault)
    return with_feedback(result)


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


def _watched(suite: Suite, watch: Watch) -> Suite:
    run = suite.run

    def run_unless_fatal(test: Test, trial: Trial) -> BaseException | None:
        return watch(test.number) or run(test, trial)

    suite.run = run_unless_fatal  # type: ignore[method-assign]
    return suite


def _mark(
    pack: Pack, suite: Suite, name: str, namespace: dict[str, Any], earlier: list[ExerciseResult]
) -> ExerciseResult:
    if name not in suite.exercises:  # an exercise need not have public tests
        return ExerciseResult(name, "passed", 0.0, 0.0, "")
    week, recording = pack.week, Recording.from_bytes(pack.recording)
    examiner = Examiner(suite, ReplayingOracle(recording), f"{pack.seed} {week.id}")
    host = LiveHost(week.limits.cpu_seconds, namespace)
    before = list(suite.exercises)[: list(suite.exercises).index(name)]
    failed = [one for one in earlier if one.name in before and one.status != "passed"]
    task = Task(_cells_run(week.id, namespace) if failed else {}, pack.seed, explain=False)
    [marked] = Marker(week, examiner, host, task, None).mark([name], failed)
    add_hint(marked.result, marked.transcript, recording.known_mistakes)
    return marked.result


def _cells_run(week: str, namespace: dict[str, Any]) -> Files:
    """IPython's history. It is only read, to find which exercises an answer builds on."""
    cells = [{"source": text} for text in namespace.get("_ih", [])[-_RECENT_CELLS:]]
    return {f"{week}.ipynb": json.dumps({"cells": cells}).encode()}
