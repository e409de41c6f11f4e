"""The three formats of test that notebooks come with, each run by its own tool's rule.

The same code runs a test in the grader's process and in the notebook's.
"""

import ast
import contextlib
import doctest
import inspect
import io
import numbers
import re
import traceback
from typing import Any, NamedTuple

from autograder.child.notebook import names

Globals = dict[str, Any]

_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int\d+|float\d+|str_)\(('[^']*'|[^()]*)\)")
_SIDE, _TYPE_OF = "__side__", "__type_of__"


class Fall(NamedTuple):
    """How a test failed."""

    kind: str  # the exception's name, or nothing for a check that did not hold
    words: str
    authored: bool  # whether the words are the test's own
    lines: list[int]  # of the test, that were running
    statement: tuple[int, int]  # the first and last line of the innermost
    values: list[str]  # the answer's and the expected one, if they are known
    missing: str  # a name that the test did not find


class CaseRunner:
    def __init__(
        self, text: str, file: str, offset: int, scope: Globals, show: Any, type_of: Any = type
    ) -> None:
        """The first line of `text` is numbered `offset + 1`. `show` puts a value into words."""
        self._text, self._file, self._offset = text, file, offset
        self._scope, self._show = scope, show
        self._statement: ast.stmt = ast.Pass(lineno=0, end_lineno=0)
        self._sides: list[tuple[int, Any]] = []
        self._shown: list[str] = []
        self._missing = ""
        dict.update(self._scope, {_SIDE: self._note_side, _TYPE_OF: type_of})

    def run(self, kind: str, notebook: Globals) -> tuple[float | None, str]:
        """The points that the test names, if it does, and what it printed."""
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            earned = self._function(notebook) if kind == "function" else getattr(self, f"_{kind}")()
        return earned, printed.getvalue()[:5_000]

    def fall(self, error: BaseException) -> Fall:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [self._statement.lineno]
        lines += [frame.lineno or 0 for frame in frames if frame.filename == self._file]
        checked = isinstance(error, AssertionError)
        authored = checked and frames[-1].filename == self._file
        if authored and [line for line, _ in self._sides] == [lines[-1]] * 2:
            self._shown = [self._show(value) for _, value in self._sides]
        nodes = (node for node in ast.walk(self._statement) if isinstance(node, ast.stmt))
        spans = [(node.lineno, node.end_lineno or 0) for node in nodes]
        around = [span for span in spans if span[0] <= lines[-1] <= span[1]] or [(lines[-1],) * 2]
        missing = self._missing or (error.name if isinstance(error, NameError) else "")
        kind = "" if checked else type(error).__name__
        return Fall(kind, str(error), authored, lines, around[-1], self._shown, missing or "")

    def _cell(self) -> float | None:
        """nbgrader's. Returns the cell's value, if that is a number of points."""
        value: Any = None
        with contextlib.redirect_stderr(io.StringIO()) as complaints:
            for statement in self._statements(self._text):
                value = self._execute(statement)
        if complaints.getvalue().strip():
            raise AssertionError(complaints.getvalue().strip())
        if not isinstance(value, numbers.Real) or isinstance(value, bool):
            return None
        last = self._text.split("\n")[(self._statement.end_lineno or 0) - self._offset - 1]
        return None if re.search(r";\s*(#.*)?$", last) else float(value)

    def _function(self, notebook: Globals) -> Any:
        """Otter's exception format: the last function is called with the notebook's names."""
        statements = self._statements(self._text)
        for statement in statements:
            self._execute(statement)
        test = self._scope[[s.name for s in statements if isinstance(s, ast.FunctionDef)][-1]]
        wanted = inspect.signature(test).parameters
        arguments = {name: notebook if name == "env" else notebook.get(name) for name in wanted}
        # Otter passes None for a name that is missing. Saying so helps more than what follows.
        self._missing = next((n for n in wanted if arguments[n] is None and n not in notebook), "")
        test(**arguments)

    def _doctest(self) -> None:
        """Otter's OK format."""
        for example in doctest.DocTestParser().get_examples(self._text):
            flags = sum(flag for flag, on in example.options.items() if on)
            if flags & doctest.SKIP:
                continue
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                try:
                    for statement in self._statements(example.source, example.lineno):
                        self._execute(statement, at_prompt=True)
                except Exception as error:
                    got, wanted = traceback.format_exception_only(error)[-1], example.exc_msg
                    if wanted and flags & doctest.IGNORE_EXCEPTION_DETAIL:
                        got, wanted = map(_exception_name, (got, wanted))
                    if wanted and _same_output(wanted, got, flags):
                        continue
                    raise
            got = printed.getvalue()
            got += "\n" * bool(got and not got.endswith("\n"))
            if example.exc_msg is not None or not _same_output(example.want, got, flags):
                self._shown = [text.strip() or "nothing" for text in (got, example.want)]
                raise AssertionError

    def _statements(self, text: str, line: int = 0) -> list[ast.stmt]:
        statements, broken, _ = names.parse_cell(text)
        if broken:
            raise SyntaxError(broken[0].message)
        return [ast.increment_lineno(node, self._offset + line) for node in statements]

    def _execute(self, statement: ast.stmt, at_prompt: bool = False) -> Any:
        self._statement = statement
        node = ast.fix_missing_locations(_Rewriter().visit(statement))
        tree: Any = ast.Interactive([node]) if at_prompt else ast.Module([node], [])
        mode = "single" if at_prompt else "exec"
        if isinstance(node, ast.Expr) and not at_prompt:
            tree, mode = ast.Expression(node.value), "eval"
        return eval(compile(tree, self._file, mode, dont_inherit=True), self._scope)

    def _note_side(self, line: int, value: Any) -> Any:
        self._sides = [*self._sides[-1:], (line, value)]
        return value


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "type" and len(node.args) == 1:
            node.func.id = _TYPE_OF
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Keep both sides of `assert a == b`, to show them."""
        self.generic_visit(node)
        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]) if not isinstance(left, ast.Constant):
                note, line = ast.Name(_SIDE, ast.Load()), ast.Constant(node.lineno)
                left, right = (ast.Call(note, [line, side], []) for side in (left, right))
                node.test = ast.copy_location(ast.Compare(left, [ast.Eq()], [right]), node.test)
        return node


def _same_output(wanted: str, got: str, flags: int) -> bool:
    """`np.True_` is `True`, and `np.float64(0.5)` is `0.5`."""
    plain = (_NUMPY_SCALAR.sub(lambda found: found[1] or found[2], t) for t in (wanted, got))
    return doctest.OutputChecker().check_output(next(plain), next(plain), flags)


def _exception_name(message: str) -> str:
    return message.partition(":")[0].strip().rpartition(".")[2]
