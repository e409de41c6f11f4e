"""A library's objects on their way to an answer. Only the answer's end ever unpickles."""

import io
import pickle
import re
import sys
from collections.abc import Collection
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from autograder.wire import tensors

_NAMED = (type, FunctionType, BuiltinFunctionType)
_NOT_A_LIBRARY = re.compile(
    r"__main__$|autograder\b|_pytest\b|(.*\.)?(test_\w*|\w*_test|conftest)$"
)


class SecretSeeds(np.random.SeedSequence):
    """Those of a test's own `rng`."""


def pickle_object(value: object, libraries: Collection[str]) -> tuple[Any, ...] | None:
    """How to show it, its pickle, and what inside it must cross in its own way.

    None for what is better lent as a function. Raises TypeError for what can be neither.
    """
    library = _home(value).partition(".")[0]
    of_the_course = library in libraries and library != "numpy"
    if callable(value) and not of_the_course:
        return None
    if _is_the_tests(value) or not (
        of_the_course or library == "numpy" or library in sys.stdlib_module_names
    ):
        raise _refusal(value)
    file = io.BytesIO()
    pickler = _Pickler(file)
    try:
        pickler.dump(value)
    except (pickle.PicklingError, AttributeError) as error:
        if callable(value):
            return None
        raise TypeError(f"this {type(value).__name__} cannot be copied: {error}") from None
    return _shown(value, pickler), file.getvalue(), *pickler.inside


def _shown(value: object, pickler: "_Pickler") -> tuple[str, ...]:
    """An expression, and then the lines that go above it."""
    text = getattr(value, "__name__", "") or re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    text = " ".join(str(text).split())[:2000]
    words = set(re.findall(r"\w+", text))
    lines = [
        f"from {_public(one)} import {one.__name__}"
        for one in pickler.named
        if one.__name__ in words
    ]
    if pickler.holds_numbers:
        lines.append(
            f"# The test's {type(value).__name__} holds weights or data that are not shown."
        )
    return text, *lines


def _public(definition: Any) -> str:
    """The shortest path that leads to it: `torch.nn`, not `torch.nn.modules.linear`."""
    parts = _home(definition).split(".")
    paths = (".".join(parts[: n + 1]) for n in range(len(parts)))
    names = ((path, getattr(sys.modules.get(path), "__dict__", {})) for path in paths)
    return next((p for p, there in names if there.get(definition.__name__) is definition), parts[0])


def unpickle_object(data: bytes, inside: list[object]) -> object:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> object:
            return inside[number]

    return Unpickler(io.BytesIO(data)).load()


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.inside: list[object] = []
        self.named: list[Any] = []  # classes and functions
        self.holds_numbers = False

    def persistent_id(self, item: Any) -> int | None:
        """The test's functions stay with the test, and the state of its `rng` stays secret."""
        seeds = item.seed_seq if isinstance(item, np.random.BitGenerator) else item
        if isinstance(seeds, SecretSeeds):
            raise TypeError("pass `rng` itself: its inner parts would give the test's data away")
        if not isinstance(item, np.random.Generator):
            if item is tensors.put_together or not _is_the_tests(item):
                return None
            if not callable(item):
                raise _refusal(item)
        self.inside.append(item)
        return len(self.inside) - 1

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, _NAMED):
            self.named.append(item)
        self.holds_numbers |= isinstance(item, np.ndarray) or tensors.is_tensor(item)
        # torch's own pickle holds addresses, so one test would never give the same bytes twice.
        if tensors.is_tensor(item) and type(item).__name__ in ("Tensor", "Parameter"):
            return tensors.put_together, tensors.take_apart(item)
        return NotImplemented


def _home(value: object) -> str:
    return str((value if isinstance(value, _NAMED) else type(value)).__module__ or "builtins")


def _is_the_tests(value: object) -> bool:
    """A module beside a suite is forgotten once the suite has been imported."""
    home = _home(value)
    return home.partition(".")[0] not in sys.modules or bool(_NOT_A_LIBRARY.match(home))


def _refusal(value: object) -> TypeError:
    if _is_the_tests(value):
        fix = "its class is the test's own. Make it inside a scenario"
    else:
        fix = f"{_home(value).partition('.')[0]} is not under `libraries` in course.yaml"
    return TypeError(f"a {type(value).__name__} cannot be passed to an answer: {fix}")
