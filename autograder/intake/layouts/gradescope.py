"""Gradescope: one entry for each submission, described in `submission_metadata.yml`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from autograder.errors import InputError
from autograder.formats.people import Person
from autograder.intake import limits
from autograder.intake.layouts.base import Context, Download, Upload, moment
from autograder.intake.model import Unmatched
from autograder.intake.tree import Node
from autograder.text import printable

_METADATA = "submission_metadata.yml"
_MAX_BYTES = 500 * limits.MB
_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)[ T](\d\d):(\d\d):(\d\d)(?:\.\d+)? ?(?:Z|UTC|([+-])([01]\d):?(\d\d))"
)


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    entries = {node.name: node for node in nodes}
    metadata = entries.pop(_METADATA, None)
    if metadata is None:
        return None
    times: dict[str, str] = {}
    submitters: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for (entry, *keys), value in _values(metadata):
        if keys == ["created_at"]:
            times[entry] = value
        elif len(keys) == 3 and keys[0] == "submitters":
            submitters[entry].setdefault(keys[1], {})[keys[2]] = printable(value.strip())
    # Students may type their own number, so one that two of them share is no id.
    owners = defaultdict(set)
    for group in submitters.values():
        for fields in group.values():
            owners[fields.get("sid")].add(fields.get("email", "").casefold())
    download = Download("Gradescope", [])
    for entry in dict.fromkeys([*submitters, *times]):
        people = [
            person
            for fields in submitters[entry].values()
            if (person := _person(fields, len(owners[fields.get("sid")]) == 1))
        ]
        node = entries.pop(entry, None)
        if not people:
            why = "Gradescope names no student for it"
            download.unmatched.append(Unmatched(entry, why, graded_as=entry))
        lost = Node(entry, "bad", problem="is listed by Gradescope but is not in the download.")
        at = _time(times.get(entry, ""))
        upload = Upload(people or [Person(entry)], entry, [node or lost], at, late=at is None)
        download.attempts.append(upload)
    download.others = list(entries.values())
    return download


def _person(fields: dict[str, str], sid_is_unique: bool) -> Person | None:
    ids = {"sis": fields.get("sid", "") * sid_is_unique, "email": fields.get("email", "")}
    ids = {kind: value for kind, value in ids.items() if value not in ("", "~", "null")}
    own = next(iter(ids.values()), fields.get("name", ""))
    return Person(own, fields.get("name", ""), ids) if own else None


def _values(metadata: Node) -> Iterator[tuple[list[str], str]]:
    """Each shallow scalar, as text, with the keys that lead to it.

    The file also holds every autograder result, so it is streamed and never built in memory.
    """
    import yaml

    if metadata.size > _MAX_BYTES:
        raise InputError(f"{_METADATA} is larger than {_MAX_BYTES // limits.MB} MB.")
    # Real exports have been seen with a stray document marker between submissions.
    text = re.sub(rb"(?m)^(\.\.\.|---)[ \r]*$", b"", metadata.read(metadata.size))
    keys: list[str | int | None] = []  # a list's position; a mapping's key, or None before it
    anchors: dict[str | None, str] = {}
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
            elif isinstance(event, yaml.NodeEvent) and keys:
                if isinstance(event, yaml.ScalarEvent):
                    anchors[event.anchor] = event.value
                value = anchors.get(event.anchor, "")
                if keys[-1] is None:
                    keys[-1] = printable(value.removeprefix(":"))
                    continue
                if len(keys) <= 4:
                    yield list(map(str, keys)), value
            if keys:
                keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}," if mark else ""
        raise InputError(f"{_METADATA}{place} is damaged. Export the submissions again.") from None


def _time(text: str) -> datetime | None:
    found = _TIME.fullmatch(text.strip())
    if not found:
        return None
    offset = timedelta(hours=int(found[8] or 0), minutes=int(found[9] or 0))
    return moment(timezone(-offset if found[7] == "-" else offset), *map(int, found.groups()[:6]))
