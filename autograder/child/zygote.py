"""The warm process that children are forked from.

It is started by exec, with an empty environment. It sees descriptors and process ids, and never a
test, a solution, the seed or a student's work.
"""

import contextlib
import gc
import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

import msgspec

from autograder.child import audit, surroundings
from autograder.child.clock import Clock
from autograder.child.confinement import CHANNEL, Confinement
from autograder.child.linux import plain_fork
from autograder.child.serving import Settings, new_server, serve
from autograder.child.warm_up import warm_up
from autograder.wire.channel import open_channel
from autograder.wire.protocol import COMMAND, END, END_ALL, FORK, NAME, REPORT


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    surroundings.detach_standard_streams()
    first = control.recv(1 << 20)
    if not first:
        return
    settings = msgspec.json.decode(first, type=Settings)
    try:
        try:
            confinement = Confinement(settings)
            surroundings.set_up(settings.packages, settings.preload)
            warm_up()
            threading.stack_size(1 << 20)  # stacks count against the memory limit
            confinement.prepare_to_fork()
        except Exception as error:
            control.send(f"{type(error).__name__}: {error}".encode())
            return
        control.send(b"ready")
        _obey(control, settings, confinement)
    finally:
        shutil.rmtree(os.path.dirname(settings.scratch), ignore_errors=True)
        os._exit(0)


def _obey(control: socket.socket, settings: Settings, confinement: Confinement) -> None:
    children: dict[int, int] = {}
    become_child = _child_maker(settings, confinement)
    fork = os.fork if settings.preload else plain_fork  # other libraries may have threads
    gc.freeze()
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, COMMAND.size, 1)
        command, token = COMMAND.unpack(message) if message else (END_ALL, 0)
        report = b""
        if command == FORK:
            children[token] = fork()
            if not children[token]:
                become_child(descriptors[0])
        elif command == NAME:
            report = REPORT.pack(children[token], 0)
        elif command == END:
            report = _end(children.pop(token))
        else:
            while children:
                _end(children.popitem()[1])
            report = REPORT.pack(0, 0)
        for descriptor in descriptors:
            if report:
                with contextlib.suppress(OSError):
                    os.write(descriptor, report)
            os.close(descriptor)
        if not message:
            return


def _child_maker(settings: Settings, confinement: Confinement) -> Callable[[int], NoReturn]:
    """Whatever is made here, once, need not be made in every child."""
    clock, channel = Clock(own_process=True), open_channel(CHANNEL, CHANNEL)
    clock.listen_for_timer()
    server = new_server(channel, settings, clock)
    readable = (settings.scratch, os.devnull, *settings.readable)
    watcher = audit.watcher(server.ask, settings.scratch, readable)

    def become_child(descriptor: int) -> NoReturn:
        try:
            confinement.enter(descriptor)
            clock.start_timer()
            if settings.confinement != "none":
                sys.addaudithook(watcher)
            serve(server, channel)
        finally:  # a failure to confine must not look like the student's own exit
            os.kill(os.getpid(), signal.SIGKILL)
            os._exit(1)

    return become_child


def _end(pid: int) -> bytes:
    os.kill(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return REPORT.pack(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime)
