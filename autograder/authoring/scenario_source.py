"""The text of a scenario: its function, and the helpers and imports that it names.

Names are followed through the test's text, never through its values, so no value can go with it.
"""

import ast
import builtins
import inspect
import symtable
import tokenize
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from autograder.errors import GraderError

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_LAMBDA = "steps"
_STAYS_OUTSIDE = {
    "autograder": "Make data and check results in the test: pass the one in, and return the other.",
    "pytest": "Return what happened, and check it in the test.",
}


class Scenario(NamedTuple):
    source: str
    name: str  # of the function to call


def scenario_of(function: Callable[..., Any]) -> Scenario:
    """Raises GraderError, with the line and the fix, if the function cannot be sent."""
    plain = inspect.unwrap(function) if type(function) is FunctionType else None
    if type(plain) is not FunctionType or not Path(plain.__code__.co_filename).is_file():
        raise GraderError(
            f"{_calling_line()}: a scenario must be a function that is written in the test's file, "
            f"not a {type(function).__name__}. Write `def steps(answer, ...):`, and pass `steps`."
        )
    # Kept with the test's module, so that it lasts exactly as long as that text counts.
    known: dict[Any, Any] = plain.__globals__.setdefault("__scenarios__", {})
    code = plain.__code__
    if id(code) not in known:
        known[id(code)] = _Gatherer(known).gather(code), code
    scenario: Scenario = known[id(code)][0]
    return scenario


def _calling_line() -> str:
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals["__name__"].startswith("autograder."):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}" if frame else "A test"


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        with tokenize.open(path) as file:
            self._text = file.read()
        self.tree = ast.parse(self._text)
        self._parents = {c: n for n in ast.walk(self.tree) for c in ast.iter_child_nodes(n)}

    def error(self, node: Any, text: str) -> GraderError:
        return GraderError(f"{self.path}, line {node.lineno}: {text}")

    def function(self, code: CodeType) -> _Function:
        found = [
            node
            for node in self._parents
            if isinstance(node, _Function)
            and (getattr(node, "name", "<lambda>"), _first_line(node))
            == (code.co_name, code.co_firstlineno)
        ]
        if len(found) > 1:  # the outermost, if one holds the others
            found = [one for one in found if set(found) <= set(ast.walk(one))]
            found = [one for one in found if _parameters(one)[:1] == list(code.co_varnames[:1])]
        if len(found) != 1:
            raise GraderError(
                f"{self.path}, line {code.co_firstlineno}: the scenario cannot be told from the "
                "rest of this line. Write it with `def`."
            )
        return found[0]

    def text(self, node: _Function | _Definition) -> str:
        """As its author wrote it, moved to the left margin."""
        if isinstance(node, ast.Lambda):
            text = ast.get_source_segment(self._text, node) or ""
            return f"{_LAMBDA} = ({text})" if "\n" in text else f"{_LAMBDA} = {text}"
        strings = (n for n in ast.walk(node) if isinstance(n, ast.Constant | ast.JoinedStr))
        quoted = {i for n in strings for i in range(n.lineno + 1, (n.end_lineno or 0) + 1)}
        first, margin = _first_line(node), node.col_offset
        lines = enumerate(self._text.split("\n")[first - 1 : node.end_lineno], first)
        return "\n".join(
            line if number in quoted else line[:margin].lstrip() + line[margin:]
            for number, line in lines
        )

    def bindings(self, name: str, user: ast.AST) -> list[ast.AST]:
        """What gives `name` its value where `user` stands, by Python's rules of scope."""
        scope: ast.AST | None = user
        while scope := self._parents.get(scope) if scope else None:
            if isinstance(scope, _Function) and name in _parameters(scope):
                return [scope.args]
            if isinstance(scope, _Function | ast.Module) and (found := self.bound_in(scope, name)):
                return found
        return []

    def bound_in(self, scope: ast.AST, name: str) -> list[ast.AST]:
        found: list[ast.AST] = []
        for node in _own_nodes(scope):
            if isinstance(node, ast.alias):
                if (node.asname or node.name.partition(".")[0]) == name:
                    found.append(_only(self._parents[node], node))
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                if node.id == name:
                    found.append(_optional_import(self._parents[node], name) or node)
            elif getattr(node, "name", None) == name:
                found.append(node)
        return found


class _Gatherer:
    def __init__(self, files: dict[Any, Any]) -> None:
        self._files = files
        self._imports: dict[str, None] = {}
        self._definitions: list[str] = []
        self._meanings: dict[str, object] = {}

    def gather(self, code: CodeType) -> Scenario:
        file = self._file(Path(code.co_filename))
        node = file.function(code)
        self._define(file, node)
        parts = ["\n".join(self._imports), *self._definitions]
        return Scenario("\n\n".join(filter(None, parts)), getattr(node, "name", _LAMBDA))

    def _file(self, path: Path) -> _File:
        if path not in self._files:
            self._files[path] = _File(path)
        file: _File = self._files[path]
        return file

    def _is_new(self, name: str, meaning: object, file: _File, use: ast.AST) -> bool:
        new = name not in self._meanings
        if self._meanings.setdefault(name, meaning) != meaning:
            raise file.error(use, f"the scenario uses two things called {name}. Rename one.")
        return new

    def _define(self, file: _File, node: _Function | _Definition) -> None:
        name = getattr(node, "name", _LAMBDA)
        if not self._is_new(name, node, file, node):
            return
        marks = " ".join(map(ast.unparse, getattr(node, "decorator_list", [])))
        if name.startswith("test_") or "exercise(" in marks or "fixture" in marks:
            fix = "Move the steps into a plain function, whose name does not start with `test_`."
            raise file.error(node, f"{name} is a test or a fixture, so it is never sent. {fix}")
        text = file.text(node)
        try:
            outside = set(_globals_of(symtable.symtable(text, "scenario", "exec")))
        except SyntaxError:
            fix = "Return the value instead."
            raise file.error(node, f"{name} cannot change the test's variables. {fix}") from None
        for use in ast.walk(node):
            if isinstance(use, ast.Name) and use.id in outside:
                outside.remove(use.id)
                self._follow(file, use.id, file.bindings(use.id, node), use)
        self._definitions.append(text)

    def _follow(self, file: _File, name: str, bindings: list[ast.AST], use: ast.AST) -> None:
        imports = [node for node in bindings if isinstance(node, ast.Import | ast.ImportFrom)]
        for statement in imports:
            self._import(file, name, statement, use)
        if imports or (not bindings and hasattr(builtins, name)):
            return
        if not bindings:
            raise file.error(use, f"the scenario uses {name}. Define it, or import it by name.")
        if not all(isinstance(node, _Definition) for node in bindings):
            raise file.error(
                use,
                f"the scenario uses {name}, a value of the test's, and those are never sent. "
                f"If the student may see it, pass it as an argument. If not, use it in the test.",
            )
        if len(bindings) > 1:
            raise file.error(use, f"the scenario uses {name}, which is defined twice. Rename one.")
        assert isinstance(bindings[0], _Definition)
        self._define(file, bindings[0])

    def _import(
        self, file: _File, name: str, statement: ast.Import | ast.ImportFrom, use: ast.AST
    ) -> None:
        original = statement.names[0].name
        module = getattr(statement, "module", None) or original
        top = module.partition(".")[0]
        if fix := _STAYS_OUTSIDE.get(top):
            raise file.error(use, f"the scenario uses {name}, but {top} stays outside. {fix}")
        beside = file.path.parent.joinpath(*module.split(".")).with_suffix(".py")
        if not beside.is_file():
            self._is_new(name, (top, original if name != top else top), file, use)
            self._imports[ast.unparse(statement)] = None
        elif isinstance(statement, ast.Import):
            fix = f"Import each helper by name: `from {module} import ...`."
            raise file.error(use, f"the scenario uses all of {beside.name}. {fix}")
        else:
            other = self._file(beside)
            bindings = other.bound_in(other.tree, original)
            self._follow(other if bindings else file, original, bindings, [*bindings, use][0])
            if name != original and self._is_new(name, original, file, use):
                self._definitions.append(f"{name} = {original}")


def _globals_of(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _globals_of(inner)


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, _Function | ast.ClassDef):
            yield from _own_nodes(node)


def _first_line(node: _Function | _Definition) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", [])))


def _parameters(function: _Function) -> list[str]:
    given = function.args
    every = (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg)
    return [parameter.arg for parameter in every if parameter]


def _only(statement: ast.AST, alias: ast.alias) -> ast.AST:
    """An import of that one name."""
    if isinstance(statement, ast.ImportFrom):
        return ast.copy_location(ast.ImportFrom(statement.module, [alias], 0), statement)
    return ast.copy_location(ast.Import([alias]), statement)


def _optional_import(statement: ast.AST, name: str) -> ast.AST | None:
    """`torch = pytest.importorskip("torch")`, as an import."""
    match statement:
        case ast.Assign(value=ast.Call(func=function, args=[ast.Constant(str(module)), *_])):
            if ast.unparse(function).endswith("importorskip"):
                return _only(statement, ast.alias(module, None if module == name else name))
    return None
