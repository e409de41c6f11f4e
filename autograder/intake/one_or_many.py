"""Tell one student's files from a class's, where no LMS has named them."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.formats.assignment_names import WORK
from autograder.formats.submit_archive import MANIFEST
from autograder.intake import limits
from autograder.intake.layouts import plain
from autograder.intake.layouts.base import Context, inside
from autograder.intake.model import Refused
from autograder.intake.tree import Node

#: Names that staff give to a folder of submissions.
CONTAINER = re.compile(
    rf"(.*[ _-])?(submissions|submitted|downloads?|class|students)(\W.*)?|({WORK})[ _-]?\d+",
    re.IGNORECASE,
)
_CODE = re.compile(r"\.(py|ipynb)(\.txt)?$", re.IGNORECASE)
_KIT = re.compile(r"test_\w+\.py|conftest\.py|week\d\d(_[a-z_]+)?")
_FEW = 12  # one student has no more scripts than this beside the answer


def is_answer(node: Node, context: Context) -> bool:
    """Named as we name the week's files or folders, with nothing in the name that says whose."""
    name = re.sub(r"( ?\(\d+\)|-\d)$", "", plain.stem(node).lower())
    names = {context.week.id, context.week.name}
    for path in (PurePosixPath(file.lower()) for file in context.week.answer_files):
        names.update(path.parent.parts if node.kind == "folder" else [path.stem])
    return name in names and (node.kind == "folder" or bool(_CODE.search(node.name)))


def is_class(
    folder: Node, nodes: list[Node], context: Context, *, is_source: bool, is_top: bool
) -> bool:
    """`is_source`: the TA named this very folder. `is_top`: no other folder encloses it."""
    nodes = [node for node in nodes if not plain.is_staff_file(node)]
    if not nodes or any(node.name == MANIFEST for node in nodes):
        return False
    others = [node for node in nodes if not is_answer(node, context)]
    holders = sum(
        node.is_archive or any(is_answer(child, context) for child in inside(node))
        for node in others
    )
    loose = len(_unrelated(nodes, others, context))
    if len(others) < len(nodes):
        # The answer itself is here: among its own student's files, or astray among a class.
        if any(node.name == "pyproject.toml" for node in nodes):
            return holders > 1
        return holders + loose > 0 if is_source else holders > 1 or loose > _FEW
    if is_source or CONTAINER.fullmatch(folder.name):
        return True
    enrolled = {value for person in context.people for value in (person.id, *person.ids.values())}
    on_roster = any(plain.stem(node) in enrolled for node in nodes)
    return on_roster or holders > 1 or loose > (1 if is_top else 2)


def _unrelated(nodes: list[Node], others: list[Node], context: Context) -> list[Node]:
    """The scripts and folders that did not come in the kit, and that no script here imports."""
    scripts = [node for node in nodes if node.kind == "file" and _CODE.search(node.name)]
    imported: set[bytes] = set()
    for script in scripts[:_FEW]:
        with suppress(Refused):
            imported.update(re.findall(rb"(?:import|from) +(\w+)", script.read(limits.MB)))
    handout = context.week.assignment
    kit = {path.name for path in handout.iterdir()} if handout.is_dir() else set()
    return [
        node
        for node in others
        if (node.kind == "folder" or _CODE.search(node.name))
        and not (node.name in kit or _KIT.fullmatch(node.name))
        and plain.stem(node).encode() not in imported
    ]
