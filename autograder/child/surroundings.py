"""What student code finds around it: no screen, repeatable randomness, the course's libraries."""

import builtins
import importlib
import io
import os
import random
import sys
import warnings
from collections.abc import Collection
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import numpy as np

# Loaded once, before forking: numpy imports some of these only when they are first used.
_COMMON = (
    "collections copy dataclasses functools heapq itertools math operator statistics typing "
    "numpy.linalg numpy.ma numpy.random numpy.typing encodings.utf_8_sig"
)


class _Nowhere(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


_NOWHERE = _Nowhere()


def _print(*values: object, file: Any = None, **options: Any) -> None:
    """Formatting arrays is slow, and printing that nobody sees must not cost a student time."""
    if (file or sys.stdout) is not _NOWHERE:
        builtins.print(*values, file=file, **options)


def _ignore(*args: object, **kwargs: object) -> None:
    pass


BUILTINS = {"print": _print, "display": _ignore, "breakpoint": _ignore}


class _OnlyThese:
    """Hides every other installed package, from the libraries' own optional imports too."""

    def __init__(self, packages: Collection[str]) -> None:
        # Found now, because a confined child may not list the folder that they lie in.
        self._specs = {name: PathFinder.find_spec(name) for name in packages}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path is not None or name in sys.stdlib_module_names or name.startswith("_sysconfigdata"):
            return None
        if name not in self._specs:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return self._specs[name]


def set_up(packages: Collection[str], preload: Collection[str]) -> None:
    for name in _COMMON.split():
        importlib.import_module(name)
    sys.meta_path.insert(0, _OnlyThese(packages))
    warnings.simplefilter("ignore")
    for name in preload:
        importlib.import_module(name)
    if "matplotlib" in preload:
        _blank_the_screen()
    sys.dont_write_bytecode = True
    sys.stdout = sys.stderr = _NOWHERE
    seed_everything()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: random.seed(0))  # Python reseeds it there


def seed_everything() -> None:
    random.seed(0)
    # An unseeded default_rng() draws from here, so that a regrade repeats.
    entropy = random.Random(0)
    vars(np.random.bit_generator)["randbits"] = entropy.getrandbits
    np.random.seed(0)


def detach_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)


def _blank_the_screen() -> None:
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    vars(pyplot).update(show=_ignore, pause=_ignore)
