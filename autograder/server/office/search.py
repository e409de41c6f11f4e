"""Find students by any part of any name or id that they have had."""

import unicodedata
from typing import NamedTuple, cast

from autograder.formats.people import Person
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import known_people
from autograder.server.site import Site


class _Entry(NamedTuple):
    person: Person
    ids: set[str]
    text: str


def search(site: Site, book: Gradebook, wanted: str) -> list[Person]:
    """Whoever has just that id, or else all who have each of its words."""
    stamp = book.last_run()
    known, entries = cast(tuple[object, list[_Entry]], site.cache.get("search", (None, [])))
    if known != stamp:
        people = sorted(known_people(book).values(), key=lambda p: _plain(p.name or p.id))
        entries = list(map(_entry, people))
        site.cache["search"] = stamp, entries
    text = _plain(wanted[:200]).strip()
    words = [word.strip("(),<>") for word in text.split()]
    exact = [entry.person for entry in entries if text in entry.ids]
    return exact or [e.person for e in entries if all(word in e.text for word in words)]


def _entry(person: Person) -> _Entry:
    guises = (person, *person.former)
    ids = {_plain(value) for one in guises for value in (one.id, *one.ids.values()) if value}
    rest = " ".join([person.group, person.section, *(one.name for one in guises)])
    return _Entry(person, ids, " ".join([*ids, _plain(rest)]))


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
