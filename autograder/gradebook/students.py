"""Who is in the class, and which of them a TA means."""

import difflib
import unicodedata
from collections.abc import Sequence

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import PASSING, Person
from autograder.gradebook.attempts import standing, week_teams
from autograder.gradebook.store import Gradebook
from autograder.text import listed


def known_people(book: Gradebook, week: Week | None = None) -> dict[str, Person]:
    """Everyone, by key. Groups and participant numbers change, so `week` has the last word."""
    people = book.people()
    for student in book.with_removals():
        if is_spent(book, student):
            people.pop(student, None)
    for gone in book.off_roster():
        if gone.group and gone.id in people:  # they have left the class, and so their team
            people[gone.id] = gone.updated(gone.name, gone.ids, "")
    if week:
        teams = week_teams(book, week.id)
        for student, seen in book.seen_in(week.id).items():
            if person := people.get(student):
                passing = {kind: seen.ids[kind] for kind in PASSING if kind in seen.ids}
                group = teams.get(student) or person.group
                people[student] = person.updated(person.name, person.ids | passing, group)
    return people


def is_spent(book: Gradebook, student: str) -> bool:
    """A stray file's name is nobody, once its work has been given away or removed."""
    if book.is_enrolled(student):
        return False
    histories = [book.history(week, student) for week in book.weeks_of(student)]
    return bool(histories) and not any(map(standing, histories))


def find_students(people: dict[str, Person], wanted: str, or_none: bool = False) -> list[Person]:
    """The student with this id, other id or name, or else the members of the group of this name."""
    if wanted in people:
        return [people[wanted]]
    key = _folded(wanted)
    if not key:
        raise InputError("Name a student. scores.csv lists the ids.")
    found = [person for person in people.values() if _goes_by(person, key)]
    members = [person for person in people.values() if _folded(person.group) == key]
    if not found and not members:
        found = [p for p in people.values() if any(_goes_by(old, key) for old in p.former)]
    if len(found) > 1:
        ids = listed(sorted((person.id for person in found), key=str.casefold)[:10], "or")
        raise InputError(f"{wanted!r} could be {ids}. Use one of these ids.")
    if found or members or or_none:
        return found or members
    near: Sequence[str] = difflib.get_close_matches(wanted, people, n=3)
    fix = f"Did you mean {listed(near, 'or')}?" if near else "scores.csv lists the ids."
    raise InputError(f"The gradebook has no student {wanted!r}. {fix}")


def _goes_by(person: Person, key: str) -> bool:
    return key in map(_folded, (person.id, person.name, *person.ids.values()))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
