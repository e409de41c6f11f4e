"""Make it seem that only the course's libraries are installed."""

import importlib.util
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from autograder.child.loader.imports import Importer


def show_only(packages: Collection[str], records: list[str]) -> None:
    """`records` are the folders that hold the packages' versions."""
    finder: Any = _Finder(packages, records)
    sys.meta_path[sys.meta_path.index(PathFinder)] = finder


def find_only_what_answers_may_import() -> None:
    """`if find_spec("scipy"): import scipy` must be safe, even where scipy is loaded."""
    plain = importlib.util.find_spec

    def find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
        importer = getattr(sys._getframe(1).f_builtins.get("__import__"), "__self__", None)
        top = name.partition(".")[0]
        if isinstance(importer, Importer) and top and not importer.offers(top):
            return None
        return plain(name, package)

    importlib.util.find_spec = find_spec


class _Finder:
    """Takes the place of Python's own, so libraries' optional imports find nothing else either."""

    invalidate_caches = staticmethod(PathFinder.invalidate_caches)

    def __init__(self, packages: Collection[str], records: list[str]) -> None:
        # Found now, because a confined child may not list the folder that they lie in.
        self._specs = {name: PathFinder.find_spec(name) for name in packages}
        self._installed = set(sys.path)
        self._standard = [entry for entry in sys.path if _is_standard(entry)]
        self._records = records

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None:
            if name in self._specs:
                return self._specs[name]
            standard = name in sys.stdlib_module_names or name.startswith("_sysconfigdata")
            added = [entry for entry in sys.path if entry not in self._installed]
            path = self._standard if standard else added
        return PathFinder.find_spec(name, path, target)

    def find_distributions(self, context: Any = None) -> Iterator[object]:
        from importlib.metadata import Distribution  # slow to import, and seldom needed

        wanted = _plain(getattr(context, "name", None) or "")
        for record in self._records:
            if wanted in ("", _plain(os.path.basename(record).partition("-")[0])):
                yield Distribution.at(record)


def _is_standard(folder: str) -> bool:
    inside = folder.startswith(
        (sys.base_prefix, sys.base_exec_prefix, os.path.dirname(os.__file__))
    )
    return inside and not folder.endswith("-packages")


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
