"""The files in one of the staff's folders. Students' uploads are read by `intake`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__pycache__"))


def files_below(folder: Path, wanted: Callable[[str], bool] = _is_visible) -> Iterator[Path]:
    """In no order, and through links too. `wanted` is asked of each folder's and file's name."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = filter(wanted, folders)
        yield from (Path(parent, name) for name in names if wanted(name))
