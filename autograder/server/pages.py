"""The server's templates. They build on the reports', so whatever they print stays text."""

import hashlib
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path

from flask import g, get_flashed_messages, request, url_for
from flask_wtf.csrf import generate_csrf
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from autograder.gradebook.stamps import now
from autograder.reports import pages
from autograder.server.access import MENU, ROUTES, site
from autograder.text import counted

_HERE = Path(__file__).parent
_MENU = ("Weeks", "Students", "Marking", "Requests", "People")  # any others come after


def render(name: str, /, **facts: object) -> str:
    """A template also gets `course`, `viewer`, `url_for`, `static`, and `csrf()` for its forms."""
    viewer = g.get("viewer")
    menu = [item for item in MENU if viewer and viewer.role in ROUTES[item.endpoint].roles]
    menu.sort(key=lambda item: _MENU.index(item.label) if item.label in _MENU else len(_MENU))
    template = _environment().get_template(name)
    return template.render(course=site().course, viewer=viewer, menu=menu, **facts)


@cache
def static_files() -> dict[str, bytes]:
    paths = [*pages.FOLDER.glob("*.css"), *(_HERE / "static").glob("*.*")]
    return {path.name: path.read_bytes() for path in paths}


@cache
def _environment() -> Environment:
    shared = pages.environment()
    environment = shared.overlay(loader=FileSystemLoader([_HERE / "templates", pages.FOLDER]))
    environment.globals = {
        **shared.globals,
        "csrf": _csrf,
        "dict": dict,
        "messages": get_flashed_messages,
        "request": request,
        "static": _static,
        "url_for": url_for,
    }
    environment.filters = {**shared.filters, "when": when, "zoned": zoned, "from_now": from_now}
    return environment


def _csrf() -> Markup:
    return Markup('<input type="hidden" name="csrf_token" value="{}">').format(generate_csrf())


@cache
def _static(name: str) -> str:
    return f"/static/{name}?{hashlib.sha256(static_files()[name]).hexdigest()[:8]}"


def when(moment: datetime) -> str:
    """`Mon 18 Jan, 23:59`, on the course's clock."""
    local = moment.astimezone(site().course.zone)
    year = f" {local.year}" if abs(now() - local) > timedelta(days=180) else ""
    return f"{local:%a} {local.day} {local:%b}{year}, {local:%H:%M}"


def zoned(moment: datetime) -> str:
    """`Europe/London, UTC+01:00`. An abbreviation such as CST could mean several zones."""
    zone = site().course.zone
    offset = f"{moment.astimezone(zone):%z}"
    return "UTC" if zone.key == "UTC" else f"{zone.key}, UTC{offset[:3]}:{offset[3:5]}"


def from_now(moment: datetime) -> str:
    """`2 days 5 hours left`, or `3 minutes ago`."""
    seconds = int((moment.astimezone(timezone.utc) - now()).total_seconds())
    hours, minutes = divmod(abs(seconds) // 60, 60)
    parts = [(hours // 24, "day"), (hours % 24, "hour"), (minutes, "minute")]
    largest = parts[:2] if hours >= 24 else parts[1:]
    span = " ".join(counted(*part) for part in largest if part[0]) or "under a minute"
    return f"{span} left" if seconds >= 0 else f"{span} ago"
