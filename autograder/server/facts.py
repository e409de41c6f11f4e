"""Single values that the server keeps in the gradebook, so that one file is the whole backup."""

from typing import TypeVar

from msgspec import json

from autograder.gradebook.store import Gradebook

T = TypeVar("T")


def recall(book: Gradebook, name: str, shape: type[T]) -> T | None:
    row = book.db.execute("SELECT record FROM facts WHERE name = ?", (name,)).fetchone()
    return json.decode(row[0], type=shape) if row else None


def remember(book: Gradebook, name: str, value: object) -> None:
    book.db.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.encode(value).decode()))
