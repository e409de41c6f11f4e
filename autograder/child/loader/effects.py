"""Which existing objects a piece of code plainly changes. The whole file's run covers the rest."""

import ast
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef


def root_name(node: ast.AST) -> str | None:
    """`a` for `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def last_name(node: ast.expr) -> str:
    """`c` for `a.b.c`."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def run_now(statement: ast.stmt) -> Iterator[ast.AST]:
    """The nodes outside function bodies."""
    pending: list[ast.AST] = [statement]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Function | ast.Lambda):
            pending += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        elif isinstance(node, ast.List | ast.Tuple):  # it may be a large table of numbers
            pending += [item for item in node.elts if type(item) is not ast.Constant]
        else:
            pending.extend(ast.iter_child_nodes(node))


class Effects:
    """The effects of a module's statements, and of its own functions that they call."""

    def __init__(self, statements: list[ast.stmt], experiments: set[str]) -> None:
        """A call to one of `experiments` is a student trying their answer, and builds nothing."""
        self._functions = {
            n.name: n for n in statements if isinstance(n, Function) and n.name not in experiments
        }
        imports = (node for node in statements if isinstance(node, ast.Import))
        self._imported = {a.asname or a.name.partition(".")[0] for n in imports for a in n.names}
        self._of_call: dict[str, tuple[set[str], bool]] = {}

    def changed_by(self, nodes: list[ast.AST]) -> set[str]:
        """`nodes` are those of one statement that run now."""
        changed = self._stored(nodes)
        for node in nodes:
            calls = [node] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
            for call in calls:
                if (name := root_name(call) or "") in self._functions:
                    outside, changes_arguments = self._effects_of_calling(name)
                    changed |= outside
                    if changes_arguments:
                        changed.update(root_name(a) or "" for a in getattr(call, "args", []))
        return changed - {""}

    def _stored(self, nodes: Iterable[ast.AST]) -> set[str]:
        changed: set[str | None] = set()
        for node in nodes:
            if isinstance(node, ast.Attribute | ast.Subscript):
                if not isinstance(node.ctx, ast.Load):
                    changed.add(root_name(node))
            elif isinstance(node, ast.AugAssign):
                changed.add(root_name(node.target))
            elif isinstance(node, ast.Global):
                changed.update(node.names)
            elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                on_an_object = isinstance(call.func, ast.Attribute)
                changed |= {root_name(call)} - self._imported if on_an_object else set()
        return {name for name in changed if name}

    def _effects_of_calling(self, name: str) -> tuple[set[str], bool]:
        """The global names that it changes, and whether it changes an argument."""
        if name not in self._of_call:
            nodes = list(ast.walk(self._functions[name]))
            changed = self._stored(nodes)
            parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
            local = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
            local -= {g for node in nodes if isinstance(node, ast.Global) for g in node.names}
            self._of_call[name] = changed - local - parameters, bool(changed & parameters)
        return self._of_call[name]
