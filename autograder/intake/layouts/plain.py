"""A folder with an entry for each student, named for them: a folder, a file, a zip or a clone."""

import os
import re
from collections import defaultdict
from contextlib import suppress

from autograder.course import Week
from autograder.formats import submit_archive
from autograder.formats.assignment_names import WORK
from autograder.formats.people import Directory, Person, squashed
from autograder.intake.layouts.base import Context, Download, Upload, inside
from autograder.intake.model import Refused, Unmatched
from autograder.intake.tree import ARCHIVE, Node
from autograder.intake.unpack import unpack

_STAFF_FILE = re.compile(
    r"[.~].*|.*\.(csv|tsv|xlsx?|ods)|(readme|licen[cs]e)(\.\w+)?|(index|report)\.html",
    re.IGNORECASE,
)
_NO_ONE = re.compile(r"|\(\d+\)|submission|archive|copy of|\d{4}_\d\d_\d\dT[\d_]+", re.IGNORECASE)
# Safari's `-2` counts only after a week's number, since `team-2` is a name.
_DOWNLOADED_AGAIN = re.compile(
    rf"(.+?) ?\((\d\d?)\)|(.+[ _-](?:{WORK})[ _-]?\d+)-(\d)", re.IGNORECASE
)


def stem(node: Node) -> str:
    if node.kind == "folder":
        return node.name
    if ARCHIVE.search(node.name):
        return ARCHIVE.sub("", node.name) or node.name
    suffix = r"(?<=.)(\.(py|ipynb))?\.[a-z][a-z0-9]{0,4}$"
    return re.sub(suffix, "", node.name, flags=re.IGNORECASE)


def is_staff_file(node: Node) -> bool:
    """A roster or a read-me that lies among the submissions, or an earlier run's results."""
    if node.kind == "folder":
        names = {child.name for child in inside(node)}
        return node.name.startswith(".") or {"scores.csv", "scorecards"} <= names
    return bool(_STAFF_FILE.fullmatch(node.name))


def read(folder: Node, nodes: list[Node], context: Context) -> Download:
    names = _Names(context)
    work = []
    download = Download("folder", [])
    for node in nodes:
        if is_staff_file(node) and not names.is_known(stem(node)):
            download.unmatched.append(Unmatched(node.name, "it does not look like a submission"))
        else:
            work.append(node)
    clones = [node.name for node in work if node.is_clone]
    if 2 * len(clones) > len(work) or folder.name.endswith("-submissions"):
        names.prefix = max(
            _repository_prefixes(folder.name, clones or [node.name for node in work]),
            key=lambda prefix: sum(names.is_known(name.removeprefix(prefix)) for name in clones),
        )
        download.layout = "git clones" if clones else "folder"
    students: defaultdict[str, list[Node]] = defaultdict(list)
    nameless = []
    for node in work:
        name = names.student(node)
        if folder.name and _of_another_week(name, context.week) and not names.is_known(name):
            why = f"it is named for another week. Rename it if it is {context.week.id}'s"
            download.unmatched.append(Unmatched(node.name, why))
        elif _NO_ONE.fullmatch(name):
            nameless.append(node)
        else:
            students[name].append(node)
    for name in [n for n in students if students[n][0].is_clone and not names.is_known(n)]:
        # GitHub Classroom numbers a repository whose name was taken.
        login = re.sub(r"-\d$", "", name)
        if login not in students and names.is_known(login):
            download.notices.append(f"{students[name][0].name} was taken to be {login}'s.")
            students[login] = students.pop(name)
    for name, (node, *_) in students.items():
        if (other := names.doubts.get(name)) and (other in students or names.is_known(other)):
            why = f"if it is a later download of {other}'s work, use `gradebook assign`"
            download.unmatched.append(Unmatched(node.name, why, name, [Person(other)]))
    for node in nameless:
        claim = _claim(node)
        if claim in students:
            download.notices.append(f"{node.name} says it is {claim}'s, who has other work here.")
        students[claim if claim and claim not in students else stem(node)].append(node)
    for name, found in students.items():
        uploads = _last_downloads(found, download.notices)
        entry = ", ".join(node.name for node in uploads)
        download.attempts.append(Upload([Person(name)], entry, uploads, group=name))
    return download


class _Names:
    """Reads an entry's name as its student's."""

    def __init__(self, context: Context) -> None:
        self._week, self._directory = context.week, Directory(context.people)
        self._ids = {person.id for person in context.people}
        self._groups = {squashed(person.group) for person in context.people} - {""}
        self._class_is_listed = not all(person.bare for person in context.people)
        self.prefix = ""  # that every repository has
        self.doubts: dict[str, str] = {}  # `fay (1)` was kept apart, but may be `fay`

    def is_known(self, name: str) -> bool:
        return bool(self._directory.named(name)) or squashed(name) in self._groups

    def student(self, node: Node) -> str:
        name = self._read(stem(node), node)
        first, number = _numbered(node)
        if not number or name in self._ids or _NO_ONE.fullmatch(owner := self._read(first, node)):
            return name
        # `hw.py` and `hw (1).py` may be two students' files, so it takes a sign of whose it is.
        if self._class_is_listed:
            certain = _is_one(self._directory.named(owner)) or squashed(owner) in self._groups
        else:
            certain = owner != first
        if certain or _of_another_week(owner, self._week):
            return owner
        self.doubts[name] = owner
        return name

    def _read(self, text: str, node: Node) -> str:
        if self.is_known(text):
            return text
        name = _without_week(text.removeprefix(self.prefix), self._week)
        if node.is_archive and "_" in name and text.startswith(f"{self._week.id}-"):
            # `submit` spells an id's odd characters as underscores.
            claim = _claim(node)
            if submit_archive.file_name(self._week.id, claim) == f"{text}.zip":
                return claim
        return name


def _is_one(people: list[Person]) -> bool:
    """One student may be listed twice: by the roster, and by the gradebook."""
    if not people or people[0].bare:
        return False
    first = Directory(people[:1], strict=True)
    return all(p.id == people[0].id or first.search(p)[0] < first.BY_NAME for p in people[1:])


def _numbered(node: Node) -> tuple[str, int]:
    """The stem without the number that a browser gives a second download, and that number."""
    found = None if node.is_clone else _DOWNLOADED_AGAIN.fullmatch(stem(node))
    return (found[1] or found[3], int(found[2] or found[4])) if found else (stem(node), 0)


def _last_downloads(uploads: list[Node], notices: list[str]) -> list[Node]:
    """One student's entries, without those that were downloaded again."""
    last: dict[tuple[str, str], Node] = {}
    for node in sorted(uploads, key=lambda node: _numbered(node)[1]):
        key = _numbered(node)[0], node.name.removeprefix(stem(node))
        if key in last:
            notices.append(
                f"{node.name} was taken for a later download of {last[key].name}, and replaces "
                "it. If that is wrong, rename or remove one."
            )
        last[key] = node
    return list(last.values())


def _without_week(name: str, week: Week) -> str:
    """`aquill` for `week01_aquill` or `aquill-hw1`, so that the id is the same next week."""
    topic = "[ _-]".join(week.name.split("_")[1:])
    mark = rf"(?:{WORK})[ _-]?0*{week.number}(?:[ _-]{topic})?"
    return re.sub(rf"^{mark}(?:[ _-]+|$)|[ _-]+{mark}$", "", name, count=1, flags=re.IGNORECASE)


def _of_another_week(name: str, week: Week) -> bool:
    """Last week's `aquill_week01.py` is not a new student."""
    found = re.search(r"^week(\d\d)[_-].|.[ _-]week(\d\d)$", name, re.IGNORECASE)
    return found is not None and int(found[1] or found[2]) != week.number


def _repository_prefixes(folder: str, names: list[str]) -> list[str]:
    """What the assignment's part of `hw1-aquill-dev` may be, the likeliest first."""
    slug = folder.removesuffix("submissions")
    if slug != folder and all(name.startswith(slug) for name in names):
        return [slug]
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    ends = [found.end() for found in re.finditer("-", shared)]
    numbered = [end for end in ends if shared[end - 2].isdigit() and len(names) > 1]
    return [shared[:end] for end in (*numbered[-1:], 0, *ends)]


def _claim(node: Node) -> str:
    """The id in a `submit` archive."""
    with suppress(Refused):
        return unpack([node]).claim
    return ""
