"""The warm process that children are forked from.

It is started by exec, with an empty environment. It sees descriptors and process ids, and never a
test, a solution, the seed or a student's work.
"""

import contextlib
import gc
import os
import resource
import shutil
import signal
import socket
import struct
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import NoReturn

import msgspec

from autograder.child import surroundings
from autograder.child.adaptations import WHEN_CONFINED, adapt
from autograder.child.clock import Clock
from autograder.child.confinement import audit
from autograder.child.confinement.linux import plain_fork, use_huge_pages
from autograder.child.confinement.steps import CHANNEL, Confinement
from autograder.child.serving import new_server, serve
from autograder.child.settings import ChildSettings
from autograder.child.warm_libraries import warm_libraries
from autograder.child.warm_up import warm_up
from autograder.wire.channel import open_channel
from autograder.wire.protocol import COMMAND, END, END_ALL, FORK, NAME, REPORT

#: All that a child does, given the descriptor to serve on.
Life = Callable[[int], NoReturn]

_DESCRIPTOR = struct.Struct("i")
_KILL = int(signal.SIGKILL)


def main() -> None:
    gc.disable()  # until the libraries are loaded, which makes little garbage
    control = socket.socket(fileno=os.dup(0))
    surroundings.detach_standard_streams()
    first = control.recv(1 << 20)
    if not first:
        return
    settings = msgspec.json.decode(first, type=ChildSettings)
    # The worker's limit is for its own work. Each child gets the week's.
    resource.setrlimit(resource.RLIMIT_DATA, (resource.getrlimit(resource.RLIMIT_DATA)[1],) * 2)
    try:
        try:
            confinement = Confinement(settings)
            surroundings.set_up(settings.packages, settings.records, settings.preload)
            warm_libraries(settings.preload)
            warm_up()
            surroundings.seed_everything()
            threading.stack_size(1 << 20)  # stacks count against the memory limit
            life = _life_of_a_child(settings, confinement)
        except Exception as error:
            control.send(f"{type(error).__name__}: {error}".encode())
            return
        if settings.preload:
            use_huge_pages()
        control.send(b"ready")
        has_threads = len(os.listdir("/proc/self/task")) > 1
        _obey(control, os.fork if has_threads else plain_fork, life)
    finally:
        shutil.rmtree(os.path.dirname(settings.scratch), ignore_errors=True)
        os._exit(0)


def _obey(control: socket.socket, fork: Callable[[], int], live: Life) -> None:
    """After each fork, every page that this loop touches is copied. So it does little."""
    children: dict[int, int] = {}
    room = socket.CMSG_LEN(_DESCRIPTOR.size)
    gc.freeze()
    gc.enable()
    while True:
        message, enclosed, _, _ = control.recvmsg(COMMAND.size, room)
        command, token = COMMAND.unpack(message) if message else (END_ALL, 0)
        descriptor = _DESCRIPTOR.unpack(enclosed[0][2])[0] if enclosed else -1
        if command == FORK:
            if not (pid := fork()):
                live(descriptor)
            children[token] = pid
        elif command == NAME:
            _report(descriptor, children[token])
        elif command == END:
            _end(children.pop(token), descriptor)
        else:
            while children:
                _end(children.popitem()[1], -1)
            _report(descriptor, 0)
        if enclosed:
            os.close(descriptor)
        if not message:
            return


def _life_of_a_child(settings: ChildSettings, confinement: Confinement) -> Life:
    """Whatever is made here, once, need not be made in every child."""
    clock, channel = Clock(own_process=True), open_channel(CHANNEL, CHANNEL)
    steps = [*confinement.prepare_to_fork(), clock.prepare_timer()]
    if settings.confinement != "none":
        watcher = audit.Watcher(
            lambda *request: server.ask(*request),
            lambda: clock.running,
            settings.scratch,
            tuple(settings.readable),
            may_write=settings.confinement == "landlock",
        )
        watcher.prepare_child()
        adapt(WHEN_CONFINED)
        steps.append(partial(sys.addaudithook, watcher.hear))
    server = new_server(channel, settings, clock)  # it copies the built-ins, `open` among them

    def live(descriptor: int) -> NoReturn:
        try:
            os.dup2(descriptor, CHANNEL)
            for step in steps:
                step()
            serve(server, channel)
        finally:  # a failure to confine must not look like the student's own exit
            os.kill(os.getpid(), _KILL)
            os._exit(1)

    return live


def _end(pid: int, descriptor: int) -> None:
    os.kill(pid, _KILL)
    if descriptor < 0:
        os.waitpid(pid, 0)
    else:
        _, status, usage = os.wait4(pid, 0)
        _report(descriptor, os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime)


def _report(descriptor: int, number: int, seconds: float = 0.0) -> None:
    with contextlib.suppress(OSError):  # nobody may be waiting for it
        os.write(descriptor, REPORT.pack(number, seconds))
