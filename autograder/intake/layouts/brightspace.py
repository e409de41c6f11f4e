"""Brightspace: `<n>-<m> - <name> - <Mon D, YYYY hmm AM>`, as folders or as prefixes."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.formats.people import Person
from autograder.intake.layouts.base import Context, Download, Upload, inside, moment
from autograder.intake.model import Refused
from autograder.intake.tree import Node
from autograder.intake.unpack import unpack
from autograder.text import counted, listed

_ENTRY = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>[^-]*?\d{4}[^-]*?)(?: - (?P<file>.+))?"
)
_TIME = re.compile(
    r"(?:(?P<month>[a-z]{3})[a-z.]* (?P<day>\d\d?)|(?P<day2>\d\d?) (?P<month2>[a-z]{3})[a-z.]*),? "
    r"(?P<year>\d{4}) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?:\s?(?P<half>[ap])m)?"
)
_ANSWER = "the answer"
_VERSION = r"(?:[ _-]+(?:\(\d+\)|v?\d{1,2}|final|fixed|new|copy))*"
_DEFINITION = re.compile(rb"(?m)^(?:def|class) +(\w+)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    download = Download("Brightspace", [])
    users: defaultdict[str, dict[str, Upload]] = defaultdict(dict)
    names: dict[str, str] = {}
    for node in nodes:
        found = _ENTRY.fullmatch(node.name)
        if found:
            names[found["user"]] = found["name"]
            at = _time(found["when"], context.zone)
            upload = users[found["user"]].setdefault(found["when"], Upload([], node.name, [], at))
            files = [node.renamed(found["file"])] if found["file"] else inside(node) or [node]
            upload.uploads += files
        elif node.name != "index.html":
            download.others.append(node)
    namesakes = Counter(names.values())
    for user, uploads in users.items():
        name = names[user]
        own = f"{name} ({user})" if namesakes[name] > 1 else name
        for attempt in _attempts(list(uploads.values()), context.week):
            attempt.people, attempt.group = [Person(own, name, {"brightspace": user})], name
            download.attempts.append(attempt)
    download.notices.append(f"Brightspace's times were read as {context.zone.key} time.")
    if undated := sum(attempt.at is None for attempt in download.attempts):
        download.notices.append(
            f"The dates of {counted(undated, 'submission')} could not be read, so their lateness "
            "and latest attempt are unknown. Download again with Brightspace set to English."
        )
    return download


def _time(text: str, zone: ZoneInfo) -> datetime | None:
    found = _TIME.fullmatch(text.lower())
    if not found or (month := found["month"] or found["month2"]) not in _MONTHS:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    day = (int(found["year"]), _MONTHS.index(month) + 1, int(found["day"] or found["day2"]))
    return moment(zone, *day, hour, int(found["minute"]), 0)


def _attempts(uploads: list[Upload], week: Week) -> list[Upload]:
    """Uploads may be parts of one answer, so an earlier file stays unless it was replaced."""
    if any(upload.at is None for upload in uploads):
        files = [node for upload in uploads for node in upload.uploads]
        return [Upload([], uploads[0].entry, files, late=True)]
    uploads = sorted(uploads, key=lambda upload: upload.at or 0)
    so_far: list[Node] = []
    for upload in uploads:
        roles = {_role(node.name, week) for node in upload.uploads}
        roles |= set(map(str.casefold, week.notebooks) if _ANSWER in roles else ())
        kept = [node for node in so_far if _role(node.name, week) not in roles]
        # A late report or experiment must not make the answer late.
        joins = kept and _bears_on(upload.uploads, so_far, week)
        so_far = [*upload.uploads, *kept]
        if joins:
            also = listed(node.name for node in kept[:10])
            upload.note = f"Your last upload was graded together with {also}, sent earlier."
            upload.uploads = so_far
    return uploads


def _bears_on(new: list[Node], earlier: list[Node], week: Week) -> bool:
    """Whether the week asks for one of the new files, or the earlier ones use it."""
    scripts = (*week.answer_files, *week.earlier)
    asked = {_ANSWER, *(_role(PurePosixPath(f).name, week) for f in scripts)}
    data = [PurePosixPath(f.casefold()) for f in (*week.hand_in, *(q.figure for q in week.written))]
    for node in new:
        name = PurePosixPath(node.name.casefold())
        is_data = any(f.name and (name.suffix == f.suffix or f.stem in name.stem) for f in data)
        if is_data or _role(node.name, week) in asked or node.kind == "folder":
            return True
    try:
        sent, before = (b"\n".join(unpack(nodes).files.values()) for nodes in (new, earlier))
    except Refused:
        return True
    stubs = (path.read_bytes() for path in week.assignment.glob(f"{week.id}.py"))
    exercises = {name for stub in stubs for name in _DEFINITION.findall(stub)}
    if exercises & set(_DEFINITION.findall(sent)):
        return True  # an answer, under a name of its own
    for node in new:
        stem, _, suffix = _role(node.name, week).partition(".")
        use = rf"(import|from|%run) .{{0,200}}{re.escape(stem)}"
        if suffix != "py":
            use = rf"{re.escape(stem)}.{{0,20}}\.{re.escape(suffix)}"
        if re.search(use.encode(), before, re.IGNORECASE) or (suffix == "py" and not exercises):
            return True
    return False


def _role(name: str, week: Week) -> str:
    """Equal for a file and its replacement: `hw1.py` and `hw1 (2).py`, or any two answers."""
    stem, _, suffix = name.casefold().partition(".")
    parts = [*(week.answer_files if len(week.answer_files) > 1 else ()), *week.hand_in]
    for part in sorted((PurePosixPath(p.casefold()).name for p in parts), key=len, reverse=True):
        own, _, kind = part.partition(".")
        if kind == suffix and re.fullmatch(re.escape(own) + _VERSION, stem):
            return part
    if re.search(r"(ipynb|zip|tar|tgz)(\.\w+)?$", suffix) or (
        suffix.startswith("py") and re.search(rf"week\W?0*{week.number}(?!\d)", stem)
    ):
        return _ANSWER
    return f"{re.sub(_VERSION + '$', '', stem)}.{suffix}"
