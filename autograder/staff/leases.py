"""Who has which answer open, so that no two markers are given the same one."""

import math
import threading
import time
from collections.abc import Iterable

#: An open page renews its lease well within this.
LEASE_SECONDS = 180.0


class Leases:
    """For one question. They are not stored, since losing them can at worst cause a clash."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[str, float]] = {}  # by marker: what, and until when
        self._marked_at: dict[str, float] = {}
        self._lock = threading.RLock()

    def marked(self, what: str) -> None:
        self._marked_at[what] = time.monotonic()

    def holders(self) -> dict[str, str]:
        with self._lock:
            live = self._held.items()
            return {what: who for who, (what, until) in live if until > time.monotonic()}

    def take(self, marker: str, wanted: Iterable[str], read_at: float = math.inf) -> str | None:
        """The first that nobody else holds. The marker gives up what they held before.

        `wanted` was true at `read_at`. Since then, someone may have marked one and let it go.
        """
        with self._lock:
            self._held.pop(marker, None)
            taken = self.holders()
            current = (what for what in wanted if self._marked_at.get(what, 0.0) <= read_at)
            if free := next((what for what in current if what not in taken), None):
                self._held[marker] = free, time.monotonic() + LEASE_SECONDS
            return free
