"""Canvas: `<name>[_LATE]_<user id>_<file id>_<file name>`, all in one folder."""

import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from autograder.formats.feedback_zip import kind_of, readability
from autograder.formats.people import Person
from autograder.intake.layouts.base import Context, Download, Upload
from autograder.intake.tree import Node

_TAIL = r"(?:(?P<file_id>\d{1,18})_(?P<file>.+)|(?P<page>text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?anon_(?P<user>[A-Za-z0-9]{{5}})_{_TAIL}")
_AFTER_NAME = re.compile(rf"_(?P<late>(?i:late)_)?(?P<user>\d+)_{_TAIL}")


@dataclass(slots=True)
class _Reading:
    name: str | None  # None while names are hidden
    parts: re.Match[str]

    @property
    def file_id(self) -> str:
        return self.parts["file_id"] or ""


def _readings(name: str) -> list[_Reading]:
    """Every way to split the name: `team_7_40121_9900412_a.py` has two."""
    if found := _ANONYMOUS.fullmatch(name):
        return [_Reading(None, found)]
    splits = (_AFTER_NAME.fullmatch(name, at) for at, letter in enumerate(name) if letter == "_")
    readings = [_Reading(name[: found.start()], found) for found in splits if found]
    return [r for r in readings if not (r.name or "").lower().endswith("_late")]


def recognise(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    options = (_readings(node.name) for node in nodes if node.kind != "folder")
    # One assignment's file ids are close together, so they have about as many digits.
    widths = [len(found[0].file_id) for found in options if len(found) == 1 and found[0].file_id]
    usual = median(widths or [8])
    enrolled = {person.ids.get("canvas") for person in context.people}

    def likelihood(reading: _Reading) -> tuple[bool, bool]:
        """Canvas itself reads the first two numbers, but the first may be the 7 of `team_7`."""
        user = reading.parts["user"]
        return user in enrolled, len(user) > 3 or len(reading.file_id) >= usual

    download = Download("Canvas", [])
    users: defaultdict[str, list[tuple[Node, _Reading]]] = defaultdict(list)
    for node in nodes:
        if node.kind != "folder" and (readings := _readings(node.name)):
            reading = max(readings, key=likelihood)
            users[reading.parts["user"]].append((node, reading))
        else:
            download.others.append(node)
    for user in list(users):
        files = users.pop(user)  # a reading is large, so each goes once it has been used
        if len({reading.name for _, reading in files}) > 1:
            return None  # names such as `ada_2027_01_hw.py`, where the number is no one's id
        if any(0 < len(reading.file_id) < 3 for _, reading in files) and user not in enrolled:
            download.others += [node for node, _ in files]
        else:
            download.attempts.append(_attempt(user, files))
            download.attempts[-1].downloaded_at = context.downloaded_at
    return download


def _attempt(user: str, files: list[tuple[Node, _Reading]]) -> Upload:
    # A folder that was downloaded into twice has old files too. Later ids are higher.
    files.sort(key=lambda item: (len(item[1].file_id), item[1].file_id))
    node, last = files[-1]
    named = {r.parts["file"] or f"{r.parts['page']}.html": upload for upload, r in files}
    if last.name is None:
        person = Person(f"anon_{user}", ids={"anonymous": user})
    else:
        person = Person(user, last.name, {"canvas": user})
    attempt = Upload([person], node.name, _unnumbered(named), group=last.name or "")
    attempt.late = bool(last.parts["late"])
    if last.file_id:  # Canvas takes no feedback file for a text entry
        attempt.sequence = int(last.file_id)
        attempt.feedback_name = _feedback_name([r for _, r in files if r.file_id])
    if len(named) < len(files):
        attempt.note = "A file was uploaded more than once. The last copy was graded."
    return attempt


def _unnumbered(files: dict[str, Node]) -> list[Node]:
    """Canvas numbers a name that was used before, and `helpers-1.py` cannot be imported.

    The newest gets the plain name back. The others are kept, since any may be the answer.
    """
    uploads: dict[str, Node] = {}
    for name in reversed(files):
        plain = re.sub(r"-\d{1,3}(\.py)$", r"\1", name, flags=re.IGNORECASE)
        names = plain, name, f"{name[:-3]}-0{name[-3:]}"
        free = next((each for each in names if each not in uploads), name)
        uploads[free] = files[name].renamed(free)
    return list(uploads.values())


def _feedback_name(files: list[_Reading]) -> str:
    best = max(reversed(files), key=lambda reading: readability(reading.parts["file"]))
    # Canvas reads the first two numbers between underscores, so the name must hold none.
    name = re.sub(r"^(\d+)$", r"n\1", (best.name or "").replace("_", ""))
    ids = best.parts.string[best.parts.start() : best.parts.start("file")]
    return f"{name}{ids}scorecard{kind_of(best.parts['file'])}"
