"""Keep a test that runs outside the sandbox from opening whatever an answer names.

The test is trusted, but a path that it is handed is not. So each is checked as it is opened, from
Python's audit events. A library that opens files in its own C code raises none.
"""

import contextlib
import errno
import functools
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from autograder.notebook_weeks.working_folder import top_of
from autograder.sandbox.libraries import SYSTEM_FILES

#: For each event, the number of paths that it starts with.
_CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.chmod", "os.truncate", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
}
_LISTINGS = ("os.listdir", "os.scandir")
_TEMPORARIES = ("tempfile.mkstemp", "tempfile.mkdtemp")
_DATABASE, _NETWORK = "sqlite3.connect", "socket.getaddrinfo"
_HEARD = frozenset({"open", _DATABASE, _NETWORK, *_CHANGES, *_LISTINGS, *_TEMPORARIES})
#: Libraries look here once, so the solution's run need not show it.
_OF_THE_MACHINE = ("/sys", "/proc/self/maps", "/proc/stat", "/proc/meminfo", "/usr/share")

_on_duty: "FileGuard | None" = None


class FileGuard:
    def __init__(self, folder: Path, allows: Callable[[str, str], bool]) -> None:
        """For what lies beyond the working folder, `allows` gets the act in full, and as named."""
        self._top = top_of(folder)
        self._allows = allows
        self._writable = [os.path.realpath(self._top), os.devnull]

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event == _NETWORK:
            self._ask("reach", str(args[0]), str(args[0]))
            return
        for given in args[: _CHANGES.get(event, 1)]:
            if isinstance(given, str | bytes | os.PathLike):
                self._check(event, os.fsdecode(given), args[2] if event == "open" else 0)

    def _check(self, event: str, name: str, flags: int) -> None:
        is_address = event == _DATABASE and name.startswith("file:")
        path = os.path.realpath(unquote(urlsplit(name).path) if is_address else name)
        if event in _TEMPORARIES:
            self._writable.append(path)
        elif _is_below(path, self._writable) or (event == "open" and os.path.isdir(path)):
            pass
        elif event in _CHANGES or flags & (os.O_WRONLY | os.O_RDWR):
            self._ask("change", path, name)
        elif not _is_below(path, self._readable):
            self._ask("read", path, name)

    @functools.cached_property
    def _readable(self) -> list[str]:
        """The libraries, and the week's large files, to which the working folder only has links."""
        walk = os.walk(self._top)
        inner = (os.path.join(up, name) for up, folders, files in walk for name in folders + files)
        installed = (one for one in sys.path if one.endswith(("site-packages", "dist-packages")))
        python = os.path.dirname(os.__file__), *installed
        links = (one for one in inner if os.path.islink(one))
        return [os.path.realpath(one) for one in (*links, *python, *SYSTEM_FILES, *_OF_THE_MACHINE)]

    def _ask(self, verb: str, subject: str, name: str) -> None:
        if not _is_importing() and not self._allows(f"{verb} {subject}", f"{verb} {name}"):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)


@contextlib.contextmanager
def guarded_by(guard: FileGuard | None) -> Iterator[None]:
    """None is for the grader's own work in the middle of a test."""
    global _on_duty
    if guard:
        _listen()
    before, _on_duty = _on_duty, guard
    try:
        yield
    finally:
        _on_duty = before


@functools.cache
def _listen() -> None:
    def hear(event: str, args: tuple[Any, ...]) -> None:
        if event in _HEARD and _on_duty:
            _on_duty.hear(event, args)

    sys.addaudithook(hear)


def _is_below(path: str, places: Iterable[str]) -> bool:
    return any(path == place or path.startswith(place + os.sep) for place in places)


def _is_importing() -> bool:
    """No answer has a say in what a module opens as it loads."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    return any(file.startswith("<frozen importlib") for file in files)
