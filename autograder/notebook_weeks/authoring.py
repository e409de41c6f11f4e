"""`Notebook`: what a suite says about one notebook, and how its tests are run against it."""

import ast
import contextlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable

from autograder.child.notebook.names import IMPORTS
from autograder.errors import GraderError
from autograder.files import inside
from autograder.notebook_weeks import test_kinds
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.scope import Scope, Sharing
from autograder.notebook_weeks.snippets import Snippet
from autograder.sandbox.handles import Handle

Format = Callable[[Snippet, Bridge, Scope], float | None]


class Notebook:
    def __init__(
        self,
        name: str,
        given: str = "",
        theirs: str = "",
        live: str = "",
        published: str = "",
        seed: int | None = None,
        seed_variable: str = "",
    ) -> None:
        """Test code runs in the grader's process. A name that it lacks is the notebook's.

        given: code that runs before each test, so that a student cannot replace what it defines.
        theirs: the notebook's names that tests use. What a test binds to one of them reaches the
            notebook when that test is over.
        live: names for which a test's binding reaches the notebook at once.
        published: names that tests keep, but that the notebook's later cells may read too.
        seed: given to the global generators before each cell, or else to `seed_variable`.
        """
        self.name = name
        self.seed = seed
        self.seed_variable = seed_variable
        self.sharing = Sharing(*(frozenset(names.split()) for names in (theirs, live, published)))
        snippet = Snippet(given, sys._getframe(1))
        statements = snippet.statements()
        self._given = compile(ast.Module(statements, []), snippet.file, "exec", dont_inherit=True)
        os.environ["MPLBACKEND"] = "agg"  # a test that shows a plot must not wait for a person
        # Imported now, a library is imported once and not for each student.
        for statement in statements:
            if isinstance(statement, IMPORTS):
                with contextlib.suppress(ImportError):
                    exec(compile(ast.Module([statement], []), snippet.file, "exec"), {})

    def cell(self, student: Handle, code: str) -> None:
        """Run a test cell. If its value is a number, that is the points that it gives."""
        __tracebackhide__ = True
        self._test(student, Snippet(code, sys._getframe(1)), test_kinds.run_cell, "")

    def doctest(self, student: Handle, examples: str, hidden: bool = False, hint: str = "") -> None:
        """Run examples at a prompt, and compare what they show."""
        __tracebackhide__ = True
        self._test(
            student, Snippet(examples, sys._getframe(1), hidden), test_kinds.run_doctest, hint
        )

    def function(self, student: Handle, code: str, hidden: bool = False, hint: str = "") -> None:
        """Call the code's last function. Each argument is the notebook's value of that name."""
        __tracebackhide__ = True
        self._test(student, Snippet(code, sys._getframe(1), hidden), test_kinds.run_function, hint)

    def _test(self, handle: Handle, snippet: Snippet, run: Format, hint: str) -> None:
        __tracebackhide__ = True
        student = handle.__address__.owner
        if not isinstance(student, Bridge):
            raise GraderError(f"List {self.name} under this week's `notebooks` in course.yaml.")
        student.hidden_lines |= snippet.hidden_lines
        student.shares_streams |= "seed(" in snippet.text
        with inside(student.folder), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with student.watching_arguments(ignore_changes=False) as changed:
                self._once(student, snippet, run, hint)
            # Emptying `data` must not be a way to pass `assert total(data) == sum(data)`.
            if changed:
                with student.watching_arguments(ignore_changes=True):
                    self._once(student, snippet, run, hint)

    def _once(self, student: Bridge, snippet: Snippet, run: Format, hint: str) -> None:
        __tracebackhide__ = True
        lasting = run is test_kinds.run_cell
        if lasting and student.scope is None:
            student.scope = Scope(student, self.sharing, self._given, lasting)
        scope = student.scope if lasting else Scope(student, self.sharing, self._given, lasting)
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                earned = run(snippet, student, scope)
        except GraderError:
            raise
        except Exception as error:
            shown = snippet.explained(error, student, scope, hint)
            raise shown from shown.__cause__
        finally:
            student.listening = False
            if not student.stopped:
                scope.close()
        if earned is not None and not earned >= student.points - 1e-9:
            raise test_kinds.partial_credit(earned, student.points, printed.getvalue())


def declared(name: str, modules: Iterable[object]) -> Notebook:
    """What the suite's modules say about the notebook of this name, if they say anything."""
    values = (value for module in dict.fromkeys(modules) for value in vars(module).values())
    found = (value for value in values if isinstance(value, Notebook) and value.name == name)
    return next(found, None) or Notebook(name)
