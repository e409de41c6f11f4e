"""Read Otter's test files, with Otter's own reader and its rules for sharing out points."""

import ast
import re
from pathlib import Path
from typing import Any

from otter.test_files.exception_test import ExceptionTestFile
from otter.test_files.ok_test import OKTestFile

from autograder.authoring.decorators import MAX_POINTS
from autograder.child.notebook import names
from autograder.errors import InputError
from autograder.exchange.importing.incoming import IncomingQuestion, IncomingTest
from autograder.text import shorten


def read_tests(paths: list[Path], shown_as: str = "") -> list[IncomingQuestion]:
    questions: dict[str, IncomingQuestion] = {}
    for path in sorted(paths, key=_naturally):
        place = f"{shown_as or path.parent.name}/{path.name}"
        question = _question(path, place)
        if question.name in questions:
            other = questions[question.name].place
            raise InputError(f"{place} and {other} both test {question.name!r}. Rename one.")
        questions[question.name] = question
    return list(questions.values())


def _question(path: Path, place: str) -> IncomingQuestion:
    try:
        text = path.read_text("utf-8-sig")
        scope: dict[str, Any] = {}
        exec(compile(text, place, "exec"), scope)
        by_doctest = scope.get("OK_FORMAT", True)
        test = (
            OKTestFile.from_spec(scope["test"])
            if by_doctest
            else ExceptionTestFile.from_string(text)
        )
    except Exception as error:
        cause = shorten(f"{type(error).__name__}: {error}".rstrip(": "), 300)
        raise InputError(f"{place} is not a test file that Otter can read ({cause}).") from None
    cases = []
    for number, case in enumerate(test.test_cases, 1):
        if not 0 <= case.points < MAX_POINTS:
            raise InputError(f"{place}: test {number} is worth {case.points} points. Correct it.")
        code = case.body.strip("\n") if by_doctest else _function(text, case.body.test_func)
        title = f"{'Hidden' if case.hidden else 'Public'} test {number}"
        cases.append(
            IncomingTest(
                "doctest" if by_doctest else "function",
                title if case.name == f"{test.name} - {number}" else f"{title}: {case.name}",
                case.points,
                code,
                "" if case.hidden else code,
                case.failure_message or "",
            )
        )
    # The notebook asks for a question by its file's name.
    return IncomingQuestion(path.stem, place, test.possible, cases, test.all_or_nothing)


def _function(text: str, function: Any) -> str:
    """A test's definition, after whatever else in its file it needs."""
    body, line = ast.parse(text).body, function.__code__.co_firstlineno
    tests = [
        n
        for n in body
        if any("test_case" in ast.unparse(d) for d in getattr(n, "decorator_list", ()))
    ]
    test: Any = next(node for node in tests if line <= (node.end_lineno or 0))
    test.decorator_list = [d for d in test.decorator_list if "test_case" not in ast.unparse(d)]
    wanted, needed = names.mentioned([test]), [test]
    others = [
        node
        for node in body
        if node not in tests and "otter" not in names.imported_packages([node])
    ]
    for _ in others:
        for node in others:
            provides = names.bound([node])
            if node not in needed and (provides & {*wanted, "*"} or not provides):
                needed.append(node)
                wanted |= names.mentioned([node])
    return "\n\n".join(ast.unparse(node) for node in [*(n for n in others if n in needed), test])


def _naturally(path: Path) -> list[Any]:
    return [int(part) if part.isdigit() else part for part in re.split(r"([0-9]+)", path.stem)]
