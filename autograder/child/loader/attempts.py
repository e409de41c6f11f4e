"""Tell a student's work from the stub that they were given."""

import ast
from collections.abc import Iterator

from autograder.child.loader.effects import last_name
from autograder.child.loader.statements import parts


def attempts(node: ast.AST, exercises: list[str]) -> Iterator[tuple[str, ast.stmt]]:
    """The names that a statement gives something more than a stub."""
    if isinstance(node, ast.FunctionDef) and not _is_stub(node):
        yield node.name, node
    elif isinstance(node, ast.ClassDef):
        own = [pair for child in node.body for pair in attempts(child, [])]
        methods = [(f"{node.name}.{name}", method) for name, method in own]
        if any(last_name(base) != "object" for base in node.bases):
            written = {f"{node.name}.{getattr(child, 'name', '')}" for child in node.body}
            methods += [(m, node) for m in _methods(node.name, exercises) if m not in written]
        yield from methods
        if methods:
            yield node.name, node
    elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value and not _is_blank(node.value):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in (t for whole in targets for t in getattr(whole, "elts", [whole])):
            if isinstance(target, ast.Name):
                yield from ((name, node) for name in (target.id, *_methods(target.id, exercises)))
            elif isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                yield f"{target.value.id}.{target.attr}", node
    elif isinstance(node, ast.ImportFrom) and (alias := node.names[0].asname):
        yield from ((name, node) for name in (alias, *_methods(alias, exercises)))


def _methods(owner: str, exercises: list[str]) -> list[str]:
    return [name for name in exercises if name.startswith(f"{owner}.")]


def _is_blank(node: ast.expr) -> bool:
    """As a stub leaves a written answer or a variable."""
    return isinstance(node, ast.Constant) and (
        node.value is None or node.value is ... or _is_space(node)
    )


def _is_space(node: ast.Constant) -> bool:
    return isinstance(node.value, str) and not node.value.strip()


def _is_stub(function: ast.FunctionDef) -> bool:
    body = [part for statement in function.body for part in parts(statement)]
    if not body or not isinstance(body[0], ast.Raise) or not (error := body[0].exc):
        return not body
    return last_name(getattr(error, "func", error)) == "NotImplementedError" and len(body) == 1
