"""Moodle: `<full name>_<participant id>_assignsubmission_<type>`, as folders or as prefixes.

A group's entry has the group's name and id instead, and nothing says which kind an entry is.
"""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone

from autograder.formats.feedback_zip import PAGE
from autograder.formats.people import Person
from autograder.intake import limits
from autograder.intake.layouts.base import Context, Download, Upload, inside, moment
from autograder.intake.tree import Node
from autograder.intake.worksheet import Join

_ENTRY = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<type>[a-z]+)(?:_(?P<file>.*))?"
)
_ANONYMOUS = {"participant", "teilnehmer/in", "teilnehmerin", "participante", "deelnemer"}
# Moodle escapes a group's name for HTML, and then drops the ampersands.
_ESCAPED = {"amp;": "&", "lt;": "<", "gt;": ">"}


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    download = Download("Moodle", [])
    attempts: dict[tuple[str, str], Upload] = {}
    for node in nodes:
        found = _ENTRY.fullmatch(node.name)
        if not found:
            download.others.append(node)
            continue
        attempt = attempts.setdefault((found["name"], found["id"] or ""), Upload([], node.name, []))
        files = [node.renamed(found["file"])] if found["file"] else inside(node) or [node]
        attempt.uploads += files
        if found["type"] == "file":  # online text is dated when it was downloaded
            times = [attempt.saved_at, *_saved_times(files, context)]
            attempt.saved_at = max(filter(None, times), default=None)
        if found["type"] == "file" or not attempt.feedback_name:
            attempt.feedback_name = feedback_name(node.name)
    download.attempts = list(attempts.values())
    for attempt, person in zip(
        download.attempts, named_in(a.entry for a in download.attempts), strict=True
    ):
        attempt.people, attempt.group = [person], person.name
        attempt.downloaded_at = context.downloaded_at or _unpacked_at(attempt.uploads)
    joins = (Join(download, sheet, context.week, context.zone) for sheet in context.worksheets)
    if attempts and (join := next((join for join in joins if join.fits), None)):
        join.fill_in()
    return download


def is_entry(name: str) -> bool:
    return bool(_ENTRY.fullmatch(name))


def feedback_name(entry: str) -> str:
    """Moodle splits at underscores, and goes by the number alone: a student's or a group's."""
    found = _ENTRY.fullmatch(entry)
    if not found or not found["id"]:
        return ""
    name = re.sub(r"[_/\\]", " ", found["name"]).lstrip(".~") or "Participant"
    return f"{name}_{found['id']}_assignsubmission_{found['type']}_/{PAGE}"


def named_in(entries: Iterable[str]) -> Iterator[Person]:
    """Who these entries of one download are named for: students or groups, all different."""
    found = [match for entry in entries if (match := _ENTRY.fullmatch(entry))]
    names = Counter(match["name"] for match in found)
    blind = len(names) == 1 and len(found) > 2  # in any language
    for match in found:
        name = re.sub("|".join(_ESCAPED), lambda escape: _ESCAPED[escape[0]], match["name"])
        number = match["id"] or ""
        ids = {"moodle": number} if number else {}
        if blind or name.casefold() in _ANONYMOUS:
            yield Person(f"Participant {number}", ids=ids)
        else:
            # The number changes with every assignment, so it is in the id only to part namesakes.
            yield Person(f"{name} ({number})" if names[match["name"]] > 1 else name, name, ids)


def _unpacked_at(nodes: list[Node]) -> datetime | None:
    """No tool sets this time back, so the download was no later."""
    times = [node.status.st_ctime for node in nodes if node.status]
    return datetime.fromtimestamp(max(times), timezone.utc) if times else None


def _saved_times(nodes: list[Node], context: Context, depth: int = 0) -> Iterator[datetime | None]:
    """Moodle dates each file when it reached the server, on the server's clock."""
    for node in nodes:
        if node.kind == "folder" and depth < limits.FOLDER_DEPTH:
            yield from _saved_times(inside(node), context, depth + 1)
        elif node.status:  # unzipping takes that for this computer's clock
            yield moment(context.zone, *time.localtime(node.status.st_mtime)[:6])
        else:
            yield moment(context.zone, *node.dated)
