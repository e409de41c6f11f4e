"""A folder with an entry for each student, named for them: a folder, a file, a zip or a clone."""

import os
import re
from collections import defaultdict
from contextlib import suppress

from autograder.course import Week
from autograder.formats import submit_archive
from autograder.formats.assignment_names import WORK
from autograder.formats.people import Directory, Person, squashed
from autograder.intake.layouts.base import Attempt, Context, Download, inside
from autograder.intake.model import Refused, Unmatched
from autograder.intake.tree import ARCHIVE, Node
from autograder.intake.unpack import unpack

_STAFF_FILE = re.compile(
    r"[.~].*|.*\.(csv|tsv|xlsx?)|(readme|licen[cs]e)(\.\w+)?|(index|report)\.html", re.IGNORECASE
)
_NO_ONE = re.compile(r"|\(\d+\)|submission|archive|\d{4}_\d\d_\d\dT[\d_]+", re.IGNORECASE)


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
    directory = Directory(context.people)
    groups = {squashed(person.group) for person in context.people} - {""}

    def is_known(name: str) -> bool:
        return bool(directory.search(Person(name))[1]) or squashed(name) in groups

    work = []
    download = Download("folder", [])
    for node in nodes:
        if is_staff_file(node) and not is_known(stem(node)):
            download.unmatched.append(Unmatched(node.name, "it does not look like a submission"))
        else:
            work.append(node)
    clones = [node.name for node in work if node.is_clone]
    prefixes = [""]
    if 2 * len(clones) > len(work) or folder.name.endswith("-submissions"):
        prefixes = _repository_prefixes(folder.name, clones or [node.name for node in work])
        download.layout = "git clones" if clones else "folder"
    prefix = max(prefixes, key=lambda p: sum(is_known(n.removeprefix(p)) for n in clones))
    students: defaultdict[str, list[Node]] = defaultdict(list)
    nameless = []
    for node in work:
        name = stem(node)
        if not is_known(name):
            name = _without_week(name.removeprefix(prefix), context.week)
        if folder.name and _of_another_week(name, context.week) and not is_known(name):
            why = f"it is named for another week. Rename it if it is {context.week.id}'s"
            download.unmatched.append(Unmatched(node.name, why))
        elif _NO_ONE.fullmatch(name):
            nameless.append(node)
        elif node.is_archive and "_" in name and node.name.startswith(f"{context.week.id}-"):
            # `submit` spells an id's odd characters as underscores.
            claim = _claim(node)
            own_name = submit_archive.file_name(context.week.id, claim) == node.name
            students[claim if own_name else name].append(node)
        else:
            students[name].append(node)
    for name in [name for name in students if students[name][0].is_clone and not is_known(name)]:
        # GitHub Classroom numbers a repository whose name was taken.
        login = re.sub(r"-\d$", "", name)
        if login not in students and is_known(login):
            download.notices.append(f"{students[name][0].name} was taken to be {login}'s.")
            students[login] = students.pop(name)
    for node in nameless:
        claim = _claim(node)
        if claim in students:
            download.notices.append(f"{node.name} says it is {claim}'s, who has other work here.")
        students[claim if claim and claim not in students else stem(node)].append(node)
    for name, uploads in students.items():
        entry = ", ".join(node.name for node in uploads)
        download.attempts.append(Attempt([Person(name)], entry, uploads, group=name))
    return download


def _without_week(name: str, week: Week) -> str:
    """`aquill` for `week01_aquill` or `aquill-hw1`, so that the id is the same next week."""
    topic = "[ _-]".join(week.name.split("_")[1:])
    mark = rf"(?:{WORK})[ _-]?0*{int(week.id[4:])}(?:[ _-]{topic})?"
    return re.sub(rf"^{mark}(?:[ _-]+|$)|[ _-]+{mark}$", "", name, count=1, flags=re.IGNORECASE)


def _of_another_week(name: str, week: Week) -> bool:
    """Last week's `aquill_week01.py` is not a new student."""
    found = re.search(r"^week(\d\d)[_-].|.[ _-]week(\d\d)$", name, re.IGNORECASE)
    return found is not None and (found[1] or found[2]) != week.id[4:]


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
