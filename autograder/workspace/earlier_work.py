"""The student's own files from the weeks that a week builds on."""

import ast
import contextlib
from pathlib import Path

from autograder.child.loader.magics import as_python
from autograder.child.loader.parsing import parse
from autograder.child.loader.sources import Unreadable, read_cells
from autograder.marking.stubs import defined, parse_file
from autograder.marking.variants import support_for
from autograder.records import Files
from autograder.workspace import work
from autograder.workspace.layout import Assignment, find_assignments

#: The kit's notebook has these for its own use.
_NOT_ANSWERS = ("set_up_the_checker", "run_the_experiment")
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)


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
        stub = assignment.kit_folder / name
        changed = [p for p in copies if p.is_file() and p.read_bytes() != stub.read_bytes()]
        if path := max(changed, key=work.saved_at, default=None):
            is_script = path.suffix == ".py"
            content = path.read_bytes() if is_script else _definitions(path, stub)
            folder = path.parents[name.count("/")]
            helpers = work.with_helpers(name, content, folder)
            known = {*week.answer_files, *week.provided, *week.earlier}
            found |= {n: data for n, data in helpers.items() if n == name or n not in known}
    return found


def _definitions(notebook: Path, stub: Path) -> bytes:
    """A notebook as a module: its definitions and what they use, without its experiments."""
    body: list[ast.stmt] = []
    with contextlib.suppress(Unreadable):
        for cell in read_cells(notebook.name, notebook.read_bytes()):
            body += parse(as_python(cell.text, True)).statements
    promised = {name for node in parse_file(stub).body for name in defined(node)}
    values: list[ast.stmt] = [node for node in body if isinstance(node, _ASSIGNMENTS)]
    kept = {node for node in body if _is_kept(node, promised)}
    kept.update(*[support_for(node, values) for node in kept])
    parts = [f"# From {notebook.name}.", *(ast.unparse(node) for node in body if node in kept)]
    return "\n\n\n".join(parts).encode() + b"\n"


def _is_kept(node: ast.stmt, promised: set[str]) -> bool:
    if isinstance(node, _ASSIGNMENTS):
        reads = any(isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) for n in ast.walk(node))
        return not reads or bool(defined(node) & promised)
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name not in _NOT_ANSWERS
    return isinstance(node, ast.Import | ast.ImportFrom) and "autograder" not in ast.unparse(node)
