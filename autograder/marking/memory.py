"""Keep what the course's own code gave in the tests, so that the next worker need not run it."""

import contextlib
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from autograder.files import write_atomically

_MOST_BYTES = 32 << 20
_DIGEST_BYTES = 32


class Memory(NamedTuple):
    """It holds expected values, so it lies beside the gradebook, where no child can read.

    Losing it costs only time, so nothing that goes wrong with it is an error.
    """

    folder: Path  # named for the version of the week that was loaded
    is_current: Callable[[], bool]  # whether the week's files are still that version
    seed: str = ""

    def recall(self, key: str, kind: Any) -> Any:
        """None if it is not known."""
        with contextlib.suppress(OSError, msgspec.MsgspecError):
            stored = self._path(key).read_bytes()
            digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if digest == hashlib.sha256(content).digest():
                return msgspec.msgpack.decode(content, type=kind)
        return None

    def keep(self, key: str, value: object) -> None:
        with contextlib.suppress(OSError, TypeError, OverflowError):
            content = msgspec.msgpack.encode(value)
            if len(content) <= _MOST_BYTES and self.is_current():
                self._make_folder()
                write_atomically(self._path(key), hashlib.sha256(content).digest() + content)

    def _path(self, key: str) -> Path:
        return self.folder / hashlib.sha256(repr((self.seed, key)).encode()).hexdigest()[:32]

    def _make_folder(self) -> None:
        """In place of those for the week's other versions."""
        if not self.folder.exists():
            for folder in (self.folder.parents[1], self.folder.parent, self.folder):
                folder.mkdir(0o700, exist_ok=True)
            for other in set(self.folder.parent.iterdir()) - {self.folder}:
                shutil.rmtree(other, ignore_errors=True)
