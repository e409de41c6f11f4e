"""Regrade requests: a student asks about one exercise, once, and staff answer."""

from datetime import datetime

from msgspec import Struct, json
from msgspec.structs import replace

from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.store import Gradebook


class StaffReply(Struct, frozen=True, omit_defaults=True):
    text: str  # empty if this takes the last reply back
    author: str
    at: datetime
    made: list[Decision] = []  # the overrides that came with it
    displaced: list[Decision] = []  # and those that they took the place of


class RegradeRequest(Struct, frozen=True, omit_defaults=True):
    week: str
    student: str
    exercise: str
    text: str
    at: datetime
    score: float | None  # of the exercise, when they asked
    replies: list[StaffReply] = []
    id: int = 0

    @property
    def reply(self) -> StaffReply | None:
        return self.replies[-1] if self.replies and self.replies[-1].text else None


def save(book: Gradebook, request: RegradeRequest) -> None:
    """One with a new reply waits to be mailed."""
    answered, record = bool(request.reply), json.encode(request).decode()
    book.db.execute(
        "REPLACE INTO requests VALUES (?, ?, ?, ?, ?, ?)",
        (request.id or None, request.week, request.student, answered, answered, record),
    )


def delete(book: Gradebook, request: RegradeRequest) -> None:
    book.db.execute("DELETE FROM requests WHERE id = ?", (request.id,))


def numbered(book: Gradebook, number: int) -> RegradeRequest | None:
    return next(iter(_select(book, "id = ?", min(number, 1 << 62))), None)


def of_student(book: Gradebook, week: str, student: str) -> list[RegradeRequest]:
    """With those that they made under a record that has since become part of theirs."""
    keys = "SELECT key FROM people WHERE enrolled = 0 AND merged_into = ? UNION SELECT ?"
    return _select(book, f"week = ? AND student IN ({keys})", week, student, student)


def waiting(book: Gradebook, most: int) -> list[RegradeRequest]:
    return _select(book, "NOT answered", most=most)


def answered(book: Gradebook, most: int) -> list[RegradeRequest]:
    return _select(book, "answered", order="id DESC", most=most)


def waiting_counts(book: Gradebook) -> dict[str, int]:
    """By week."""
    return dict(
        book.db.execute("SELECT week, count(*) FROM requests WHERE NOT answered GROUP BY 1")
    )


def unmailed(book: Gradebook) -> list[RegradeRequest]:
    return _select(book, "to_mail")


def note_mailed(book: Gradebook, request: RegradeRequest) -> None:
    book.db.execute("UPDATE requests SET to_mail = 0 WHERE id = ?", (request.id,))


def _select(
    book: Gradebook, where: str, *values: object, order: str = "id", most: int = -1
) -> list[RegradeRequest]:
    query = f"SELECT id, student, record FROM requests WHERE {where} ORDER BY {order} LIMIT {most}"
    return [
        replace(json.decode(record, type=RegradeRequest), id=number, student=book.key(student))
        for number, student, record in book.db.execute(query, values).fetchall()
    ]
