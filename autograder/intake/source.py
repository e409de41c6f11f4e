"""Work out what a SOURCE is: an LMS's download, a folder of students, or one student's work."""

import re
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

from autograder.errors import InputError
from autograder.formats.submit_archive import MANIFEST
from autograder.intake.archives import Allowance, open_archive
from autograder.intake.layouts import (
    blackboard,
    brightspace,
    canvas,
    drop,
    gradescope,
    moodle,
    nbgrader,
    plain,
)
from autograder.intake.layouts.base import Context, Download
from autograder.intake.model import Refused, Unmatched
from autograder.intake.one_or_many import CONTAINER, is_answer, is_class
from autograder.intake.tree import Node, on_disk, reading

# Canvas is last because its names are the least distinctive.
_LAYOUTS = (gradescope, moodle, blackboard, brightspace, nbgrader, canvas)
_CLASS_SCALE = 10  # a class's zip may list this many times as much as one student's
_OUTER_LEVELS = 4
_ZIP_HEADER = 30  # bytes before an entry's name
# What Gradescope's and Brightspace's zips may start with, which names no student.
_FIRST_ENTRY = re.compile(r"assignment_\d+_export|submission_(\d+|metadata\.yml)|index\.html")


def read_source(source: Path, context: Context, stack: ExitStack, drop_folder: bool) -> Download:
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    root = on_disk(str(source.resolve()))
    try:
        if root.kind == "bad" or (drop_folder and root.kind != "folder"):
            raise InputError(f"{source} is not a folder{'' if drop_folder else ' or a file'}.")
        if drop_folder:
            return drop.read(root.children(), context)
        return _read(root, context, stack)
    except Refused as refusal:
        raise InputError(f"{source} cannot be collected. {refusal}") from None


def _read(root: Node, context: Context, stack: ExitStack) -> Download:
    nowhere = Node("", "folder", members={})
    if download := root.kind == "file" and _lms_download(nowhere, [root], context):
        return download
    if root.kind == "file" and not root.is_archive:
        return _single(root, context)
    try:
        top = _opened(root, stack)
    except Refused:
        if CONTAINER.fullmatch(plain.stem(root)) or _begins_as_download(root, context):
            raise
        return _single(root, context)  # it is refused again, as that student's submission
    # Unzipping and zipping again add folder levels, so look inside any that stands alone.
    levels = [(top, top.children())]
    strays: list[Node] = []
    for _ in range(_OUTER_LEVELS):
        folder, nodes = levels[-1]
        if any(node.name == MANIFEST for node in nodes):
            break
        if download := _lms_download(folder, nodes, context):
            download.unmatched += [Unmatched(n.name, "it is beside the download") for n in strays]
            return _in_place(root, download)
        work = [node for node in nodes if not plain.is_staff_file(node)]
        if len(work) != 1 or not (work[0].kind == "folder" or work[0].is_archive):
            break
        if work[0].is_archive and not (work[0].path and work[0].name.lower().endswith(".zip")):
            break
        try:
            inner = _opened(work[0], stack)
            levels.append((inner, inner.children()))
        except Refused:
            break
        strays += [node for node in nodes if node is not work[0]]
    folder, nodes = levels[-1]
    if not levels[0][1]:
        return Download("folder", [])
    if is_class(folder, nodes, context, is_source=folder is root, is_top=folder is top):
        return _in_place(root, plain.read(folder, nodes, context))
    for (outer, entries), (inner, _) in reversed(list(pairwise(levels))):
        if (outer is root or CONTAINER.fullmatch(outer.name)) and not is_answer(inner, context):
            return plain.read(outer, entries, context)  # a class of one
    if all(map(plain.is_staff_file, levels[0][1])) and top is root:
        return plain.read(top, nodes, context)
    return _single(root, context)


def _begins_as_download(damaged: Node, context: Context) -> bool:
    """A zip that was cut short has lost its index, but it still starts with its first name."""
    with suppress(Refused):
        head = damaged.read(_ZIP_HEADER + 1000)
        length = int.from_bytes(head[26:28], "little")
        name = head[_ZIP_HEADER : _ZIP_HEADER + length].decode(errors="replace").partition("/")[0]
        first = Node(name, "file")
        return bool(_FIRST_ENTRY.fullmatch(name) or _lms_download(first, [first], context))
    return False


def _opened(node: Node, stack: ExitStack) -> Node:
    if node.kind == "folder":
        return node
    with reading(node.name):
        stream = stack.enter_context(node.open())
    return open_archive(node.name, stream, Allowance(_CLASS_SCALE)).renamed(plain.stem(node))


def _in_place(root: Node, download: Download) -> Download:
    if root.is_archive and not root.name.lower().endswith(".zip"):
        # Each student's files would mean decompressing everything that comes before them.
        raise InputError(f"{root.name} holds a whole class. Unpack it, and grade the folder.")
    return download


def _single(node: Node, context: Context) -> Download:
    download = plain.read(Node("", "folder", members={}), [node], context)
    download.layout = "one submission"
    return download


def _lms_download(folder: Node, nodes: list[Node], context: Context) -> Download | None:
    for layout in _LAYOUTS:
        download: Download | None = layout.recognise(folder, nodes, context)
        if download is None or not download.attempts:
            continue
        if sum(not plain.is_staff_file(n) for n in download.others) > len(download.attempts):
            continue
        # The rest may be work that came by email, and that the TA put in with the download.
        added = plain.read(folder, download.others, context)
        download.attempts += added.attempts
        download.unmatched += added.unmatched
        download.notices += added.notices + [
            f"{attempt.entry} is not named as {download.layout} names its files. It was graded as "
            "a submission of its own."
            for attempt in added.attempts
        ]
        return download
    return None
