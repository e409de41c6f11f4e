"""The student's end of the course server: `login`, and handing in. It needs no web library."""

import getpass
import http.client
import json
import re
import secrets
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from autograder.course import Week
from autograder.course.addresses import keeps_secrets
from autograder.errors import GraderError, InputError
from autograder.files import write_files
from autograder.formats import submit_archive
from autograder.records import Files, Result, Scorecard
from autograder.reports.wording import next_to_fix, points
from autograder.text import listed, printable

_FOLDER, _FILE = ".course-login", "link"
_LINK = re.compile(r"(https?://[^\s/?#@]+)/join/([\w-]+)/?", re.ASCII)
_PATIENCE_SECONDS = 120


class Delivered(NamedTuple):
    card: Scorecard
    remarks: list[str]  # what changed, which attempt counts, and how many scorecards are left

    @property
    def result(self) -> Result:
        return Result(self.card.exercises, notes=self.card.notes, attention=self.remarks)

    @property
    def headline(self) -> str:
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

    def hand_in(self, week: Week, files: Files, agreed: bool = False) -> Delivered | None:
        """Prints the receipt. Unless `agreed`, it asks before late work replaces an attempt."""
        try:
            state = self.ask(f"/api/weeks/{week.id}")
            if state["late"]:
                _tell(state["late"])
                if state["has_work"] and not agreed and not _agrees():
                    raise InputError("Your earlier attempt still counts. To go on, answer yes.")
            archive = submit_archive.pack(files, week=week.id, student="")
            received = self.ask(f"/api/weeks/{week.id}/submissions", archive)
        except (InputError, GraderError) as error:
            raise type(error)(f"Your work was NOT handed in. {error}") from None
        at = datetime.fromisoformat(received["received_at"])
        _tell(f"Handed in {listed(files)} at {at:%H:%M:%S %Z}. Receipt: {received['receipt']}")
        give_up, place = time.monotonic() + _PATIENCE_SECONDS, 0
        while time.monotonic() < give_up:
            try:
                reply = self.ask(f"/api/submissions/{received['id']}?wait=1")
            except (InputError, GraderError):
                break
            if reply["scorecard"]:
                return Delivered(msgspec.convert(reply["scorecard"], Scorecard), reply["remarks"])
            if reply["state"] == "graded":
                _tell("\n".join(reply["remarks"]))
                return None
            if reply["place"] > 1 and not place:
                _tell(f"You are number {(place := reply['place'])} in the queue.")
            time.sleep(0.5)
        _tell(f"Your work is safe. Its scorecard will be at {self.url}/weeks/{week.id}")
        return None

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


def ask_for_link(workspace: Path) -> Login:
    """What is typed is not shown, and so is not saved in a notebook."""
    try:
        link = getpass.getpass("Paste your personal link for the course: ")
    except (EOFError, NotImplementedError):  # nobody is at the keyboard
        raise InputError("Nothing was handed in. First run `autograder login LINK`.") from None
    return log_in(workspace, link)


def log_in(workspace: Path, link: str) -> Login:
    login = Login(link)
    me = login.ask("/api/me")
    if me["role"] != "student":
        raise InputError("That link is a member of staff's. Only students hand work in.")
    folder = workspace / _FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    write_files(folder, {".gitignore": "*\n", _FILE: login.link})
    (folder / _FILE).chmod(0o600)
    _tell(f"Signed in to {me['course']} as {me['name']}.")
    return login


def saved_login(workspace: Path) -> Login | None:
    path = workspace / _FOLDER / _FILE
    return Login(path.read_text("utf-8-sig", "replace")) if path.exists() else None


def _tell(text: str) -> None:
    print(printable(text), flush=True)


def _agrees() -> bool:
    try:
        return input("Hand it in? [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, NotImplementedError):
        return False
