"""Where each test runs, as far as reading it can tell: outside, inside, or before a marker."""

import ast

from autograder.child.notebook import names
from autograder.exchange.importing.incoming import Book, Incoming, IncomingTest
from autograder.exchange.importing.test_names import (
    Names,
    changed_by_calls,
    read_before_bound,
    statements_of,
)
from autograder.exchange.importing.unsupported import doubt_in, jupyter_in, obstacle_in


def place_by_reading(incoming: Incoming, book: Book, known: Names) -> dict[str, str]:
    """Sets `inside` on the tests that need it. Returns the questions that need Jupyter, and why."""
    files = incoming.files | incoming.test_files
    modules = {
        name.removesuffix(".py").replace("/", "."): statements_of("cell", text)
        for name, path in files.items()
        if name.endswith(".py") and (text := path.read_text("utf-8-sig", "replace"))
    }
    for_people = {}
    for question in book.questions:
        for case in question.cases:
            statements = statements_of(case.kind, case.code)
            found = known.ownership([case])
            imports = {k: v for k, v in found.given.items() if isinstance(v, names.IMPORTS)}
            code = [*imports.values(), *statements]
            called = _called(code, modules)
            obstacle = obstacle_in([*code, *called], imports, found.theirs)
            obstacle = obstacle or _tally_in(statements, called, modules)
            provided = [*found.given.values()]  # the grader's copies run wherever the test does
            obstacle = obstacle or obstacle_in([*provided, *_called(provided, modules)], imports)
            if not obstacle and not book.solution:
                obstacle = doubt_in(code, found.theirs, files)
            case.inside = obstacle and f"it uses `{obstacle}`"
            if needed := jupyter_in(case.code, statements, found.theirs & known.bound):
                for_people[question.name] = f"It uses `{needed}`, which needs Jupyter itself."
    return for_people


def keep_together(book: Book, known: Names) -> None:
    """Test cells that hand each other a value run in one place, or the value would be lost."""
    links: list[tuple[IncomingTest, IncomingTest, str]] = []
    setter: dict[str, IncomingTest] = {}
    for case in (case for one in book.questions for case in one.cases if case.kind == "cell"):
        statements = statements_of(case.kind, case.code)
        taken = sorted(read_before_bound(statements) & setter.keys())
        links += [(setter[name], case, name) for name in taken]
        made = names.bound(statements) - names.bound(names.imports_in(statements))
        setter |= dict.fromkeys(made - known.bound, case)
    while apart := [link for link in links if bool(link[0].inside) != bool(link[1].inside)]:
        *cases, name = apart[0]
        for case in cases:
            case.inside = case.inside or f"it shares `{name}` with a test that runs there"


def _tally_in(
    test: list[ast.stmt], called: list[ast.stmt], modules: dict[str, list[ast.stmt]]
) -> str:
    """What a module's functions keep, and the test reads. Outside, it has a module of its own."""
    changed = changed_by_calls(s for body in modules.values() for s in body)
    kept = changed & names.bound(s for s in called if not isinstance(s, names.IMPORTS))
    readers = [*test, *(s for s in called if isinstance(s, ast.FunctionDef))]
    return min((n for s in readers for n in kept & _words(s) - changed_by_calls([s])), default="")


def _words(statement: ast.stmt) -> set[str]:
    nodes = ast.walk(statement)
    return {getattr(node, field, "") for node in nodes for field in ("id", "attr", "name")}


def _called(code: list[ast.stmt], modules: dict[str, list[ast.stmt]]) -> list[ast.stmt]:
    """The functions of the assignment's own modules that code may reach, with their imports."""
    packages = names.imported_packages(code)
    offered = [s for name, body in modules.items() if name.split(".")[0] in packages for s in body]
    reached = list(code)
    for statement in reached:
        words = _words(statement)
        reached += [s for s in offered if s not in reached and names.bound([s]) & words]
    return reached[len(code) :]
