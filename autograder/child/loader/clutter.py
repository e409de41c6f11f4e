"""Disarm clutter inside functions: drawing that nobody will see, and imports that nothing uses."""

import ast
import re

from autograder.child.loader.effects import root_name

_PLOTTING = ("matplotlib.pyplot", "matplotlib.pylab", "pylab")


def plotting_names(statements: list[ast.stmt]) -> set[str]:
    """The names under which a module imports pyplot, or functions of it."""
    names = set()
    for node in (child for statement in statements for child in ast.walk(statement)):
        if isinstance(node, ast.Import):
            names |= {a.asname or a.name for a in node.names if a.name in _PLOTTING}
        elif isinstance(node, ast.ImportFrom):
            names |= {
                a.asname or a.name
                for a in node.names
                if node.module == _PLOTTING[0] or f"{node.module}.{a.name}" in _PLOTTING
            }
    return names


def declutter(definition: ast.stmt, plotting: set[str]) -> None:
    """Rewrite a function or class in place."""
    nodes = list(ast.walk(definition))
    for node in nodes:
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            plain = isinstance(getattr(call.func, "value", call.func), ast.Name)
            if plain and root_name(call.func) in plotting:
                # The arguments are still computed, in case that changes something.
                parts = [*call.args, *(keyword.value for keyword in call.keywords)]
                node.value = ast.copy_location(ast.Tuple(parts, ast.Load()), call)
    used = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    used |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    # `import scipy.stats` may be what makes `sp.stats` work.
    used |= {f".{node.attr}" for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            kept = [statement for statement in node.body if _trim_import(statement, used)]
            node.body = kept or [ast.copy_location(ast.Pass(), node)]


def _trim_import(statement: ast.stmt, used: set[str]) -> bool:
    """Drop an import's unused names. Returns whether anything is left of the statement."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return True
    statement.names = [
        a for a in statement.names if used.intersection(re.findall(r"\.?\w+", a.asname or a.name))
    ]
    return bool(statement.names)
