"""The Linux system calls that Python does not wrap."""

import ctypes
import os
import signal

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
_fork = ctypes.PyDLL(None, use_errno=True).fork  # PyDLL keeps the GIL
_syscall.argtypes = [ctypes.c_long] + [ctypes.c_void_p] * 4
_prctl.argtypes = [ctypes.c_int] + [ctypes.c_void_p] * 4

_SET_PARENT_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38
_CAPABILITY_VERSION = 0x20080522


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
    return result


def syscall(number: int, a: object = 0, b: object = 0, c: object = 0, d: object = 0) -> int:
    return _checked(_syscall(number, a, b, c, d))


def plain_fork() -> int:
    """Without Python's after-fork hooks, which copy hundreds of pages. Only for a lone thread."""
    return _checked(_fork())


def die_with_parent(parent: int) -> None:
    _checked(_prctl(_SET_PARENT_DEATH_SIGNAL, int(signal.SIGKILL), 0, 0, 0))
    if os.getppid() != parent:
        os._exit(1)


def forbid_new_privileges() -> None:
    _checked(_prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0))


def load_seccomp_program(address: int) -> None:
    _checked(_prctl(_SET_SECCOMP, 2, address, 0, 0))


def keep_only_capabilities(mask: int) -> None:
    with open("/proc/self/status") as status:
        held = next(int(line.split()[1], 16) for line in status if line.startswith("CapPrm"))
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    _checked(_capset(header, (ctypes.c_uint32 * 6)(mask & held, mask & held, 0, 0, 0, 0)))
