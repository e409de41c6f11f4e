"""A student, the ids that different systems have for them, and matching one list to another."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

#: Moodle numbers its participants afresh for each assignment, and Brightspace's number is
#: undocumented. So these confirm a name, but two that differ prove nothing.
PASSING = ("moodle", "brightspace")
_ENOUGH_CANDIDATES = 20
_POSITIONS = 1 << 32
# The levels of evidence, the strongest first.
_SAME_ID, _OTHER_ID, _PASSING_ID, _MISCOPIED_ID, _NAME, _UNACCENTED_NAME, _LEVELS = range(7)
# Each level, and whether among former ids. An id that has passed to somebody else is theirs.
_SEARCHES = (
    *((level, former) for former in (False, True) for level in (_SAME_ID, _OTHER_ID)),
    *((level, former) for level in range(_PASSING_ID, _LEVELS) for former in (False, True)),
)


class Person(Struct, frozen=True, omit_defaults=True):
    """`id` is their lasting key, once in the gradebook. `ids` maps a kind of id to its text.

    The kinds: `canvas`, `sis` (the institution's number), `login`, `email`, `github`, `id` (an id
    of no stated kind), `anonymous`, `moodle` (a participant number) and `brightspace`.
    """

    id: str
    name: str = ""
    ids: dict[str, str] = {}
    group: str = ""
    section: str = ""
    former: tuple["Person", ...] = ()  # how they used to be known, which still finds them

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name not in self.id else self.id

    @property
    def bare(self) -> bool:
        """Known only by a file's name, which could be any kind of id, or a name."""
        return not self.ids and not self.name

    @property
    def anonymous(self) -> bool:
        """Known only by the number that an LMS shows while it hides the names."""
        return not self.name and bool(self.ids) and self.ids.keys() <= {"moodle", "anonymous"}

    def updated(self, name: str, ids: dict[str, str], group: str) -> "Person":
        """No copy is made if nothing is new, so a large class is in memory only once."""
        new = replace(self, name=name, ids=ids, group=group)
        return self if new == self else new

    def learning(self, other: "Person", *, prevails: bool) -> "Person":
        """With what `other` shows of the same person. What is overruled becomes `former`."""
        if (self.name, self.ids) == (other.name, other.ids) and other.former in ((), self.former):
            return self
        first, second = (other, self) if prevails else (self, other)
        passing = {kind: other.ids[kind] for kind in PASSING if kind in other.ids}
        ids = {**second.ids, **first.ids, **passing}
        new = self.updated(first.name or second.name, ids, self.group)
        overruled = _ids_conflict(first, second) or names_disagree(first, second)
        for old in (*other.former, second) if overruled else other.former:
            new = new.remembering(old)
        return new

    def remembering(self, old: "Person") -> "Person":
        old = Person(old.id, old.name, old.ids)
        return self if old in self.former else replace(self, former=(*self.former, old))


class Roster(Struct, frozen=True):
    people: list[Person]


def squashed(text: str) -> str:
    """Letters and digits alone, as in the names of Canvas's files."""
    return "".join(_words(text))


def group_key(name: str) -> tuple[str, ...]:
    """`Team 1-1` is `team1.1`, but not `Team 11`."""
    return squashed(name), *re.findall(r"\d+", name)


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Not \W, which would take the vowel signs out of Indic and Thai names.
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in folded).split()


def _name_keys(person: Person) -> set[str]:
    """The name, starting from each of its words, since systems differ on which comes first."""
    words = _words(person.id if person.bare else person.name)[:12]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _loose(value: str) -> str:
    """An id after a careless copy: another case, or a spreadsheet that dropped its zeros."""
    value = unicodedata.normalize("NFC", value).casefold()
    return value.lstrip("0") if value.isdigit() and value.strip("0") else value


def names_disagree(one: Person, other: Person) -> bool:
    if not one.name or not other.name or one.name == other.name:
        return False
    return not set(map(_unaccented, _name_keys(one))) & set(map(_unaccented, _name_keys(other)))


def _share_a_name(one: Person, other: Person) -> bool:
    return bool(set(_words(one.name)) & set(_words(other.name)))


def _outgrew(person: Person) -> bool:
    """Whether their key is an id that they no longer have."""
    had = any(person.id in old.ids.values() for old in person.former)
    return had and person.id not in person.ids.values()


def _ids_conflict(one: Person, other: Person) -> bool:
    shared = (one.ids.keys() & other.ids.keys()) - {*PASSING, "anonymous"}
    return any(_loose(one.ids[kind]) != _loose(other.ids[kind]) for kind in shared)


def _lasting_ids(person: Person) -> Iterator[tuple[str, str]]:
    if not person.ids:
        yield "id", person.id
    for kind, value in person.ids.items():
        if kind not in PASSING:
            yield kind, value
        if kind == "email":
            yield "login", value.partition("@")[0]


def clues(person: Person) -> set[str]:
    """Two records that `may_be_one` share one of these."""
    return _known_as(person) | set(_words(person.name))


def may_be_one(old: Person, new: Person) -> bool:
    """They share an id or a whole name. Or a new surname may have brought a new email and login."""
    other_ids = (old.ids.keys() & new.ids.keys()) - {*PASSING, "email", "login"}
    return bool(_known_as(old) & _known_as(new)) or (not other_ids and _share_a_name(old, new))


def _known_as(person: Person) -> set[str]:
    ids = {_loose(value) for kind, value in person.ids.items() if kind not in PASSING}
    return ids | set(map(_unaccented, _name_keys(person)))


def _slot(key: str) -> int:
    """A key's hash, with room below it for a position."""
    return hash(key) % _POSITIONS * _POSITIONS


@dataclass(frozen=True, slots=True)
class Match:
    """Positions in the directory: the one that is certain, or else those that are possible."""

    found: int | None = None
    candidates: tuple[int, ...] = ()


class Directory:
    """People to be looked up by the best evidence there is: an id, a miscopied id, then a name.

    `strict` is for a list that may be incomplete, where a near miss may well be someone new.
    """

    BY_NAME = _NAME  # `search` gives a lower level for an id

    def __init__(self, people: Sequence[Person], *, strict: bool = False) -> None:
        self.people, self.strict = people, strict
        self._indexes: dict[int, Sequence[int]] = {}
        self._any_former = any(person.former for person in people)

    def _holders(self, level: int, key: str) -> Iterator[int]:
        """The position of each person with a key of the same hash, in order."""
        if level not in self._indexes:  # most classes are matched by id alone
            entries = (
                _slot(own) | position
                for position, person in enumerate(self.people)
                for own in {
                    own for as_ in (person, *person.former) for own, _ in self._keys(as_, level)
                }
            )
            # Eight bytes a key. A dictionary of them would outweigh the people themselves.
            self._indexes[level] = array("Q", sorted(entries))
        index, slot = self._indexes[level], _slot(key)
        for at in range(bisect_left(index, slot), bisect_left(index, slot + _POSITIONS)):
            yield index[at] - slot

    def match(self, people: Iterable[Person]) -> Iterator[Match]:
        """Each of these different people's places. No place is given to two of them."""
        results = [self.search(person) for person in people]
        strongest, claimants = [_LEVELS] * len(self.people), [0] * len(self.people)
        for level, found in results:
            if len(found) == 1 and level < strongest[found[0]]:
                strongest[found[0]], claimants[found[0]] = level, 1
            elif len(found) == 1 and level == strongest[found[0]]:
                claimants[found[0]] += 1
        for level, found in results:
            certain = len(found) == 1 and (strongest[found[0]], claimants[found[0]]) == (level, 1)
            yield Match(found[0]) if certain else Match(None, found)

    def named(self, text: str) -> list[Person]:
        """Those whom a file's name, or an id that a student typed, may mean."""
        return [self.people[position] for position in self.search(Person(text))[1]]

    def search(self, person: Person) -> tuple[int, tuple[int, ...]]:
        """The first level of evidence at which anyone fits, and who does."""
        for level, former in _SEARCHES if self.people else ():
            if found := self._fitting(person, level, former):
                if level == _SAME_ID and len(found) > 1:  # ids were swapped: go by the name
                    found = {
                        i for i in found if not names_disagree(person, self.people[i])
                    } or found
                return level, tuple(sorted(found))
        return _LEVELS, ()

    def _fitting(self, person: Person, level: int, former: bool) -> set[int]:
        found: set[int] = set()
        for key, kind in self._keys(person, level) if self._any_former or not former else ():
            for position in self._holders(level, key):
                holder = self.people[position]
                if position not in found and any(
                    own == key and self._fits(level, person, kind, other, other_kind)
                    for other in (holder.former if former else (holder,))
                    for own, other_kind in self._keys(other, level)
                ):
                    found.add(position)
                if len(found) >= _ENOUGH_CANDIDATES:
                    break
        return found

    def _keys(self, person: Person, level: int) -> Iterator[tuple[str, str]]:
        if level == _SAME_ID:
            for kind, value in person.ids.items():
                if kind not in PASSING:
                    yield f"{kind}\0{value.casefold() if kind == 'email' else value}", kind
            yield person.id, "own"  # last, since it is the slowest to confirm
        elif level == _PASSING_ID:
            yield from ((person.ids[kind], kind) for kind in PASSING if kind in person.ids)
        elif level == _OTHER_ID:
            yield from ((value, kind) for kind, value in _lasting_ids(person))
        elif level == _NAME:
            yield from ((key, "") for key in _name_keys(person))
        elif self.strict:
            return
        elif level == _MISCOPIED_ID:
            yield from ((_loose(value), kind) for kind, value in _lasting_ids(person))
        else:
            yield from ((_unaccented(key), "") for key in _name_keys(person))

    def _fits(self, level: int, one: Person, kind: str, other: Person, other_kind: str) -> bool:
        if level == _SAME_ID and kind != "own":
            return kind != "id" or not (_ids_conflict(one, other) and names_disagree(one, other))
        if level == _OTHER_ID and kind == other_kind == "id" and _share_a_name(one, other):
            return True  # a new surname and a new email, under the same number
        if _ids_conflict(one, other):
            return False
        if level == _SAME_ID:
            # An id that is only a name proves no more than the name does.
            return one.id != one.name and not names_disagree(one, other) and not _outgrew(other)
        if level == _PASSING_ID:
            return kind == other_kind and not names_disagree(one, other)
        if level in (_OTHER_ID, _MISCOPIED_ID):
            if "canvas" in (kind, other_kind) and names_disagree(one, other):
                return False  # Canvas's number may equal a classmate's student number
            return kind == other_kind or "id" in (kind, other_kind)
        if self.strict:
            # Two spellings that were each all we had, or two ids of a kind, are two students.
            lasting = [person.ids.keys() - set(PASSING) for person in (one, other)]
            if not any(lasting):
                return (one.name or one.id) == (other.name or other.id)
            return not lasting[0] & lasting[1]
        return True
