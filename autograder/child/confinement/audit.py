"""Hear what student code is about to try, from Python's audit events.

In the sandbox this enforces nothing: the kernel does. It asks for changes to the scratch folder,
which a child cannot make for itself, and names what will be refused.
"""

import builtins
import contextlib
import errno
import gc
import io
import os
import re
import signal
import socket
import threading
from collections.abc import Callable
from typing import Any

from autograder.wire import encodable, protocol

MAX_DESCRIPTORS = 128
MAX_FILE_BYTES = 8 << 20
_NETWORK = "socket.__new__ socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr"
_PROCESSES = "subprocess.Popen os.system os.fork os.exec os.posix_spawn os.spawn os.startfile"
_REFUSED = {
    **dict.fromkeys(_NETWORK.split(), "use the network"),
    **dict.fromkeys(_PROCESSES.split(), "start a process"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signal a process"),
    **dict.fromkeys(("os.link", "os.symlink"), "make a link"),
    **dict.fromkeys(("os.chown", "os.truncate"), "change a file by its name"),
    "sqlite3.connect": "keep a database on disk",
}
#: For each event: the change to ask for, the words for it, and the number of paths.
_CHANGES = {
    "os.mkdir": ("mkdir", "make the folder", 1),
    "os.remove": ("remove", "delete", 1),
    "os.rmdir": ("rmdir", "delete", 1),
    "os.rename": ("rename", "move", 2),
    **dict.fromkeys(("os.chmod", "os.utime"), ("touch", "change", 1)),
}
_WATCHED = frozenset({*_REFUSED, *_CHANGES, "open", "os.listdir", "os.scandir"})
_STREAMS = (os.devnull, "/dev/stdout", "/dev/stderr")
_GRADER = os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "")
#: Libraries look here to learn about the machine, or to write a traceback, and do without.
_NOT_WORTH_TELLING = ("/sys/", "/proc/self/", "/proc/meminfo", "/etc/", _GRADER)
_MEMORY_MAP = "/proc/self/maps"
_MAX_REPORTS = 10
_BYTECODE = re.compile(r"__pycache__.(\w+)\.[\w.-]+\.pyc$")


class Watcher:
    def __init__(
        self,
        ask: Callable[..., Any],
        has_control: Callable[[], bool],
        scratch: str,
        readable: tuple[str, ...],
        may_write: bool = True,
    ) -> None:
        """`has_control` says whether the answer is running. At other times, nobody listens."""
        self._ask = ask
        self.has_control = has_control
        self._scratch = os.path.join(scratch, "")
        self._readable = (scratch, *_STREAMS, *_NOT_WORTH_TELLING, *readable)
        self._may_write = may_write
        self._reported: set[str] = set()
        self._collecting = False

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        """For `sys.addaudithook`."""
        if event not in _WATCHED or self._collecting or not self.has_control():
            return
        if event in _CHANGES:
            self._hear_change(*_CHANGES[event], args)
        elif event in _REFUSED:
            self._hear_refused(event, args)
        elif name := _named(args[0]):
            self._hear_open(name, args[2] if event == "open" else os.O_RDONLY)

    def refuse(self, operation: str) -> None:
        if operation not in self._reported and len(self._reported) < _MAX_REPORTS:
            self._reported.add(operation)
            self._ask(protocol.REFUSED, encodable(operation[:200]))

    def prepare_child(self) -> None:
        """In the warm process, for children whose files are made for them."""
        # A finaliser may run in the middle of a message, when nothing can be asked.
        gc.callbacks.append(lambda phase, _: setattr(self, "_collecting", phase == "start"))
        signal.signal(signal.SIGXFSZ, self._hear_too_large)
        plain_open, plain_os_open, may_write = io.open, os.open, self._may_write
        # threadpoolctl finds libraries there. A rule for each child's own would be slow to make.
        with open(_MEMORY_MAP, "rb") as file:
            memory_map = file.read()

        # A file exists by the time that it is opened, so "only if it is new" is settled first.
        def os_open(path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> int:
            if flags & os.O_EXCL and not os.path.lexists(path):
                flags &= ~os.O_EXCL
            if flags & os.O_CREAT and not flags & (os.O_WRONLY | os.O_RDWR):
                flags |= os.O_RDWR
            return plain_os_open(path, flags, mode, dir_fd=dir_fd)

        class Open:  # a function would become a method where a class keeps it
            def __call__(self, file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
                if isinstance(file, str) and file == _MEMORY_MAP:
                    return (
                        io.BytesIO(memory_map) if "b" in mode else io.StringIO(memory_map.decode())
                    )
                if not may_write and isinstance(file, str) and file == os.devnull:
                    file = os.dup(0)  # which is that, and open for writing
                elif "x" in mode and not os.path.lexists(file):
                    mode = mode.replace("x", "w")
                return plain_open(file, mode, *args, **options)

        os.supports_dir_fd.add(os_open)
        vars(os)["open"] = os_open
        vars(io)["open"] = vars(builtins)["open"] = Open()

    def _hear_too_large(self, *_: object) -> None:
        # This runs just after the write, perhaps once its error has left the answer. But if
        # another thread wrote, this one may be in the middle of a message.
        if not self._collecting and threading.active_count() == 1:
            self.refuse(f"write a file of more than {MAX_FILE_BYTES >> 20} MB")

    def _hear_refused(self, event: str, args: tuple[Any, ...]) -> None:
        subject = _named(args[0]) if args else ""
        local_pair = event == "socket.__new__" and args[1] == getattr(socket, "AF_UNIX", None)
        in_memory = event == "sqlite3.connect" and "memory" in (subject or "memory")
        if not (local_pair or in_memory or (event == "os.truncate" and not subject)):
            self.refuse(f"{_REFUSED[event]} ({subject})" if subject else _REFUSED[event])

    def _hear_open(self, name: str, flags: int) -> None:
        path = os.path.abspath(name)
        if not flags & (os.O_WRONLY | os.O_RDWR):
            # Python tries the bytecode of a lone module, such as pylab.py, and does without it.
            source = _BYTECODE.sub(r"\1.py", path)
            outside = not source.startswith(self._readable) and os.path.exists(path)
            if outside and not os.path.realpath(path).startswith(self._readable):
                self.refuse(f"read {name}")
        elif name in _STREAMS or path in _STREAMS or os.path.isdir(path):
            pass
        elif not (path.startswith(self._scratch) and self._may_write):
            self.refuse(f"write {name}")
        elif os.path.exists(path):
            self._change("write", [path])
        elif flags & os.O_CREAT:
            self._change("write", [path], _open_files())

    def _hear_change(self, operation: str, words: str, count: int, args: tuple[Any, ...]) -> None:
        """The kernel does nothing for these calls, and says that all went well."""
        names = [_named(arg) for arg in args[:count]]
        if isinstance(args[0], int):
            return
        paths = [_located(*pair) for pair in zip(names, args[-count:], strict=True)]
        if all(path.startswith(self._scratch) for path in paths):
            code = self._change(operation, paths) if all(names) else errno.ENOENT
        elif not names[0] or os.path.lexists(paths[0]) == (operation == "mkdir"):
            code = errno.EEXIST if names[0] and operation == "mkdir" else errno.ENOENT
        else:
            self.refuse(f"{words} {' to '.join(names)}")
            code = errno.EPERM
        if code:
            raise OSError(code, os.strerror(code), names[0])

    def _change(self, operation: str, paths: list[str], open_files: Any = ()) -> int:
        names = [path.removeprefix(self._scratch) for path in paths]
        outcome = self._ask(protocol.CHANGE, operation, names, list(open_files))
        if isinstance(outcome, str):
            self.refuse(outcome)
            return errno.EPERM
        return int(outcome)


def _named(subject: object) -> str:
    return os.fsdecode(subject) if isinstance(subject, str | bytes | os.PathLike) else ""


def _located(name: str, folder: int | None) -> str:
    if folder is not None and folder >= 0:
        with contextlib.suppress(OSError):
            name = os.path.join(os.readlink(f"/proc/self/fd/{folder}"), name)
    return os.path.abspath(name)


def _open_files() -> list[int]:
    numbers = []
    for descriptor in range(3, MAX_DESCRIPTORS):
        with contextlib.suppress(OSError):
            numbers.append(os.fstat(descriptor).st_ino)
    return numbers
