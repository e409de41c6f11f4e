"""Which existing objects a piece of code changes, as far as its text shows."""

import ast
import builtins
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef

# A method called for its result is taken to change nothing, unless it is one of these.
_CHANGING_METHODS = frozenset(
    {"add", "append", "extend", "fit", "insert", "pop", "register", "setdefault", "update"}
)
_CHANGE_FIRST_ARGUMENT = frozenset(
    {"at", "copyto", "fill_diagonal", "heapify", "heappush", "insort", "next", "place", "put"}
    | {"putmask", "setattr", "shuffle"}
)


def root_name(node: ast.AST) -> str | None:
    """`a` for `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def last_name(node: ast.expr) -> str:
    """`c` for `a.b.c`."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


class Effects:
    """The effects of a module's statements, followed through the module's own functions."""

    def __init__(self, statements: list[ast.stmt], experiments: set[str]) -> None:
        """A call to one of `experiments` is a student trying their answer, and builds nothing."""
        self._experiments = experiments
        self._definitions: dict[str, ast.stmt] = {}
        self._imported: set[str] = set()
        self._aliases: dict[str, set[str]] = {}
        self._owners: dict[str, set[str]] = {}  # the classes that have a method of each name
        self._assigned: set[str] = set()
        for node in statements:
            if isinstance(node, Function | ast.ClassDef) and node.name not in experiments:
                self._definitions[node.name] = node
                for method in node.body if isinstance(node, ast.ClassDef) else []:
                    if isinstance(method, Function):
                        self._owners.setdefault(method.name, set()).add(node.name)
            elif isinstance(node, ast.Import):
                self._imported.update(a.asname or a.name.partition(".")[0] for a in node.names)
            else:
                _note_aliases(_run_now(node), self._aliases)
                self._assigned.update(*map(_names, getattr(node, "targets", [])))
        self._of_call: dict[str, tuple[set[str], bool]] = {}

    def changed_by(self, statement: ast.stmt) -> set[str]:
        try:
            return _with_aliases(self._changed(_run_now(statement)), self._aliases)
        except RecursionError:  # hundreds of functions that call one another
            return set(self._assigned)

    def _changed(self, nodes: Iterable[ast.AST]) -> set[str]:
        changed: set[str | None] = set()
        for node in nodes:
            if isinstance(node, ast.Attribute | ast.Subscript):
                if not isinstance(node.ctx, ast.Load):
                    changed.add(root_name(node))
            elif isinstance(node, ast.AugAssign | ast.NamedExpr):
                changed.add(root_name(node.target))
            elif isinstance(node, ast.Delete):  # `del sum` brings the built-in back
                changed.update(_names(node) & vars(builtins).keys())
            elif isinstance(node, ast.Global):
                changed.update(node.names)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                changed.add(self._receiver(node.value.func))
            elif isinstance(node, ast.Call):
                changed |= self._changed_by_call(node.func, node.args, node.keywords)
            elif isinstance(node, Function | ast.ClassDef):
                for decorator in node.decorator_list:
                    called = decorator.func if isinstance(decorator, ast.Call) else decorator
                    args = decorator.args if isinstance(decorator, ast.Call) else []
                    changed |= self._changed_by_call(called, args, [])
                    changed.add(self._receiver(called))
        return {name for name in changed if name}

    def _receiver(self, function: ast.expr) -> str | None:
        if isinstance(function, ast.Name):  # a closure holds state, as an object does
            holds_state = function.id in self._assigned and function.id not in self._experiments
            return function.id if holds_state else None
        name = root_name(function) if isinstance(function, ast.Attribute) else None
        return None if name in self._imported else name

    def _changed_by_call(
        self, function: ast.expr, args: list[ast.expr], keywords: list[ast.keyword]
    ) -> set[str | None]:
        changed = {root_name(keyword.value) for keyword in keywords if keyword.arg == "out"}
        if last_name(function) in _CHANGING_METHODS:
            changed.add(self._receiver(function))
        if last_name(function) in _CHANGE_FIRST_ARGUMENT and args:
            changed.add(root_name(args[0]))
        # A function that is handed to another, such as `map`, is taken to be called.
        called = {root_name(function) or "", *(a.id for a in args if isinstance(a, ast.Name))}
        called |= self._owners.get(getattr(function, "attr", ""), set())
        for name in sorted(called & self._definitions.keys()):
            outside, changes_arguments = self._effects_of_calling(name)
            changed |= outside
            if changes_arguments:
                changed.update(map(root_name, [*args, *(keyword.value for keyword in keywords)]))
        return changed

    def _effects_of_calling(self, name: str) -> tuple[set[str], bool]:
        """The global names that it changes, and whether it changes an argument."""
        if name not in self._of_call:
            self._of_call[name] = set(), False  # for recursion
            nodes = list(ast.walk(self._definitions[name]))
            changed = _with_aliases(self._changed(nodes), _note_aliases(nodes, {}))
            parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
            local = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
            local -= {g for node in nodes if isinstance(node, ast.Global) for g in node.names}
            self._of_call[name] = (
                changed - local - parameters,
                bool(changed & parameters - {"self"}),
            )
        return self._of_call[name]


def _run_now(statement: ast.stmt) -> Iterator[ast.AST]:
    """The nodes outside function bodies."""
    pending: list[ast.AST] = [statement]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, Function | ast.Lambda):
            pending.extend(ast.iter_child_nodes(node))


def _note_aliases(nodes: Iterable[ast.AST], aliases: dict[str, set[str]]) -> dict[str, set[str]]:
    """After `row = table[0]` or `for row in table`, changing `row` changes `table`."""
    for node in nodes:
        if isinstance(node, ast.For):
            targets, source = [node.target], _names(node.iter)
        elif isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):
            targets, source = node.targets, {root_name(node.value) or ""}
        else:
            continue
        for target in targets:
            if not isinstance(target, ast.Attribute | ast.Subscript):
                for name in _names(target):
                    aliases.setdefault(name, set()).update(source)
    return aliases


def _names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _with_aliases(names: set[str], aliases: dict[str, set[str]]) -> set[str]:
    pending = list(names)
    while pending:
        new = aliases.get(pending.pop(), set()) - names
        names |= new
        pending.extend(new)
    return names
