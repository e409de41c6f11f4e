"""Make it seem that only the course's libraries are installed."""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

#: What to do to a module, by its name, once it has been imported.
Adaptations = Mapping[str, Callable[[Any], None]]


def show_only(packages: Collection[str], records: list[str], adaptations: Adaptations) -> None:
    """`records` are the folders that hold the packages' versions."""
    finder: Any = _Finder(packages, records, adaptations)
    sys.meta_path[sys.meta_path.index(PathFinder)] = finder
    for name in adaptations.keys() & sys.modules.keys():
        adaptations[name](sys.modules[name])


class _Finder:
    """Takes the place of Python's own, so libraries' optional imports find nothing else either."""

    invalidate_caches = staticmethod(PathFinder.invalidate_caches)

    def __init__(self, packages: Collection[str], records: list[str], adaptations: Adaptations):
        # Found now, because a confined child may not list the folder that they lie in.
        self._specs = {name: PathFinder.find_spec(name) for name in packages}
        self._installed = set(sys.path)
        self._records = records
        self._adaptations = adaptations

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None and name in self._specs:
            return self._specs[name]
        if path is None and not (name in sys.stdlib_module_names or "_sysconfigdata" in name):
            path = [entry for entry in sys.path if entry not in self._installed]
        spec = PathFinder.find_spec(name, path, target)
        if spec and name in self._adaptations:
            _adapt_once_loaded(spec.loader, self._adaptations[name])
        return spec

    def find_distributions(self, context: Any = None) -> Iterator[object]:
        from importlib.metadata import Distribution  # slow to import, and seldom needed

        wanted = _plain(getattr(context, "name", None) or "")
        for record in self._records:
            if wanted in ("", _plain(re.split(r"[\\/]", record)[-1].partition("-")[0])):
                yield Distribution.at(record)


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _adapt_once_loaded(loader: Any, adapt: Callable[[Any], None]) -> None:
    run = loader.exec_module

    def run_and_adapt(module: ModuleType) -> None:
        run(module)
        adapt(module)

    loader.exec_module = run_and_adapt
