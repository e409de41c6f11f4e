"""Mark one exercise on a notebook's live definitions, against recorded answers."""

import contextlib
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from autograder.child import surroundings
from autograder.course import Limits
from autograder.errors import GraderError
from autograder.exchange.export.packs import Pack
from autograder.records import ExerciseResult, Failure, Files
from autograder.sandbox.launch import can_fork
from autograder.student.live import LiveHost
from autograder.suite.attempt import Bench
from autograder.suite.collection import Suite, with_suite
from autograder.suite.feedback import with_feedback
from autograder.suite.hints import add_hint
from autograder.suite.marking import Marker
from autograder.suite.recording import Recording, ReplayingOracle
from autograder.suite.tasks import Task

_SECONDS_TO_START = 10


def mark(
    pack: Pack, exercise: str, namespace: dict[str, Any], earlier: list[ExerciseResult]
) -> ExerciseResult:
    """On Linux it runs in a fork, so that a crash or a hang costs this exercise alone."""
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        for name, content in pack.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)

        def on_suite(suite: Suite) -> ExerciseResult:
            return _on_suite(pack, suite, exercise, namespace, earlier)

        def run() -> ExerciseResult:
            # nbgrader gives nothing for a cell that writes to stderr.
            with (
                open(os.devnull, "w", encoding="utf-8") as nowhere,
                contextlib.redirect_stdout(nowhere),
                contextlib.redirect_stderr(nowhere),
                np.errstate(all="ignore"),
            ):
                return with_suite(Path(folder, pack.tests), on_suite)

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = _in_a_fork(run, pack.week.limits) if can_fork() else run()
    if isinstance(result, Failure):
        result = ExerciseResult(exercise, "error", 0.0, 0.0, "", result)
    if result.status == "grader_error":
        raise GraderError(result.fault)
    return with_feedback(result)


def _on_suite(
    pack: Pack, suite: Suite, name: str, namespace: dict[str, Any], earlier: list[ExerciseResult]
) -> ExerciseResult:
    if name not in suite.exercises:  # an exercise need not have public tests
        return ExerciseResult(name, "passed", 0.0, 0.0, "")
    week, recording = pack.week, Recording.from_bytes(pack.recording)
    bench = Bench(suite, ReplayingOracle(recording), f"{pack.seed} {week.id}")
    host = LiveHost(week.limits.cpu_seconds, namespace)
    before = list(suite.exercises)[: list(suite.exercises).index(name)]
    earlier = [result for result in earlier if result.name in before]
    task = Task(_cells_run(week.id, namespace), pack.seed, explain=False)
    [marked] = Marker(week, bench, host, task, None).mark([name], earlier)
    add_hint(marked.result, marked.transcript, recording.known_mistakes)
    return marked.result


def _cells_run(week: str, namespace: dict[str, Any]) -> Files:
    """Only read, to find which earlier exercises an answer builds on."""
    history = namespace.get("_ih", [])
    return {f"{week}.ipynb": json.dumps({"cells": [{"source": c} for c in history]}).encode()}


def _in_a_fork(run: Callable[[], ExerciseResult], limits: Limits) -> ExerciseResult | Failure:
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_as_child, args=(run, theirs, limits))
    child.start()
    theirs.close()
    try:
        reply = msgspec.msgpack.decode(ours.recv_bytes(), type=ExerciseResult | str)
    except EOFError:
        child.join()
        if child.exitcode == -signal.SIGALRM:
            return Failure("Your code did not finish. Is it waiting, or in a loop that never ends?")
        return Failure("Your code ended or crashed the Python interpreter. Return a value.")
    finally:
        child.kill()
        child.join()
        ours.close()
    if isinstance(reply, str):
        raise GraderError(reply)
    result: ExerciseResult = reply
    return result


def _as_child(run: Callable[[], ExerciseResult], pipe: Connection, limits: Limits) -> None:
    reply: ExerciseResult | str
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, limits.wall_seconds + _SECONDS_TO_START)
        surroundings.detach_standard_streams()
        # The kernel's own input() and display() would use sockets that belong to the parent.
        vars(sys.modules["builtins"]).update(
            input=_no_input, display=surroundings.BUILTINS["display"]
        )
        random.seed(0)
        surroundings.seed_numpy()
        reply = run()
    except Exception as error:
        reply = str(error) if isinstance(error, GraderError) else repr(error)
    pipe.send_bytes(msgspec.msgpack.encode(reply))
    os._exit(0)  # an answer may have left threads running


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody can type while the tests run")
