"""Write each file whole or not at all."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path


def write_atomically(path: Path, content: bytes | str) -> None:
    """An interrupted write leaves the old file, never half of the new one."""
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o666  # private stays private
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)  # the one that the user knows
        raise


def write_files(folder: Path, files: Mapping[str, bytes | str]) -> None:
    """By their paths from `folder`. Any folder that is missing is made."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
