"""Write files whole or not at all, walk the staff's folders, and make zips that repeat."""

import contextlib
import io
import os
import sys
import threading
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from autograder.records import Files


def write_atomically(path: Path, content: bytes | str) -> None:
    """An interrupted write leaves the old file, never half of the new one."""
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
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


def cache_folder() -> Path | None:
    """For what is slow to make, and no loss. None if this user has nowhere to keep it."""
    try:
        folder = Path.home() / ".cache" / "ml-course-autograder"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__pycache__"))


def files_below(folder: Path, wanted: Callable[[str], bool] = _is_visible) -> Iterator[Path]:
    """In no order, and through links too. `wanted` is asked of each folder's and file's name."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = filter(wanted, folders)
        yield from (Path(parent, name) for name in names if wanted(name))


@contextlib.contextmanager
def inside(folder: Path) -> Iterator[None]:
    """As if Python had been started there: its modules can be imported, too."""
    before = os.getcwd()
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        os.chdir(before)


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            add_member(archive, path, content)
    return buffer.getvalue()


def add_member(archive: zipfile.ZipFile, path: str, content: bytes) -> None:
    """With a fixed date and mode."""
    member = zipfile.ZipInfo(path)
    member.create_system = 3
    member.external_attr = 0o100644 << 16
    archive.writestr(member, content, zipfile.ZIP_DEFLATED)
