"""Faults in a week's text that running it would pass over in silence, or explain badly."""

import ast
import difflib
from collections.abc import Iterator
from pathlib import Path

from autograder.course import Week
from autograder.marking.collection import RETURNS_A_VALUE
from autograder.marking.data_files import file_of, wanted_names
from autograder.marking.stubs import homes, original, parse_file
from autograder.marking.variants import find_definition, functions, imported_modules
from autograder.text import listed


def lint_week(week: Week) -> list[str]:
    problems = list(_imported_neighbours(week))
    problems += [
        f"{week.solution / name} is missing. It is the reference for {name}: make it, and add it."
        for name in week.hand_in
        if not (week.solution / name).is_file()
    ]
    problems += [
        f"{week.assignment / name} would be taken for each student's own. Rename it sample_{name}."
        for name in wanted_names(week)
        if (week.assignment / name).exists()
    ]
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
                decorators = (ast.unparse(node) for node in test.decorator_list)
                if path == week.public_tests and any("rules(" in text for text in decorators):
                    found.append("move @rules to the hidden suite. `check` takes them from there.")
                if mark := _exercise_mark(test):
                    earlier[test.name] = test.lineno
                    found += [*_never_counts(test, path), *_unknown_exercise(mark, week)]
                problems += [f"{path}, line {test.lineno}: {problem}" for problem in found]
    return problems


def assignments_to_copies(week: Week) -> Iterator[str]:
    """Only a likely cause of a failure: the same line works where the attribute is a handle."""
    for path in (*sorted(week.hidden.rglob("*.py")), week.public_tests):
        for test in functions(parse_file(path)) if path.exists() else ():
            if not {"student", "reference"} & {one.arg for one in test.args.args}:
                continue
            for node in ast.walk(test):
                match node:
                    case ast.Subscript(ast.Attribute(_, name) as whole, _, ast.Store()) if (
                        name not in ("loc", "iloc", "at", "iat", "flat")
                    ):
                        text = ast.unparse(whole)
                        yield (
                            f"{path}, line {node.lineno}: if `{text}` is an answer's dictionary, "
                            "list or array, this changes only the test's copy. Set all of it, "
                            f"with `{text} = ...`, or do this in a scenario."
                        )


def _imported_neighbours(week: Week) -> Iterator[str]:
    """Such an import would work for a student's `check`, and cost points if one file is sent."""
    folders = week.assignment, week.solution
    beside = {
        name
        for folder in folders
        for path in folder.rglob("*.py")
        if (name := path.relative_to(folder).as_posix()) not in (*week.answer_files, *week.earlier)
    }
    edited = [folder / name for folder in folders for name in week.answer_files]
    for path in (*edited, *(original(week, name) for name in week.provided)):
        for name in sorted(beside - week.provided.keys()):
            if name.partition("/")[0].removesuffix(".py") in imported_modules(path) or (
                "/" in name and path.parent.name == Path(name).parent.name
            ):
                yield (
                    f"{path} can import {name}, but is graded without it. Keep it in the "
                    "assignment's folder, and list it under this week's `provided` in course.yaml."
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
    elif _returns_a_value(test):
        yield f"{test.name} {RETURNS_A_VALUE}"


def _returns_a_value(node: ast.AST) -> bool:
    """Even on a path that the reference never takes. What a call gives shows when it is run."""
    if isinstance(node, ast.Return):
        value = node.value
        return (
            bool(value) and not isinstance(value, ast.Call) and ast.unparse(node) != "return None"
        )
    inside = (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.FunctionDef))
    return any(map(_returns_a_value, inside))


def _may_reach_the_student(test: ast.FunctionDef) -> bool:
    """A fixture of the author's own might, so it gets the benefit of the doubt."""
    fixtures = {one.arg for one in (*test.args.args, *test.args.kwonlyargs)}
    used = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
    idle = {"self", "rng", "reference", "credit"} | ({"compare", "student"} - used)
    return bool(fixtures - idle)


def _unknown_exercise(mark: ast.Call, week: Week) -> Iterator[str]:
    name = getattr(mark.args[0], "value", None) if mark.args else None
    if not isinstance(name, str) or file_of(week, name):
        return
    stubs = [parse_file(week.assignment / file) for file in week.answer_files]
    if len(files := homes(week, name)) > 1:
        yield f"{listed(files)} each define {name.partition('.')[0]}. Rename one."
    elif all(find_definition(stub, name)[1] is None for stub in stubs):
        known = [node.name for stub in stubs for node in functions(stub)]
        close = difflib.get_close_matches(name.rpartition(".")[2], known, 1)
        remedy = f"Did you mean {close[0]}?" if close else "Add it, or correct the name."
        where = f"{week.stub} does not define" if len(stubs) == 1 else "none of `files` defines"
        yield f"{where} {name}. {remedy}"
