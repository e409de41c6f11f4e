"""The student's own files from the weeks that a week builds on."""

import ast
import contextlib
from pathlib import Path

from autograder.child.loader.sources import Unreadable, read_cells
from autograder.records import Files
from autograder.workspace import work
from autograder.workspace.layout import Assignment, find_assignments

#: The kit's notebook has these for its own use.
_NOT_ANSWERS = ("set_up_the_checker", "run_the_experiment")


def earlier_work(assignment: Assignment) -> Files:
    """Each as it was last saved in an earlier week's folder, with the helpers that it imports."""
    week = assignment.week
    found: Files = {}
    weeks = find_assignments(Path(week.root)) if week.earlier else []
    for name, origin in week.earlier.items():
        copies = []
        for one in (one for one in weeks if one.week.number < week.number):
            if one.week.name == origin and not one.week.files:
                copies += work.edited(one)
            elif origin in (one.week.name, one.week.earlier.get(name)):
                copies.append(one.week.assignment / name)
        stub = (assignment.kit_folder / name).read_bytes()
        changed = [path for path in copies if path.is_file() and path.read_bytes() != stub]
        if path := max(changed, key=work.saved_at, default=None):
            is_script = path.suffix == ".py"
            content = path.read_bytes() if is_script else _definitions(path)
            folder = path.parents[name.count("/")]
            helpers = work.with_helpers(name, content, folder)
            known = {*week.answer_files, *week.provided, *week.earlier}
            found |= {n: data for n, data in helpers.items() if n == name or n not in known}
    return found


def _definitions(notebook: Path) -> bytes:
    """A notebook as a module: its imports, definitions and constants, without its experiments."""
    parts = [f"# From {notebook.name}."]
    with contextlib.suppress(Unreadable):
        for cell in read_cells(notebook.name, notebook.read_bytes()):
            lines = (line for line in cell.text.split("\n") if not line.startswith(("%", "!")))
            with contextlib.suppress(SyntaxError, ValueError):
                text = "\n".join(lines)
                parts += [ast.unparse(node) for node in ast.parse(text).body if _is_kept(node)]
    return "\n\n\n".join(parts).encode() + b"\n"


def _is_kept(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        calls = (one.func for one in ast.walk(node) if isinstance(one, ast.Call))
        return all(isinstance(function, ast.Attribute) for function in calls) and not any(
            isinstance(one, ast.Name) and one.id not in ("np", "math")
            for one in ast.walk(node.value or node)
        )
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name not in _NOT_ANSWERS
    return isinstance(node, ast.Import | ast.ImportFrom) and "autograder" not in ast.unparse(node)
