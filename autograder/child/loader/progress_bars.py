"""tqdm, for a course that does not have it: the loops run, and nothing is shown."""

import itertools
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

from autograder.child.loader.stand_ins import Inert

_SUBMODULES = "auto autonotebook notebook asyncio std gui rich contrib itertools concurrent"


class ProgressBar:
    write = external_write_mode = get_lock = _instances = staticmethod(Inert())

    def __init__(
        self, iterable: Any = None, desc: object = None, total: Any = None, *_: object, **more: Any
    ) -> None:
        self.iterable = iterable
        self.n = more.get("initial", 0)
        length = len(iterable) if hasattr(iterable, "__len__") else None
        self.total: Any = length if total is None else total

    def __iter__(self) -> Iterator[Any]:
        for item in self.iterable:
            yield item
            self.n += 1

    def __len__(self) -> int:
        return int(self.total)  # as in tqdm, a TypeError if it is unknown

    def __bool__(self) -> bool:
        return bool(self.total != 0)

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(Inert(), name)

    def update(self, n: float = 1) -> None:
        self.n += n

    def reset(self, total: Any = None) -> None:
        self.n, self.total = 0, self.total if total is None else total

    @staticmethod
    def pandas(**options: object) -> None:
        from pandas import DataFrame, Series
        from pandas.core.groupby.groupby import GroupBy

        for kind in (Series, DataFrame, GroupBy):
            for name in ("apply", "map", "aggregate", "transform"):
                setattr(kind, f"progress_{name}", property(_getter(name)))


def _getter(name: str) -> Any:
    return lambda table: getattr(table, name)


def _range(*bounds: int, **options: object) -> ProgressBar:
    return ProgressBar(range(*bounds))


def _map(function: Any, *iterables: Iterable[Any], **options: object) -> list[Any]:
    return list(map(function, *iterables))


def tqdm_module() -> ModuleType:
    """One module is the package, and each of its submodules."""
    module = ModuleType("tqdm")
    vars(module).update(
        dict.fromkeys(_SUBMODULES.split(), module),
        tqdm=ProgressBar,
        tqdm_notebook=ProgressBar,
        trange=_range,
        tnrange=_range,
        tenumerate=lambda iterable, start=0, **_: enumerate(iterable, start),
        tzip=lambda *iterables, **_: zip(*iterables, strict=False),
        product=lambda *iterables, repeat=1, **_: itertools.product(*iterables, repeat=repeat),
        tmap=_map,
        thread_map=_map,
        process_map=_map,
        **{name: type(name, (Warning,), {}) for name in ("TqdmWarning", "TqdmExperimentalWarning")},
        __version__="4",
        __all__=["tqdm", "tqdm_notebook", "trange", "tnrange"],
        __getattr__=Inert().__getattr__,
    )
    return module
