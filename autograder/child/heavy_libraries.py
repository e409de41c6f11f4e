"""Load libraries whole, ahead of any clock, so that an answer pays for no part of them."""

import contextlib
import functools
import importlib
import pkgutil
import warnings
from collections.abc import Iterable
from typing import Any


def load(names: Iterable[str]) -> None:
    """One that is missing or broken is left for the import that needs it to report."""
    for name in names:
        _load(name)


@functools.cache
def _load(name: str) -> None:
    with warnings.catch_warnings(), contextlib.suppress(Exception):
        warnings.simplefilter("ignore")
        library = importlib.import_module(name)
        # Many libraries name their parts, but import each only when it is first used.
        named = {*dir(library), *getattr(library, "__all__", ()), "api", "pyplot"}
        for part in pkgutil.iter_modules(getattr(library, "__path__", ())):
            if part.name in named and not part.name.startswith(("_", "test", "conftest")):
                with contextlib.suppress(Exception):
                    importlib.import_module(f"{name}.{part.name}")
        if name == "torch":
            _train_once(library)


def _train_once(torch: Any) -> None:
    """The first optimiser imports PyTorch's compiler, which takes as long as all the rest."""
    torch.default_generator.manual_seed(0)
    weights = torch.ones(2, requires_grad=True)
    optimiser = torch.optim.SGD([weights], lr=0.1)
    weights.sum().backward(torch.tensor(1.0))
    optimiser.step()
    optimiser.zero_grad()
