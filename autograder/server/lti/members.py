"""The LMS's people: their roles, and whose record in the gradebook each student is.

The LMS's own id is kept here and not among a person's ids. It is often a small number, which a
roster could give to somebody else.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.formats.people import Directory, Person, Roster
from autograder.gradebook.entries import Run
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import known_people
from autograder.intake.identity import identify
from autograder.intake.layouts.base import Download
from autograder.server import accounts
from autograder.server.accounts import Account, Role
from autograder.server.lti.hookup import amend_hookup
from autograder.staff.people import link
from autograder.text import counted, printable, shorten

LmsRole = Role | Literal[""]

_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
_STAFF = ("ta", "instructor")
_IDS = {"email": "email", "sis": "lis_person_sourcedid", "login": "ext_user_username"}


class LmsUser(NamedTuple):
    """Someone as a launch or the class list shows them."""

    id: str
    role: LmsRole
    person: Person


class LtiMember(Struct, frozen=True, omit_defaults=True):
    id: str
    listed: LmsRole = ""  # by the class list
    launched: LmsRole = ""  # by their last launch
    key: str = ""  # of their record as a student
    stamp: str = ""  # of their account as staff. A name could pass to somebody else.

    @property
    def role(self) -> LmsRole:
        """Moodle's non-editing teacher launches as an instructor and is listed as a learner. So
        either is enough to be staff, and only the list makes an instructor."""
        if self.listed not in _STAFF and self.launched not in _STAFF:
            return self.listed or self.launched
        return "instructor" if self.listed == "instructor" and self.launched != "ta" else "ta"

    @property
    def is_staff(self) -> bool:
        return self.role in _STAFF


class ManyLeavers(InputError):
    """Perhaps the course was reset, or the ids do not match. An instructor must agree."""

    def __init__(self, people: list[Person]) -> None:
        super().__init__(
            f"The LMS's class list would take {counted(len(people), 'student')} off the roster, so "
            "it waits for an instructor to agree."
        )
        self.people = people


def lms_user(fields: Mapping[str, Any]) -> LmsUser:
    """From an entry of the class list."""

    def text(name: str) -> str:
        return shorten(printable(" ".join(str(fields.get(name) or "").split())), 200)

    user = str(fields["user_id"])
    name = text("name") or f"{text('given_name')} {text('family_name')}".strip()
    ids = {kind: text(field) for kind, field in _IDS.items() if text(field)}
    person = Person(next(iter(ids.values()), name or f"LMS user {user}"), name, ids)
    active = fields.get("status", "Active") == "Active"
    return LmsUser(user, _role(fields.get("roles") or []) if active else "", person)


def _role(roles: Sequence[str]) -> LmsRole:
    """Only roles in the course count: a teacher at the institution may be a student here."""
    own = {role.removeprefix(_IN_COURSE).lstrip("#/") for role in roles}
    if any(role.startswith(("Instructor#TeachingAssistant", "TeachingAssistant")) for role in own):
        return "ta"
    if "Instructor" in own:
        return "instructor"
    return "student" if "Learner" in own and _TEST_USER not in own else ""


def all_members(book: Gradebook) -> dict[str, LtiMember]:
    rows = book.db.execute("SELECT id, record FROM lti_members")
    return {user: json.decode(record, type=LtiMember) for user, record in rows}


def member_of(book: Gradebook, user: str) -> LtiMember:
    row = book.db.execute("SELECT record FROM lti_members WHERE id = ?", (user,)).fetchone()
    return json.decode(row[0], type=LtiMember) if row else LtiMember(user)


def save_member(book: Gradebook, member: LtiMember) -> None:
    """A change of role there reaches an open session. Until one, any role given here stands."""
    old = member_of(book, member.id)
    if member.role != old.role and (account := _staff_account(book, member)):
        if member.role and member.is_staff:
            accounts.admit(book, member.role, account.name)
        else:
            accounts.revoke(book, account.role, {account.name})
    if not member.role:  # the LMS may drop a leaver's grades, so they are sent again on a return
        book.db.execute("DELETE FROM lti_scores WHERE member = ?", (member.id,))
    if member != old:
        record = json.encode(member).decode()
        book.db.execute("REPLACE INTO lti_members VALUES (?, ?)", (member.id, record))


def forget_members(book: Gradebook) -> None:
    stamps = {member.stamp for member in all_members(book).values()}
    accounts.revoke(
        book, "ta", {n for n, one in accounts.staff(book).items() if one.stamp in stamps}
    )
    book.db.execute("DELETE FROM lti_members")
    book.db.execute("DELETE FROM lti_scores")


def student_of(book: Gradebook, member: LtiMember) -> Person | None:
    enrolled = member.role == "student" and member.key and book.is_enrolled(member.key)
    return book.person(member.key) if enrolled else None


def account_for(book: Gradebook, user: LmsUser) -> Account | None:
    """None for a student who is not on the roster."""
    member = member_of(book, user.id)
    if member.is_staff and member.role:
        account = _staff_account(book, member)
        if not account:  # never a namesake's: people can edit their own names
            name = _unused(user.person.name or user.person.id, set(accounts.staff(book)))
            account = accounts.admit(book, member.role, name)
            save_member(book, replace(member, stamp=account.stamp))
        return account
    if not book.person(member.key):  # with no class list to go by, only an id will do
        free = _free(book, all_members(book).values(), map(book.person, book.enrolled()))
        level, found = Directory(free, strict=True).search(user.person)
        if user.person.ids and len(found) == 1 and level < Directory.BY_NAME:
            member = replace(member, key=free[found[0]].id)
            save_member(book, member)
    person = student_of(book, member)
    return accounts.admit(book, "student", person.id) if person else None


def _staff_account(book: Gradebook, member: LtiMember) -> Account | None:
    staff = accounts.staff(book).values() if member.stamp else ()
    return next((one for one in staff if one.stamp == member.stamp), None)


def follow_roles(book: Gradebook, users: Sequence[LmsUser]) -> None:
    before, now_listed = all_members(book), {user.id: user for user in users if user.role}
    for user in now_listed.values():
        old = before.get(user.id) or LtiMember(user.id)
        launched = old.launched if old.listed in ("", user.role) else ""
        save_member(book, replace(old, listed=user.role, launched=launched))
    for old in before.values():
        if old.listed and old.id not in now_listed and old.is_staff:
            save_member(book, replace(old, listed="", launched=""))


def follow_students(book: Gradebook, users: Sequence[LmsUser], may_leave: int = 0) -> None:
    """Make the roster the LMS's. Teams and sections, which it does not give, stay as they were."""
    members = all_members(book)
    students = {u.id: u.person for u in users if u.role and members[u.id].role == "student"}
    if any(person.bare for person in students.values()):
        raise InputError("The LMS hides who its students are. Have it share names and emails.")
    known = [person for person in known_people(book).values() if not person.anonymous]
    keys, doubts = _keys(book, students, members, known)
    roster = {}
    for user, shown in students.items():
        old = book.person(keys[user]) or Person(keys[user])
        roster[old.id] = old.updated(shown.name or old.name, old.ids | shown.ids, old.group)
    enrolled = book.roster() or Roster([])
    if roster != {person.id: person for person in enrolled.people}:
        merges = link(book, list(roster.values()), known, book.run_weeks())
        gone = [p for p in enrolled.people if p.id not in roster and p.id not in merges]
        if len(gone) > max(2, len(enrolled.people) // 4, may_leave):
            raise ManyLeavers(gone)
        run = Run("the LMS's class list", "LTI", now(), merges=merges)
        book.add_run("", run, roster=Roster(list(roster.values())))
        amend_hookup(book, doubts=doubts)
    taken = set(keys.values())
    for member in members.values():
        if member.id in keys:
            save_member(book, replace(member, key=keys[member.id]))
        elif not member.is_staff:
            key = "" if book.key(member.key) in taken else member.key  # a new account has it
            save_member(book, replace(member, listed="", launched="", key=key))
    amend_hookup(book, listed_at=now())


def _keys(
    book: Gradebook,
    students: Mapping[str, Person],
    members: Mapping[str, LtiMember],
    known: Sequence[Person],
) -> tuple[dict[str, str], list[str]]:
    """Whoever has a record keeps it, whatever else changes. The rest are matched as a roster is."""
    keys = {user: own.id for user in students if (own := book.person(members[user].key))}
    new = {user: person for user, person in students.items() if user not in keys}
    free = _free(book, (members[user] for user in keys), known)
    found = identify(Download("roster", []), Roster(list(new.values())), free)
    held = set(keys.values())
    taken = held | {person.id for person in (*known, *found.people)}
    for user, person in zip(new, found.people, strict=True):
        keys[user] = _unused(person.id, taken) if book.key(person.id) in held else person.id
        taken.add(keys[user])
    return keys, found.notices


def _free(
    book: Gradebook, members: Iterable[LtiMember], people: Iterable[Person | None]
) -> list[Person]:
    held = {book.key(member.key) for member in members}
    return [person for person in people if person and person.id not in held]


def _unused(name: str, taken: set[str]) -> str:
    names = chain([name, f"{name} (LMS)"], (f"{name} (LMS {n})" for n in count(2)))
    return next(one for one in names if one not in taken)
