"""Small changes to libraries, so that ordinary use of them needs no screen and no new process."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

#: What to do to a module, by its name, once it has been imported.
Adaptations = Mapping[str, Callable[[Any], None]]


def adapt(adaptations: Adaptations) -> None:
    sys.meta_path.insert(0, _Adapter(adaptations))
    for name in adaptations.keys() & sys.modules.keys():
        _apply(adaptations[name], sys.modules[name])


class _Adapter:
    def __init__(self, adaptations: Adaptations) -> None:
        self._adaptations = adaptations

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._adaptations or not (spec := PathFinder.find_spec(name, path, target)):
            return None
        loader: Any = spec.loader
        run = loader.exec_module

        def run_and_adapt(module: ModuleType) -> None:
            run(module)
            _apply(self._adaptations[name], module)

        loader.exec_module = run_and_adapt
        return spec


def _apply(adaptation: Callable[[Any], None], module: ModuleType) -> None:
    with contextlib.suppress(AttributeError):  # another version may be built differently
        adaptation(module)


def _before(owner: Any, name: str, first: Callable[..., object]) -> None:
    then = getattr(owner, name)

    def both(*args: Any, **kwargs: Any) -> Any:
        first(*args)
        return then(*args, **kwargs)

    setattr(owner, name, both)


def _blank_the_screen(pyplot: Any) -> None:
    pyplot.switch_backend("agg")
    vars(pyplot).update(dict.fromkeys(("show", "pause"), lambda *args, **kwargs: None))


def _load_batches_in_turn(module: Any) -> None:
    def without_workers(loader: Any) -> None:
        vars(loader).update(num_workers=0, timeout=0, persistent_workers=False)

    _before(module.DataLoader, "__iter__", without_workers)


def _announce_saving(module: Any) -> None:
    """`torch.save` opens its file in C++, where no audit event is raised."""

    def create(target: object, *_: object) -> None:
        if isinstance(target, str | os.PathLike):
            open(target, "wb").close()

    _before(module, "_open_zipfile_writer", create)


def _announce_starting(module: Any) -> None:
    _before(module.BaseProcess, "start", lambda _: sys.audit("os.fork"))


def _lock_between_threads(module: Any) -> None:
    """Its own locks lie in shared memory, and even its pool of threads asks for them."""

    def maker(kind: Callable[..., object]) -> Callable[..., object]:
        return lambda *args, ctx: kind(*args)

    for name in ("Lock", "RLock", "Semaphore", "BoundedSemaphore", "Condition", "Event"):
        setattr(module, name, maker(getattr(threading, name)))


EVERYWHERE = {
    "matplotlib.pyplot": _blank_the_screen,
    "multiprocessing.process": _announce_starting,
    "torch.serialization": _announce_saving,
    "torch.utils.data.dataloader": _load_batches_in_turn,
}
WHEN_CONFINED = {"multiprocessing.synchronize": _lock_between_threads}
