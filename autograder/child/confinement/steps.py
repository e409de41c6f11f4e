"""Everything that holds a child in: limits, a lesser identity, Landlock and seccomp."""

import contextlib
import math
import os
import resource
from collections.abc import Callable
from functools import partial

from autograder.child.confinement import landlock, linux, seccomp
from autograder.child.confinement.audit import MAX_DESCRIPTORS, MAX_FILE_BYTES
from autograder.child.settings import ChildSettings

Step = Callable[[], object]

CHANNEL = 3  # the one descriptor that a child is given
MAX_THREADS = 256
_READ_ANY_FOLDER = 1 << 2  # CAP_DAC_READ_SEARCH: root's venv may lie in someone else's home


def hard_cpu_limit(cpu_seconds: float) -> int:
    """Stops what the child's own clock cannot: loading and the tests each get `cpu_seconds`."""
    return math.ceil(2 * cpu_seconds) + 1


def throwaway_user(zygote: int) -> int:
    return 60_000 + zygote % 5_000


class Confinement:
    """Built once in the warm process, so that each child has only a few calls to make."""

    def __init__(self, settings: ChildSettings) -> None:
        self._settings = settings
        self._mode = settings.confinement
        self._throwaway = throwaway_user(os.getpid())
        if self._mode != "none":
            self._filter = seccomp.Filter(may_write=self._mode == "landlock")
            linux.forbid_new_privileges()

    def prepare_to_fork(self) -> list[Step]:
        """Called once the libraries are loaded. Returns what each child must do, in order.

        That leaves it with only `CHANNEL` and the standard descriptors.
        """
        steps = self._change_of_user() if self._mode == "user" else []
        steps.append(partial(linux.die_with_parent, os.getpid()))  # a change of user undoes this
        if self._mode == "landlock":
            steps.append(self._restriction())
            self._give_up_privileges()
        steps.append(partial(os.closerange, CHANNEL + 1, 1024))
        for kind, wanted in self._limits().items():
            limit = _within_own_limit(kind, wanted)
            steps.append(partial(resource.setrlimit, kind, (limit, limit)))
        return steps if self._mode == "none" else [*steps, self._filter.load]

    def _change_of_user(self) -> list[Step]:
        ids = [self._throwaway] * 3
        return [partial(os.setgroups, []), partial(os.setresgid, *ids), partial(os.setresuid, *ids)]

    def _restriction(self) -> Step:
        writable = [self._settings.scratch, os.devnull]
        return landlock.restriction(landlock.build_ruleset(self._settings.readable, writable))

    def _give_up_privileges(self) -> None:
        if os.getuid() == 0:
            # No limit on threads binds a process whose real user is root.
            with contextlib.suppress(OSError):  # a container may map no other user
                os.setresuid(self._throwaway, 0, 0)
        linux.keep_only_capabilities(_READ_ANY_FOLDER)

    def _limits(self) -> dict[int, int]:
        with open("/proc/self/statm") as sizes, open("/proc/loadavg") as load:
            present = int(sizes.read().split()[0]) * resource.getpagesize()
            # The limit counts all of a user's threads, which are at most the machine's.
            threads = int(load.read().split()[3].partition("/")[2])
        return {
            resource.RLIMIT_AS: present + (self._settings.memory_mb << 20),
            resource.RLIMIT_CPU: hard_cpu_limit(self._settings.cpu_seconds),
            resource.RLIMIT_NPROC: MAX_THREADS + (0 if os.geteuid() == 0 else threads),
            resource.RLIMIT_NOFILE: MAX_DESCRIPTORS,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
        }


def _within_own_limit(kind: int, wanted: int) -> int:
    ceiling = resource.getrlimit(kind)[1]
    return wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
