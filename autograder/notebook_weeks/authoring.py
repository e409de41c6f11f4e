"""`Notebook`: what a suite says about one notebook, and how its tests are run against it."""

import ast
import contextlib
import os
import re
import sys
import warnings
from collections.abc import Collection, Iterable

from autograder import files
from autograder.authoring.display import brief
from autograder.child.notebook import names
from autograder.child.notebook.formats import CaseRunner
from autograder.course import Week
from autograder.errors import GraderError
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.file_guard import guarded_by
from autograder.notebook_weeks.proxies import Proxy, type_of
from autograder.notebook_weeks.scope import Scope, Sharing
from autograder.notebook_weeks.snippets import Snippet, give_credit
from autograder.sandbox.handles import Handle

_NEEDS_THE_CHANGE = (
    "passed only while the answer could change the test's own data, which the solution leaves "
    "alone. Staff can check it"
)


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
        solution_fails: Collection[str] = (),
        version: int = 1,
    ) -> None:
        """docs/importing.md explains each argument."""
        self.name, self.seed, self.seed_variable = name, seed, seed_variable
        self.solution_fails, self.version = solution_fails, version
        self.sharing = Sharing(*(frozenset(words.split()) for words in (theirs, live, published)))
        snippet = Snippet(given, sys._getframe(1))
        statements = ast.increment_lineno(ast.parse(snippet.text), snippet.offset).body
        self._given = {s: compile(ast.Module([s], []), snippet.file, "exec") for s in statements}
        os.environ["MPLBACKEND"] = "agg"  # a test that shows a plot must not wait for a person

    def import_libraries(self, week: Week) -> None:
        """Once, and not for each student. An installed package must not hide the week's module."""
        own = {path.stem for path in (*week.assignment.iterdir(), *week.hidden.glob("files/*"))}
        for statement, code in self._given.items():
            if not names.imported_packages([statement]) & own:
                with contextlib.suppress(ImportError):
                    exec(code, {})

    def cell(self, student: Handle, code: str, inside: str = "") -> None:
        """Run a test cell. If its value is a number, that is the points that it gives."""
        __tracebackhide__ = True
        self._test(student, "cell", Snippet(code, sys._getframe(1)), inside)

    def doctest(
        self, student: Handle, examples: str, hidden: bool = False, hint: str = "", inside: str = ""
    ) -> None:
        """Run examples at a prompt, and compare what they show."""
        __tracebackhide__ = True
        self._test(student, "doctest", Snippet(examples, sys._getframe(1), hidden, hint), inside)

    def function(
        self, student: Handle, code: str, hidden: bool = False, hint: str = "", inside: str = ""
    ) -> None:
        """Call the code's last function. Each argument is the notebook's value of that name."""
        __tracebackhide__ = True
        self._test(student, "function", Snippet(code, sys._getframe(1), hidden, hint), inside)

    def _test(self, handle: Handle, kind: str, snippet: Snippet, inside: str) -> None:
        __tracebackhide__ = True
        student = handle.__address__.owner
        if not isinstance(student, Bridge):
            raise GraderError(f"List {self.name} under this week's `notebooks` in course.yaml.")
        student.hidden_lines |= snippet.hidden_lines
        if inside := inside or student.moved_inside or self._untried(snippet, student):
            student.forgeable = inside
            with files.inside(student.folder):
                outcome = student.run_inside(kind, snippet.text, snippet.offset)
            earned, printed, fall, error = outcome
            if fall:
                raise snippet.explained(fall, error, student)
            give_credit(earned, printed, student)
            return
        with files.inside(student.folder), student.watching_seeds(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with student.watching_arguments(ignore_changes=False) as changed:
                self._outside(student, kind, snippet)
            # Emptying `data` must not be a way to pass `assert total(data) == sum(data)`.
            if changed:
                said, student.attention = student.attention, _NEEDS_THE_CHANGE
                with student.watching_arguments(ignore_changes=True):
                    self._outside(student, kind, snippet)
                student.attention = said

    def _untried(self, snippet: Snippet, student: Bridge) -> str:
        """An older suite with no solution to show which of its tests need to be inside."""
        classes = (name for name in self.sharing.theirs if name.istitle() and len(name) > 1)
        found = re.search(
            "|".join([r"seed(?=\()|\b(?:__)?class(?:__)?\b", *map(r"\b{}\b".format, classes)]),
            snippet.text,
        )
        return f"it uses `{found[0]}`" if found and self.version < 2 and student.untried else ""

    def _outside(self, student: Bridge, kind: str, snippet: Snippet) -> None:
        __tracebackhide__ = True
        lasting = kind == "cell"
        scope = student.scope if lasting else None
        if scope is None:
            scope = Scope(student, self.sharing, self._given, lasting)
        if lasting:
            student.scope = scope
            student.cells_run.append(snippet.text)
        student.listening = kind == "doctest" or "stdout" in snippet.text
        runner = CaseRunner(snippet.text, snippet.file, snippet.offset, scope, _shown, type_of)
        try:
            notebook = scope.sibling() if kind == "function" else scope
            with guarded_by(student.guard):
                earned, printed = runner.run(kind, notebook)
        except GraderError:
            raise
        except Exception as error:
            raise snippet.explained(runner.fall(error), error, student)  # noqa: B904
        finally:
            student.listening = False
            if not student.stopped:
                scope.close()
        give_credit(earned, printed, student)


def declared(name: str, modules: Iterable[object]) -> Notebook:
    """What the suite's modules say about the notebook of this name, if they say anything."""
    values = (value for module in dict.fromkeys(modules) for value in vars(module).values())
    found = (value for value in values if isinstance(value, Notebook) and value.name == name)
    return next(found, None) or Notebook(name)


def _shown(value: object) -> str:
    return "<an object>" if type(value) is Proxy else brief(value)
