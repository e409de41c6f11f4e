"""Who is in the class, and which of them a TA means."""

import difflib
import unicodedata
from collections.abc import Sequence

from autograder.course import Course, Week
from autograder.errors import InputError
from autograder.formats.people import Person, Roster
from autograder.gradebook.attempts import standing_attempts
from autograder.gradebook.store import Gradebook
from autograder.text import listed


def known_people(
    book: Gradebook, course: Course, week: Week | None = None, roster: Roster | None = None
) -> dict[str, Person]:
    """Everyone on the roster or with a submission, under every id that we have met.

    Groups and Moodle's participant numbers change with the assignment, so `week` has the last word.
    `roster` is the gradebook's own, if the caller has read it already.
    """
    roster = roster or book.roster()
    people = {person.id: person for person in roster.people} if roster else {}
    for other in sorted(course.weeks, key=lambda other: other == week):
        for attempt in standing_attempts(book, other.id):
            new = attempt.person
            old = people.get(new.id) or Person(new.id)
            group = attempt.group if other == week and attempt.group else old.group
            people[new.id] = old.updated(old.name or new.name, old.ids | new.ids, group)
    return people


def find_students(people: dict[str, Person], wanted: str) -> list[Person]:
    """The student with this id, other id or name, or else the members of the group of this name."""
    if wanted in people:
        return [people[wanted]]
    key = _folded(wanted)
    found = [p for p in people.values() if key in map(_folded, (p.id, p.name, *p.ids.values()))]
    members = [person for person in people.values() if _folded(person.group) == key]
    if key and len(found) > 1:
        ids = listed([person.id for person in found[:10]], "or")
        raise InputError(f"{wanted!r} could be {ids}. Use one of these ids.")
    if key and (found or members):
        return found or members
    near: Sequence[str] = difflib.get_close_matches(wanted, people, n=3)
    fix = f"Did you mean {listed(near, 'or')}?" if near else "scores.csv lists the ids."
    raise InputError(f"The gradebook has no student {wanted!r}. {fix}")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
