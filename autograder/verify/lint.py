"""Faults in a week's text that running it would pass over in silence, or explain badly."""

import ast
import difflib
from collections.abc import Iterator
from pathlib import Path

from autograder.course import Week
from autograder.marking.variants import find_definition, functions, imported_modules, parse_file


def lint_week(week: Week) -> list[str]:
    stub = parse_file(week.stub)
    problems = list(_imported_neighbours(week))
    for path in (*sorted(week.hidden.rglob("*.py")), week.public_tests):
        if not path.exists():
            continue
        module = parse_file(path)
        classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
        for body in (module.body, *(node.body for node in classes)):
            earlier: dict[str, int] = {}
            for test in (node for node in body if isinstance(node, ast.FunctionDef)):
                found = []
                if test.name in earlier:
                    found.append(
                        f"{test.name} replaces the test on line {earlier[test.name]}, which "
                        "then never runs. Rename one."
                    )
                if mark := _exercise_mark(test):
                    earlier[test.name] = test.lineno
                    found += [*_never_counts(test, path), *_unknown_exercise(mark, stub, week)]
                problems += [f"{path}, line {test.lineno}: {problem}" for problem in found]
    return problems


def _imported_neighbours(week: Week) -> Iterator[str]:
    """Such an import would work for a student's `check`, and cost points if one file is sent."""
    beside = {path.stem for f in (week.assignment, week.solution) for path in f.glob("*.py")}
    for path in (week.stub, week.reference):
        for module in sorted(imported_modules(path) & beside):
            yield (
                f"{path} imports {module}.py, but is graded without it. "
                "Write what it needs in both the stub and the reference."
            )


def _exercise_mark(test: ast.FunctionDef) -> ast.Call | None:
    calls = (node for node in test.decorator_list if isinstance(node, ast.Call))
    names = ("exercise", "autograder.exercise")
    return next((call for call in calls if ast.unparse(call.func) in names), None)


def _never_counts(test: ast.FunctionDef, path: Path) -> Iterator[str]:
    if not (path.match("test_*.py") or path.match("*_test.py")):
        yield f"pytest does not look in this file. Rename it test_{path.name}."
    elif not test.name.startswith("test"):
        yield f"pytest does not run {test.name}. Start its name with `test_`."
    elif not _may_reach_the_student(test):
        yield f"{test.name} never calls the student's code. Use `compare` or `student` in it."


def _may_reach_the_student(test: ast.FunctionDef) -> bool:
    """A fixture of the author's own might, so it gets the benefit of the doubt."""
    fixtures = {one.arg for one in (*test.args.args, *test.args.kwonlyargs)}
    used = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
    idle = {"self", "rng", "reference"} | ({"compare", "student"} - used)
    return bool(fixtures - idle)


def _unknown_exercise(mark: ast.Call, stub: ast.Module, week: Week) -> Iterator[str]:
    name = getattr(mark.args[0], "value", None) if mark.args else None
    if isinstance(name, str) and find_definition(stub, name)[1] is None:
        close = difflib.get_close_matches(name, [node.name for node in functions(stub)], 1)
        remedy = f"Did you mean {close[0]}?" if close else "Add it, or correct the name."
        yield f"{week.stub} does not define {name}. {remedy}"
