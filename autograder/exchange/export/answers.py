"""The stub's cells, with the reference's code inside solution regions."""

import ast
import re
import textwrap
from collections.abc import Callable, Collection
from typing import NamedTuple

from autograder.course import Question, Week
from autograder.kit.notebook import stub_cells
from autograder.marking.stubs import defined, parse_file
from autograder.marking.variants import find_definition, support_for

#: From the reference's code and the stub's, both unindented, to the text that takes their place.
Region = Callable[[str, str], str]


class Code(NamedTuple):
    text: str
    exercises: list[str]
    has_solution: bool


class Written(NamedTuple):
    question: Question
    prompt: str
    answer: str


class _Gap(NamedTuple):
    """The lines of a cell that give way to a solution."""

    start: int
    end: int
    head: str  # what stays of the first
    indent: str
    stub: str
    solution: list[ast.stmt]


def answers(week: Week, exercises: Collection[str], region: Region) -> list[Code | Written]:
    """In the stub's order. An exercise that no cell defines goes with the last cell of code."""
    reference = _Reference(week)
    questions = {question.name: question for question in week.written}
    cells: list[Code | Written] = []
    for text in stub_cells(week):
        body = ast.parse(text).body
        names = {name for node in body for name in defined(node)}
        if asked := names & questions.keys():
            name = min(asked)
            cells.append(Written(questions[name], _prompt(text), reference.text_of(name)))
            continue
        gaps = [gap for node in body for gap in reference.gaps(node, text, exercises)]
        lines = text.split("\n")
        for gap in reversed(gaps):
            solution = "\n".join(map(ast.unparse, gap.solution))
            filled = textwrap.indent(region(solution, gap.stub), gap.indent)
            lines[gap.start : gap.end] = [*filter(None, [gap.head]), filled]
        own = [exercise for exercise in exercises if exercise.partition(".")[0] in names]
        cells.append(Code("\n".join(lines), own, bool(gaps)))
    code = [cell for cell in cells if isinstance(cell, Code)]
    placed = {exercise for cell in code for exercise in cell.exercises}
    if code:
        code[-1].exercises.extend(name for name in exercises if name not in placed)
    return cells


def script(week: Week, exercises: Collection[str], region: Region) -> str:
    return "\n".join(c.text for c in answers(week, exercises, region) if isinstance(c, Code))


class _Reference:
    def __init__(self, week: Week) -> None:
        self._module, self._stub = parse_file(week.reference), parse_file(week.stub)
        given = {ast.unparse(node) for node in self._stub.body}
        names = {name for node in self._stub.body for name in defined(node)}
        # A region at the top level would be released as a `raise`, so these go inside each user.
        self._helpers = [
            node
            for node in self._module.body
            if ast.unparse(node) not in given and not defined(node) & names
        ]

    def text_of(self, name: str) -> str:
        value = getattr(self._find(name), "value", None)
        return str(value.value).strip() if isinstance(value, ast.Constant) else ""

    def gaps(self, node: ast.stmt, text: str, exercises: Collection[str]) -> list[_Gap]:
        if isinstance(node, ast.FunctionDef):
            found = [self._function_gap(node, "", text)]
        elif isinstance(node, ast.ClassDef):
            methods = (child for child in node.body if isinstance(child, ast.FunctionDef))
            found = [self._function_gap(method, node.name, text) for method in methods]
        else:
            ours = [self._find(name) for name in defined(node) if name in exercises]
            found = [self._gap(node, node, [one], text) for one in ours[:1] if one]
        return [gap for gap in found if gap]

    def _function_gap(self, stub: ast.FunctionDef, owner: str, text: str) -> _Gap | None:
        solved = self._find(f"{owner}.{stub.name}".lstrip("."))
        if not isinstance(solved, ast.FunctionDef):
            return None
        body, given = _statements(solved), _statements(stub)
        if list(map(ast.dump, body)) == list(map(ast.dump, given)):
            return None
        solution = [*self._own_methods(owner), *body]
        if given:  # any lines before the last are there to get the student started
            return self._gap(given[-1], stub, solution, text)
        end = stub.end_lineno or 0
        gap = self._gap(stub.body[0], stub, solution, text)
        return gap._replace(start=end, end=end, head="", stub="raise NotImplementedError")

    def _own_methods(self, owner: str) -> list[ast.stmt]:
        """Statements that give the class the methods that only the reference has."""
        statements: list[ast.stmt] = []
        for node in getattr(owner and self._find(owner), "body", []):
            for name in defined(node):
                if find_definition(self._stub, f"{owner}.{name}")[1] is None:
                    statements += [node, *ast.parse(f"{owner}.{name} = {name}").body]
        return statements

    def _gap(self, old: ast.stmt, inside: ast.stmt, solution: list[ast.stmt], text: str) -> _Gap:
        before = text.split("\n")[old.lineno - 1].encode()[: old.col_offset].decode()
        indent = " " * (inside.col_offset + 4) if before.strip() else before
        # The parameters are not the module's names, even if they are spelled the same.
        user = ast.If(getattr(inside, "args", ast.Constant(True)), solution, [])
        whole = [*support_for(user, self._helpers), *solution]
        end = old.end_lineno or old.lineno
        return _Gap(old.lineno - 1, end, before.rstrip(), indent, ast.unparse(old), whole)

    def _find(self, name: str) -> ast.stmt | None:
        body, index = find_definition(self._module, name)
        return None if index is None else body[index]


def _statements(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function) is not None :]


def _prompt(text: str) -> str:
    """The comment above the variable. In these tools the answer is a Markdown cell."""
    prompt = "\n".join(re.findall(r"(?m)^# ?(.*)$", text))
    prompt = re.sub(r",?\s+between\s+the\s+triple\s+quotes", "", prompt)
    return prompt.replace("experiment.py", "the experiment")
