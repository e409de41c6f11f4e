"""The notebook's names that a piece of code reads and binds."""

import ast
import builtins
import textwrap
from collections.abc import Iterable, Iterator

from autograder.child.loader.magics import as_python
from autograder.child.loader.parsing import Parsed, parse

DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
IMPORTS = ast.Import | ast.ImportFrom
_OWN_SCOPE = DEFINITIONS | ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def parse_cell(text: str) -> Parsed:
    return parse(as_python(text, is_cell=True))


def imports_in(statements: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for node in at_top_level(statements) if isinstance(node, IMPORTS)]


def quiet_imports(test: str) -> list[ast.stmt]:
    """The student is not to blame if a test's import fails in their notebook."""
    imports = (ast.unparse(s) for s in parse(test).statements if isinstance(s, IMPORTS))
    return [ast.parse(f"try: {text}\nexcept ImportError: pass").body[0] for text in imports]


def quiet_definitions(test: str) -> list[ast.stmt]:
    """Later answers may use a visible test's functions. These never replace a student's own, nor a
    built-in, which a test may hide only while it runs."""
    found = []
    for statement in parse_cell(test).statements:
        is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
        made = bound([statement]) if is_lambda or isinstance(statement, DEFINITIONS) else set()
        for name in made - vars(builtins).keys():
            define = textwrap.indent(f"{ast.unparse(statement)}\n{name}.__of_a_test__ = 1", "  ")
            free = f"{name!r} not in globals() or {name}.__of_a_test__"
            found += ast.parse(f"try:\n if {free}:\n{define}\nexcept Exception: pass").body
    return found


def at_top_level(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every node, but for those inside a function, a class or a comprehension."""
    pending = list(nodes)
    for node in pending:
        yield node
        if not isinstance(node, _OWN_SCOPE):
            pending += ast.iter_child_nodes(node)


def imported(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def bound(statements: Iterable[ast.AST]) -> set[str]:
    """The names that are assigned, defined, imported or deleted."""
    names = set()
    for node in at_top_level(statements):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(imported(node))
    return names


def mentioned(statements: Iterable[ast.AST]) -> set[str]:
    return {n.id for s in statements for n in ast.walk(s) if isinstance(n, ast.Name)}


def imported_packages(statements: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}
