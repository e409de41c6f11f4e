"""`invite`: personal links, as a table or by mail. An old link works until the new one is out."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from autograder.course.addresses import keeps_secrets
from autograder.errors import InputError
from autograder.gradebook.students import find_students
from autograder.server import accounts
from autograder.server.accounts import Role
from autograder.server.mail import NotSent, outbox
from autograder.server.site import public_url
from autograder.staff.service import Service
from autograder.text import listed

_LETTER = """\
Hello {name},

This is your personal link for {title}:

{link}

Open it in a browser to sign in.{more} Keep it to yourself: whoever has it can act as you. Any \
link that you had before no longer works.
"""
_FOR_STUDENTS = " To hand in from a terminal, give it to `autograder login`."


class Invitation(NamedTuple):
    """A row of the table."""

    id: str
    name: str
    email: str
    role: Role
    link: str


def for_students(
    service: Service, wanted: Sequence[str], only_new: bool = False
) -> list[Invitation]:
    """The whole roster, if none is `wanted`. No link works until it is given to `activate`."""
    with service.reading() as book:
        roster = book.roster()
        invited = accounts.invited_students(book)
    if not roster:
        raise InputError("There is no roster yet. Add one with `autograder gradebook roster FILE`.")
    people = {person.id: person for person in roster.people}
    chosen = {p.id: p for name in wanted for p in find_students(people, name)} if wanted else people
    start = _start_of_links(service)
    return [
        Invitation(key, p.name, p.ids.get("email", ""), "student", start + accounts.new_token())
        for key, p in chosen.items()
        if not (only_new and key in invited)
    ]


def for_staff(service: Service, name: str, role: Role | None) -> Invitation:
    """Their decisions are recorded under the name. It may be `Kit Ash <kit@example.edu>`.

    With no `role`, they keep theirs, and a newcomer is a TA.
    """
    name, _, address = " ".join(name.split()).removesuffix(">").partition("<")
    name = name.strip() or address
    if not name or not name.isprintable() or len(name) > 100:
        raise InputError("Give the member of staff's name, as in --staff 'Kit Ash'.")
    email = address or (name if "@" in name else "")
    with service.reading() as book:
        staff = accounts.staff(book)
    if name not in staff:
        name = next((known for known in staff if known.casefold() == name.casefold()), name)
    role = role or (staff[name].role if name in staff else "ta")
    return Invitation(name, name, email, role, _start_of_links(service) + accounts.new_token())


def activate(service: Service, invitations: Sequence[Invitation]) -> None:
    with service.writing() as book:
        for role in {one.role for one in invitations}:
            tokens = {i.id: i.link.rpartition("/")[2] for i in invitations if i.role == role}
            accounts.give_tokens(book, role, tokens)


def revoke(service: Service, people: Sequence[Invitation]) -> int:
    """Returns how many of them had an account."""
    with service.writing() as book:
        before, staff = len(accounts.everyone(book)), accounts.staff(book)
        for one in people:
            if one.role != "student" and one.id not in staff:
                others = listed(staff or ["nobody"])
                raise InputError(f"{one.id} is not on the staff, which has {others}.")
            accounts.revoke(book, one.role, {one.id})
        return before - len(accounts.everyone(book))


def by_mail(
    service: Service, invitations: Sequence[Invitation], failed: Callable[[Invitation, str], None]
) -> Iterator[Invitation]:
    """Yields each that was sent, and so works."""
    settings = service.course.settings
    with outbox(settings.server.mail) as send:
        for one in invitations:
            more = _FOR_STUDENTS * (one.role == "student")
            text = _LETTER.format(
                name=one.name or one.id, title=settings.title, link=one.link, more=more
            )
            try:
                send(one.email, f"Your link for {settings.title}", text)
            except NotSent as refusal:
                failed(one, str(refusal))
            else:
                activate(service, [one])
                yield one


def _start_of_links(service: Service) -> str:
    with service.reading() as book:
        url = public_url(book, service.course)
    if not keeps_secrets(url):
        raise InputError(
            f"Links to {url} would cross the network as plain HTTP. Set `server.url` in "
            "course.yaml to an https:// address."
        )
    return f"{url}/join/"
