"""What compiled code holds, and the global names that it uses. `dis` is ten times as slow."""

import dis
from collections.abc import Iterable, Iterator
from itertools import compress
from types import CodeType

_OPERATIONS = {
    "read": ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS"),
    "bind": ("STORE_NAME", "STORE_GLOBAL"),
    "import": ("IMPORT_NAME",),
}


def _flag_bits(opcode: int) -> int:
    """How many of an argument's bits are not the name's number. That depends on the Python."""
    instruction = bytes([opcode, 4]) + bytes(40)  # with room for its caches
    sample = compile("", "", "exec").replace(co_code=instruction, co_names=tuple("?21?0"))
    return int(next(dis.get_instructions(sample)).argval)


_ROLES = {
    dis.opmap[name]: (role, _flag_bits(dis.opmap[name]))
    for role, names in _OPERATIONS.items()
    for name in names
    if name in dis.opmap
}
_HAS_A_ROLE = bytes(opcode in _ROLES for opcode in range(256))


def with_inner(outer: Iterable[CodeType]) -> list[CodeType]:
    """These, and then the functions, classes and comprehensions that are written inside them."""
    codes = list(outer)
    for code in codes:
        codes += [constant for constant in code.co_consts if type(constant) is CodeType]
    return codes


def name_operations(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each role and name, in order, without those of nested functions."""
    data, names = code.co_code, code.co_names
    for at in compress(range(0, len(data), 2), data[::2].translate(_HAS_A_ROLE)):
        role, flag_bits = _ROLES[data[at]]
        argument, shift = data[at + 1], 0
        while at and data[at - 2] == dis.EXTENDED_ARG:
            at, shift = at - 2, shift + 8
            argument |= data[at + 1] << shift
        yield role, names[argument >> flag_bits]
