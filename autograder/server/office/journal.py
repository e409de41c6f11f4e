"""Who did those things that leave no record of their own, such as an undo or a change of staff."""

from datetime import datetime

from msgspec import Struct

from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.server.facts import recall, remember


class Deed(Struct, frozen=True):
    at: datetime
    author: str
    text: str


def deeds(book: Gradebook, week: str) -> list[Deed]:
    """The newest first. Those about the whole course have no `week`."""
    return recall(book, f"journal {week}", list[Deed]) or []


def note(book: Gradebook, week: str, author: str, text: str) -> None:
    remember(book, f"journal {week}", [Deed(now(), author, text), *deeds(book, week)])
