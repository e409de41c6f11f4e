"""In `check`, refuse what the sandbox would, so that a student hears of it first.

Nothing is confined here: Python's audit events are only listened to.
"""

import contextlib
import errno
import os
import site
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType
from typing import Any

from autograder.child import surroundings
from autograder.child.confinement.audit import MAX_FILE_BYTES, Watcher
from autograder.errors import GraderError
from autograder.marking.in_process import SteadyHost
from autograder.records import Files
from autograder.sandbox.launch import home_variables
from autograder.sandbox.libraries import SYSTEM_FILES, imported_by, is_importable
from autograder.sandbox.local import LocalLink
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.waiting import Alarm
from autograder.wire.channel import Serve
from autograder.workspace.layout import Assignment

#: What these do differs between systems, and is none of the answer's doing.
_TRUSTED_FUNCTIONS = ("_find_and_load", "socketpair", "_fallback_socketpair")
#: The tests share the process, so they need room too.
_SPARE_MEMORY_MB = 256


class ImitatingHost(SteadyHost):
    def __init__(self, assignment: Assignment, overrides: Mapping[str, object]) -> None:
        super().__init__(assignment.week, overrides)
        self.week = assignment.week
        self.prepare_for(imported_by(self.week))
        self.scratch = Scratch(self.week.assignment, assignment.given_files())
        self.watcher: Watcher | None = None
        os.chdir(self.scratch.path)
        sys.addaudithook(self._hear)
        _hide_unlisted_libraries(tuple(self.week.libraries), self._is_in_an_answer)

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        self.prepare_for(uses)
        return _ImitatingLink(self, self._overrides)

    def _is_in_an_answer(self) -> bool:
        return bool(self.watcher and self.watcher.has_control())

    def _hear(self, event: str, args: tuple[object, ...]) -> None:
        if self.watcher:
            self.watcher.hear(event, args)


def _hide_unlisted_libraries(listed: tuple[str, ...], in_an_answer: Callable[[], bool]) -> None:
    """From the libraries too, which may want one: `series.corr(other, "spearman")` needs scipy."""

    class Finder(PathFinder):
        @classmethod
        def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
            spec = super().find_spec(name, path, target)
            if spec and path is None and "-packages" in (spec.origin or "") and in_an_answer():
                with contextlib.suppress(GraderError):  # a listed one is not installed here
                    return spec if is_importable(name, listed) else None
            return spec

    sys.meta_path[:] = [Finder if one is PathFinder else one for one in sys.meta_path]


class _RefusingWatcher(Watcher):
    def refuse(self, operation: str) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_name not in _TRUSTED_FUNCTIONS:
            frame = frame.f_back
        if not frame:
            super().refuse(operation)
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


class _ImitatingLink(LocalLink):
    def __init__(self, host: ImitatingHost, overrides: Mapping[str, object]) -> None:
        limits, self._scratch = host.week.limits, host.scratch
        super().__init__(limits.cpu_seconds, overrides, own_process=True)
        self._in_answer = False
        python = (sys.prefix, sys.base_prefix, site.getusersitepackages(), *SYSTEM_FILES)
        importable = (entry for entry in sys.path if not entry.startswith(host.week.root))
        readable = tuple(p for p in (*python, *importable) if not host.week.root.startswith(p))
        folder = str(self._scratch.path)
        self._undo = undo = contextlib.ExitStack()
        undo.callback(self._scratch.empty, regardless=True)
        undo.callback(os.chdir, folder)
        undo.callback(os.environ.update, dict(os.environ))
        os.environ.update(home_variables(self._scratch.path))
        undo.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = folder
        surroundings.renew_standard_output()
        undo.callback(Alarm(limits).stop)
        if sys.platform != "win32":
            _limit(undo.callback, limits.memory_mb + _SPARE_MEMORY_MB)
        undo.callback(setattr, host, "watcher", None)
        host.watcher = _RefusingWatcher(self.server.ask, self._has_control, folder, readable)

    def ask(self, request: bytes, serve: Serve) -> bytes:
        def in_turn(answer: bool, step: Callable[[], bytes]) -> bytes:
            before, self._in_answer = self._in_answer, answer
            try:
                return step()
            finally:
                self._in_answer = before

        def serve_freely(message: bytes) -> bytes:
            return in_turn(False, lambda: serve(message))

        return in_turn(True, lambda: LocalLink.ask(self, request, serve_freely))

    def provide(self, files: Files) -> None:
        self._scratch.provide(files)

    def change(self, operation: str, names: list[str], open_files: list[int]) -> int | str:
        return self._scratch.change(operation, names, open_files)

    def close(self) -> None:
        self._undo.close()
        super().close()

    def _has_control(self) -> bool:
        return self._in_answer and self._clock.running


def _limit(afterwards: Callable[..., object], megabytes: int) -> None:
    import resource

    wanted = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES}
    with contextlib.suppress(OSError), open("/proc/self/statm") as sizes:
        present = int(sizes.read().split()[0]) * resource.getpagesize()
        wanted[resource.RLIMIT_AS] = present + (megabytes << 20)
    for kind, limit in wanted.items():
        before = resource.getrlimit(kind)
        with contextlib.suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (limit, before[1]))
            afterwards(resource.setrlimit, kind, before)
