"""Open a course's gradebook, for one command or for many threads."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from autograder.course import Course
from autograder.errors import InputError
from autograder.gradebook.database import connect, make_private, plain_errors
from autograder.gradebook.late_attempts import reviewed
from autograder.gradebook.migration import earlier_material
from autograder.gradebook.store import Gradebook


class Connections:
    """To the course's own gradebook, or the one at `path`. They stay open until `close`."""

    def __init__(self, course: Course, path: Path | None = None, create: bool = False) -> None:
        self.course = course
        self.path = path or course.state / "gradebook.sqlite"
        if not create and not self.path.exists():
            raise InputError(
                f"{course.root} has no gradebook yet. Start one with `autograder grade WEEK "
                "SOURCE` or `autograder gradebook roster FILE`."
            )
        if path is None:
            make_private(course.state)
        with plain_errors(self.path):
            self._idle = [connect(self.path, earlier_material(course, self.path))]
        self._thread = threading.local()

    @contextmanager
    def borrow(self) -> Iterator[Gradebook]:
        """A thread that has one already gets the same, and so stays in its transaction."""
        if held := getattr(self._thread, "book", None):
            yield held
            return
        with plain_errors(self.path):
            try:
                db = self._idle.pop()
            except IndexError:
                db = connect(self.path)
            self._thread.book = Gradebook(db, self.path, partial(reviewed, self.course))
            try:
                yield self._thread.book
            finally:
                self._thread.book = None
                self._idle.append(db)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


@contextmanager
def open_gradebook(
    course: Course, path: Path | None = None, *, create: bool = False
) -> Iterator[Gradebook]:
    with closing(Connections(course, path, create)) as connections, connections.borrow() as book:
        yield book
