"""Who can sign in. Of each person's token, only the hash is stored."""

import hashlib
import secrets
from collections.abc import Mapping
from typing import Literal, NamedTuple

from autograder.formats.people import Person
from autograder.gradebook.store import Gradebook

Role = Literal["student", "ta", "instructor"]

_SELECT = "SELECT id, role, name, stamp, token_hash IS NOT NULL FROM accounts"


class Account(NamedTuple):
    id: int
    role: Role
    name: str  # a student's key in the gradebook, or a member of staff's name
    stamp: str  # sessions carry it, so a new one ends them all
    invited: bool


class Viewer(NamedTuple):
    account: Account
    person: Person  # for staff, their name and no more

    @property
    def role(self) -> Role:
        return self.account.role

    @property
    def name(self) -> str:
        return self.person.name or self.person.id


def new_token() -> str:
    return secrets.token_hex(24)  # nothing that a mail program or a shell would split


def everyone(book: Gradebook) -> list[Account]:
    return [Account(*row) for row in book.db.execute(f"{_SELECT} ORDER BY name")]


def staff(book: Gradebook) -> dict[str, Account]:
    """By name."""
    rows = book.db.execute(f"{_SELECT} WHERE staff ORDER BY name")
    return {one.name: one for one in map(Account._make, rows)}


def invited_students(book: Gradebook) -> set[str]:
    """The keys of those who have a link, even one that was made for a record since merged."""
    query = (
        "SELECT coalesce(merged_into, name) FROM accounts LEFT JOIN people ON key = name "
        "WHERE NOT staff AND token_hash IS NOT NULL"
    )
    return {key for (key,) in book.db.execute(query)}


def numbered(book: Gradebook, number: int) -> Account | None:
    row = book.db.execute(f"{_SELECT} WHERE id = ?", (number,)).fetchone()
    return Account(*row) if row else None


def with_token(book: Gradebook, token: str) -> Account | None:
    row = book.db.execute(f"{_SELECT} WHERE token_hash = ?", (_hash(token),)).fetchone()
    return Account(*row) if row else None


def viewer(book: Gradebook, account: Account | None) -> Viewer | None:
    """None for a student who has left the roster."""
    if account is None:
        return None
    if account.role != "student":
        return Viewer(account, Person(account.name, account.name))
    person = book.person(account.name)
    return Viewer(account, person) if person and book.is_enrolled(person.id) else None


def admit(book: Gradebook, role: Role, name: str) -> Account:
    """Their account, which is made if it is new. A member of staff takes this role."""
    staff = role != "student"
    book.db.execute(
        "INSERT INTO accounts (staff, name, role, stamp) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (staff, name) DO UPDATE SET role = excluded.role",
        (staff, name, role, secrets.token_hex(16)),
    )
    row = book.db.execute(f"{_SELECT} WHERE staff = ? AND name = ?", (staff, name)).fetchone()
    return Account(*row)


def give_tokens(book: Gradebook, role: Role, tokens: Mapping[str, str]) -> None:
    """By name. Their earlier links and sessions stop working."""
    revoke(book, role, set(tokens))
    for name, token in tokens.items():
        number = admit(book, role, name).id
        book.db.execute("UPDATE accounts SET token_hash = ? WHERE id = ?", (_hash(token), number))


def revoke(book: Gradebook, role: Role, names: set[str]) -> None:
    staff = role != "student"
    for name in names:
        book.db.execute("DELETE FROM accounts WHERE staff = ? AND name = ?", (staff, name))
    merged = "SELECT key, merged_into FROM people WHERE merged_into IS NOT NULL"
    for old, key in [] if staff else book.db.execute(merged).fetchall():
        if key in names:
            book.db.execute("DELETE FROM accounts WHERE NOT staff AND name = ?", (old,))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
