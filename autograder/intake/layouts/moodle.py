"""Moodle: `<full name>_<participant id>_assignsubmission_<type>`, as folders or as prefixes."""

import re
from collections import Counter

from autograder.formats.feedback_zip import PAGE
from autograder.formats.people import Person
from autograder.intake.layouts.base import Context, Download, Upload, inside
from autograder.intake.tree import Node

_ENTRY = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<type>[a-z]+)(?:_(?P<file>.*))?"
)
_ANONYMOUS = {"participant", "teilnehmer/in", "teilnehmerin", "participante", "deelnemer"}


def feedback_name(name: str, participant: str, kind: str = "file") -> str:
    """Moodle splits at underscores, and finds the student by the participant number alone."""
    plain = re.sub(r"[_/\\]", " ", name).lstrip(".~") or "Participant"
    return f"{plain}_{participant}_assignsubmission_{kind}_/{PAGE}"


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    download = Download("Moodle", [])
    attempts: dict[tuple[str, str], Upload] = {}
    for node in nodes:
        found = _ENTRY.fullmatch(node.name)
        if not found:
            download.others.append(node)
            continue
        key = (found["name"], found["id"] or "")
        attempt = attempts.setdefault(key, Upload([], node.name, [], group=found["name"]))
        if found["file"]:
            attempt.uploads.append(node.renamed(found["file"]))
        else:
            attempt.uploads += inside(node) or [node]
        if found["id"] and (found["type"] == "file" or not attempt.feedback_name):
            attempt.feedback_name = feedback_name(found["name"], found["id"], found["type"])
    names = Counter(name for name, _ in attempts)
    blind = len(names) == 1 and len(attempts) > 2  # in any language
    for (name, number), attempt in attempts.items():
        ids = {"moodle": number} if number else {}
        if blind or name.casefold() in _ANONYMOUS:
            attempt.people = [Person(f"Participant {number}", ids=ids)]
        else:
            # The number changes with every assignment, so it is in the id only to part namesakes.
            attempt.people = [Person(f"{name} ({number})" if names[name] > 1 else name, name, ids)]
    if not context.people and any(count > 1 for count in names.values()):
        download.notices.append(
            "Moodle's file names do not tell some of these students apart, so their ids hold a "
            "number that will change next week. Give this assignment's grading worksheet as "
            "--roster."
        )
    download.attempts = list(attempts.values())
    return download
