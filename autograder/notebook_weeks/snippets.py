"""A piece of test code that is kept as text: how it runs, and what a student may see of it."""

import ast
import linecache
import textwrap
import traceback
from types import FrameType
from typing import Any

from autograder.authoring.comparison import Mismatch
from autograder.authoring.display import brief
from autograder.child.loader.parsing import parse
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.proxies import Proxy
from autograder.notebook_weeks.scope import TYPE_OF, Scope
from autograder.sandbox.faults import StudentError

BEGIN_HIDDEN, END_HIDDEN = "BEGIN HIDDEN TESTS", "END HIDDEN TESTS"
_SIDE = "__side__"


class Snippet:
    def __init__(self, text: str, caller: FrameType, hidden: bool = False) -> None:
        """Its lines are numbered as in the caller's file, for tracebacks and debuggers."""
        self.text = textwrap.dedent(text).removeprefix("\n")
        self.file = caller.f_code.co_filename
        following = linecache.getlines(self.file)[caller.f_lineno - 1 :]
        opens = (i for i, line in enumerate(following) if line.rstrip().endswith(("'''", '"""')))
        self.offset = caller.f_lineno + next(opens, 0)
        self.hidden_lines, between = set(), False
        for number, line in enumerate(self.text.split("\n"), self.offset + 1):
            between = between or BEGIN_HIDDEN in line
            if hidden or between:
                self.hidden_lines.add((self.file, number))
            between = between and END_HIDDEN not in line
        self._statement: ast.stmt | None = None
        self._sides: list[Any] = []

    def statements(self, text: str | None = None, line: int = 0) -> list[ast.stmt]:
        """Of the whole snippet, or of a part of it that follows `line` others."""
        parsed = parse(self.text if text is None else text)
        if parsed.broken:
            raise SyntaxError(parsed.broken[0].message)
        return [ast.increment_lineno(node, self.offset + line) for node in parsed.statements]

    def execute(self, statement: ast.stmt, scope: Scope) -> Any:
        """The statement's value, if it is an expression."""
        self._statement = statement
        dict.__setitem__(scope, _SIDE, self._note_side)
        node = ast.fix_missing_locations(_Rewriter().visit(statement))
        if isinstance(node, ast.Expr):
            code = compile(ast.Expression(node.value), self.file, "eval", dont_inherit=True)
            return eval(code, scope)
        return exec(compile(ast.Module([node], []), self.file, "exec", dont_inherit=True), scope)

    def explained(self, error: Exception, student: Bridge, scope: Scope, advice: str) -> Exception:
        """What to raise for the student to see. Of hidden lines, only an author's message shows."""
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if frame.filename == self.file]
        line = self._statement.lineno if self._statement else 0
        places = {(self.file, line), *((self.file, frame.lineno or 0) for frame in ours)}
        hidden = bool(places & student.hidden_lines)
        shown = error
        if isinstance(error, NameError) and not isinstance(error, StudentError):
            shown = scope.why_missing.get(error.name or "", error)
        if not isinstance(shown, StudentError):
            authored = isinstance(error, AssertionError) and frames[-1].filename == self.file
            shown = self._mismatch(error, student, hidden, authored, advice)
        else:
            vars(shown)["hint"] = advice
        if not hidden:
            vars(shown)["call"] = self._text_at(ours[-1].lineno or line if ours else line)
        if shown is not error:
            shown.__cause__ = error
        return shown

    def _mismatch(
        self, error: Exception, student: Bridge, hidden: bool, authored: bool, advice: str
    ) -> Mismatch:
        about = f" of {student.last_called}" if student.last_called else ""
        words = str(error) if authored or not hidden else ""
        if not isinstance(error, AssertionError):
            kind = type(error).__name__ + f": {words}" * bool(words)
            words = f"The test could not use your answer ({kind}). Check its type and shape."
        elif not words and not advice:
            words = f"A check{about} failed."
            if hidden:
                words = (
                    f"A hidden check{about} failed. Read the question once more, and try inputs "
                    "unlike those in the visible tests."
                )
        actual, expected = "", ""
        if isinstance(error, Mismatch) and not hidden:
            actual, expected = error.actual, error.expected
        elif authored and not hidden and [line for line, _ in self._sides] == [_line(error)] * 2:
            actual, expected = (_shown(value) for _, value in self._sides)
        return Mismatch(f"{advice} {words}".strip(), actual, expected)

    def _text_at(self, line: int) -> str:
        """The innermost statement at a line, as it was written."""
        nodes = [n for n in ast.walk(self._statement or ast.Pass()) if isinstance(n, ast.stmt)]
        spans = [(getattr(n, "lineno", 0), getattr(n, "end_lineno", 0) or 0) for n in nodes]
        first, last = min(
            (span for span in spans if span[0] <= line <= span[1]),
            key=lambda span: span[1] - span[0],
            default=(line, line),
        )
        numbered = enumerate(self.text.split("\n"), self.offset + 1)
        lines = [
            text
            for number, text in numbered
            if first <= number <= last and (self.file, number) not in self.hidden_lines
        ]
        return textwrap.dedent("\n".join(lines))

    def _note_side(self, line: int, value: Any) -> Any:
        self._sides = [*self._sides[-1:], (line, value)]
        return value


def _shown(value: Any) -> str:
    return "<an object>" if type(value) is Proxy else brief(value)


def _line(error: Exception) -> int | None:
    return traceback.extract_tb(error.__traceback__)[-1].lineno


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "type" and len(node.args) == 1:
            node.func.id = TYPE_OF
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr == "__class__" and isinstance(node.ctx, ast.Load):
            return ast.copy_location(
                ast.Call(ast.Name(TYPE_OF, ast.Load()), [node.value], []), node
            )
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Keep both sides of `assert a == b`, to show them."""
        self.generic_visit(node)
        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]) if not isinstance(left, ast.Constant):
                left, right = (
                    ast.Call(ast.Name(_SIDE, ast.Load()), [ast.Constant(node.lineno), side], [])
                    for side in (left, right)
                )
                node.test = ast.copy_location(ast.Compare(left, [ast.Eq()], [right]), node.test)
        return node
