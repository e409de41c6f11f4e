"""Listen, and serve until told to stop."""

import copy
import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NoReturn

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from autograder.course import Course
from autograder.course.addresses import is_this_machine, keeps_secrets
from autograder.errors import GraderError, InputError
from autograder.gradebook.database import locked
from autograder.sandbox.availability import best_confinement
from autograder.server.access import CLASS_BYTES, is_staff
from autograder.server.alerts import mail_notices
from autograder.server.app import all_areas, create_app
from autograder.server.facts import remember
from autograder.server.office.reports import rewrite_reports
from autograder.server.site import Site

#: What waitress will take in. Each is above our own limit, so that we can explain that one.
_ANYONES_BYTES = 100 << 20
_STAFFS_BYTES = CLASS_BYTES + (20 << 20)


def require_sandbox() -> None:
    try:
        best_confinement()
    except GraderError as error:
        cause = str(error).partition(" Nothing was graded.")[0]
        raise GraderError(f"{cause} The server needs Linux 5.13 or later, with Landlock.") from None


@contextmanager
def opened(course: Course, jobs: int | None) -> Iterator[Site]:
    """One course has one server at a time."""
    require_sandbox()

    def refuse() -> NoReturn:
        raise InputError(f"A server is already running for {course.root}. Stop it first.")

    site = Site(course, jobs)
    try:
        with locked(site.service.path, "server", refuse):
            yield site
    finally:
        site.close()


def listen(site: Site, host: str, port: int) -> Any:
    """A waitress server, which answers once it is `run`."""
    url, local = site.course.settings.server.url, is_this_machine(host)
    if not keeps_secrets(url or "http://localhost") or not (local or url.startswith("https:")):
        raise InputError(
            "Personal links would cross the network as plain HTTP. Put a proxy with HTTPS in "
            "front, and set `server.url` in course.yaml to its https:// address."
        )
    # The proxy on this machine says who is asking.
    proxy: dict[str, Any] = {
        "trusted_proxy": "*",
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    app = create_app(site)
    try:
        server: Any = create_server(
            app,
            host="127.0.0.1" if host.lower() == "localhost" else host,
            port=port,
            threads=16,
            connection_limit=900,
            channel_timeout=60,
            asyncore_use_poll=True,
            max_request_body_size=_ANYONES_BYTES,
            ident="",
            **(proxy if local else {}),
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Try --port.") from None
    server.channel_class = _roomier_for_staff(app)
    site.address = f"http://{f'[{host}]' if ':' in host else host}:{server.effective_port}"
    with site.service.writing() as book:
        remember(book, "address", site.address)
    return server


def _roomier_for_staff(app: Flask) -> type[HTTPChannel]:
    """waitress stores a whole body before the application can ask whose it is."""

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            large = self.chunked or self.content_length >= _ANYONES_BYTES
            if large and is_staff(app, self.headers.get("COOKIE", "")):
                self.adj = copy.copy(self.adj)
                self.adj.max_request_body_size = _STAFFS_BYTES

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


def serve(site: Site, host: str, port: int, ready: Callable[[], None]) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%F %T")
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it names paths, which hold tokens
    server = listen(site, host, port)
    site.start()
    site.repeat(partial(mail_notices, site), seconds=30)
    site.repeat(partial(rewrite_reports, site), seconds=3)
    for area in all_areas():
        for chore in area.chores:
            site.repeat(partial(chore, site))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    ready()
    with suppress(KeyboardInterrupt, SystemExit):
        server.run()
    rewrite_reports(site, at_once=True)
