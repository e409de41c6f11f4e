"""The uploads that wait for a practice result, and whose turn it is."""

import threading
import time

from autograder.server.lanes import Duty
from autograder.server.uploads import StoredUpload


class WaitingLine:
    """First come, first served, but no student or group has two jobs running.

    An upload with no scorecard to show, or too slow for a quick lane, waits for a slow one.
    """

    def __init__(self) -> None:
        self._waiting: dict[Duty, dict[str, StoredUpload]] = {"quick": {}, "slow": {}}
        self._running: dict[str, StoredUpload] = {}  # by owner
        self._stopped_weeks: set[str] = set()
        self._last_busy = 0.0
        self._closed = False
        self._changed = threading.Condition()

    def __len__(self) -> int:
        with self._changed:
            return len(self._running) + sum(map(len, self._waiting.values()))

    def join(self, upload: StoredUpload) -> None:
        with self._changed:
            if self.place(upload.id) is None:
                self._waiting["quick" if upload.shown_at else "slow"][upload.id] = upload
                self._changed.notify_all()

    def take(self, duty: Duty) -> StoredUpload | None:
        """Waits for a job. None once the line is closed."""
        with self._changed:
            while not self._closed:
                ready = [
                    upload
                    for upload in self._waiting[duty].values()
                    if upload.owner not in self._running and upload.week not in self._stopped_weeks
                ]
                if ready:
                    upload = min(ready, key=lambda upload: not upload.shown_at)
                    self._running[upload.owner] = self._waiting[duty].pop(upload.id)
                    return upload
                self._changed.wait()
        return None

    def finish(self, upload: StoredUpload, again: Duty | None = None) -> None:
        with self._changed:
            del self._running[upload.owner]
            if again:
                self._waiting[again][upload.id] = upload
            if upload.shown_at:
                self._last_busy = time.monotonic()
            self._changed.notify_all()

    def place(self, upload: str) -> int | None:
        """0 while it runs, 1 if it is next, and None if it is not in the line."""
        with self._changed:
            for waiting in self._waiting.values():
                if upload in waiting:
                    return list(waiting).index(upload) + 1
            return 0 if any(one.id == upload for one in self._running.values()) else None

    def wait_for(self, upload: str, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self.place(upload) is None, seconds)

    def is_quiet(self, seconds: float) -> bool:
        """Whether nobody has waited for a scorecard for so long."""
        with self._changed:
            jobs = (job for one in (self._running, *self._waiting.values()) for job in one.values())
            busy = any(job.shown_at and job.week not in self._stopped_weeks for job in jobs)
            return not busy and time.monotonic() - self._last_busy >= seconds

    def stop_week(self, week: str, stopped: bool) -> None:
        """Its uploads keep their places."""
        with self._changed:
            (self._stopped_weeks.add if stopped else self._stopped_weeks.discard)(week)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
