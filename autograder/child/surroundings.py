"""What student code finds around it: no screen, repeatable randomness, the course's libraries."""

import functools
import importlib
import os
import random
import sys
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np

from autograder.child import heavy_libraries
from autograder.child.adaptations import EVERYWHERE, adapt
from autograder.child.loader.stand_ins import Inert
from autograder.child.visible_packages import find_only_what_answers_may_import, show_only

# Loaded once, before forking: numpy imports some of these only when they are first used.
_COMMON = (
    "collections copy dataclasses functools heapq itertools math operator statistics typing "
    "numpy.linalg numpy.ma numpy.random numpy.typing encodings.utf_8_sig"
)


_real_print = print  # the answer may put a wrapper of `_print` in its place


def _print(*values: object, file: Any = None, **options: Any) -> None:
    """Formatting arrays is slow, and printing that nobody sees must not cost a student time."""
    stream = sys.stdout if file is None else file
    if stream is not sys.__stdout__ and stream is not sys.__stderr__:
        _real_print(*values, file=file, **options)


def _ignore(*args: object, **kwargs: object) -> None:
    pass


def _display(*values: object, display_id: object = None, **options: object) -> Inert | None:
    return Inert() if display_id else None


BUILTINS = {"print": _print, "display": _display, "breakpoint": _ignore, "help": _ignore}


def set_up(packages: Collection[str], records: list[str], preload: Collection[str]) -> None:
    """The standard streams must be detached already."""
    for name in _COMMON.split():
        importlib.import_module(name)
    show_only(packages, records)
    adapt_libraries()
    hide_warnings()
    for name in preload:
        importlib.import_module(name)
    heavy_libraries.load(preload)
    sys.dont_write_bytecode = True
    seed_everything()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: random.seed(0))  # Python reseeds it there


@functools.cache
def adapt_libraries() -> None:
    adapt(EVERYWHERE)
    find_only_what_answers_may_import()


def hide_warnings() -> None:
    """They are still raised, for code that records them."""
    warnings.resetwarnings()
    warnings.showwarning = _ignore


def seed_everything() -> None:
    random.seed(0)
    # An unseeded default_rng() draws from here, so that a regrade repeats.
    entropy = random.Random(0)
    vars(np.random.bit_generator)["randbits"] = entropy.getrandbits
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def detach_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)


def renew_standard_output() -> None:
    """For answers that share a process: the last may have closed or wrapped it."""
    for name in ("stdout", "stderr"):
        nowhere = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
        vars(sys)[name] = vars(sys)[f"__{name}__"] = nowhere
