"""What is stored about a written question: edits to its rubric, and who has its sheets."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct, json

from autograder.gradebook.policy.rubrics import Rubric, RubricEdit
from autograder.gradebook.store import Gradebook


class SheetsGiven(Struct, frozen=True, tag="sheets"):
    """The marker of each answer that went out, by its key. It replaces the entry before it."""

    author: str
    at: datetime
    markers: dict[str, str]


_EDIT, _SHEETS = json.Decoder(RubricEdit), json.Decoder(SheetsGiven)


def log(book: Gradebook, week: str, question: str, entry: RubricEdit | SheetsGiven) -> None:
    book.db.execute(
        "INSERT INTO marking (week, question, kind, record) VALUES (?, ?, ?, ?)",
        (week, question, entry.__struct_config__.tag, json.encode(entry).decode()),
    )


def rubrics_of(book: Gradebook, week: str) -> dict[str, Rubric]:
    """By question. One that has none gets an empty one."""
    edits = defaultdict(list)
    query = "SELECT question, record FROM marking WHERE week = ? AND kind = 'rubric' ORDER BY id"
    for question, record in book.db.execute(query, (week,)):
        edits[question].append(_EDIT.decode(record))
    return defaultdict(Rubric, {question: Rubric(own) for question, own in edits.items()})


def on_sheets(book: Gradebook, week: str, question: str) -> dict[str, str]:
    query = "SELECT record FROM marking WHERE week = ? AND question = ? AND kind = 'sheets'"
    row = book.db.execute(f"{query} ORDER BY id DESC LIMIT 1", (week, question)).fetchone()
    return _SHEETS.decode(row[0]).markers if row else {}
