"""The people in a table: a roster that someone typed, or an LMS's export."""

import re
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.formats.people import Person, Roster, names_disagree
from autograder.formats.tables import Row, Table, heading_key, read_table
from autograder.formats.worksheets import Worksheet, worksheet_in
from autograder.text import printable

Lms = Literal["Canvas", "Moodle worksheet", "Moodle gradebook", "Blackboard", "Brightspace"]

_ID_HEADINGS = {
    "id": ("id", "identifier", "user id", "roster identifier"),
    "sis": (
        *("student id", "student number", "student no", "sid", "SIS user id", "id number"),
        *("OrgDefinedId", "matriculation number", "registration number", "candidate number"),
    ),
    "login": ("username", "login", "login id", "SIS login id", "netid", "user"),
    "email": ("email", "email address", "student email", "mail"),
    "github": ("github username", "github login", "github"),
}
_NAME = ("name", "full name", "student name", "display name")
_FIRST_NAME = ("first name", "given name", "given names", "forename", "forenames", "first")
_LAST_NAME = ("last name", "surname", "family name", "last")
_GROUP = ("team", "team name", "group name", "group", "groups")
_SECTION = ("section", "sections", "section name", "class section", "lab section")
HEADINGS = (
    *("student id", "name", "email", "username", "student"),
    *(heading for headings in _ID_HEADINGS.values() for heading in headings),
    *(*_NAME, *_FIRST_NAME, *_LAST_NAME, *_GROUP, *_SECTION),
)

#: The id that an LMS's download has too, or that all of its exports share.
_LEADING_ID = {
    "Canvas": "canvas",
    "Moodle worksheet": "email",
    "Moodle gradebook": "email",
    "Blackboard": "login",
}
BLACKBOARD_COLUMN = re.compile(r"\|\s*\d+$")
MOODLE_COLUMN = re.compile(r"\s*\((real|percentage|letter|feedback)\)$", re.IGNORECASE)


def read_roster(path: Path) -> Roster:
    """Moodle's grading worksheet gives a `Worksheet`."""
    table = read_table(path, HEADINGS)
    return worksheet_of(table) or _spelled_alike([person for _, person in _each_once(table)])


def _spelled_alike(people: list[Person]) -> Roster:
    """`Team 1` and `team1` are one group, which takes its first spelling."""
    names: dict[str, str] = {}
    groups = (names.setdefault(p.group.casefold().replace(" ", ""), p.group) for p in people)
    return Roster([p.updated(p.name, p.ids, g) for p, g in zip(people, groups, strict=True)])


def worksheet_of(table: Table) -> Worksheet | None:
    is_one = exported_by(table) == "Moodle worksheet"
    return worksheet_in(table, _each_once(table)) if is_one else None


def _each_once(table: Table) -> list[tuple[Row, Person]]:
    people: dict[str, tuple[Row, Person]] = {}
    for row, person in people_in(table):
        first_row, first = people.setdefault(person.id, (row, person))
        if first is person:
            continue
        # Someone in two sections is listed twice, but a name alone cannot show that.
        clash = names_disagree(first, person) or first.ids != person.ids or not person.ids
        if clash or first.group != person.group:
            column = next((c for c in range(len(row.cells)) if person.id in row[c]), 0)
            fix = "Give each student one row, with an id of their own."
            message = f"{person.id!r} is also in row {first_row.number}. {fix}"
            raise table.error(row, column, message)
        sections = ", ".join(dict.fromkeys(filter(None, (first.section, person.section))))
        people[person.id] = first_row, replace(first, section=sections)
    if not people:
        raise InputError(f"{table.path} lists no students below its header.")
    return list(people.values())


def exported_by(table: Table) -> Lms | None:
    keys = set(map(heading_key, table.headings))
    if "id" in keys and (keys & {"sisuserid", "sisloginid"} or points_possible(table)):
        return "Canvas"
    if "identifier" in keys and keys & {"maximumgrade", "lastmodifiedgrade"}:
        return "Moodle worksheet"
    if keys & {"endoflineindicator", "orgdefinedid"}:
        return "Brightspace"
    if "username" in keys and (
        "lastaccess" in keys or any(map(BLACKBOARD_COLUMN.search, table.headings))
    ):
        return "Blackboard"
    if "lastdownloadedfromthiscourse" in keys or any(map(MOODLE_COLUMN.search, table.headings)):
        return "Moodle gradebook"
    return None


def points_possible(table: Table) -> Row | None:
    """The row of a Canvas export that holds each assignment's maximum."""
    rows = (r for r in table.rows if "pointspossible" in map(heading_key, r.cells[:3]))
    return next(rows, None)


def people_in(table: Table) -> list[tuple[Row, Person]]:
    """Each student's row. Canvas's rows of settings and its test student are passed over."""
    lms = exported_by(table)
    columns = {kind: table.column(*headings) for kind, headings in _ID_HEADINGS.items()}
    name, group = table.column(*_NAME), table.column(*_GROUP)
    section = table.column(*_SECTION)
    first, last = table.column(*_FIRST_NAME), table.column(*_LAST_NAME)
    if lms == "Canvas":
        columns["canvas"] = columns.pop("id")
    elif lms == "Moodle worksheet":
        columns["moodle"] = columns.pop("id")
    if (student := table.column("student")) is not None:
        # Canvas puts the name here, and scores.csv the id.
        numbered = any(columns.get(kind) is not None for kind in ("canvas", "id", "sis"))
        spaced = any(" " in row[student] for row in table.rows)
        if name is None and last is None and (numbered or spaced):
            name = student
        elif columns.get("id") is None and lms is None:
            columns["id"] = student
    order = [_LEADING_ID.get(lms or "", "id"), *_ID_HEADINGS]
    people = []
    for row in table.rows:
        if _is_decoration(row, table):
            continue
        ids = {
            kind: text
            for kind, column in columns.items()
            if column is not None and (text := _id(table, row, column, kind, lms))
        }
        full_name = _tidy(row[name] or f"{row[first]} {row[last]}")
        if first is None and row[last] and not _holds(full_name, row[last]):
            full_name = _tidy(f"{full_name} {row[last]}")  # under the headings Name and Surname
        if lms == "Canvas" and ("canvas" not in ids or _is_test_student(full_name, ids)):
            continue
        anonymous = f"Participant {ids['moodle']}" if "moodle" in ids else ""
        own = next((ids[kind] for kind in order if kind in ids), full_name or anonymous)
        if not own:
            at = next((c for c in (*columns.values(), name, last) if c is not None), 0)
            raise table.error(row, at, "this row has no id or name. Add one, or remove the row.")
        person = Person(own, full_name, ids, _tidy(row[group]), section=_tidy(row[section]))
        people.append((row, person))
    return people


def _holds(name: str, words: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(_tidy(words))}(?!\w)", name, re.IGNORECASE))


def _is_decoration(row: Row, table: Table) -> bool:
    """A rule drawn across the table, or a count at its foot."""
    words = [key for key in map(heading_key, row.cells) if key]
    is_total = row is table.rows[-1] and words and re.fullmatch(r"totals?\d*", words[0])
    return not words or bool(is_total and all(word.isdigit() for word in words[1:]))


def _id(table: Table, row: Row, column: int, kind: str, lms: Lms | None) -> str:
    text = _tidy(row[column])
    if kind == "moodle":
        return re.sub(r"\D", "", text)
    if lms == "Brightspace":
        text = text.removeprefix("#")
    if formula := re.fullmatch(r'="(.*)"|\'(\d+)|(\d+)\.0', text):  # ways to keep an id as text
        text = formula[1] or formula[2] or formula[3] or ""
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        fix = "Export the table again, or format the column as text before you paste the ids."
        raise table.error(row, column, f"a spreadsheet has rounded this id to {text}. {fix}")
    return "" if text.lower() in ("-", "n/a", "#n/a") else text


def _tidy(text: str) -> str:
    return printable(" ".join(text.replace("\u200b", "").replace("\ufeff", "").split()))


def _is_test_student(name: str, ids: dict[str, str]) -> bool:
    return name.lower() in ("student, test", "test student") and "sis" not in ids
