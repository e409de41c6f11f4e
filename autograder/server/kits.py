"""Each week's kit and handout. They are built ahead of time, and only for a week that verifies."""

import hashlib
import logging
import pickle
import shutil
import subprocess
import threading
from pathlib import Path

import msgspec

from autograder.course import Course, Week
from autograder.files import write_atomically
from autograder.sandbox.launch import python_command
from autograder.server.kit_builder import OUTLINE, PROBLEM, KitOrder
from autograder.workers.version import content_digest, files_in, framework_version

log = logging.getLogger(__name__)

_FINGERPRINT = "fingerprint"


class Kits:
    """`state/kits/WEEK/good` is the last build that passed, and `failed` a later one that did not.

    The folder can be deleted at any time: it is built again.
    """

    def __init__(self, course: Course) -> None:
        self._root = course.state / "kits"
        self._framework = framework_version()
        self._building: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def file(self, week: Week, name: str) -> Path | None:
        path = self._root / week.name / "good" / name
        return path if path.is_file() else None

    def outline(self, week: Week) -> dict[str, float] | None:
        path = self.file(week, OUTLINE)
        return msgspec.json.decode(path.read_bytes(), type=dict[str, float]) if path else None

    def problem(self, week: Week) -> str:
        """Why the week, as it is now, does not pass."""
        return _text(self._root / week.name / "failed" / PROBLEM)

    def retry(self, week: Week) -> None:
        shutil.rmtree(self._root / week.name / "failed", ignore_errors=True)

    def refresh(self, course: Course, week: Week) -> bool:
        """Build it if anything has changed, which may take a minute. Returns whether it did."""
        home, fingerprint = self._root / week.name, self._fingerprint(course, week)
        if _text(home / "good" / _FINGERPRINT) == fingerprint:
            self.retry(week)  # a bad edit may have been taken back
            return False
        if _text(home / "failed" / _FINGERPRINT) == fingerprint:
            return False
        new = home / "new"
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir(parents=True)
        self._build(course, week, new)
        write_atomically(new / _FINGERPRINT, fingerprint)
        self.retry(week)
        if (new / PROBLEM).exists():
            new.rename(home / "failed")
            log.warning("%s", self.problem(week))
            return True
        (home / "good").mkdir(exist_ok=True)
        for path in sorted(new.iterdir(), key=lambda path: path.name == _FINGERPRINT):
            path.replace(home / "good" / path.name)  # a student may be downloading the old one
        log.info("%s passes `verify`, and its kit is ready.", week.name)
        return True

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._building:
                self._building.kill()

    def _build(self, course: Course, week: Week, out: Path) -> None:
        """Raises ChildProcessError if there is no verdict, so that it is tried again."""
        with self._lock:
            if self._closed:
                raise ChildProcessError("the server is stopping")
            command = python_command("autograder.server.kit_builder", "main")
            self._building = process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
        complaints = process.communicate(pickle.dumps(KitOrder(course, week.name, str(out))))[1]
        last = complaints.decode(errors="replace").strip().rpartition("\n")[2]
        if process.returncode < 0 or last.startswith("OSError"):
            raise ChildProcessError(f"building {week.name} was cut short. {last}")
        if process.returncode:
            write_atomically(out / PROBLEM, f"{week.name} could not be built. {last}")

    def _fingerprint(self, course: Course, week: Week) -> str:
        """The same wherever the course's folder is moved to."""
        folders = *week.folders, course.root / "student_template"
        digest = hashlib.sha256(self._framework.encode())
        for path in (path for folder in folders for path in files_in(folder)):
            digest.update(path.relative_to(course.root).as_posix().encode())
            digest.update(content_digest(path))
        settings = course.settings
        facts = settings.title, settings.seed, settings.server.url, settings.drop_folder
        digest.update(msgspec.json.encode([facts, msgspec.structs.replace(week, root="")]))
        return digest.hexdigest()


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8")
    except FileNotFoundError:
        return ""
