"""`course.yaml` as it is now, or as it last was without a mistake."""

import logging
import threading
import time
from contextlib import suppress

from autograder.course import COURSE_FILE, Course, load_course
from autograder.errors import InputError

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5  # a missing folder is put right without an edit to the file


class LiveCourse:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.problem = ""
        self._seen: object = None
        self._tried = 0.0
        self._lock = threading.Lock()

    def refresh(self) -> Course:
        mark = None
        with suppress(OSError):
            status = (self.course.root / COURSE_FILE).stat()
            mark = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        with self._lock:
            again = self.problem and time.monotonic() - self._tried > _RETRY_SECONDS
            if mark != self._seen or again:
                self._seen, self._tried = mark, time.monotonic()
                self._load()
            return self.course

    def _load(self) -> None:
        try:
            self.course, self.problem = load_course(self.course.root), ""
        except InputError as error:
            problem = f"The last good settings are still in use. {error}"
            if problem != self.problem:
                log.warning("%s", problem)
            self.problem = problem
