"""Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, with a receipt for each attempt."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime

from autograder.formats.people import Person
from autograder.formats.times import AMBIGUOUS, zone_called
from autograder.intake.layouts.base import Context, Download, Upload, may_be_late, moment
from autograder.intake.model import Refused
from autograder.intake.tree import Node
from autograder.text import printable

_ENTRY = re.compile(r"(?P<head>.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    download = Download("Blackboard", [])
    uploads: defaultdict[tuple[str, str], list[Node]] = defaultdict(list)
    people: dict[str, Person] = {}
    dates: dict[tuple[str, str], str] = {}
    for node in nodes:
        found = _ENTRY.fullmatch(node.name)
        if not found:
            download.others.append(node)
            continue
        head, when = found.group("head", "when")
        files = uploads[head, when]
        if found["file"]:
            files.append(node.renamed(found["file"]))
            continue
        # Students write the comments further down, so only the first three lines are believed.
        name, _, dates[head, when] = _receipt(node)
        who = re.fullmatch(r"[^:]*: *(.*) \(([^()]+)\)", name)
        if who and head.endswith(f"_{who[2]}"):
            people[head] = Person(who[2], who[1], {"login": who[2]})
    title = _title([head for head, _ in uploads], people)
    for (head, when), files in uploads.items():
        login = head.removeprefix(title)
        person = people.get(head) or Person(login, ids={"login": login})
        at, late = _time(when, dates.get((head, when), ""), context)
        attempt = Upload([person], f"{head}_attempt_{when}", files, at, late)
        attempt.group = "" if head in people else login
        download.attempts.append(attempt)
    download.notices.append(
        f"Blackboard's times were read as {context.zone.key} time, unless a receipt names "
        "another zone."
    )
    return download


def _receipt(node: Node) -> list[str]:
    lines: list[str] = []
    with suppress(Refused):
        lines = node.read(2000).decode("utf-8-sig", "replace").splitlines()
    return [printable(line.strip()) for line in (*lines, "", "", "")[:3]]


def _title(heads: list[str], people: dict[str, Person]) -> str:
    """The assignment's title and its underscore, for attempts that have lost their receipts."""
    if people:
        titles = Counter(head.removesuffix(person.id) for head, person in people.items())
        return titles.most_common(1)[0][0]
    shared = os.path.commonprefix(heads)  # noqa: RUF071 (these are not paths)
    return shared[: shared.rfind("_") + 1]


def _time(stamp: str, receipt: str, context: Context) -> tuple[datetime | None, bool]:
    """When it was handed in or, if that is not clear, whether it may have been late."""
    parts, usual = list(map(int, stamp.split("-"))), context.zone
    at = moment(usual, *parts)
    found = re.search(r"(\d\d?):(\d\d):(\d\d)\b.*\b([A-Z]{3,4})$", receipt)
    if at is None or found is None:
        return at, at is None
    hour, minute, second = map(int, found.group(1, 2, 3))
    if [hour % 12, minute, second] != [parts[3] % 12, *parts[4:]]:
        return at, False
    zone = zone_called(found[4], at.astimezone(usual).replace(tzinfo=None), usual)
    if not zone and found[4] in AMBIGUOUS and may_be_late(context.week, *parts):
        return None, True
    return moment(zone or usual, *parts), False
