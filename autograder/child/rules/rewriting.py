"""Make code report its calls and its loops as they happen. It computes what it did before."""

import ast
import contextlib
import copy
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T", bound=ast.AST)

# The watcher's built-ins. No program can spell them, so none can shadow them by accident.
USES = "<uses>"  # given what is about to be called; returns it
TURNS = "<turns>"  # a loop begins a turn
ENTERS = "<enters>"  # a function begins

#: These look at an argument, and never call it.
_ONLY_LOOK = ("isinstance", "issubclass", "print", "help", "repr", "callable", "hasattr", "type")
_DEPTH = 8000  # a long sum is a deep tree, which the compiler takes more easily than Python code
_watching = ContextVar("watching", default=False)


@contextlib.contextmanager
def watching(wanted: bool) -> Iterator[None]:
    """In here, `if_watching` rewrites."""
    token = _watching.set(wanted)
    try:
        yield
    finally:
        _watching.reset(token)


def if_watching(node: T) -> T:
    return rewritten(node) if _watching.get() else node


def rewritten(node: T) -> T:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _DEPTH))
    try:
        changed: T = _Rewriter().visit(copy.deepcopy(node))
        return ast.fix_missing_locations(changed)
    finally:
        sys.setrecursionlimit(usual)


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        name = getattr(node.func, "id", "")
        if name not in _ONLY_LOOK:  # `key=sorted` uses it as much as `sorted(...)` does
            node.args = [_passed(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = _passed(keyword.value)
        if name != "map" or len(node.args) < 2 or not _is_written_out(node.args[1]):
            node.func = _call(USES, node.func, node.func)
        return node

    def visit_For(self, node: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.While) or not _is_written_out(node.iter):
            node.body.insert(0, ast.copy_location(ast.Expr(_call(TURNS, node)), node))
        return node

    visit_AsyncFor = visit_While = visit_For

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        if not _is_written_out(node.iter):
            node.ifs.insert(0, ast.UnaryOp(ast.Not(), _call(TURNS, node.target)))
            ast.copy_location(node.ifs[0], node.target)
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        self.generic_visit(node)
        first = int(ast.get_docstring(node, clean=False) is not None)
        node.body.insert(first, ast.copy_location(ast.Expr(_call(ENTERS, node)), node))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> ast.Lambda:
        self.generic_visit(node)
        node.body = ast.copy_location(ast.BoolOp(ast.Or(), [_call(ENTERS, node), node.body]), node)
        return node


def _call(hook: str, at: Any, *arguments: ast.expr) -> ast.Call:
    call = ast.Call(ast.Name(hook, ast.Load()), list(arguments), [])
    for node in (call, call.func):
        node.lineno = node.end_lineno = at.lineno
        node.col_offset = node.end_col_offset = at.col_offset
    return call


def _passed(argument: ast.expr) -> ast.expr:
    may_be_a_function = isinstance(argument, ast.Name | ast.Attribute) or (
        isinstance(argument, ast.Call) and ast.unparse(argument.func) == f"{USES}(getattr)"
    )
    return _call(USES, argument, argument) if may_be_a_function else argument


def _is_written_out(items: ast.expr) -> bool:
    """`for a in (X, y)` only saves typing: it is no loop over data."""
    if not isinstance(items, ast.Tuple | ast.List | ast.Set):
        return False
    return not any(isinstance(item, ast.Starred) for item in items.elts)
