"""Python values as bytes, with no pickle.

A message is a 4-byte length, a MessagePack tree of that length, and a heap of raw bytes. In the
tree, a scalar stands for itself and anything else is a list that starts with a tag. What is bulky
takes its bytes from the heap in order, so no byte can be made to count twice.
"""

from collections.abc import Callable, Collection
from typing import Any, NoReturn

import msgspec

from autograder.wire import WireError
from autograder.wire.packing import Packer
from autograder.wire.tree import MAX_TREE_BYTES, TOO_MANY, Tree, encode_tree
from autograder.wire.unpacking import Unpacker

_decode_tree = msgspec.msgpack.Decoder().decode


def encode(
    value: object,
    refer: Callable[[Any], Tree],
    whole: Collection[str] = (),
    admit: Callable[[str], None] | None = None,
) -> bytes:
    """`refer` gives the tree for whatever is not data, or a tuple: a tag, and values to pack.

    It also gets the containers of the libraries in `whole`, which would otherwise arrive plain.
    `admit` hears of the library that each table, tensor or sparse matrix needs, and may raise.
    """
    packer = Packer(refer, whole, admit)
    try:
        tree = encode_tree(packer.pack(value, 0))
    except UnicodeEncodeError:
        raise WireError("text that is not valid Unicode") from None
    if (size := len(tree)) > MAX_TREE_BYTES:
        raise WireError(TOO_MANY)
    if not packer.heap:
        return size.to_bytes(4, "little") + tree
    packer.make_room(4 + size)
    return b"".join([size.to_bytes(4, "little"), tree, *packer.heap])


def only_data(_: object) -> NoReturn:
    """For `refer` or `resolve`, where there must be no function or object."""
    raise WireError("an object")


def decode(message: bytes, resolve: Callable[[list[Any]], object]) -> Any:
    """The value in an untrusted message. Raises WireError, and nothing else, if there is none."""
    size = int.from_bytes(message[:4], "little")
    if size > MAX_TREE_BYTES:
        raise WireError(TOO_MANY)
    try:
        tree = _decode_tree(message[4 : 4 + size])
        return Unpacker(message, 4 + size, resolve).unpack(tree, 0)
    except WireError:
        raise
    except Exception:
        raise WireError("a malformed message") from None
