"""Where the course's libraries lie, so that a child can read them and nothing else."""

import functools
import importlib.metadata
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Collection
from typing import NamedTuple

from packaging.requirements import Requirement

from autograder.course import Week
from autograder.errors import GraderError

SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store"),
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/usr/share/fonts"),
    *("/dev/urandom", "/sys/devices/system/cpu", "/proc/cpuinfo"),
)


class Libraries(NamedTuple):
    packages: list[str]  # top-level names
    readable: list[str]

    @property
    def records(self) -> list[str]:
        return [path for path in self.readable if path.endswith((".dist-info", ".egg-info"))]


def heavy(week: Week) -> list[str]:
    return [name for name in week.libraries if name != "numpy"]


def needed_for(week: Week, uses: Collection[str]) -> list[str]:
    """The heavy libraries for code that uses these names."""
    allowed = heavy(week)
    if not any(name in uses for name in (*allowed, "pylab", "mpl_toolkits")):
        return []
    # Other libraries call these two, as in `frame.plot()`, with no import to show it.
    return [name for name in allowed if name in uses or name in ("pandas", "matplotlib")]


def imported_by(week: Week) -> list[str]:
    """The heavy libraries that the week's own tests and solution import. A kit has only stubs."""
    answers = week.solution if week.reference.exists() else week.assignment
    files = [*week.hidden.rglob("*.py"), week.public_tests]
    files += [answers / name for name in week.answer_files]
    text = b"\n".join(file.read_bytes() for file in files if file.is_file())
    # Text is searched, so that scripts and notebooks are read alike.
    lines = re.findall(rb'(?m)(?:^|"|\\n)[ \t]*(from +\w+|import +[\w., ]+)', text)
    words = set(re.findall(r"\w+", b" ".join(lines).decode()))
    return [name for name in heavy(week) if name in words]


def locate(libraries: list[str]) -> Libraries:
    """Never built from `sys.path`: an editable install puts the whole course there."""
    packages = set()
    installed = set()
    for name in ("numpy", *libraries):
        spec = importlib.util.find_spec(name)
        if not spec:
            raise GraderError(
                f"course.yaml allows the library {name}, but it is not installed here. "
                "Install it, or take it out of `libraries`."
            )
        packages.add(name)
        installed.update(spec.submodule_search_locations or [spec.origin or ""])
    for distribution in with_dependencies(sorted(packages)):
        tops = _top_level_entries(distribution)
        packages.update(top.partition(".")[0] for top in tops)
        installed.update(str(distribution.locate_file(top)) for top in tops)
    python = [sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib"), *SYSTEM_FILES]
    return Libraries(
        sorted(packages),
        sorted(path for path in {*installed, *python} if os.path.exists(path)),
    )


@functools.cache
def is_importable(library: str, allowed: tuple[str, ...]) -> bool:
    """In a sandbox, where what the allowed libraries depend on is there too."""
    return library in allowed or library in locate(list(allowed)).packages


def providers(module: str) -> set[str]:
    """The installed distributions that hold it. Python 3.10's own list leaves many out."""
    return {distribution.name for distribution, modules in _installed() if module in modules}


@functools.cache
def _installed() -> list[tuple[importlib.metadata.Distribution, set[str]]]:
    return [
        (distribution, {top.partition(".")[0] for top in _top_level_entries(distribution)})
        for distribution in importlib.metadata.distributions()
    ]


def _top_level_entries(distribution: importlib.metadata.Distribution) -> set[str]:
    record = (distribution.read_text("RECORD") or "").splitlines()
    tops = {line.partition(",")[0].partition("/")[0] for line in record} - {"..", "__pycache__"}
    # Debian's and conda's packages may have no record of their files.
    return tops or set((distribution.read_text("top_level.txt") or distribution.name).split())


def with_dependencies(packages: list[str]) -> list[importlib.metadata.Distribution]:
    found: dict[str, importlib.metadata.Distribution] = {}
    pending = list(packages)
    for name in pending:
        if name.lower() in found:
            continue
        try:
            distribution = found[name.lower()] = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:
            if name in packages:  # as sklearn comes from scikit-learn
                pending += providers(name) - {name}
            continue
        for text in distribution.requires or ():
            if "extra ==" not in text:
                requirement = Requirement(text)
                if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
                    pending.append(requirement.name)
    return list(found.values())
