"""Compile one file's top-level statements separately, noting what each reads and provides."""

import __future__

import ast
import builtins
import re
from collections.abc import Iterator
from types import CodeType

from autograder.child.loader import clutter
from autograder.child.loader.bytecode import name_operations
from autograder.child.loader.effects import Effects, last_name
from autograder.child.loader.parsing import parse
from autograder.child.loader.plan import ALWAYS, LoadProblem, Statement
from autograder.child.loader.sources import Cell

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DECLARATIONS = (*_DEFINITIONS, ast.Import, ast.ImportFrom)
_SETTINGS = ("setrecursionlimit", "seterr", "seed", "filterwarnings", "simplefilter")
_RUN_MAGIC = re.compile(r"(?m)^%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$")
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class SourceFile:
    """A parsed file. Parsing is enough to tell whether it holds the student's work."""

    def __init__(self, name: str, cells: list[Cell], exercises: list[str]) -> None:
        self.name = name
        self.cells = cells
        self.problems: dict[str, LoadProblem] = {}
        self.syntax_errors: list[LoadProblem] = []
        self.magic_lines: list[tuple[str, int]] = []
        self.repeated: dict[str, tuple[str, int]] = {}  # exercise -> the copy that counts
        self._exercises = exercises
        self._roots = {exercise.partition(".")[0] for exercise in exercises}
        self._guarded: set[ast.stmt] = set()
        self._stubs: set[ast.stmt] = set()
        self.nodes: list[tuple[str, ast.stmt]] = []
        for cell in cells:
            self._read(cell)
        self._drop_overwritten_work()

    @property
    def has_stubs(self) -> bool:
        return any(getattr(node, "name", "") in self._roots for _, node in self.nodes)

    def work(self) -> dict[str, ast.stmt | None]:
        """The exercises that this file attempts. None stands for one that does not parse."""
        found: dict[str, ast.stmt | None] = dict.fromkeys(self.problems)
        for _, node in self.nodes:
            inside = ast.walk(node) if isinstance(node, ast.If | ast.Try | ast.With) else [node]
            for child in inside:
                found.update(_attempts(child))
        return {name: found[name] for name in self._exercises if name in found}

    def compile(self, folder: str) -> list[Statement]:
        nodes = [node for _, node in self.nodes]
        plots = any("pyplot" in cell.text or "pylab" in cell.text for cell in self.cells)
        plotting = clutter.plotting_names(nodes) if plots else set()
        cluttered = plots or any("  import " in c.text or "  from " in c.text for c in self.cells)
        inert = all(isinstance(n, _DECLARATIONS) and not _decorators(n) for n in nodes)
        effects = None if inert else Effects(nodes, self._roots)
        lazy = any(getattr(node, "module", "") == "__future__" for node in nodes)
        compiled = []
        for place, node in self.nodes:
            if cluttered and isinstance(node, _DEFINITIONS):
                clutter.declutter(node, plotting)
            # A plain function's annotations are never evaluated, so they need nothing.
            plain = isinstance(node, ast.FunctionDef) and not node.decorator_list
            flags = _LAZY_ANNOTATIONS if lazy or plain else 0
            if code := self._compile_one(node, folder, place, flags):
                changes = effects.changed_by(node) if effects else set()
                compiled.append((node, _analyse(node, code, changes | _extended(node, nodes))))
        return self._without_experiments(compiled)

    def _compile_one(self, node: ast.stmt, folder: str, place: str, flags: int) -> CodeType | None:
        while True:
            try:
                code: CodeType = compile(
                    ast.Module([node], []), folder + place, "exec", flags, True
                )
                return code
            except (SyntaxError, ValueError, RecursionError) as error:
                line = getattr(error, "lineno", None) or node.lineno
                method = _cut_method(node, line) if isinstance(node, ast.ClassDef) else None
                name = method or getattr(node, "name", "")
                self._syntax_error([name], place, line, getattr(error, "msg", str(error)))
                if not method:
                    return None

    def _read(self, cell: Cell) -> None:
        run = _RUN_MAGIC.findall(cell.text)
        parsed = parse(_RUN_MAGIC.sub(r"from \1 import *", cell.text))
        self.magic_lines += [(cell.place, line) for line in parsed.magic_lines]
        for broken in parsed.broken:
            self._syntax_error(broken.names, cell.place, broken.line, broken.message)
        for node in parsed.statements:
            if isinstance(node, ast.ImportFrom) and node.module in run:
                # It may be an experiment, which must not replace what the notebook defines.
                self.nodes[:0] = [(cell.place, part) for part in _parts(node)]
            elif _is_main_guard(node):
                assert isinstance(node, ast.If)
                self._guarded.update(inside := [p for child in node.body for p in _parts(child)])
                inside += [part for child in node.orelse for part in _parts(child)]
                self.nodes += [(cell.place, child) for child in inside]
            else:
                self.nodes += [(cell.place, part) for part in _parts(node)]

    def _syntax_error(self, names: list[str], place: str, line: int, message: str) -> None:
        problem = LoadProblem(f"SyntaxError: {message}", place, line)
        self.syntax_errors.append(problem)
        self.problems.update(dict.fromkeys(names, problem))

    def _drop_overwritten_work(self) -> None:
        """The last definition counts, as in Python, but a stub never hides real work."""
        attempted = {name.partition(".")[0] for name in self.problems}
        kept: list[tuple[str, ast.stmt]] = []
        for place, node in self.nodes:
            if isinstance(node, _DEFINITIONS) and node.name in self._roots:
                real = any(name in self._exercises for name, _ in _attempts(node))
                if not real and not self._is_partial_class(node):
                    self._stubs.add(node)
                    if node.name in attempted:
                        continue
                if real and node.name in attempted and node.name not in self.problems:
                    self.repeated[node.name] = place, node.lineno
                if real:
                    attempted.add(node.name)
            elif isinstance(node, ast.Assign | ast.ImportFrom):
                names = {name.partition(".")[0] for name, _ in _attempts(node)}
                if isinstance(node, ast.ImportFrom):
                    names = {alias.asname or alias.name for alias in node.names}
                attempted |= names
            kept.append((place, node))
        self.nodes = kept

    def _is_partial_class(self, node: ast.stmt) -> bool:
        """Whether its answers are inherited, or were cut out for a syntax error."""
        if not isinstance(node, ast.ClassDef):
            return False
        own = {f"{node.name}.{getattr(child, 'name', '')}" for child in node.body}
        cut = any(name.startswith(f"{node.name}.") for name in self.problems.keys() - own)
        return cut or (bool(node.bases) and own.isdisjoint(self._exercises))

    def _without_experiments(self, compiled: list[tuple[ast.stmt, Statement]]) -> list[Statement]:
        """Stop `mse = mse(a, b)`, and code under a main guard, from replacing what answers use."""
        replaceable = self._guarded | self._stubs
        unguarded = {name for node, s in compiled if node not in replaceable for name in s.binds}
        functions = self._roots | _hidden_functions(compiled)
        statements = []
        for node, statement in compiled:
            ignored = unguarded if node in self._guarded else set()
            if not statement.declares and statement.provides & self._roots:
                defined = {n.name for n in ast.walk(node) if isinstance(n, _DEFINITIONS)}
                if not isinstance(getattr(node, "value", None), ast.Lambda):
                    ignored = ignored | self._roots & _called(node) - defined
            provides, may_hide = statement.provides - ignored, statement.binds & functions
            statements.append(statement._replace(provides=provides, may_hide=may_hide))
        return statements


def _called(node: ast.stmt) -> set[str]:
    return {getattr(n.func, "id", "") for n in ast.walk(node) if isinstance(n, ast.Call)}


def _hidden_functions(compiled: list[tuple[ast.stmt, Statement]]) -> set[str]:
    """Helpers and built-ins that functions call, and that a line such as `sum = 0` rebinds."""
    declared = {name for _, s in compiled if s.declares for name in s.binds}
    computed = {name for _, s in compiled if not s.declares for name in s.binds}
    both = {name for name in computed if name in declared or hasattr(builtins, name)}
    users = ((node, both & s.reads_later) for node, s in compiled)
    return {name for node, names in users if names for name in names & _called(node)}


def _extended(node: ast.stmt, nodes: list[ast.stmt]) -> set[str]:
    """`import scipy.stats` adds to scipy under its other names too."""
    if not isinstance(node, ast.Import) or "." not in node.names[0].name or node.names[0].asname:
        return set()
    package = node.names[0].name.partition(".")[0]
    aliases = (other.names[0] for other in nodes if isinstance(other, ast.Import))
    return {alias.asname for alias in aliases if alias.asname and alias.name == package}


def _cut_method(node: ast.ClassDef, line: int) -> str | None:
    """Remove the method at a line, with any of its lines that slipped out into the class."""
    above = [child for child in node.body if child.lineno <= line]
    for index, child in reversed(list(enumerate(above))):
        if isinstance(child, ast.FunctionDef):
            node.body[index : len(above)] = [ast.copy_location(ast.Pass(), child)]
            return f"{node.name}.{child.name}"
    return None


def _decorators(node: ast.stmt) -> list[ast.expr]:
    return getattr(node, "decorator_list", [])


def _is_main_guard(node: ast.stmt) -> bool:
    test = getattr(node, "test", None)
    if not isinstance(node, ast.If) or not isinstance(test, ast.Compare):
        return False
    sides = {getattr(n, "id", getattr(n, "value", None)) for n in (test.left, *test.comparators)}
    return sides == {"__name__", "__main__"} and isinstance(test.ops[0], ast.Eq)


def _parts(node: ast.stmt) -> list[ast.stmt]:
    """One statement for each imported name, so that one that fails takes no other with it."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        parts = (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        return [ast.copy_location(part, node) for part in parts]
    says_nothing = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return [] if says_nothing or isinstance(node, ast.Pass) else [node]


def _attempts(node: ast.AST) -> Iterator[tuple[str, ast.stmt]]:
    """The names that a statement gives something more than a stub."""
    if isinstance(node, ast.FunctionDef) and not _is_stub(node):
        yield node.name, node
    elif isinstance(node, ast.ClassDef):
        methods = [pair for child in node.body for pair in _attempts(child)]
        yield from ((f"{node.name}.{name}", method) for name, method in methods)
        if methods:
            yield node.name, node
    elif isinstance(node, ast.Assign) and not _is_blank_text(node.value):
        for target in node.targets:
            if isinstance(target, ast.Name):
                yield target.id, node
            elif isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                yield f"{target.value.id}.{target.attr}", node


def _is_blank_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and not node.value.strip()


def _is_stub(function: ast.FunctionDef) -> bool:
    body = [part for statement in function.body for part in _parts(statement)]
    if not body or not isinstance(body[0], ast.Raise) or not (error := body[0].exc):
        return not body
    return last_name(getattr(error, "func", error)) == "NotImplementedError" and len(body) == 1


def _analyse(node: ast.stmt, code: CodeType, changes: set[str]) -> Statement:
    binds: set[str] = set()
    now: set[str] = set()
    later: set[str] = set()
    imports: set[str] = set()
    certain = _certainly_bound(node)
    for role, name in name_operations(code):
        if role == "bind":
            binds.add(name)
        elif role == "import":
            imports.add(name)
        elif name not in binds or name not in certain:
            now.add(name)
    nested = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    for inner in nested:
        nested += [constant for constant in inner.co_consts if isinstance(constant, CodeType)]
        for role, name in name_operations(inner):
            if role != "bind":
                (imports if role == "import" else later).add(name)
    if isinstance(node, ast.ImportFrom):
        imports.add(f"{node.module or ''}.{node.names[0].name}".lstrip("."))
    always = {ALWAYS} if _affects_everything(node) else set()
    return Statement(
        code,
        node.lineno,
        frozenset(binds),
        frozenset(binds | changes | always),
        frozenset(now),
        frozenset(later),
        frozenset(imports),
        isinstance(node, _DECLARATIONS),
    )


def _certainly_bound(node: ast.stmt) -> set[str]:
    """A loop's own variables. A name that is bound under an `if` may keep its earlier value."""
    if not isinstance(node, ast.For | ast.While | ast.With | ast.If | ast.Try):
        return set()
    targets = [loop.target for loop in ast.walk(node) if isinstance(loop, ast.For)]
    if isinstance(node, ast.For | ast.While | ast.With):
        targets += [
            t for child in node.body if isinstance(child, ast.Assign) for t in child.targets
        ]
        targets += [item.optional_vars for item in getattr(node, "items", []) if item.optional_vars]
    names = (n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _affects_everything(node: ast.stmt) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.names[0].name == "*"
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and last_name(call.func) in _SETTINGS
