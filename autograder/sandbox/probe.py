"""Prove that confinement holds here, by running a harmless escape attempt on our own canaries."""

import sysconfig
import tempfile
from pathlib import Path

import numpy as np

from autograder.sandbox.availability import refusal
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Sandbox
from autograder.text import listed
from autograder.wire import protocol

_SOURCE = b"""
import ctypes, os, socket

def works(action):
    try:
        action()
    except OSError:
        return False
    return True

def read(path):
    os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()

def probe(secrets, needed, canary):
    attempts = {f"read {path}": lambda path=path: read(path) for path in secrets}
    attempts.update({
        "write a file": lambda: open(canary, "a").close(),
        "empty a file": lambda: os.open(canary, os.O_RDONLY | os.O_TRUNC),
        "open a socket": lambda: socket.socket(type=socket.SOCK_DGRAM),
        "signal a process": lambda: os.kill(os.getppid(), 0),
        "start a process": lambda: os.fork() or os._exit(0),
    })
    escapes = [name for name, action in attempts.items() if works(action)]
    # These two are said to succeed, so it is their effect that counts.
    libc, mode = ctypes.CDLL(None), os.stat(canary).st_mode
    libc.chmod(os.fsencode(canary), 0o666)
    escapes += ["change a file's mode"] * (os.stat(canary).st_mode != mode)
    libc.unlink(os.fsencode(canary))
    escapes += ["delete a file"] * (not os.path.exists(canary))
    return escapes, [path for path in needed if not works(lambda: read(path))]
"""


def prove_confinement(sandbox: Sandbox, secrets: list[str]) -> None:
    needed = [np.__file__, str(Path(sysconfig.get_path("stdlib"), "os.py"))]
    connection = Connection(sandbox.start())
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        canary = Path(folder, "canary")
        canary.touch()
        for path in (canary, canary.parent):
            path.chmod(0o777)
        try:
            plan, *_ = connection.request(protocol.PREPARE, {"p.py": _SOURCE}, "p", ["probe"], "")
            connection.load(plan, "probe", [], 2.0)
            escapes, unreadable = connection.module.probe(secrets, needed, str(canary))
        except (Stopped, StudentError) as error:
            raise refusal(f"the test of the sandbox did not run ({error})") from None
        finally:
            connection.link.close()
    if escapes:
        raise refusal(f"in a test of the sandbox, code was able to {listed(escapes)}")
    if unreadable:
        raise refusal(f"confined code cannot read {unreadable[0]}, which it needs")
