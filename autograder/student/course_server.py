"""The student's end of the course server: `login`, and handing in. It needs no web library."""

import http.client
import json
import os
import re
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from autograder.addresses import keeps_secrets
from autograder.course import Week
from autograder.errors import GraderError, InputError
from autograder.files import write_files
from autograder.formats import submit_archive
from autograder.records import Files, Result, Scorecard
from autograder.reports.wording import next_to_fix, points

_FOLDER, _FILE = ".course-login", "link"
_LINK = re.compile(r"(https?://[^\s/?#@]+)/join/([\w-]+)/?", re.ASCII)
_PATIENCE_SECONDS = 120


class Delivered(NamedTuple):
    lines: list[str]  # what changed, which attempt counts, and how many scorecards are left
    card: Scorecard | None

    @property
    def result(self) -> Result:
        return Result(self.card.exercises, notes=self.card.notes) if self.card else Result([])

    @property
    def headline(self) -> str:
        assert self.card
        score = f"{points(self.card.score)} of {points(self.card.max_score)}."
        first = next_to_fix(self.card.exercises)
        score = score if self.card.score is not None else "none yet."
        return f"Practice score: {score}" + (f" Next: {first.name}" if first else "")


class Login:
    def __init__(self, link: str) -> None:
        found = _LINK.fullmatch(link.strip().strip("<>\"'"))
        if not found:
            raise InputError("That is not a personal link. Paste all of it: https://.../join/...")
        self.link, self.url, self.token = found[0], found[1], found[2]
        if not keeps_secrets(self.url):
            raise InputError(
                f"{self.url} is plain HTTP, where others could read your link, so it was not sent. "
                "Ask the staff for one that starts with https."
            )

    def hand_in(
        self, week: Week, files: Files, tell: Callable[[str], None], agree: Callable[[], bool]
    ) -> Delivered:
        """`agree` is asked before late work replaces an earlier attempt."""
        try:
            state = self.ask(f"/api/weeks/{week.id}")
            if state["late"]:
                tell(state["late"])
                if state["has_work"] and not agree():
                    raise InputError("Your earlier attempt still counts.")
            archive = submit_archive.pack(files, week=week.id, student="")
            received = self.ask(f"/api/weeks/{week.id}/submissions", archive)
        except (InputError, GraderError) as error:
            raise type(error)(f"Your work was NOT handed in. {error}") from None
        tell(f"Handed in at {received['received_at']}. Receipt: {received['receipt']}")
        later = f"Your work is safe. Its scorecard will be at {self.url}/weeks/{week.id}"
        give_up, place = time.monotonic() + _PATIENCE_SECONDS, 0
        while time.monotonic() < give_up:
            try:
                reply = self.ask(f"/api/submissions/{received['id']}?wait=1")
            except (InputError, GraderError):
                break
            if reply["state"] == "graded":
                card = msgspec.convert(reply["scorecard"], Scorecard | None)
                return Delivered(reply["remarks"], card)
            if reply["place"] > 1 and not place:
                tell(f"You are number {(place := reply['place'])} in the queue.")
            time.sleep(0.5)
        return Delivered([later], None)

    def ask(self, path: str, archive: bytes | None = None) -> dict[str, Any]:
        """No redirect is followed, so the token goes nowhere else."""
        headers, body = {"Authorization": f"Bearer {self.token}"}, None
        if archive:
            edge = secrets.token_hex(16)
            headers["Content-Type"] = f"multipart/form-data; boundary={edge}"
            start = 'Content-Disposition: form-data; name="file"; filename="work.zip"'
            body = f"--{edge}\r\n{start}\r\n\r\n".encode() + archive + f"\r\n--{edge}--".encode()
        parts = urlsplit(self.url)
        secure = parts.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        try:
            with closing(kind(parts.netloc, timeout=60)) as connection:
                connection.request("POST" if body else "GET", path, body, headers)
                response = connection.getresponse()
                text = response.read()
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise GraderError(
                f"{self.url} did not answer ({error}). Try again, or use it in a browser."
            ) from None
        if response.status == 413 and text[:1] != b"{":
            raise InputError("It is far too large. Leave out data sets and plots.")
        if response.getheader("Content-Type") != "application/json":
            raise GraderError(f"{self.url} is not working ({response.status}). Try again soon.")
        reply: dict[str, Any] = json.loads(text)
        if response.status >= 300:
            raise (InputError if response.status < 500 else GraderError)(reply.get("error", ""))
        return reply


def log_in(workspace: Path, link: str) -> str:
    """Returns what to tell the student."""
    login = Login(link)
    me = login.ask("/api/me")
    if me["role"] != "student":
        raise InputError("That link is a member of staff's. Only students hand work in.")
    folder = workspace / _FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    write_files(folder, {".gitignore": "*\n", _FILE: login.link})
    os.chmod(folder / _FILE, 0o600)
    return f"Signed in to {me['course']} as {me['name']}."


def saved_login(workspace: Path) -> Login | None:
    path = workspace / _FOLDER / _FILE
    return Login(path.read_text("utf-8-sig", "replace")) if path.exists() else None
