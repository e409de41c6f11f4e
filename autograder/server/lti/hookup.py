"""Which LMS the server trusts, and which one of its courses this is."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from autograder.course.addresses import keeps_secrets
from autograder.errors import InputError
from autograder.gradebook.store import Gradebook
from autograder.server.facts import recall, remember

#: The fields that Moodle's address settles: their labels, and what follows that address.
ENDPOINTS = {
    "issuer": ("Issuer", ""),
    "login_url": ("Authentication URL", "/mod/lti/auth.php"),
    "token_url": ("Access token URL", "/mod/lti/token.php"),
    "keys_url": ("Keyset URL", "/mod/lti/certs.php"),
}
_MOST_OFFERS = 10


class LtiPlatform(Struct, frozen=True):
    address: str  # where people see it, which for a hosted LMS is not its issuer
    client_id: str
    issuer: str
    login_url: str
    token_url: str
    keys_url: str
    audience: str = ""  # of requests for a token, if that is not `token_url`


class LtiCourse(Struct, frozen=True):
    deployment: str
    id: str
    title: str
    members_url: str = ""
    columns_url: str = ""
    scopes: list[str] = []
    offered_by: str = ""

    @property
    def key(self) -> str:
        return f"{self.deployment}/{self.id}"


class Hookup(Struct, frozen=True):
    """An LMS may offer a tool to all of its teachers, so an instructor here picks the `course`."""

    platform: LtiPlatform
    course: LtiCourse | None = None
    offers: list[LtiCourse] = []
    columns: dict[str, str] = {}  # the address of each of our grade columns, and its week
    maxima: dict[str, float] = {}  # by the same addresses
    listed_at: datetime | None = None  # when the roster last agreed with the class list
    doubts: list[str] = []  # about who is who, from the last change to the roster

    def serves(self, course: LtiCourse) -> bool:
        return bool(self.course and self.course.key == course.key)


def hookup_of(book: Gradebook) -> Hookup | None:
    return recall(book, "lti", Hookup)


def save_hookup(book: Gradebook, hookup: Hookup) -> None:
    remember(book, "lti", hookup)


def amend_hookup(book: Gradebook, **changes: Any) -> None:
    if hookup := hookup_of(book):
        save_hookup(book, replace(hookup, **changes))


def note_course(book: Gradebook, seen: LtiCourse) -> None:
    """What a launch showed. A launch need not name every service."""
    hookup = hookup_of(book)
    if hookup and not hookup.course:
        others = [offer for offer in hookup.offers if offer.key != seen.key]
        amend_hookup(book, offers=[seen, *others][:_MOST_OFFERS])
    elif hookup and hookup.course and hookup.serves(seen):
        fields = "title", "members_url", "columns_url", "scopes"
        news = {name: value for name in fields if (value := getattr(seen, name))}
        amend_hookup(book, course=replace(hookup.course, **news))


def platform_from(form: Mapping[str, str]) -> LtiPlatform:
    address = _address("The LMS's address", form.get("address", "")).rstrip("/")
    client_id = form.get("client_id", "").strip()
    if not client_id:
        raise InputError("Enter the client ID that the LMS gave this tool.")
    endpoints = {
        name: _address(label, form.get(name, "").strip() or address + path)
        for name, (label, path) in ENDPOINTS.items()
    }
    return LtiPlatform(address, client_id, audience=form.get("audience", "").strip(), **endpoints)


def origin(url: str) -> str:
    """As a content security policy names it. Empty if it is no address that can keep a secret."""
    if not keeps_secrets(url):
        return ""
    parts = urlsplit(url)
    plain = parts.netloc.isascii() and all(c.isalnum() or c in ".-:[]" for c in parts.netloc)
    web = parts.scheme in ("http", "https") and parts.netloc
    return f"{parts.scheme}://{parts.netloc}" if plain and web else ""


def _address(label: str, text: str) -> str:
    text = text.strip()
    if not origin(text) or len(text.split()) > 1:
        raise InputError(f"{label} must be a whole address that starts with https://.")
    return text
