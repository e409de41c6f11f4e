"""Say whose each attempt is, and give each student an id that lasts from week to week."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.formats.people import (
    PASSING,
    Directory,
    Person,
    Roster,
    group_key,
    names_disagree,
    squashed,
)
from autograder.intake.layouts.base import Download, Upload
from autograder.intake.model import Unmatched
from autograder.text import listed


@dataclass
class Identities:
    """Everyone in the class, and each attempt with the positions of its students."""

    people: list[Person]
    attempts: list[tuple[Upload, list[int]]] = field(default_factory=list)
    doubts: list[tuple[Unmatched, int, tuple[int, ...]]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def identify(download: Download, roster: Roster | None, known: Sequence[Person]) -> Identities:
    """The roster comes first in `people`, in its own order."""
    remembered = Directory(known, strict=True)
    result = _placed(download, roster, remembered)
    result.people = _with_lasting_ids(result.people, remembered, result.notices)
    return result


def _placed(download: Download, roster: Roster | None, remembered: Directory) -> Identities:
    result = Identities(list(roster.people) if roster else [])
    enrolled = Directory(list(result.people))
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for position, person in enumerate(result.people):
        if squashed(person.group):
            groups[squashed(person.group)].append(position)
    handed_in = defaultdict(set)
    for attempt in download.attempts:
        handed_in[squashed(attempt.group)].add((attempt.group, attempt.people[0].ids.get("canvas")))
    members = [
        _members(attempt, groups.get(alike, []), enrolled, len(handed_in[alike]) > 1)
        for attempt in download.attempts
        for alike in [squashed(attempt.group)]
    ]

    entries = {_key(person): ("", person) for person in download.absent}
    for attempt, group in zip(download.attempts, members, strict=True):
        if not group:
            entries |= {_key(person): (attempt.entry, person) for person in attempt.people}
    # Earlier weeks may know ids that tie the download to the roster.
    downloaded = [person for _, person in entries.values()]
    seen = _with_known_ids(downloaded, remembered) if roster else downloaded
    positions = {}
    for (key, (entry, person)), match in zip(entries.items(), enrolled.match(seen), strict=True):
        if match.found is None:
            positions[key] = len(result.people)
            result.people.append(person)
            if roster and entry:
                why = _why([enrolled.people[position] for position in match.candidates])
                result.doubts.append((Unmatched(entry, why), positions[key], match.candidates))
            continue
        positions[key] = match.found
        listed_as = enrolled.people[match.found]
        passing = {k: v for k, v in person.ids.items() if k in PASSING}
        ids = {**person.ids, **listed_as.ids, **passing}
        result.people[match.found] = listed_as.updated(
            listed_as.name or person.name, ids, listed_as.group
        )
        if "canvas" in person.ids and names_disagree(person, listed_as):
            result.notices.append(
                f"{entry} was graded for {listed_as.label} alone, though it has another name. If "
                "it is a group's, add a column named group to the roster."
            )
    for attempt, group in zip(download.attempts, members, strict=True):
        attempt.group = result.people[group[0]].group if group else ""
        own = group or list(dict.fromkeys(positions[_key(person)] for person in attempt.people))
        result.attempts.append((attempt, own))
    return result


def _key(person: Person) -> tuple[str, bool]:
    # A file that the TA added is not known to be the work of the LMS's student of that id.
    return person.id, person.bare


def _members(attempt: Upload, alike: list[int], enrolled: Directory, several: bool) -> list[int]:
    """The roster's group that the attempt is named for. A student's own name is no group's.

    `alike` are in groups with the same letters and digits, of which `several` may have handed in.
    """
    if not alike:
        return []
    person, name, people = attempt.people[0], attempt.group, enrolled.people
    _, found = enrolled.search(person)
    if found:  # in Canvas, the group's name comes with the id of one member
        one_of_them = (i in alike and names_disagree(person, people[i]) for i in found)
        if "canvas" not in person.ids or not all(one_of_them):
            return []
        name = people[found[0]].group
    if len({group_key(people[i].group) for i in alike}) > 1:
        if "canvas" in person.ids and not found:
            return []  # Canvas has run the numbers together
        return [i for i in alike if group_key(people[i].group) == group_key(name)]
    return [i for i in alike if people[i].group == name or not several]


def _why(candidates: list[Person]) -> str:
    if not candidates:
        return "no one on the roster has this id or name"
    who = listed((person.label for person in candidates), "or")
    if len(candidates) == 1:
        return f"it could be the work of {who}, but so could another entry"
    return f"it could be the work of {who}"


def _with_known_ids(people: list[Person], remembered: Directory) -> Iterator[Person]:
    """Only a match by id is carried over: a name that was unique then need not be now."""
    for person, match in zip(people, remembered.match(people), strict=True):
        earlier = {} if match.found is None else remembered.people[match.found].ids
        by_id = any(earlier.get(kind) == value for kind, value in person.ids.items())
        yield replace(person, ids={**earlier, **person.ids}) if by_id else person


def _with_lasting_ids(
    people: list[Person], remembered: Directory, notices: list[str]
) -> list[Person]:
    """Whoever the gradebook knows keeps their id, and nobody takes another's."""
    matches = list(remembered.match(people))
    reserved = {old.id: -1 for person in remembered.people for old in person.former}
    reserved |= {person.id: position for position, person in enumerate(remembered.people)}
    taken = {remembered.people[m.found].id for m in matches if m.found is not None}
    settled = []
    for person, match in zip(people, matches, strict=True):
        if match.found is not None:
            earlier = remembered.people[match.found]
            # Canvas's `quillada` is a poor name beside a roster's.
            name = person.name if " " in person.name else earlier.name or person.name
            known = earlier.updated(name, {**earlier.ids, **person.ids}, person.group)
            same_section = known.section == person.section
            settled.append(known if same_section else replace(known, section=person.section))
            continue
        own, copy = person.id, 1
        # An id that is only a name gives no claim to the record of a namesake.
        theirs = match.candidates if person.id != person.name or len(match.candidates) == 1 else ()
        while own in taken or (own in reserved and reserved[own] not in theirs):
            copy += 1
            own = f"{person.id} ({copy})"
        if match.candidates and own not in reserved:
            who = listed((remembered.people[index].label for index in match.candidates), "or")
            notices.append(
                f"{own} was entered as a new student, but could be {who}. A roster with the LMS's "
                "own ids would settle it."
            )
        taken.add(own)
        settled.append(replace(person, id=own))
    return settled
