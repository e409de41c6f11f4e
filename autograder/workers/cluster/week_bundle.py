"""All that a dask worker is sent, so that it needs no shared disk."""

import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
from packaging.utils import canonicalize_name

from autograder.course import Week
from autograder.files import write_files
from autograder.records import Files
from autograder.sandbox.libraries import locate, with_dependencies
from autograder.sandbox.secrets import secret_paths
from autograder.workers.version import files_in


class WeekBundle(msgspec.Struct):
    week: Week
    files: Files  # by their paths in the course
    versions: dict[str, str]
    secrets: list[str]  # the client's, in case the disk is shared after all

    def unpack(self, root: Path) -> Week:
        week = msgspec.structs.replace(self.week, root=str(root))
        for folder in week.folders:
            folder.mkdir(parents=True)
        write_files(root, self.files)
        return week

    def differences(self) -> list[str]:
        """Between this machine and the sender. A dependency of one system alone is passed over."""
        return [
            f"{name} {version} (here: {self.versions[name]})"
            for name, version in sorted(_versions(self.week).items())
            if self.versions.get(name, version) != version
        ]


def pack(week: Week, secrets: Iterable[Path]) -> bytes:
    locate(week.libraries)  # one that is missing here would have no version to hold workers to
    files = {
        path.relative_to(week.root).as_posix(): path.read_bytes()
        for folder in week.folders
        for path in files_in(folder)
    }
    paths = list(map(str, secret_paths(week, secrets)))
    return msgspec.msgpack.encode(WeekBundle(week, files, _versions(week), paths))


def _versions(week: Week) -> dict[str, str]:
    """Of what could change a score. The rest of what is installed may differ."""
    used = with_dependencies(["numpy", "pytest", "msgspec", *week.libraries])
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"Python": python, **{canonicalize_name(each.name): each.version for each in used}}
