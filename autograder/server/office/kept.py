"""What takes a pass over the whole class. A page shows the last answer while the next is made."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar, cast

from autograder.server.site import Site

T = TypeVar("T")

SMALL_CLASS = 50  # for so few, a page waits


class Kept(Generic[T]):
    def __init__(self, site: Site, turn: threading.Lock) -> None:
        self.value: T | None = None
        self.updating = False
        self._site, self._turn, self._lock = site, turn, threading.Lock()
        self._stamp: object = None
        self._made = self._rested = 0.0
        self._error: Exception | None = None

    def refresh(self, stamp: object, work: Callable[[], T], max_age: float) -> None:
        """It is worked out again if `stamp` has changed, or after `max_age` seconds."""
        with self._lock:
            if error := self._error:
                self._error = None
                raise error
            if self.updating or (stamp == self._stamp and time.monotonic() < self._made + max_age):
                return
            with self._site.service.reading() as book:
                (size,) = book.db.execute("SELECT count(*) FROM people").fetchone()
            if size <= SMALL_CLASS:
                self._make(stamp, work)
            else:
                self.updating = True
                threading.Thread(target=self._behind, args=(stamp, work), daemon=True).start()

    def _make(self, stamp: object, work: Callable[[], T]) -> None:
        started = time.thread_time()
        self.value, self._stamp, self._made = work(), stamp, time.monotonic()
        self._rested = self._made + 2 * (time.thread_time() - started)  # so students come first

    def _behind(self, stamp: object, work: Callable[[], T]) -> None:
        try:
            time.sleep(max(0.0, self._rested - time.monotonic()))
            with self._turn:
                self._make(stamp, work)
        except Exception as error:
            self._error = error
        finally:
            self.updating = False


def kept(
    site: Site, kind: str, week: str, stamp: object, work: Callable[[], T], max_age: float
) -> Kept[T]:
    """Those of one `kind` take turns."""
    turn = cast(threading.Lock, site.cache.setdefault(("turn", kind), threading.Lock()))
    one = cast(Kept[T], site.cache.setdefault((kind, week), Kept(site, turn)))
    one.refresh(stamp, work, max_age)
    return one
