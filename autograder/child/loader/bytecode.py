"""The global names that compiled code reads, binds and imports. `dis` is ten times as slow."""

import dis
from collections.abc import Iterator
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


def name_operations(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each role and name, in order, without those of nested functions."""
    data, carried = code.co_code, 0
    for opcode, argument in zip(data[::2], data[1::2], strict=True):
        if opcode in _ROLES:
            role, flag_bits = _ROLES[opcode]
            yield role, code.co_names[(carried | argument) >> flag_bits]
        carried = (carried | argument) << 8 if opcode == dis.EXTENDED_ARG else 0
