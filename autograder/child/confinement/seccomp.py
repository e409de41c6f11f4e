"""The system calls that student code may make. Most others fail with EPERM."""

import contextlib
import ctypes
import errno
import fcntl
import os
import socket
import struct
import termios

from autograder.child.confinement.linux import memory_file, seccomp_loader

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir umask ftruncate
    mmap munmap mremap mprotect madvise brk mbind get_mempolicy
    futex set_robust_list rseq membarrier sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto getsockname
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrusage times uname sysinfo
    getrandom exit exit_group
"""
# Their arguments lie where a filter cannot see. The C library then falls back on the older call.
_NOT_IMPLEMENTED = ("clone3", "openat2")
# These do nothing, and succeed. In the scratch folder, the grader has just done it for the child.
_PRETENDED = """
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    chmod fchmod fchmodat fchmodat2 utimensat fsync fdatasync msync
"""
_NOT_SUPPORTED = ("listxattr", "llistxattr", "flistxattr")  # so that a copy goes without them
_CLONE_THREAD = 0x10000
_FILE_CONTROLS = (
    *(fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL),
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC),
)
_DEVICE_CONTROLS = (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)


class Filter:
    """Compiled once, by libseccomp, and loaded in each child."""

    def __init__(self, may_write: bool) -> None:
        """`may_write` is for when Landlock decides which files."""
        self._program = ctypes.create_string_buffer(code := _compile(may_write), len(code))
        header = struct.pack("HP", len(code) // 8, ctypes.addressof(self._program))
        self.load = seccomp_loader(header)


def _compile(may_write: bool) -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(name: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        # Processors differ in which calls they have, and libraries in which they know.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    def equal(position: int, value: int, mask: int = (1 << 64) - 1) -> object:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    for name in _ALLOWED.split():
        add(name)
    for name in _NOT_IMPLEMENTED:
        add(name, action=seccomp.ERRNO(errno.ENOSYS))
    for name in _PRETENDED.split():
        add(name, action=seccomp.ERRNO(0))
    for name in _NOT_SUPPORTED:
        add(name, action=seccomp.ERRNO(errno.ENOTSUP))
    add("clone", equal(0, _CLONE_THREAD, _CLONE_THREAD))
    add("prlimit64", equal(0, 0), equal(2, 0))
    add("socketpair", equal(0, socket.AF_UNIX), equal(1, socket.SOCK_STREAM, 0xF))
    for command in _FILE_CONTROLS:
        add("fcntl", equal(1, command))
    for command in _DEVICE_CONTROLS:
        add("ioctl", equal(1, command))
    for name, flags in (("open", 1), ("openat", 2)):
        # O_RDONLY|O_TRUNC empties a file, and old Landlock does not notice.
        add(name, equal(flags, os.O_RDONLY, os.O_ACCMODE | os.O_TRUNC | os.O_CREAT))
        for mode in (os.O_WRONLY, os.O_RDWR) if may_write else ():
            # O_TMPFILE would make a file that has no name, and so is not counted.
            add(name, equal(flags, mode, os.O_ACCMODE | os.O_TMPFILE))
    with contextlib.suppress(OSError, ValueError):
        rules.set_attr(8, 2)  # search the calls as a tree, where libseccomp is new enough
    with open(memory_file(), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
