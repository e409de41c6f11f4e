"""Everything that holds a child in: limits, a lesser identity, Landlock and seccomp."""

import contextlib
import math
import os
import resource

from autograder.child import landlock, linux, seccomp
from autograder.child.serving import Settings

CHANNEL = 3  # the one descriptor that a child is given
MAX_FILE_BYTES = 8 << 20
MAX_DESCRIPTORS = 128
MAX_THREADS = 256
_READ_ANY_FOLDER = 1 << 2  # CAP_DAC_READ_SEARCH: root's venv may lie in someone else's home


def hard_cpu_limit(cpu_seconds: float) -> int:
    """Stops what the child's own clock cannot: loading and the tests each get `cpu_seconds`."""
    return math.ceil(2 * cpu_seconds) + 1


class Confinement:
    """Built once in the warm process, so that each child has only a few calls to make."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._mode = settings.confinement
        self._parent = os.getpid()
        self._throwaway = 60_000 + self._parent % 5_000
        self._ruleset: int | None = None
        if self._mode != "none":
            self._filter = seccomp.Filter(may_write=self._mode == "landlock")
            linux.forbid_new_privileges()

    def prepare_to_fork(self) -> None:
        """Called once the libraries are loaded."""
        settings = self._settings
        if self._mode == "landlock":
            if not settings.preload:
                self._ruleset = self._build_ruleset()
            if os.getuid() == 0:
                # No limit on threads binds a process whose real user is root.
                with contextlib.suppress(OSError):  # a container may map no other user
                    os.setresuid(self._throwaway, 0, 0)
            linux.keep_only_capabilities(_READ_ANY_FOLDER)
        with open("/proc/self/statm") as sizes, open("/proc/loadavg") as load:
            present = int(sizes.read().split()[0]) * resource.getpagesize()
            # The limit counts all of a user's threads, which are at most the machine's.
            threads = int(load.read().split()[3].partition("/")[2])
        wanted = {
            resource.RLIMIT_AS: present + (settings.memory_mb << 20),
            resource.RLIMIT_CPU: hard_cpu_limit(settings.cpu_seconds),
            resource.RLIMIT_NPROC: MAX_THREADS + (0 if os.geteuid() == 0 else threads),
            resource.RLIMIT_NOFILE: MAX_DESCRIPTORS,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        self._limits = [(kind, _within_own_limit(kind, limit)) for kind, limit in wanted.items()]

    def enter(self, channel: int) -> None:
        """Called in a new child. It keeps only `channel` and the standard descriptors."""
        if self._mode == "user":
            os.setgroups([])
            os.setresgid(self._throwaway, self._throwaway, self._throwaway)
            os.setresuid(self._throwaway, self._throwaway, self._throwaway)
        linux.die_with_parent(self._parent)
        if self._mode == "landlock":
            # Some libraries read their own memory map, and only this process can name it.
            landlock.restrict_self(self._ruleset or self._build_ruleset("/proc/self/maps"))
        os.dup2(channel, CHANNEL)
        os.closerange(CHANNEL + 1, 1024)
        for kind, limit in self._limits:
            resource.setrlimit(kind, (limit, limit))
        if self._mode != "none":
            self._filter.load()

    def _build_ruleset(self, *also_readable: str) -> int:
        settings = self._settings
        readable = [*settings.readable, *also_readable]
        return landlock.build_ruleset(readable, [settings.scratch, os.devnull])


def _within_own_limit(kind: int, wanted: int) -> int:
    ceiling = resource.getrlimit(kind)[1]
    return wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
