"""Who is asking, and whether they may. A route that is not in `ROUTES` is refused to everyone."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

from flask import Blueprint, Flask, abort, current_app, g, request, session
from flask_wtf.csrf import validate_csrf
from wtforms import ValidationError

from autograder.course import Week
from autograder.server import accounts
from autograder.server.accounts import Account, Viewer
from autograder.server.site import Site

View = TypeVar("View", bound=Callable[..., Any])
Roles = frozenset[str]

STUDENT = frozenset({"student"})
INSTRUCTOR = frozenset({"instructor"})
STAFF = INSTRUCTOR | {"ta"}
MEMBERS = STUDENT | STAFF
ANYONE = MEMBERS | {"visitor"}
CLASS_BYTES = 500 << 20


class Permit(NamedTuple):
    roles: Roles
    csrf: bool
    large: bool = False


class MenuItem(NamedTuple):
    label: str
    endpoint: str


#: By endpoint. `Area` fills it in, and the menu too.
ROUTES: dict[str, Permit] = {}
MENU: list[MenuItem] = []


class Area:
    """A group of routes. None can be declared without its roles."""

    def __init__(self, name: str) -> None:
        self.blueprint = Blueprint(name, __name__)
        self.chores: list[Callable[[Site], None]] = []

    def chore(self, task: Callable[[Site], None]) -> Callable[[Site], None]:
        """For work that no request starts. It runs every ten seconds, in its own thread."""
        self.chores.append(task)
        return task

    def get(self, rule: str, roles: Roles, *, menu: str = "") -> Callable[[View], View]:
        """With `menu`, those roles get a link of that name at the top of every page."""
        return self._route("GET", rule, Permit(roles, True), menu)

    def post(
        self, rule: str, roles: Roles, *, csrf: bool = True, large: bool = False
    ) -> Callable[[View], View]:
        """`csrf=False` is for a request from another site that carries a proof of its own.

        `large` is for one that holds a whole class's work.
        """
        return self._route("POST", rule, Permit(roles, csrf, large), "")

    def _route(self, method: str, rule: str, permit: Permit, menu: str) -> Callable[[View], View]:
        def declare(view: View) -> View:
            endpoint = f"{self.blueprint.name}.{view.__name__}"
            ROUTES[endpoint] = permit
            if menu:
                MENU.append(MenuItem(menu, endpoint))
            self.blueprint.add_url_rule(
                rule, view_func=view, methods=[method], provide_automatic_options=False
            )
            return view

        return declare


def site() -> Site:
    return cast(Site, current_app.extensions["site"])


def viewer() -> Viewer:
    """The person who is signed in, in a route that visitors cannot reach."""
    return cast(Viewer, g.viewer)


def named_week(week_id: str) -> Week:
    """For staff. A student's weeks come from their view."""
    found = (week for week in site().course.weeks if week.id == week_id)
    return next(found, None) or abort(404, "There is no such week.")


def guard() -> None:
    """Runs before every request."""
    bearer = request.authorization
    token = bearer.token if bearer and bearer.type == "bearer" else None
    g.viewer = holder_of(token) if token else _from_session()
    if request.routing_exception:
        return
    permit = ROUTES.get(request.endpoint or "", Permit(frozenset(), True))
    if (g.viewer.role if g.viewer else "visitor") not in permit.roles:
        if g.viewer:
            abort(403, "That is not open to you.")
        lms = f"the course's link at {site().lms}, or " * bool(site().lms)
        abort(
            401,
            f"You are not signed in. Open {lms}the personal link that the course's staff sent you.",
        )
    if permit.large:
        request.max_content_length = CLASS_BYTES
    # No other site can make a browser send a bearer token.
    if request.method not in ("GET", "HEAD") and permit.csrf and not token:
        try:
            validate_csrf(request.headers.get("X-CSRFToken") or request.form.get("csrf_token"))
        except ValidationError:
            abort(400, "That page was out of date, so nothing was saved. Reload it, and try again.")


def holder_of(token: str) -> Viewer:
    """A good token always works, so that nobody can lock out those who share their address."""
    with site().service.reading() as book:
        found = accounts.viewer(book, accounts.with_token(book, token))
    if not found and not site().failed_sign_ins.allows(request.remote_addr or ""):
        abort(429, "Too many wrong links have been tried from here. Wait a minute.")
    return found or abort(401, "That link does not work. Use your newest, or ask the staff.")


def sign_in(account: Account) -> None:
    """Until thirty days pass with no visit, or they are invited again."""
    if session.get("account") != account.id:
        session.clear()
    session.permanent = True
    session.update(account=account.id, stamp=account.stamp)


def is_staff(app: Flask, cookies: str) -> bool:
    """For a request whose body has not arrived yet."""
    with app.test_request_context(headers={"Cookie": cookies}):
        found = _from_session()
    return found is not None and found.role in STAFF


def _from_session() -> Viewer | None:
    if "account" not in session:
        return None
    with site().service.reading() as book:
        account = accounts.numbered(book, session["account"])
        current = account and account.stamp == session.get("stamp")
        return accounts.viewer(book, account) if current else None
