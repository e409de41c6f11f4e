"""Whether an answer may have left anything in its process that the next exercise could notice.

This is for accidents, so that no result depends on which exercises came before. Code that hides
its traces gains nothing: it could have made the same state while its file was being loaded.
"""

import _thread
import dis
import sys
from collections.abc import Iterable
from itertools import pairwise
from types import CodeType

from autograder.child.bytecode import with_inner
from autograder.child.loader.plan import Statement

#: The parts of the standard library that have no settings, or whose settings are put back.
_HARMLESS = """
    __future__ abc bisect cmath collections copy dataclasses enum fractions functools heapq
    itertools json math numbers operator pprint random re statistics string time typing warnings
"""
_SETTERS = """
    setattr delattr vars __dict__ __builtins__ __import__ exec __enter__ register
    seterr seterrcall setbufsize set_printoptions set_bit_generator set_option options
    set_config set_default_dtype set_default_device set_default_tensor_type set_grad_enabled
    set_num_threads set_detect_anomaly use_deterministic_algorithms
"""
_MODULES = sys.stdlib_module_names - set(_HARMLESS.split())
_NAMES = frozenset(_SETTERS.split())
_STORES = (dis.opmap["STORE_ATTR"], dis.opmap["DELETE_ATTR"])
#: What comes before a store into a local object, as in `self.w = 0` and `self.w += 1`.
_OF_A_LOCAL = ("LOAD_FAST", "STORE_FAST_LOAD_FAST", "LOAD_DEREF", "SWAP", "ROT_TWO")


def census() -> tuple[int, int]:
    """Modules and threads."""
    return len(sys.modules), _thread._count()


def may_leave_traces(statements: Iterable[Statement]) -> bool:
    codes = []
    for statement in statements:
        codes.append(statement.code)
        if any(name.partition(".")[0] in _MODULES for name in statement.imports):
            return True
    for code in with_inner(codes):
        if not _NAMES.isdisjoint(code.co_names) or _stores_far_away(code):
            return True
    return False


def _stores_far_away(code: CodeType) -> bool:
    operations = code.co_code[::2]
    if not any(map(operations.__contains__, _STORES)):
        return False
    operations = operations.replace(b"\0", b"")  # the interpreter's caches
    return any(
        operation in _STORES and not dis.opname[before].startswith(_OF_A_LOCAL)
        for before, operation in pairwise(operations)
    )
