"""A student, and the names that different systems have for them."""

from msgspec import Struct


class Person(Struct, frozen=True):
    """`ids` maps a kind of id to its text.

    The kinds: `canvas`, `sis` (the institution's number), `login`, `email`, `github`, `id` (an id
    of no stated kind), `moodle` (a participant number) and `brightspace`.
    """

    id: str
    name: str = ""
    ids: dict[str, str] = {}
    group: str = ""


class Roster(Struct, frozen=True):
    people: list[Person]
