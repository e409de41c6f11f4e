"""Tie the people on a roster or in a source to the gradebook's records of them."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from autograder.course import Week
from autograder.formats.people import Directory, Person, Roster, group_key
from autograder.formats.worksheets import Listing, Worksheet
from autograder.gradebook.entries import Attempt
from autograder.gradebook.store import Gradebook
from autograder.text import counted


def recalled(roster: Roster, known: Sequence[Person]) -> tuple[Roster, list[str]]:
    """With the names and ids that its people used to have, and their keys ("" for a newcomer)."""
    people, keys = [], []
    matches = Directory(known, strict=True).match(roster.people)
    for person, match in zip(roster.people, matches, strict=True):
        earlier = None if match.found is None else known[match.found]
        former = earlier.learning(person, prevails=True).former if earlier else ()
        people.append(replace(person, former=former) if former else person)
        keys.append(earlier.id if earlier else "")
    return Roster(people), keys


def class_list(sheet: Worksheet, known: Sequence[Person]) -> Roster:
    """A worksheet has no sections, and groups only for group work. Students keep those they had."""
    has_groups = any(listing.group for listing in sheet.listings)
    people = []
    for person, match in zip(
        sheet.people, Directory(known, strict=True).match(sheet.people), strict=True
    ):
        earlier = person if match.found is None else known[match.found]
        group = person.group if has_groups else earlier.group
        people.append(replace(person, group=group, section=earlier.section))
    return Roster(people)


def with_teams(
    roster: Roster, keys: Sequence[str], teams: Mapping[str, str], known: Sequence[Person] = ()
) -> Roster:
    """A team that has handed in a week keeps its members for that week. `teams` is by key.

    Any member in `known` who has since left the roster is added at its end.
    """
    closed = set(map(group_key, teams.values()))
    people = []
    for person, key in zip(roster.people, keys, strict=True):
        group = teams.get(key, "" if group_key(person.group) in closed else person.group)
        people.append(person.updated(person.name, person.ids, group))
    gone = {key for key, group in teams.items() if group} - set(keys)
    return Roster(people + [person for person in known if person.id in gone])


def sheet_with_teams(
    sheet: Worksheet, known: Sequence[Person], teams: Mapping[str, str]
) -> Worksheet:
    """The same for a worksheet, which shows Moodle's groups as they are on the day."""
    if not teams:
        return sheet
    groups = Roster([replace(each.person, group=each.group) for each in sheet.listings])
    frozen = with_teams(groups, recalled(sheet, known)[1], teams).people
    listings = [
        each
        if each.group == then.group
        else Listing(each.person, group=then.group, extension=each.extension, due=each.due)
        for each, then in zip(sheet.listings, frozen, strict=True)
    ]
    return replace(sheet, listings=listings)


def unmasked(
    book: Gradebook, week: Week, people: Iterable[Person], attempts: Iterable[Attempt] = ()
) -> dict[str, str]:
    """The merges of a week's anonymous records into those that now have a name.

    Moodle keeps a student's participant number when it reveals them, and Canvas their file's id.
    """
    hidden = [person for person in book.off_roster() if person.anonymous]
    if not hidden:
        return {}
    named: dict[object, str] = {p.ids.get("moodle"): p.id for p in people if not p.anonymous}
    named |= {a.sequence: a.person.id for a in attempts if not a.person.anonymous}
    merges = {}
    for person in hidden:
        history = book.history(week.id, person.id)
        clues = [person.ids.get("moodle"), *(attempt.sequence for attempt in history)]
        if history and (key := next((named[c] for c in clues if c and c in named), None)):
            merges[person.id] = key
    return merges


def link(
    book: Gradebook, shown: Sequence[Person], known: Iterable[Person], weeks: Iterable[str]
) -> dict[str, str]:
    """The merges that a roster or a worksheet settles, from each other record to a key in `shown`.

    A name is enough only if it was never in doubt, and the two have no week in common.
    """
    listed = {person.id for person in shown}
    others = [person for person in known if person.id not in listed]
    if not others:
        return {}
    runs = (run for week in weeks for run in book.runs(week).values())
    doubted = {stray.graded_as for run in runs for stray in run.strays if stray.candidates}
    directory, merges = Directory(shown, strict=True), {}
    claimed: dict[str, set[str]] = {}
    for other in others:
        level, found = directory.search(other)
        if len(found) != 1:
            continue
        key, own = shown[found[0]].id, set(book.weeks_of(other.id))
        taken = claimed.setdefault(key, set(book.weeks_of(key)))
        by_id = level < Directory.BY_NAME and not other.bare
        if by_id or (other.id not in doubted and not own & taken):
            merges[other.id] = key
            taken |= own
    return merges


def joiners(
    week: Week, enrolled: list[Person], missing: list[Person], teams: dict[str, str]
) -> list[str]:
    without_work, closed = {person.id for person in missing}, set(teams.values()) - {""}
    return [
        f"{person.label} joined {person.group} after its work was taken in, and has no share in "
        f'it. To give them one: `gradebook assign {week.id} "{person.group}" "{person.group}"`.'
        for person in enrolled
        if person.group in closed and person.id in without_work and person.id not in teams
    ]


def leavers(book: Gradebook, enrolled: Sequence[Person], merges: Mapping[str, str]) -> list[str]:
    """One section's list, given in place of the class's, drops everyone else."""
    gone = set(book.enrolled()) - {person.id for person in enrolled} - set(merges)
    count = counted(len(gone), "student")
    return [f"It replaces the last, so {count} left it. Their work is kept."] if gone else []
