"""What the server knows of each upload besides its attempt: above all, its practice result.

An upload with no `version` has not been run, so those rows are the queue.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct, json

from autograder.gradebook.store import Gradebook
from autograder.records import Metric, Scorecard


class Practice(Struct, omit_defaults=True):
    """Enough of a practice result for a list or a board. No score means a grader's fault."""

    score: float | None
    max_score: float
    metrics: list[Metric] = []


class StoredUpload(NamedTuple):
    id: str
    week: str
    work: str
    owner: str  # from `owner_of`
    size: int
    shown_at: datetime | None = None  # when its scorecard was granted, if it was
    free: bool = False  # its scorecard is not counted against the day's
    version: str | None = None  # of the suite that gave its practice result
    practice: Practice | None = None


_PRACTICE = json.Decoder(Practice)


def owner_of(student: str, group: str) -> str:
    return f"group {group}" if group else f"student {student}"


def save(book: Gradebook, upload: StoredUpload) -> None:
    shown_at = upload.shown_at and upload.shown_at.isoformat()
    practice = upload.practice and json.encode(upload.practice).decode()
    book.db.execute(
        "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
        "(shown_at, free, version, practice) = "
        "(excluded.shown_at, excluded.free, excluded.version, excluded.practice)",
        upload._replace(shown_at=shown_at, practice=practice),  # type: ignore[arg-type]
    )


def record(book: Gradebook, upload: str, version: str, card: Scorecard, blank: bool) -> None:
    """A scorecard costs nothing if it has a grader's fault in it, or no answers."""
    metrics = [metric for exercise in card.exercises for metric in exercise.metrics]
    practice = json.encode(Practice(card.score, card.max_score, metrics)).decode()
    book.db.execute(
        "UPDATE uploads SET version = ?, practice = ?, free = free OR ? WHERE id = ?",
        (version, practice, blank or card.score is None, upload),
    )


def among(book: Gradebook, ids: Sequence[str]) -> dict[str, StoredUpload]:
    found = _select(book, f"id IN ({', '.join('?' * len(ids))})", *ids) if ids else []
    return {upload.id: upload for upload in found}


def waiting(book: Gradebook) -> list[StoredUpload]:
    return _select(book, "version IS NULL")


def faulty(book: Gradebook, week: str, version: str) -> list[StoredUpload]:
    """Those that met a grader's fault under another version, which may have been mended."""
    where = "free AND week = ? AND version != ? AND json_extract(practice, '$.score') IS NULL"
    return _select(book, where, week, version)


def last_measured(book: Gradebook, week: str) -> dict[str, list[Metric]]:
    """By owner, from the latest scorecard with any metric that they were granted."""
    rows = book.db.execute(
        "SELECT owner, practice, max(rowid) FROM uploads WHERE week = ? AND shown_at IS NOT NULL "
        "AND instr(practice, 'metrics') GROUP BY owner",
        (week,),
    )
    return {owner: _PRACTICE.decode(practice).metrics for owner, practice, _ in rows}


def has_metrics(book: Gradebook, week: str) -> bool:
    query = "SELECT 1 FROM uploads WHERE week = ? AND instr(practice, 'metrics')"
    return bool(book.db.execute(query, (week,)).fetchone())


def _select(book: Gradebook, where: str, *values: str) -> list[StoredUpload]:
    rows = book.db.execute(f"SELECT * FROM uploads WHERE {where} ORDER BY rowid", values)
    return [
        upload._replace(
            shown_at=row[5] and datetime.fromisoformat(row[5]),
            practice=row[8] and _PRACTICE.decode(row[8]),
        )
        for row in rows
        for upload in [StoredUpload(*row)]
    ]
