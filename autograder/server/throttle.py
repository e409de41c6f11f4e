"""Count what each address does in a minute."""

import threading
import time
from collections import Counter

_MOST_ADDRESSES = 100_000


class Throttle:
    def __init__(self, per_minute: int) -> None:
        self._limit = per_minute
        self._counts: Counter[str] = Counter()
        self._since = 0.0
        self._lock = threading.Lock()

    def allows(self, address: str) -> bool:
        with self._lock:
            if time.monotonic() - self._since > 60 or len(self._counts) > _MOST_ADDRESSES:
                self._counts, self._since = Counter(), time.monotonic()
            self._counts[address] += 1
            return self._counts[address] <= self._limit
