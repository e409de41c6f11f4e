"""The Linux system calls that Python does not wrap."""

import contextlib
import ctypes
import os
import signal
from collections.abc import Callable

#: A system call with its arguments, yet to be made.
Call = Callable[[], int]

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
_fork = ctypes.PyDLL(None, use_errno=True).fork  # PyDLL keeps the GIL

_SET_PARENT_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38
_CAPABILITY_VERSION = 0x20080522
_CLOSE_ON_EXEC = 1
_HUGE_PAGE, _COLLAPSE = 2 << 20, 25


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
    return result


def _prepared(function: Callable[..., int], *arguments: int | bytes) -> Call:
    """Converting the arguments ahead of a fork spares each child the pages that it would copy."""
    words = [ctypes.c_void_p.from_param(word) for word in (*arguments, 0, 0, 0, 0)[:5]]
    return lambda: _checked(function(*words))


def prepared_syscall(number: int, *arguments: int | bytes) -> Call:
    return _prepared(_syscall, number, *arguments)


def syscall(number: int, *arguments: int | bytes) -> int:
    return prepared_syscall(number, *arguments)()


def plain_fork() -> int:
    """Without Python's after-fork hooks, which copy hundreds of pages. Only for a lone thread."""
    return _checked(_fork())


def memory_file() -> int:
    """A descriptor. conda's Python has no `os.memfd_create`."""
    return _checked(_libc.memfd_create(b"autograder", _CLOSE_ON_EXEC))


_ask_to_die_with_parent = _prepared(_prctl, _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def die_with_parent(parent: int) -> None:
    _ask_to_die_with_parent()
    if os.getppid() != parent:
        os._exit(1)


def forbid_new_privileges() -> None:
    _prepared(_prctl, _SET_NO_NEW_PRIVILEGES, 1)()


def seccomp_loader(header: bytes) -> Call:
    return _prepared(_prctl, _SET_SECCOMP, 2, header)


def keep_only_capabilities(mask: int) -> None:
    with open("/proc/self/status") as status:
        held = next(int(line.split()[1], 16) for line in status if line.startswith("CapPrm"))
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    _checked(_capset(header, (ctypes.c_uint32 * 6)(mask & held, mask & held, 0, 0, 0, 0)))


def use_huge_pages() -> None:
    """For the memory now in use. A fork then has far fewer entries to copy, and an exit to drop."""
    with open("/proc/self/maps") as maps:
        regions = [line.split() for line in maps]
    for span, mode, _, _, _, *name in regions:
        if mode == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in span.split("-"))
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                with contextlib.suppress(OSError):  # it is untouched, or the kernel is before 6.1
                    _prepared(_libc.madvise, page, _HUGE_PAGE, _COLLAPSE)()
