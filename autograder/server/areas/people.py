"""The instructor's page for staff, the roster and personal links."""

import io
from collections.abc import Callable

from flask import abort, request, send_file
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.formats.people import Person, Roster
from autograder.formats.rosters import read_roster
from autograder.formats.table_writer import csv_bytes
from autograder.gradebook.students import find_students
from autograder.server import accounts, invitations
from autograder.server.access import INSTRUCTOR, Area, site, viewer
from autograder.server.accounts import Role
from autograder.server.invitations import Invitation
from autograder.server.office import forms, journal
from autograder.server.office.wording import in_browser
from autograder.staff import amend
from autograder.staff.receive import enrol
from autograder.staff.summary import some
from autograder.text import counted

area = Area("people")


@area.get("/staff/people", INSTRUCTOR, menu="People")
def page() -> ResponseReturnValue:
    with site().service.reading() as book:
        enrolled = set(book.enrolled())
        return forms.page(
            "staff_people.html",
            staff=accounts.staff(book).values(),
            enrolled=len(enrolled),
            lms=site().lms,
            linkless=len(enrolled - accounts.invited_students(book)),
            runs=list(reversed(book.runs("").items()))[:20],
            deeds=journal.deeds(book, "")[:50],
        )


@area.post("/staff/people/staff", INSTRUCTOR)
def change_staff() -> ResponseReturnValue:
    """Nobody changes their own place, so the course always has an instructor."""
    service, what = site().service, forms.typed("what")
    role: Role = "instructor" if forms.typed("role") == "instructor" else "ta"
    name, email = forms.typed("name", "Give their name."), forms.typed("email")
    one = invitations.for_staff(service, f"{name} <{email}>" if email else name, role)
    if one.id == viewer().account.name:
        raise InputError("You cannot change your own place. Ask another instructor.")
    with service.reading() as book:
        known = one.id in accounts.staff(book)
    if known == (what == "add"):
        raise InputError(f"{one.id} is {'already' if known else 'not'} on the staff.")
    title = "an instructor" if role == "instructor" else "a TA"
    if what in ("add", "link"):
        return _give_out([one], bool(email), f"gave {one.id} a link, as {title}")
    with service.writing() as book:
        if what == "remove":
            accounts.revoke(book, role, {one.id})
        else:
            accounts.admit(book, role, one.id)
        said = f"{one.id} is {'off the staff' if what == 'remove' else f'now {title}'}"
        journal.note(book, "", viewer().name, said)
    return forms.done(f"{said}.", ".page")


@area.post("/staff/people/links", INSTRUCTOR)
def links() -> ResponseReturnValue:
    """A new one for `student`, or else for each student who has none."""
    wanted = request.form.getlist("student")
    with forms.browser_words():
        made = invitations.for_students(site().service, wanted, only_new=not wanted)
    if not made:
        raise InputError("Every student has a link already.")
    said = f"gave a link to {some([one.id for one in made])}"
    return _give_out(made, bool(forms.typed("mail")), said, as_table=not wanted)


def _give_out(
    made: list[Invitation], by_mail: bool, said: str, as_table: bool = False
) -> ResponseReturnValue:
    service, failures = site().service, list[str]()
    if by_mail:
        sent = invitations.by_mail(service, made, lambda i, why: failures.append(f"{i.id}: {why}"))
        made = list(sent)
    else:
        invitations.activate(service, made)
    if made:
        with service.writing() as book:
            journal.note(
                book, "", viewer().name, said + f" ({len(failures)} failed)" * bool(failures)
            )
    if failures:
        raise InputError(f"Sent {counted(len(made), 'link')}. Not sent: {some(failures)}.")
    if by_mail:
        return forms.done(f"Sent {counted(len(made), 'link')}.", ".page")
    if as_table:
        table = io.BytesIO(csv_bytes([Invitation._fields, *made]))
        return send_file(table, "application/octet-stream", True, "links.csv")
    return forms.page("staff_link.html", invitation=made[0])


@area.post("/staff/people/roster", INSTRUCTOR)
def replace_roster() -> ResponseReturnValue:
    with forms.sent_files("roster") as (path,):
        if not path:
            raise InputError("Choose the class list first.")
        roster = read_roster(path)
    return _enrol(lambda people: roster, f"gave the roster {path.name}")


@area.post("/staff/people/roster/add", INSTRUCTOR)
def add_student() -> ResponseReturnValue:
    key = forms.typed("id", "Give the student's id.")
    name, email, group, section = map(forms.typed, ("name", "email", "group", "section"))
    new = Person(key, name, {"id": key} | ({"email": email} if email else {}), group, section)

    def longer(people: list[Person]) -> Roster:
        for value in new.ids.values():
            if found := find_students({p.id: p for p in people}, value, or_none=True):
                raise InputError(f"The roster has {value} already: {found[0].label}.")
        return Roster([*people, new])

    return _enrol(longer, f"added {new.label}")


@area.post("/staff/people/roster/<student:student>/drop", INSTRUCTOR)
def drop_student(student: str) -> ResponseReturnValue:
    def shorter(people: list[Person]) -> Roster:
        if all(person.id != student for person in people):
            abort(404, "They are not on the roster.")
        return Roster([person for person in people if person.id != student])

    return _enrol(shorter, f"took {student} off the roster")


def _enrol(change: Callable[[list[Person]], Roster], what: str) -> ResponseReturnValue:
    with site().service.editing() as book, forms.browser_words():
        roster = change((book.roster() or Roster([])).people)
        notices = enrol(book, site().course, roster, viewer().name)
        size = counted(len(book.enrolled()), "student")
    with site().service.writing() as book:
        journal.note(book, "", viewer().name, what)
    return forms.done(in_browser(" ".join([f"The roster now has {size}.", *notices])), ".page")


@area.post("/staff/people/roster/<student:student>/same", INSTRUCTOR)
def same_person(student: str) -> ResponseReturnValue:
    other = forms.typed("other", "Name their other record.")
    with site().service.editing() as book, forms.browser_words():
        _, what = amend.same_person(book, viewer().name, student, other)
    return forms.done(f"Recorded: {what}.", ".page")


@area.post("/staff/people/roster/runs/<int:run>/undo", INSTRUCTOR)
def undo(run: int) -> ResponseReturnValue:
    with site().service.editing(), site().service.writing() as book:
        undone = book.runs("").get(run) or abort(404, "That has been undone already.")
        book.undo(run)
        journal.note(book, "", viewer().name, f"undid: {undone.source}")
    return forms.done(f"Undone: {undone.source}.", ".page")
