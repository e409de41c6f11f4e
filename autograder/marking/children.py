"""The children of one submission. A new one costs more than most exercises, so one is reused."""

from autograder.sandbox.connection import Connection
from autograder.sandbox.host import Host


class Children:
    """It keeps at most one, and ends it before another starts: they have the same folder."""

    def __init__(self, host: Host, unused: Connection | None) -> None:
        """`unused` is a child in which no student code has run yet."""
        #: The exercises that the newest child has been asked about.
        self.seen: set[str] = set()
        self._host = host
        self._kept = unused
        self._is_used = False
        self._is_usual = True  # or else it has more libraries loaded

    def fresh(self, uses: list[str]) -> Connection:
        is_usual = self._host.suits_any_child(uses)
        if self._is_used or not is_usual:
            self.close()
        connection, self._kept, self._is_usual = self._kept, None, is_usual
        self.seen = set()
        return connection or Connection(self._host.start(uses))

    def used(self, uses: list[str], share_of_time: float) -> Connection | None:
        """With new allowances. The child may yet refuse to load anything more."""
        kept = self._kept
        if not (kept and self._is_used and self._is_usual == self._host.suits_any_child(uses)):
            return None
        if not self._host.reuse(kept.link, uses, share_of_time):
            return None
        self._kept = None
        return Connection(kept.link)

    def keep(self, connection: Connection) -> bool:
        """One that has made a file could hold it open, and so outgrow the folder's limit."""
        if connection.stopped or connection.refused or connection.changed_files:
            return False
        self._kept, self._is_used = connection, True
        return True

    def close(self) -> None:
        if self._kept:
            self._kept.link.close()
        self._kept = None
