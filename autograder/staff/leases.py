"""Who has which answer open, so that no two markers are given the same one."""

import threading
import time
from collections.abc import Iterable

#: An open page renews its lease well within this.
LEASE_SECONDS = 180.0


class Leases:
    """For one question. They are not stored, since losing them can at worst cause a clash."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[str, float]] = {}  # by marker: what, and until when
        self._lock = threading.RLock()

    def holders(self) -> dict[str, str]:
        with self._lock:
            live = self._held.items()
            return {what: who for who, (what, until) in live if until > time.monotonic()}

    def take(self, marker: str, wanted: Iterable[str]) -> str | None:
        """The first that nobody else holds. The marker gives up what they held before."""
        with self._lock:
            self._held.pop(marker, None)
            taken = self.holders()
            if free := next((what for what in wanted if what not in taken), None):
                self._held[marker] = free, time.monotonic() + LEASE_SECONDS
            return free
