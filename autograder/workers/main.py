"""A worker process: it collects the suite once, and then grades one task after another."""

import contextlib
import gc
import os
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.errors import GraderError
from autograder.files import write_files
from autograder.marking.tasks import Fault, Ready, Setup, Task, reference_data
from autograder.sandbox.launch import can_fork
from autograder.sandbox.launcher import Launcher, new_launcher
from autograder.wire.channel import REPLY, Channel, open_channel

_MEMORY_BYTES = 4 << 30


def main() -> NoReturn:
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)  # Ctrl-C is for the process that started us to handle
    gc.disable()  # until the libraries are loaded, which makes little garbage
    channel = open_channel(os.dup(0), os.dup(1))
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):  # a suite may print
        os.dup2(null, descriptor)
    with contextlib.suppress(EOFError, BrokenPipeError):
        setup = msgspec.msgpack.decode(channel.receive()[1], type=Setup)
        if can_fork():
            from autograder.child.confinement.linux import die_with_parent

            die_with_parent(setup.parent)
            _limit_memory()
            # A process that is woken then waits its turn, so a child answers a series in one go.
            with contextlib.suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        try:
            # The launcher imports numpy while this process imports pytest.
            with contextlib.closing(new_launcher(setup.week)) as launcher:
                _serve(channel, setup, launcher)
        except GraderError as error:
            channel.send(REPLY, msgspec.msgpack.encode(Fault(str(error))))
    os._exit(0)


def _limit_memory() -> None:
    import resource

    # Not the address space, of which some builds of PyTorch take gigabytes for their code alone.
    ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
    if ceiling == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, ceiling))


def _serve(channel: Channel, setup: Setup, launcher: Launcher) -> None:
    from autograder.child import heavy_libraries
    from autograder.marking.collection import Suite, with_suite
    from autograder.marking.memory import Memory
    from autograder.sandbox.host import Sandbox
    from autograder.sandbox.libraries import imported_by
    from autograder.sandbox.probe import prove_confinement
    from autograder.workers.grader import Grader
    from autograder.workers.version import material_version, suite_version

    week = setup.week
    tests = week.public_tests if setup.public else week.hidden
    memory, kind = None, Grader
    if setup.state:
        # Before the suite is loaded, so that an edit from now on cannot go unnoticed.
        material = material_version(week, "")
        version = suite_version(week, "", confined=True)
        folder = Path(setup.state, "rehearsals", week.id, version)
        memory = Memory(folder, lambda: material_version(week, "") == material)
    if week.notebooks:
        from autograder.workers.notebook_grader import NotebookGrader

        kind = NotebookGrader

    def serve(suite: Suite) -> None:
        if not suite.exercises and not week.written:
            raise GraderError(f"{tests} has no tests. Add a test_*.py with an @exercise in it.")
        sandbox.wait_until_ready()
        if setup.confinement != "none":
            prove_confinement(sandbox, setup.secrets)
        os.chdir(launcher.scratch.private)  # the reference may read the week's data files
        write_files(launcher.scratch.private, reference_data(week))
        current = memory if memory and memory.is_current() else None
        grader = kind(week, tests, suite, sandbox, current)
        gc.freeze()
        gc.enable()
        channel.send(REPLY, msgspec.msgpack.encode(Ready(grader.outline)))
        while True:
            task = msgspec.msgpack.decode(channel.receive()[1], type=Task)
            channel.send(REPLY, msgspec.msgpack.encode(grader.grade(task)))

    # The launcher loads its libraries while this process loads its own.
    with contextlib.closing(Sandbox(week, setup.confinement, launcher)) as sandbox:
        heavy_libraries.load(imported_by(week))  # or the reference would, against the clock
        with_suite(tests, serve)
