"""The web application: its areas, its sessions, and what every response carries."""

import logging
import pkgutil
from datetime import timedelta
from importlib import import_module

from flask import Flask, Response, g, jsonify, make_response, request
from flask.sessions import SecureCookieSessionInterface
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from autograder.errors import GraderError, InputError
from autograder.server import areas, handing_in
from autograder.server.access import CLASS_BYTES, STAFF, Area, guard, site
from autograder.server.pages import render
from autograder.server.site import Site
from autograder.server.url_keys import StudentKey

log = logging.getLogger(__name__)

#: A route that needs another value sets the header itself.
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_ROOM_FOR_FIELDS = 1 << 16


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return site().url.startswith("https:")


def all_areas() -> list[Area]:
    modules = pkgutil.iter_modules(areas.__path__)
    return [import_module(f"{areas.__name__}.{module.name}").area for module in modules]


def create_app(served: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["site"] = served
    app.session_interface = _Sessions()
    app.secret_key = served.secret
    mark = served.keyed_hash("cookie").hex()[:8]  # servers on one host share their cookies
    app.config.update(
        MAX_CONTENT_LENGTH=handing_in.UPLOAD_BYTES + _ROOM_FOR_FIELDS,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        SESSION_COOKIE_NAME=f"autograder-{mark}",
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,  # as long as the session
    )
    app.url_map.converters["student"] = StudentKey
    for area in all_areas():
        app.register_blueprint(area.blueprint)
    app.before_request(served.reload)
    app.before_request(guard)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _explain)
    return app


def _with_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if site().url.startswith("https:"):
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response


def _explain(error: Exception) -> Response:
    """A route may raise InputError, or call `abort` with a sentence."""
    if isinstance(error, RequestEntityTooLarge):
        status, message = 413, handing_in.TOO_LARGE
        if request.path.startswith("/staff/"):
            message = f"That is too large. An LMS's download may be up to {CLASS_BYTES >> 20} MB."
    elif error is request.routing_exception and getattr(error, "code", 0) == 404:
        status, message = 404, "There is no such page."
    elif isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or ""
    elif isinstance(error, InputError):
        status, message = 422, str(error)
    else:
        log.error("%s failed", request.endpoint, exc_info=error)  # a path may hold a token
        status, message = 500, "The server had a fault. Try again, and tell the staff if it lasts."
        if request.endpoint in ("student.hand_in", "api.submit"):
            status, message = 503, handing_in.NOT_RECEIVED
        elif isinstance(error, GraderError) and g.get("viewer") and g.viewer.role in STAFF:
            message = str(error)
    if request.path.startswith("/api/") or "X-Requested-With" in request.headers:
        return make_response(jsonify(error=message), status)
    return make_response(render("problem.html", status=status, message=message), status)
