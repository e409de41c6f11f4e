"""Bring a gradebook of format 1 to format 2, with every score and decision as it was."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from msgspec import json
from msgspec.structs import replace

from autograder.course import Course
from autograder.gradebook.entries import Attempt, Publication, SuiteVersion
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.register import Register
from autograder.workers.version import material_files, material_version

#: From a week's id and the folder of its reports, the `material` of the tests that graded it.
Material = Callable[[str, str], str]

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


def earlier_material(course: Course, gradebook: Path) -> Material:
    """Format 1 did not record it. It is today's, unless the tests are newer than the grades.

    Call this before the gradebook is opened, which may change its date.
    """
    written = gradebook.stat().st_mtime if gradebook.exists() else 0.0

    def material(week_id: str, out: str) -> str:
        week = next((one for one in course.weeks if one.id == week_id), None)
        report = course.root / out / "report.html"
        graded = min(written, report.stat().st_mtime) if report.exists() else written
        if not week or any(path.stat().st_mtime > graded for path in material_files(week)):
            return "edited since"
        return material_version(week, course.settings.seed)

    return material


def from_format_1(
    db: sqlite3.Connection, create_tables: Callable[[], None], material: Material
) -> None:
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
    _name_material(db, material)
    Register(db).relearn()


def _name_material(db: sqlite3.Connection, material: Material) -> None:
    query = (
        "SELECT week, suites.record, publications.record FROM suites "
        "LEFT JOIN publications USING (week) WHERE in_use"
    )
    for week, record, published in db.execute(query).fetchall():
        out = json.decode(published, type=Publication).out if published else f"grades/{week}"
        suite = replace(json.decode(record, type=SuiteVersion), material=material(week, out))
        update = "UPDATE suites SET record = ? WHERE week = ? AND in_use"
        db.execute(update, (json.encode(suite).decode(), week))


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
