"""Bring a gradebook of format 1 to format 2, with every score and decision as it was."""

import sqlite3
from collections.abc import Callable

from msgspec import json
from msgspec.structs import replace

from autograder.gradebook.entries import Attempt
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.register import Register

_TABLES = ("attempts", "runs", "suites", "results", "decisions", "publications")
_COPIES = """
INSERT INTO runs (id, week, record, roster, undone) SELECT * FROM old_runs;
INSERT INTO suites (week, version, in_use, record)
    SELECT week, version, rowid IN (SELECT max(rowid) FROM old_suites GROUP BY week), record
    FROM old_suites ORDER BY rowid;
INSERT INTO results (week, version, work, final, record) SELECT * FROM old_results ORDER BY rowid;
INSERT INTO decisions (id, week, student, entered_as, record)
    SELECT id, week, student, student, record FROM old_decisions;
INSERT INTO publications SELECT * FROM old_publications
"""


def from_format_1(db: sqlite3.Connection, create_tables: Callable[[], None]) -> None:
    """Call it inside one transaction, so that a kill leaves format 1 whole."""
    db.execute("DROP INDEX attempts_by_student")
    for table in _TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables()
    for statement in _COPIES.split(";"):
        db.execute(statement)
    rows = db.execute(
        "SELECT old_attempts.*, undone FROM old_attempts JOIN old_runs ON old_runs.id = run"
    )
    for *row, student, record, undone in rows:
        attempt = json.decode(record, type=Attempt)
        db.execute(
            "INSERT INTO attempts (id, run, week, student, entered_as, work, team, removal, "
            "undone, record) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(*row, student, student, attempt.work, attempt.group),
                *(attempt.action == "removed", undone, record),
            ),
        )
    for table in _TABLES:
        db.execute(f"DROP TABLE old_{table}")
    _end_replaced_times(db)
    Register(db).relearn()


def _end_replaced_times(db: sqlite3.Connection) -> None:
    """Format 1 kept one time for a student's week, and format 2 keeps one for each attempt."""
    last: dict[tuple[str, str], tuple[int, Decision]] = {}
    for number, record in db.execute("SELECT id, record FROM decisions ORDER BY id").fetchall():
        made = json.decode(record, type=Decision)
        if made.kind != "time":
            continue
        at, earlier = last.get((made.week, made.student), (number, made))
        if earlier.work != made.work:
            ended = json.encode(replace(earlier, work="")).decode()
            db.execute("UPDATE decisions SET record = ? WHERE id = ?", (ended, at))
        last[made.week, made.student] = number, made
