"""The three kinds of test that notebooks come with, each judged by its own tool's rule."""

import ast
import contextlib
import doctest
import inspect
import io
import numbers
import re
import traceback

from autograder.authoring.comparison import Mismatch
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.scope import Scope
from autograder.notebook_weeks.snippets import Snippet
from autograder.sandbox.faults import StudentError
from autograder.text import printable, shorten

_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int\d+|float\d+|str_)\(('[^']*'|[^()]*)\)")


class PartialCredit(Mismatch):
    points: float


def run_cell(snippet: Snippet, student: Bridge, scope: Scope) -> float | None:
    """nbgrader's. Returns the cell's value, if that is a number of points."""
    statements, value = snippet.statements(), None
    student.listening = "stdout" in snippet.text
    with contextlib.redirect_stderr(io.StringIO()) as complaints:
        for statement in statements:
            value = snippet.execute(statement, scope)
    if complaints.getvalue().strip():
        raise AssertionError(complaints.getvalue().strip())
    last = (
        snippet.text.split("\n")[(statements[-1].end_lineno or 0) - snippet.offset - 1]
        if statements
        else ""
    )
    silenced = re.search(r";\s*(#.*)?$", last)
    is_points = isinstance(value, numbers.Real) and not isinstance(value, bool) and not silenced
    return float(value) if is_points else None  # type: ignore[arg-type]


def partial_credit(earned: float, points: float, printed: str) -> PartialCredit:
    earned = earned if earned > 0 else 0.0  # nan too
    said = shorten(printed.strip(), 1000) or "Check each part of the question."
    error = PartialCredit(f"This earned {earned:g} of {points:g} points. {said}")
    error.points = earned
    return error


def run_function(snippet: Snippet, student: Bridge, scope: Scope) -> None:
    """Otter's exception format: the last function is called with the notebook's names."""
    statements = snippet.statements()
    notebook = scope.sibling()
    student.listening = "stdout" in snippet.text
    for statement in statements:
        snippet.execute(statement, scope)
    name = [s.name for s in statements if isinstance(s, ast.FunctionDef)][-1]
    parameters = inspect.signature(scope[name]).parameters
    arguments = {p: notebook if p == "env" else notebook.get(p) for p in parameters}
    try:
        scope[name](**arguments)
    except Exception as error:
        # Otter passes None for a name that is missing. Saying so helps more than what follows.
        missing = [notebook.why_missing[p] for p in parameters if p in notebook.why_missing]
        raise missing[0] if missing else error from None
    notebook.close()


def run_doctest(snippet: Snippet, student: Bridge, scope: Scope) -> None:
    """Otter's OK format."""
    student.listening = True
    for example in doctest.DocTestParser().get_examples(snippet.text):
        flags = sum(flag for flag, on in example.options.items() if on)
        if flags & doctest.SKIP:
            continue
        wanted = example.want
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                for statement in snippet.statements(example.source, example.lineno):
                    _show_values(snippet, statement, scope)
            except Exception as error:
                if example.exc_msg is None:
                    raise
                got = traceback.format_exception_only(type(error), error)[-1]
                if flags & doctest.IGNORE_EXCEPTION_DETAIL:
                    got, example.exc_msg = (_exception_name(t) for t in (got, example.exc_msg))
                if _same_output(example.exc_msg, got, flags):
                    continue
                if isinstance(error, StudentError | NameError):
                    raise
                printed.write(got)
        got = printed.getvalue()
        got += "\n" * bool(got and not got.endswith("\n"))
        if example.exc_msg is not None or not _same_output(wanted, got, flags):
            shown = (printable(shorten(text.strip(), 600)) or "nothing" for text in (got, wanted))
            raise Mismatch("", *shown)


def _show_values(snippet: Snippet, statement: ast.stmt, scope: Scope) -> None:
    """As at Python's prompt, which also shows the values of expressions inside a loop."""
    dict.__setitem__(scope, "__show__", lambda value: value is None or print(repr(value)))
    pending = [statement]
    for node in pending:
        if isinstance(node, ast.Expr):
            call = ast.Call(ast.Name("__show__", ast.Load()), [node.value], [])
            node.value = ast.copy_location(call, node.value)
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            blocks = ("body", "orelse", "finalbody", "handlers")
            pending += [inner for block in blocks for inner in getattr(node, block, ())]
    snippet.execute(statement, scope)


def _same_output(wanted: str, got: str, flags: int) -> bool:
    """`np.True_` is `True`, and `np.float64(0.5)` is `0.5`."""
    plain = (_NUMPY_SCALAR.sub(lambda found: found[1] or found[2], t) for t in (wanted, got))
    return doctest.OutputChecker().check_output(next(plain), next(plain), flags)


def _exception_name(message: str) -> str:
    return message.partition(":")[0].strip().rpartition(".")[2]
