"""A test's view of the student's module and objects."""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, Protocol

import numpy as np

from autograder.authoring.comparison import Mismatch, as_list
from autograder.authoring.scenario_source import scenario_of
from autograder.wire import protocol
from autograder.wire.pickled import SecretSeeds
from autograder.wire.references import Seeded


class Requests(Protocol):
    def request(self, *request: object) -> Any: ...


class Address:
    """Where a handle leads. With no number, to the module itself."""

    def __init__(self, owner: Requests, number: int | None, name: str = "", kind: str = "") -> None:
        self.owner = owner
        self.number = number
        self.name = name
        self.kind = kind


def _operator(word: str) -> Callable[..., Any]:
    """Only among an answer's own objects, and only to make another.

    If `result - expected` reached the answer, or came back as a number, it could be made 0.
    """

    def apply(self: "Handle", *others: object) -> Any:
        owner = self.__address__.owner
        if not all(type(one) is Handle and one.__address__.owner is owner for one in others):
            return NotImplemented
        result = _request(self, protocol.USE, word, others)
        if type(result) is not Handle:
            kind = type(result).__name__
            raise Mismatch(f"Your `__{word}__` gave a {kind}, and not an object of your own.")
        return result

    return apply


class Handle:
    """Call it, index it, loop over it, or use its attributes. It never stands in for a value."""

    __slots__ = ("__address__",)
    __address__: Address

    def __init__(self, address: Address) -> None:
        object.__setattr__(self, "__address__", address)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)  # or numpy would take the student's word for an array
        return _request(self, protocol.GET, name)

    def __setattr__(self, name: str, value: object) -> None:
        _request(self, protocol.SET, name, value)

    def __delattr__(self, name: str) -> None:
        _request(self, protocol.DELETE, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _request(self, protocol.CALL, args, kwargs)

    def __len__(self) -> Any:
        return _request(self, protocol.USE, "len", ())

    def __getitem__(self, key: object) -> Any:
        return _request(self, protocol.USE, "getitem", (key,))

    def __setitem__(self, key: object, value: object) -> None:
        _request(self, protocol.USE, "setitem", (key, value))

    def __delitem__(self, key: object) -> None:
        _request(self, protocol.USE, "delitem", (key,))

    def __iter__(self) -> Iterator[Any]:
        cursor = _request(self, protocol.USE, "iter", ())
        while items := as_list(_request(cursor, protocol.USE, "next", ())):
            yield items[0]

    def __next__(self) -> Any:
        return next(iter(as_list(_request(self, protocol.USE, "next", ()))))

    def __array__(self, *_: object, **options: object) -> Any:
        """One cell, or numpy would take it for a sequence and ask the answer for every item."""
        return np.fromiter([self], object, 1).reshape(())

    def __repr__(self) -> str:
        return f"<{self.__address__.kind or 'module'} object>"

    def _not_a_value(self, *_: object) -> NoReturn:
        raise Mismatch(f"Your answer gave {self!r} where plain numbers or text were needed.")

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _not_a_value
    __bool__ = __float__ = __int__ = _not_a_value
    __hash__ = object.__hash__
    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __truediv__, __matmul__, __neg__ = _operator("truediv"), _operator("matmul"), _operator("neg")


def _request(handle: Handle, operation: str, *details: object) -> Any:
    address = handle.__address__
    return address.owner.request(operation, None if address.number is None else handle, *details)


def repeat(function: Handle, times: int, *args: Any, **kwargs: Any) -> list[Any]:
    """The results of calling a student's function many times, in one round trip."""
    return as_list(_request(function, protocol.REPEAT, args, kwargs, times), times)


def observe(answer: Handle, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """What `function(answer, *args)` returns when it runs beside the answer, in its sandbox."""
    __tracebackhide__ = True
    if type(answer) is not Handle:
        raise TypeError("write observe(student, function, *args), with `student` first")
    return _request(answer, protocol.SCENARIO, *scenario_of(function), args, kwargs)


class SecretGenerator(np.random.Generator):
    """A test's own `rng`. Its state would reveal the test's data, so it never crosses."""

    def stand_in(self) -> Seeded:
        drawn = self.bit_generator.random_raw(4).tobytes()
        return Seeded(int.from_bytes(hashlib.sha256(drawn).digest()[:5], "little"))


def seeded_generator(*parts: str) -> SecretGenerator:
    digest = hashlib.sha256("\0".join(parts).encode()).digest()
    return SecretGenerator(np.random.PCG64(SecretSeeds(np.frombuffer(digest, "<u4"))))
