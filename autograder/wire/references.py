"""What is not data: functions and objects cross as handles, random generators by their state.

A library's objects cross as pickles, towards an answer only.
"""

from __future__ import annotations  # or inner functions evaluate theirs for every message

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from autograder.wire import WireError, values
from autograder.wire.tree import FIRST_REFERENCE_TAG, Tree

SENDERS, RECEIVERS, GENERATOR, SEEDED, PICKLED = range(FIRST_REFERENCE_TAG, FIRST_REFERENCE_TAG + 5)
MAX_HANDLES = 100_000
_MOST_SPAWNED = 100_000
_ONLY_TEXT = frozenset([str])


class Seeded:
    """Arrives as `np.random.default_rng(seed)`."""

    def __init__(self, seed: int) -> None:
        self.seed = seed


class Encoded(NamedTuple):
    message: bytes
    generators: list[np.random.Generator]
    plain: bool  # whether it means the same to any answer: nothing in it is lent, or comes back


class End:
    """One end of a connection: the objects that it has lent, and how it treats borrowed ones."""

    def __init__(self) -> None:
        self._lent: dict[int, object] = {}
        self._numbers: dict[int, int] = {}
        self._next_number = 0
        #: The libraries whose objects this end sends whole.
        self.libraries: Collection[str] = ()

    def borrow(self, number: int, name: str, summary: str) -> object:
        """A stand-in for an object of the other end's."""
        raise NotImplementedError

    def number_of_borrowed(self, value: object) -> int | None:
        """The other end's number for `value`, if it is one of our stand-ins."""
        return None

    def describe(self, value: Any) -> tuple[str, str]:
        """The name and summary that go with a lent object."""
        raise NotImplementedError

    def pickle(self, value: object) -> tuple[Any, ...] | None:
        """What to send in place of a handle, if anything. See `pickled.py`."""
        return None

    def admit(self, library: str) -> None:
        """Raise if the other end could not rebuild this library's data."""

    def unpickle(self, data: bytes, inside: list[object]) -> object:
        raise WireError("a pickle")

    def disguise(self, generator: np.random.Generator) -> Seeded | None:
        """What to send in place of a generator whose state must not cross."""
        if type(generator.bit_generator) is np.random.PCG64:
            return None
        return Seeded(int(generator.integers(1 << 48)))

    def recall(self, keep: type, round_number: int) -> None:
        """End every loan, but for instances of `keep`. Each round numbers its loans afresh."""
        self._next_number = round_number * MAX_HANDLES
        self._lent = {n: item for n, item in self._lent.items() if isinstance(item, keep)}
        self._numbers = {id(item): n for n, item in self._lent.items()}

    def encode(self, value: object) -> Encoded:
        generators: list[np.random.Generator] = []
        seen: dict[int, tuple[object, Tree]] = {}  # holds each item, so its id stays its own
        plain = True

        def refer(item: Any) -> Tree:
            nonlocal plain
            if found := seen.get(id(item)):
                return found[1]
            tree = self._refer(item, generators, len(seen))
            seen[id(item)], plain = (item, tree), plain and tree[0] in (SEEDED, PICKLED)
            return tree

        message = values.encode(value, refer, self.libraries, self.admit)
        return Encoded(message, generators, plain)

    def decode(self, message: bytes) -> tuple[Any, Collection[np.random.Generator]]:
        generators: dict[int, np.random.Generator] = {}
        copies: dict[int, object] = {}

        def resolve(reference: list[Any]) -> object:
            tag, number, *details = reference
            if tag == RECEIVERS and type(number) is int:
                return self._lent.get(number, _expired)
            if tag == PICKLED:
                if number not in copies:  # one object that is passed twice is still one
                    copies[number] = self.unpickle(details[1], details[2:])
                return copies[number]
            if type(number) is not int or not _ONLY_TEXT.issuperset(map(type, details)):
                raise ValueError
            if tag == SENDERS:
                return self.borrow(number, *details)
            if tag == SEEDED:
                return np.random.default_rng(number)
            if number not in generators:
                generators[number] = _generator(*details)
            return generators[number]

        return values.decode(message, resolve), generators.values()

    def _refer(self, value: Any, generators: list[np.random.Generator], place: int) -> Tree:
        if (number := self.number_of_borrowed(value)) is not None:
            return [RECEIVERS, number]
        if isinstance(value, np.random.Generator):
            value = self.disguise(value) or value
        if isinstance(value, Seeded):
            return [SEEDED, value.seed]
        if isinstance(value, np.random.Generator):
            generators.append(value)
            seed = getattr(value.bit_generator.seed_seq, "entropy", "")  # for spawning, and to show
            return [GENERATOR, len(generators), _get_state(value), str(seed)]
        if parts := self.pickle(value):
            return PICKLED, place, *parts
        if id(value) not in self._numbers:
            if len(self._lent) >= MAX_HANDLES:
                raise WireError("far too many objects")
            self._next_number += 1
            self._numbers[id(value)] = self._next_number
            self._lent[self._next_number] = value
        return [SENDERS, self._numbers[id(value)], *self.describe(value)]


class Reference:
    """A handle, a generator or a pickle in a message that is only being read."""

    def __init__(self, tag: int, number: int, *details: Any) -> None:
        self.tag = tag
        self.number = number
        self.details = details

    def __repr__(self) -> str:
        return "<object>"


def read(message: bytes) -> Any:
    """The value in a message, for showing or comparing. Nothing in it can be called."""
    return values.decode(message, lambda fields: Reference(*fields))


def states_of(generators: Collection[np.random.Generator]) -> tuple[str, ...]:
    """For a reply, so that the asker's generators move on as the copies did."""
    return tuple(map(_get_state, generators)) if generators else ()


def set_states(generators: Collection[np.random.Generator], states: Any) -> None:
    if generators or states != ():
        for generator, state in zip(generators, states, strict=True):
            _set_state(generator, state)


def _get_state(generator: np.random.Generator) -> str:
    state: Any = generator.bit_generator.state
    fields = state["state"]["state"], state["state"]["inc"], state["has_uint32"], state["uinteger"]
    seeds: Any = generator.bit_generator.seed_seq
    family = (getattr(seeds, "n_children_spawned", 0), *getattr(seeds, "spawn_key", ()))
    return " ".join(map(hex, fields if family == (0,) else (*fields, *family)))


def _generator(state: str, seed: str = "") -> np.random.Generator:
    """One that also spawns the children that the original would."""
    spawned, *key = [int(field, 16) for field in state[:2000].split()[4:]] or [0]
    entropy = [int(word) for word in re.findall("[0-9]+", seed[:2000])]
    seeds = np.random.SeedSequence(entropy, spawn_key=key, n_children_spawned=spawned)
    generator = np.random.default_rng(seeds)
    _set_state(generator, state)
    return generator


def _set_state(generator: np.random.Generator, text: str) -> None:
    state, step, has_spare, spare, *family = (int(field, 16) for field in text.split())
    seeds: Any = generator.bit_generator.seed_seq
    if family and hasattr(seeds, "spawn"):
        seeds.spawn(min(max(family[0] - seeds.n_children_spawned, 0), _MOST_SPAWNED))
    generator.bit_generator.state = {
        "bit_generator": "PCG64",
        # An even step could make the generator repeat one number for ever.
        "state": {"state": state, "inc": step | 1},
        "has_uint32": has_spare,
        "uinteger": spare,
    }


def _expired(*args: object, **kwargs: object) -> None:
    raise RuntimeError("this function came from an earlier test, and can no longer be called")
