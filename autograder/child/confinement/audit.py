"""Tell the grader what student code is about to try.

This enforces nothing: the kernel does. It asks for scratch files, which a child cannot create for
itself, and names refused operations for the class report.
"""

import os
from collections.abc import Callable
from typing import Any

from autograder.wire import protocol

_REFUSED = {
    "socket.__new__": "use the network",
    "socket.getaddrinfo": "use the network",
    "subprocess.Popen": "start a process",
    **dict.fromkeys(("os.system", "os.fork", "os.exec", "os.posix_spawn"), "start a process"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signal a process"),
    **dict.fromkeys(("os.remove", "os.rmdir", "os.rename", "os.truncate"), "delete or move"),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "os.link", "os.symlink"), "change"),
}
_READS = ("open", "os.listdir", "os.scandir")
_WATCHED = frozenset({*_REFUSED, *_READS})
_WRITING = os.O_WRONLY | os.O_RDWR
_MAX_REPORTS = 10


def watcher(
    ask: Callable[..., Any], scratch: str, readable: tuple[str, ...]
) -> Callable[[str, tuple[Any, ...]], None]:
    """A hook for `sys.addaudithook`."""
    reported: set[str] = set()

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event not in _WATCHED:
            return
        named = args and isinstance(args[0], str | bytes | os.PathLike)
        subject = os.fsdecode(args[0]) if named else ""
        action = _REFUSED.get(event)
        if event == "socket.__new__" and args[1] == 1:  # a local pair, as asyncio makes
            return
        if event in _READS and subject:
            subject = os.path.normpath(os.path.join(scratch, subject))
            folder, name = os.path.split(subject)
            if event == "open" and args[2] & _WRITING and subject != os.devnull:
                if folder != scratch:
                    action = "write"
                elif args[2] & os.O_CREAT and not os.path.lexists(subject):
                    ask(protocol.CREATE, name)
            elif not subject.startswith(readable) and os.path.exists(subject):
                action = "read"
        report = f"{action} {subject}".strip()[:200]
        if action and report not in reported and len(reported) < _MAX_REPORTS:
            reported.add(report)
            ask(protocol.REFUSED, ascii(report)[1:-1])

    return hook
