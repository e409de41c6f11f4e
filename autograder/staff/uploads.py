"""Record one upload, at a cost that does not grow with the class."""

import secrets
from datetime import datetime
from pathlib import PurePath

from autograder.child.loader.sources import may_hold_code
from autograder.course import Week
from autograder.errors import InputError
from autograder.formats import submit_archive
from autograder.formats.people import Person
from autograder.gradebook.attempts import team_of
from autograder.gradebook.entries import Attempt
from autograder.gradebook.ledger import deadline
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.records import Files

SOURCE = "the course server"


def may_hold_work(files: Files, week: Week) -> bool:
    """Whether there is code, or a file of a kind that the week asks for."""
    data = tuple(PurePath(name).suffix.lower() for name in week.hand_in)
    return any(may_hold_code(name) or name.lower().endswith(data) for name in files)


def record_upload(
    book: Gradebook,
    week: Week,
    student: str,
    files: Files,
    for_group: bool,
    entry: str,
    receipt: str,
    at: datetime | None,
) -> Attempt:
    """The student's own attempt. Call it inside a transaction."""
    person, at = book.person(student), at or now()
    if person is None:
        raise InputError(f"The gradebook has no student {student!r}. Add them to the roster.")
    work, history = book.keep(files), book.history(week.id, person.id)
    group, members = team_for(book, week, person, at) if for_group else ("", [person])
    last = history[-1] if history else None
    if last and last.upload and (last.action, last.work, last.group) == ("seen", work, group):
        sharing = {attempt.person.id for _, attempt in book.upload(last.upload)}
        if all(member.id in sharing for member in members):  # or else somebody has joined since
            return last
    upload, receipt = secrets.token_hex(8), receipt or submit_archive.receipt(files)
    attempts = {
        member.id: Attempt(
            person=member,
            work=work,
            source=SOURCE,
            entry=entry or min(files, default=""),
            submitted_at=at,
            group=group,
            receipt=receipt,
            no_code=not may_hold_work(files, week),
            upload=upload,
        )
        for member in members
    }
    book.add_attempts(week.id, attempts.values())
    return attempts[person.id].as_stored()


def team_for(book: Gradebook, week: Week, person: Person, at: datetime) -> tuple[str, list[Person]]:
    """The roster's team. Once a week is due, it keeps the teams that handed it in."""
    due = deadline(week, person)
    over = due is not None and at > due
    if over and (group := team_of(book.history(week.id, person.id))):
        then = (book.person(key) for key in book.team_members(week.id, group))
        return group, [p for p in then if p and team_of(book.history(week.id, p.id)) == group]
    members = book.team(person.group) if book.is_enrolled(person.id) else []
    if over:
        members = [
            member
            for member in members
            if member.id == person.id or team_of(book.history(week.id, member.id)) is None
        ]
    return (person.group, members) if members else ("", [person])
