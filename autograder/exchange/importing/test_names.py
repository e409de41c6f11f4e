"""Which of a test's names are the grader's, and which are the student's. See `Notebook`."""

import ast
import builtins
import copy
import doctest
import symtable
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.child.notebook import names
from autograder.child.notebook.cells import NotebookCell, read_notebook
from autograder.exchange.importing.incoming import Book, IncomingTest, notebook_bytes
from autograder.exchange.importing.unsupported import obstacle_in

#: What tests take these names to mean when there is no notebook to say.
_CUSTOMARY = "import numpy as np, pandas as pd, numpy, pandas, math, random, re, itertools"


@dataclass
class Ownership:
    given: dict[str, ast.stmt] = field(default_factory=dict)
    theirs: set[str] = field(default_factory=set)
    live: set[str] = field(default_factory=set)
    published: set[str] = field(default_factory=set)


def statements_of(kind: str, code: str) -> list[ast.stmt]:
    """Those that can be read. A test with any other fails when it is run."""
    try:
        examples = doctest.DocTestParser().get_examples(code) if kind == "doctest" else []
    except ValueError:
        return []
    parts = [example.source for example in examples] if kind == "doctest" else [code]
    return [statement for part in parts for statement in names.parse_cell(part).statements]


def read_before_bound(statements: list[ast.stmt]) -> set[str]:
    """The names that code expects to find."""
    read: set[str] = set()
    own: set[str] = set()
    for statement in statements:
        bound = names.bound([statement])
        is_block = hasattr(statement, "body")  # a loop sets its variable before it reads it
        changed = bound if isinstance(statement, ast.AugAssign | ast.Delete) else set()
        found = _globals_of([statement], inner_only=False) | changed
        read |= found - own - (bound if is_block else set())
        own |= bound
    return read


def changed_by_calls(statements: Iterable[ast.AST]) -> set[str]:
    """The global names that these functions rebind, or whose values they change."""
    found: set[str] = set()
    for function in (n for s in statements for n in ast.walk(s) if isinstance(n, ast.FunctionDef)):
        own = {one.arg for one in ast.walk(function) if isinstance(one, ast.arg)}
        own |= names.bound(function.body)
        for node in ast.walk(function):
            match node:
                case ast.Global(listed):
                    found |= {*listed}
                case (
                    ast.Attribute(target, ctx=ast.Store())
                    | ast.Subscript(target, ctx=ast.Store())
                    | ast.Attribute(target, "append" | "extend" | "add" | "update")
                ):
                    found |= names.mentioned([target]) - own
    return found


class Names:
    """What a book's cells, other than its tests, make of each name."""

    def __init__(self, book: Book) -> None:
        handout = read_notebook(book.name, notebook_bytes(book.handout), handout=True)
        cells = (
            read_notebook(book.name, notebook_bytes(book.solution)) if book.solution else handout
        )
        tests = {cell.grade_id for cell in handout if cell.role.kind == "test"}
        # Without a solution, a provided function cannot be told from a stub.
        kinds = ("", "locked") if book.solution else ("locked",)
        provided = {c.text: c for c in handout if c.role.kind in kinds and c.is_code}
        self._has_handout = any(cell.is_code for cell in handout)
        self._known = book.solution is not None
        self._candidates: dict[str, ast.stmt] = {}
        self.bound: set[str] = set()
        self._handed_out = names.bound(
            s
            for c in handout
            for s in names.parse_cell(c.text).statements
            if c.is_code and isinstance(s, names.IMPORTS)
        )
        self.statements: list[ast.stmt] = []
        for cell in cells:
            if cell.is_code and not cell.ignored and cell.grade_id not in tests:
                for statement in names.parse_cell(cell.text).statements:
                    self.statements.append(statement)
                    self._note(statement, provided.get(cell.text))
        self.bound.add(book.seed_variable)
        # The grader's copy of a tally, such as a provided function's calls, would stay at 0.
        copies = {k for k, v in self._candidates.items() if not isinstance(v, names.IMPORTS)}
        self.bound |= copies & changed_by_calls(self.statements)
        if not self._known:
            self._candidates = _imports(ast.parse(_CUSTOMARY).body[0]) | self._candidates

    def ownership(self, cases: Iterable[IncomingTest], public: bool = False) -> Ownership:
        found = Ownership()
        hoisted: dict[str, ast.stmt] = {}
        used: set[str] = set()
        rebound: set[str] = set()
        visible: set[str] = set()
        deleted: set[str] = set()
        for case in cases:
            statements = statements_of(case.kind, case.visible if public else case.code)
            used |= set() if case.inside else _used_names(case.kind, statements)
            nodes = [node for statement in statements for node in ast.walk(statement)]
            hoisted |= {k: v for node in nodes for k, v in _imports(node).items()}
            if case.kind == "cell":
                rebound |= names.bound(s for s in statements if not isinstance(s, names.IMPORTS))
                visible |= names.bound(statements_of("cell", case.visible))
                deleted |= {
                    n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)
                }
        unavailable = self.bound | rebound
        pending = sorted(used)
        for name in pending:
            if name in self._candidates and name not in unavailable | found.given.keys():
                found.given[name] = statement = self._candidates[name]
                pending += sorted(_globals_of([statement], inner_only=False) - {name})
        notebooks = self.bound | self._candidates.keys()
        rest = set(pending) - found.given.keys()
        unexplained = rest - notebooks - rebound - hoisted.keys() - vars(builtins).keys()
        found.theirs = rest & notebooks | (set() if self._known else unexplained)
        if unexplained:
            found.given |= {k: v for k, v in self._candidates.items() if k.startswith("*")}
        imported = {k: v for k, v in hoisted.items() if k in rest - notebooks}
        found.given = imported | found.given
        defined = names.bound(s for s in self.statements if isinstance(s, names.DEFINITIONS))
        reached = _globals_of(self.statements, inner_only=True) | defined | vars(builtins).keys()
        found.live = rebound & (reached | (deleted & notebooks)) - {"_"}
        read = visible | _globals_of(self.statements, inner_only=False)
        found.published = (rebound & read) - found.theirs - found.live
        return found

    def _note(self, statement: ast.stmt, provided: NotebookCell | None) -> None:
        offered: dict[str, ast.stmt] = {}
        for node in names.at_top_level([statement]):
            offered |= {
                name: single
                for name, single in _imports(node).items()
                # `from scipy.special import expit as sigmoid` may be the answer itself.
                if isinstance(node, ast.Import)
                or not self._has_handout
                or {name, "*"} & self._handed_out
                or name[:1].isupper()
            }
        if provided and (copied := _copyable(statement, provided.role.kind == "locked")):
            offered = dict.fromkeys(names.bound([statement]) - self._candidates.keys(), copied)
        self.bound |= names.bound([statement]) - offered.keys() - {"*"}
        self._candidates |= offered


def _used_names(kind: str, statements: list[ast.stmt]) -> set[str]:
    used = _globals_of(statements, inner_only=False) | names.bound(statements)
    if kind == "function" and isinstance(test := statements[-1], ast.FunctionDef):
        used |= {argument.arg for argument in test.args.args + test.args.kwonlyargs} - {"env"}
        used.discard(test.name)
        for node in ast.walk(test):
            match node:
                case ast.Subscript(ast.Name("env"), ast.Constant(str(name))) if name.isidentifier():
                    used.add(name)
    return used


def _imports(node: ast.AST) -> dict[str, ast.stmt]:
    """One statement for each name. `import a.b` and `import a.c` keep the last."""
    if not isinstance(node, names.IMPORTS) or getattr(node, "module", "") == "__future__":
        return {}
    found: dict[str, ast.stmt] = {}
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        found[f"*{ast.unparse(single)}" if alias.name == "*" else names.imported(alias)] = single
    return found


def _copyable(statement: ast.stmt, locked: bool) -> ast.stmt | None:
    """A provided function, or a locked constant, in a form that needs nothing to be defined."""
    match statement:
        case ast.Assign([ast.Name()], ast.Constant()) if locked:
            return statement
        case ast.FunctionDef(decorator_list=[]) if not obstacle_in([statement], set()):
            function = copy.deepcopy(statement)
            function.returns = None
            for node in ast.walk(function.args):
                if isinstance(node, ast.arg):
                    node.annotation = None
            stateful = any(isinstance(node, ast.Global) for node in ast.walk(function))
            return None if stateful or names.mentioned([function.args]) else function
    return None


def _globals_of(statements: list[ast.stmt], inner_only: bool) -> set[str]:
    """The global names that code reads: in its functions and classes alone, or anywhere."""
    found = set()
    for statement in statements:
        try:
            top = symtable.symtable(ast.unparse(statement), "", "exec")
        except SyntaxError:
            continue
        tables = [
            t
            for t in top.get_children()
            if not inner_only
            or isinstance(statement, names.DEFINITIONS)
            or t.get_name() == "lambda"
        ]
        for table in tables:
            tables += table.get_children()
            found |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
        if not inner_only:
            found |= {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    return found
