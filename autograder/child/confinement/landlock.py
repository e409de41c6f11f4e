"""Landlock: which files a process may open. The calls have the same numbers on every processor."""

import contextlib
import os
import stat
import struct
from collections.abc import Iterable

from autograder.child.confinement.linux import Call, prepared_syscall, syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
#: The rights that each version knows, newest first. Some kernels refuse the one that they report.
_KNOWN_RIGHTS = ((1 << 16) - 1, (1 << 15) - 1, (1 << 14) - 1, (1 << 13) - 1)


def available() -> bool:
    try:
        os.close(_create()[0])
    except OSError:
        return False
    return True


def build_ruleset(readable: Iterable[str], writable: Iterable[str]) -> int:
    """Nothing may be created, removed or run: `writable` covers files that exist already."""
    ruleset, known = _create()
    grants = (
        (readable, _READ_FILE | _READ_DIR),
        (writable, _READ_FILE | _READ_DIR | _WRITE_FILE | _TRUNCATE),
    )
    for paths, rights in grants:
        for path in paths:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                _allow(ruleset, path, rights & known)
    return ruleset


def restriction(ruleset: int) -> Call:
    """Each caller gets a domain of its own, even from a shared ruleset."""
    return prepared_syscall(_RESTRICT_SELF, ruleset)


def _create() -> tuple[int, int]:
    for rights in _KNOWN_RIGHTS[:-1]:
        with contextlib.suppress(OSError):
            return syscall(_CREATE_RULESET, struct.pack("Q", rights), 8), rights
    return syscall(_CREATE_RULESET, struct.pack("Q", _KNOWN_RIGHTS[-1]), 8), _KNOWN_RIGHTS[-1]


def _allow(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= ~_READ_DIR
        if rights:
            syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor))
    finally:
        os.close(descriptor)
