"""What the staff's routes share: reading a form, deciding as the viewer, and showing a page."""

import re
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import abort, flash, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import Person
from autograder.gradebook.store import Gradebook
from autograder.server import releases
from autograder.server.access import site, viewer
from autograder.server.office.wording import CAPTIONS, in_browser
from autograder.server.pages import render
from autograder.staff.decide import Desk
from autograder.text import printable, shorten

T = TypeVar("T")

MOST_CHARACTERS = 2000
_PAGE = 100
_incoming = threading.Lock()


def page(name: str, /, **facts: object) -> str:
    return render(name, captions=CAPTIONS, in_browser=in_browser, **facts)


def done(message: str, endpoint: str, /, **values: str) -> ResponseReturnValue:
    """Go there, or to the staff page that the form names as `back`."""
    flash(shorten(message, 600))  # it travels in a cookie
    place = request.form.get("back", "")
    if not place.startswith("/staff/") or not place.isprintable():
        place = url_for(endpoint, **values)  # type: ignore[arg-type]
    return jsonify(next=place) if "X-Requested-With" in request.headers else redirect(place, 303)


def typed(name: str, needed: str = "") -> str:
    """A field's text. If it must have some, `needed` is what to say when it has none."""
    text = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"That is over {MOST_CHARACTERS:,} characters. Shorten it.")
    if needed and not text:
        raise InputError(needed)
    return printable(text)


def number(name: str) -> float | None:
    text = typed(name)
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if text else None
    except ValueError:
        raise InputError(f"{shorten(text, 40)!r} is not a number. Write it like 2.5.") from None


def named_student(book: Gradebook, key: str) -> Person:
    return book.person(key) or abort(404, "There is no such student.")


@contextmanager
def deciding(week: Week) -> Iterator[Desk]:
    """One transaction, in the viewer's name, about the grades that students see."""
    with browser_words(), site().service.writing() as book:
        yield Desk(book, site().course, week, viewer().name, releases.suite_shown(book, week.id))


@contextmanager
def browser_words() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(in_browser(str(error))) from None


@contextmanager
def sent_files(*fields: str) -> Iterator[list[Path | None]]:
    """On the disk until the block ends, one request at a time.

    A file's name can say what it is. The same name gives the same path, and so the same source.
    """
    with _incoming, browser_words():
        try:
            yield [_saved(field) for field in fields]
        except InputError as error:
            raise InputError(without_folders(str(error))) from None
        finally:
            shutil.rmtree(_folder(), ignore_errors=True)


def without_folders(text: str) -> str:
    return re.sub(rf"{re.escape(str(_folder()))}/\w+/", "", text)


def _folder() -> Path:
    return site().course.state.resolve() / "incoming"


def _saved(field: str) -> Path | None:
    sent = request.files.get(field)
    if not sent or not sent.filename:
        return None
    name = re.split(r"[/\\]", printable(sent.filename))[-1].strip(". ") or "upload"
    path = _folder() / field / name.encode()[-200:].decode(errors="ignore")
    path.parent.mkdir(parents=True, exist_ok=True)
    sent.save(path)
    return path


class Paged(Generic[T]):
    """The part of a long list that `?page=` asks for."""

    def __init__(self, items: Sequence[T]) -> None:
        self.total, self.last = len(items), max(1, -(-len(items) // _PAGE))
        self.number = min(self.last, max(1, request.args.get("page", 1, type=int)))
        self.items = items[(self.number - 1) * _PAGE : self.number * _PAGE]

    def link(self, number: int) -> str:
        return "?" + urlencode(request.args.to_dict() | {"page": number})
