"""The SQLite file: its schema, its privacy and its locks."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from autograder.errors import GraderError, InputError
from autograder.files import write_atomically
from autograder.gradebook.migration import Material, from_format_1

SCHEMA_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"AGrd", "big")
_BUSY_SECONDS = 120

# `works.files` is a MessagePack map from path to bytes. `record` columns hold JSON. `student` is
# the key of whoever has the row now, and `entered_as` the key that it had before any merge.
_WORKS = "CREATE TABLE works (hash TEXT PRIMARY KEY, files BLOB NOT NULL)"
_SCHEMA = """
CREATE TABLE people (key TEXT PRIMARY KEY, enrolled INTEGER NOT NULL, team TEXT NOT NULL,
    merged_into TEXT, record TEXT NOT NULL);
CREATE INDEX people_by_enrolment ON people (enrolled, key);
CREATE INDEX people_by_team ON people (team, key) WHERE team != '';
CREATE TABLE runs (id INTEGER PRIMARY KEY, week TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0,
    record TEXT NOT NULL, roster TEXT, seen TEXT);
CREATE INDEX runs_by_week ON runs (week);
CREATE TABLE worksheets (run INTEGER PRIMARY KEY REFERENCES runs, record TEXT NOT NULL);
CREATE TABLE attempts (id INTEGER PRIMARY KEY, run INTEGER REFERENCES runs, upload TEXT,
    week TEXT NOT NULL, student TEXT NOT NULL, entered_as TEXT NOT NULL, work TEXT NOT NULL,
    team TEXT NOT NULL, removal INTEGER NOT NULL, undone INTEGER NOT NULL DEFAULT 0,
    record TEXT NOT NULL);
CREATE INDEX attempts_by_week ON attempts (week, student);
CREATE INDEX attempts_by_student ON attempts (student);
CREATE INDEX attempts_by_run ON attempts (run);
CREATE INDEX attempts_by_upload ON attempts (upload) WHERE upload IS NOT NULL;
CREATE INDEX attempts_by_team ON attempts (week, team) WHERE team != '';
CREATE INDEX removals ON attempts (student) WHERE removal;
CREATE TABLE suites (week TEXT NOT NULL, version TEXT NOT NULL, in_use INTEGER NOT NULL DEFAULT 0,
    record TEXT NOT NULL, UNIQUE (week, version));
CREATE TABLE results (week TEXT NOT NULL, version TEXT NOT NULL, work TEXT NOT NULL,
    final INTEGER NOT NULL, blank INTEGER NOT NULL DEFAULT 0, record TEXT NOT NULL,
    UNIQUE (week, version, work));
CREATE INDEX blank_results ON results (week, work) WHERE blank;
CREATE TABLE decisions (id INTEGER PRIMARY KEY, run INTEGER REFERENCES runs, week TEXT NOT NULL,
    student TEXT NOT NULL, entered_as TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0,
    record TEXT NOT NULL);
CREATE INDEX decisions_by_week ON decisions (week, student);
CREATE TABLE publications (week TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE lessons (id INTEGER PRIMARY KEY, week TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE marking (id INTEGER PRIMARY KEY, week TEXT NOT NULL, question TEXT NOT NULL,
    kind TEXT NOT NULL, record TEXT NOT NULL);
-- The course server's tables. Each is read and written by its namesake in server/.
CREATE TABLE accounts (id INTEGER PRIMARY KEY, staff INTEGER NOT NULL, name TEXT NOT NULL,
    role TEXT NOT NULL, stamp TEXT NOT NULL, token_hash TEXT UNIQUE, UNIQUE (staff, name));
CREATE TABLE uploads (id TEXT PRIMARY KEY, week TEXT NOT NULL, work TEXT NOT NULL,
    owner TEXT NOT NULL, size INTEGER NOT NULL, shown_at TEXT, free INTEGER NOT NULL,
    version TEXT, practice TEXT);
CREATE INDEX waiting_uploads ON uploads (week) WHERE version IS NULL;
CREATE INDEX free_uploads ON uploads (week) WHERE free;
CREATE INDEX measured_uploads ON uploads (week) WHERE instr(practice, 'metrics');
CREATE TABLE releases (id INTEGER PRIMARY KEY, week TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE requests (id INTEGER PRIMARY KEY AUTOINCREMENT, week TEXT NOT NULL,
    student TEXT NOT NULL, answered INTEGER NOT NULL, to_mail INTEGER NOT NULL,
    record TEXT NOT NULL);
CREATE INDEX requests_by_student ON requests (week, student);
CREATE TABLE lti_members (id TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE lti_scores (member TEXT NOT NULL, lineitem TEXT NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (member, lineitem));
CREATE TABLE lti_nonces (nonce TEXT PRIMARY KEY, at REAL NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, record TEXT NOT NULL)
"""


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """SQLite's own errors leave as ours."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise GraderError(f"Cannot use the gradebook {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise InputError(
            f"{path} is damaged ({error}). Restore it from a backup, or move it away to start anew."
        ) from None


def connect(path: Path, material: Material = lambda week, out: "") -> sqlite3.Connection:
    """Open the gradebook, or start one. Any thread may use the connection, one at a time."""
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        with locked(path, "setup"):  # SQLite does not wait its turn to change the journal mode
            _prepare(db, path, material)
    except BaseException:
        db.close()
        raise
    return db


def _prepare(db: sqlite3.Connection, path: Path, material: Material) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (application,) = db.execute("PRAGMA application_id").fetchone()
    empty = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if not empty and application != _APPLICATION_ID:
        raise InputError(f"{path} is not a gradebook. Move it away.")
    if version > SCHEMA_VERSION:
        raise InputError(f"{path} was written by a newer autograder. Upgrade this one.")
    # With these two, a commit survives a killed process and does not wait for the disk.
    # A write-ahead log needs shared memory, which a network's or a container's disk may lack.
    mode = "DELETE" if os.environ.get("AUTOGRADER_SHARED_DISK") else "WAL"
    db.execute(f"PRAGMA journal_mode = {mode}")
    db.execute("PRAGMA synchronous = NORMAL")

    def create_tables() -> None:
        for statement in _SCHEMA.split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    if empty:
        with transaction(db):
            db.execute(_WORKS)
            create_tables()
    elif version == 1:
        # A command of the earlier release may still be at work.
        with locked(path, "turn"), transaction(db, durable=True):
            from_format_1(db, create_tables, material)


@contextmanager
def transaction(db: sqlite3.Connection, durable: bool = False) -> Iterator[None]:
    """Inside another, it is part of that one. A `durable` one also survives a power cut."""
    if db.in_transaction:
        yield
        return
    if durable:
        db.execute("PRAGMA synchronous = FULL")
    try:
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield
    finally:
        if durable:
            db.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def snapshot(db: sqlite3.Connection) -> Iterator[None]:
    """Every read in the block sees the same moment. Writers do not wait for it."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN")
    with db:
        yield


@contextmanager
def locked(path: Path, name: str, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """A lock between processes that dies with its holder, on any system that SQLite runs on."""
    with closing(sqlite3.connect(f"{path}.{name}.lock", timeout=0.5, isolation_level=None)) as lock:
        if not _gets(lock, "PRAGMA journal_mode = OFF", "BEGIN EXCLUSIVE"):
            on_wait()
            while not _gets(lock, "PRAGMA journal_mode = OFF", "BEGIN EXCLUSIVE"):
                pass  # each try waits
        yield


def is_locked(path: Path, name: str) -> bool:
    with closing(sqlite3.connect(f"{path}.{name}.lock", timeout=0, isolation_level=None)) as lock:
        return not _gets(lock, "SELECT 1 FROM sqlite_master")


def _gets(lock: sqlite3.Connection, *statements: str) -> bool:
    try:
        for statement in statements:
            lock.execute(statement)
    except sqlite3.OperationalError as error:
        if "locked" not in str(error):
            raise
        return False
    return True


def make_private(folder: Path) -> None:
    """Create a folder that other users cannot open and that git does not see."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.stat().st_mode & 0o007:
        folder.chmod(0o700)
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n")
