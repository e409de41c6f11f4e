"""nbgrader: `submitted/<student>/<assignment>/`, or the exchange's `student+assignment+time`."""

import re
from contextlib import suppress
from datetime import datetime, timezone

from autograder.errors import InputError
from autograder.formats.assignment_names import titles_of_week, week_numbers
from autograder.formats.people import Person
from autograder.formats.times import zone_called
from autograder.intake.layouts.base import Context, Download, Upload, inside, may_be_late, moment
from autograder.intake.model import Refused
from autograder.intake.tree import Node, shown
from autograder.text import listed

_STAMP = "timestamp.txt"
_OWN_FILES = (_STAMP, "submission_secret.txt")
_EXCHANGE = re.compile(r"([^+]+)\+([^+]+)\+(\d{4}-\d\d-\d\d .+?)(?:(?<! )\+[\w-]+)?")
_TIME = re.compile(r"(\d{4})-(\d\d)-(\d\d)[ T](\d\d)[:_](\d\d)[:_](\d\d)(?:\.\d+)? *([\w/+:-]*)")


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    submitted = next((n for n in nodes if n.name == "submitted" and n.kind == "folder"), None)
    if submitted:
        return recognise(submitted, inside(submitted), context)
    download = Download("nbgrader", [])
    work: list[tuple[str, Node, str]] = []  # the student, the assignment's folder, its time
    students: list[Node] = []
    for node in nodes:
        if found := _EXCHANGE.fullmatch(node.name):
            work.append((found[1], node.renamed(found[2]), found[3]))
        elif node.kind == "folder":
            students.append(node)
        else:
            download.others.append(node)
    if work:
        download.others += students
        students = []
    stamped = 0
    for student in students:
        folders = [node for node in inside(student) if node.kind == "folder"]
        stamps = [_stamp(node) for node in folders]
        # Anyone can put a timestamp.txt in their own folder. Elsewhere, everyone must have one.
        if folder.name != "submitted" and (len(students) < 3 or not any(stamps)):
            return None
        stamped += any(stamps)
        work += [(student.name, node, at) for node, at in zip(folders, stamps, strict=True)]
    if not work or (students and 2 * stamped <= len(students) and not _only_folders(students)):
        return None
    wanted = _assignment({node.name for _, node, _ in work}, context)
    for name, node, stamp in work:
        if node.name == wanted:
            files = [file for file in inside(node) if file.name not in _OWN_FILES] or [node]
            at, late = _time(stamp, context) if stamp else (None, False)
            entry = f"{name}/{wanted}"
            download.attempts.append(Upload([Person(name)], entry, files, at, late, group=name))
            if late:
                download.notices.append(
                    f"{name} may be late, but {shown(stamp)!r} is not a time in a known zone."
                )
    present = {attempt.people[0].id for attempt in download.attempts}
    for student in students:
        if student.name in present:
            continue
        if any(node.kind != "folder" for node in inside(student)):
            download.notices.append(
                f"{student.name} has no folder {wanted}, so all of their files were graded."
            )
            download.attempts.append(Upload([Person(student.name)], student.name, [student]))
        else:
            download.absent.append(Person(student.name))
    return download


def _only_folders(students: list[Node]) -> bool:
    """Without timestamps, it takes folders alone, whose names repeat from student to student."""
    nodes = [node for student in students for node in inside(student)]
    names = {node.name for node in nodes}
    return all(node.kind == "folder" for node in nodes) and all(map(week_numbers, names))


def _assignment(names: set[str], context: Context) -> str:
    found = names & {context.week.title} or titles_of_week(names, context.week)
    if not found and len(names) == 1:
        found = names
    if len(found) != 1:
        raise InputError(
            f"It is not clear which of nbgrader's assignments is {context.week.name}: "
            f"{listed(sorted(found or names)[:20], 'or')}. Copy out that assignment alone."
        )
    return found.pop()


def _stamp(assignment: Node) -> str:
    for node in inside(assignment):
        if node.name == _STAMP and node.kind == "file":
            with suppress(Refused):
                return node.read(100).decode(errors="replace").strip()
    return ""


def _time(stamp: str, context: Context) -> tuple[datetime | None, bool]:
    """When it was handed in or, if that is not clear, whether it may have been late."""
    found = _TIME.fullmatch(stamp)
    parts = list(map(int, found.groups()[:6])) if found else []
    if not found or not (shown := moment(timezone.utc, *parts)):
        return None, True
    if zone := zone_called(found[7] or "UTC", shown.replace(tzinfo=None), context.zone):
        return moment(zone, *parts), False
    return None, may_be_late(context.week, *parts)
