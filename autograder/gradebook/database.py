"""The SQLite file: its schema, its privacy and its locks."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from autograder.errors import GraderError, InputError
from autograder.files import write_atomically

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"AGrd", "big")
_BUSY_SECONDS = 120

# `record` columns hold JSON. `works.files` is a MessagePack map from path to bytes.
_SCHEMA = """
CREATE TABLE works (hash TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, week TEXT NOT NULL, record TEXT NOT NULL,
    roster TEXT, undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE attempts (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
    week TEXT NOT NULL, student TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX attempts_by_student ON attempts (week, student);
CREATE TABLE suites (week TEXT NOT NULL, version TEXT NOT NULL, record TEXT NOT NULL,
    UNIQUE (week, version));
CREATE TABLE results (week TEXT NOT NULL, version TEXT NOT NULL, work TEXT NOT NULL,
    final INTEGER NOT NULL, record TEXT NOT NULL, UNIQUE (week, version, work));
CREATE TABLE decisions (id INTEGER PRIMARY KEY, week TEXT NOT NULL, student TEXT NOT NULL,
    record TEXT NOT NULL);
CREATE TABLE publications (week TEXT PRIMARY KEY, record TEXT NOT NULL)
"""


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the gradebook, or start one. SQLite's own errors leave as ours."""
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as db:
            with locked(path, "setup"):  # SQLite does not wait its turn to change the journal mode
                _prepare(db, path)
            yield db
    except sqlite3.OperationalError as error:
        raise GraderError(f"Cannot use the gradebook {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise InputError(
            f"{path} is damaged ({error}). Restore it from a backup, or move it away to start anew."
        ) from None


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (application,) = db.execute("PRAGMA application_id").fetchone()
    empty = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if not empty and application != _APPLICATION_ID:
        raise InputError(f"{path} is not a gradebook. Move it away.")
    if version > SCHEMA_VERSION:
        raise InputError(f"{path} was written by a newer autograder. Upgrade this one.")
    # With these two, a commit survives a killed process and does not wait for the disk.
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    if empty:
        with transaction(db):
            for statement in _SCHEMA.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def locked(path: Path, name: str, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """A lock between processes that dies with its holder, on any system that SQLite runs on."""
    file = f"{path}.{name}.lock"
    with closing(sqlite3.connect(file, timeout=0.5, isolation_level=None)) as lock:
        waiting = False
        while True:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if "locked" not in str(error):
                    raise
                if not waiting:
                    on_wait()
                waiting = True
        yield


def make_private(folder: Path) -> None:
    """Create a folder that other users cannot open and that git does not see."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.stat().st_mode & 0o007:
        folder.chmod(0o700)
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n")
