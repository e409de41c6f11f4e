"""Whether a submission is still the stub. Its tests cannot say: a library may hide the error."""

import ast
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.child.loader.sources import Unreadable, read_cells
from autograder.course import Week
from autograder.files import files_below
from autograder.marking.data_files import find_data
from autograder.marking.project import assemble
from autograder.marking.stubs import definitions, original
from autograder.records import Files


def is_untouched(week: Week, files: Files, graded: str, names: Collection[str]) -> bool:
    """Every exercise and question is defined just as the stub has it, and not defined again."""
    if week.notebooks:
        return _only_handouts(week, files)
    if any(find_data(week, files).values()):
        return False
    files = assemble(week, files).files
    roots = {name.partition(".")[0] for name in names}
    for home in week.answer_files:
        path = home if week.files else graded
        try:
            theirs = _text(path, files[path])
        except (KeyError, Unreadable):
            return False
        ours = _text(home, original(week, home).read_bytes())
        if _words(theirs) == _words(ours):
            continue
        if not path.endswith(".ipynb"):
            return False
        # The kit's notebook has cells of its own around the stub's.
        for root, node in definitions(week, home).items():
            if root in roots and _differs(root, node, ours, theirs):
                return False
    return True


def _only_handouts(week: Week, files: Files) -> bool:
    """In a week of whole notebooks, where a cell of any kind may hold an answer."""

    def lines(name: str, content: bytes) -> list[str]:
        """With their indentation, which may be all that an answer changes."""
        text = "\n".join(_text(name, content, code) for code in (True, False))
        return [line.rstrip() for line in text.split("\n") if line.strip()]

    notebooks = [name for name in files if name.endswith(".ipynb")]
    given = [lines(name, original(week, name).read_bytes()) for name in week.notebooks]
    try:
        if any(lines(name, files[name]) not in given for name in notebooks):
            return False
    except Unreadable:
        return False
    # Students often send back the whole folder, with the course's data and modules.
    others = {(PurePosixPath(n).name, data) for n, data in files.items() if n not in notebooks}
    names = {name for name, _ in others}
    ours = (path for path in files_below(week.assignment) if path.name in names)
    return others <= {(path.name, path.read_bytes()) for path in ours}


def _differs(name: str, node: ast.stmt, ours: str, theirs: str) -> bool:
    given = "\n".join(ours.split("\n")[node.lineno - 1 : node.end_lineno])
    binding = re.compile(rf"(?m)^(?:(?:def|class) +{name}\b|{name}\b[\w. ]*[:=])")
    again = len(binding.findall(theirs)) != len(binding.findall(ours))
    return again or _words(given) not in _words(theirs)


def _text(name: str, content: bytes, code: bool = True) -> str:
    return "\n".join(cell.text for cell in read_cells(name, content, code))


def _words(text: str) -> str:
    return f" {' '.join(text.split())} "
