"""The whole file, as Python would import it or Jupyter would run it, within the limits.

Nothing here guesses what an answer needs, so it makes up for any wrong guess in program.py.
"""

import ast
import linecache
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.child.clock import TimeUp
from autograder.child.loader.errors import explain
from autograder.child.loader.imports import Finder
from autograder.child.loader.magics import CD, RUN, as_python, made_by_jupyter
from autograder.child.loader.parsing import parse
from autograder.child.loader.paths import FILE_NAME, respell_paths
from autograder.child.loader.plan import ALWAYS, DRAWING_LIBRARIES, Loaded, Statement
from autograder.child.loader.program import Program
from autograder.child.loader.sources import module_for, written_file
from autograder.child.loader.statements import (
    LAZY_ANNOTATIONS,
    UNCOMPILABLE,
    bound_by,
    compiled,
    parts,
    spares,
    stores_into,
)
from autograder.child.rules.rewriting import watching

#: These may not have happened on the student's computer: a missing file, no keyboard, a limit.
_OF_THIS_PLACE = (OSError, ImportError, EOFError, MemoryError, TimeUp)
_MOST_CALLS_LENT = 200


class WholeProgram(Program):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._started = self._respelled = False
        self._lazy = 0
        self._unlike_home = False  # so that an error may only follow from what is missing here
        self._of_jupyter: set[str] = set()
        self._is_tried = False  # a `try` is importing this module, and may have another way
        self._is_spare = False  # it had none, and the import is being made again
        self._calls_lent = 0
        self._substitutes = {name: self._rationed(one) for name, one in self._substitutes.items()}
        self._running = {self.plan.main}  # a file that runs itself would never end
        self._finder: Any = Finder(self)
        self._real_main, self._real_sleep = sys.modules["__main__"], time.sleep
        self._home = os.getcwd()
        self._builtins.update({RUN: self._run_magic, CD: self._cd_magic})
        sys.meta_path.insert(0, self._finder)
        vars(time)["sleep"] = self._sleep
        if self.plan.modules[self.plan.main].is_notebook:
            self.namespace["__name__"] = "__main__"
            sys.modules["__main__"] = self._modules[self.plan.main]

    def load(self, name: str, seconds: float) -> Loaded:
        """An experiment that could not run is of interest only if the answer then fails."""
        loaded = super().load(name, seconds)
        statements = (s for module in self.plan.modules.values() for s in module.statements)
        draws = any(n.partition(".")[0] in DRAWING_LIBRARIES for s in statements for n in s.imports)
        notes = [*loaded.if_failed, *loaded.notes]
        return loaded._replace(notes=[], if_failed=notes, draws=draws, respelled=self._respelled)

    def close(self) -> None:
        if self._finder in sys.meta_path:
            sys.meta_path.remove(self._finder)
        sys.modules["__main__"], vars(time)["sleep"] = self._real_main, self._real_sleep
        for file in self.plan.texts:
            linecache.cache.pop(file, None)
        super().close()

    def _rationed(self, substitute: Callable[..., Any]) -> Callable[..., Any]:
        """An experiment must not use up the time that the reference has for the tests."""

        def call(*args: Any, **kwargs: Any) -> Any:
            self._calls_lent += bool(self._loading_ends)
            if self._loading_ends and self._calls_lent > _MOST_CALLS_LENT:
                raise RuntimeError("too many calls to the reference")
            return substitute(*args, **kwargs)

        return call

    def _sleep(self, seconds: float) -> None:
        """Nobody is watching an experiment's animation."""
        self._real_sleep(0 if self._loading_ends else seconds)

    def _want(self, name: str, needed: list[int] | None = None) -> None:
        if not self._started:
            self._started = True
            self._run_module(self.plan.main)

    def _run_module(self, name: str) -> None:
        if name in self.plan.modules:
            outer = self._is_tried
            self._is_tried = not self._is_spare and self._is_in_a_try(sys._getframe())
            try:
                self._run_in(vars(self._modules[name]), name)
            finally:
                self._is_tried = outer

    def _is_in_a_try(self, frame: FrameType | None) -> bool:
        return self._is_tried or super()._is_in_a_try(frame)

    def _run_magic(self, file: str, shared: bool) -> None:
        ours, name = sys._getframe(1).f_globals, module_for(file)
        if name not in self.plan.modules:
            raise FileNotFoundError(f"{file} is not among your files")
        if name in self._running:
            return
        self._running.add(name)
        theirs = ours if shared else {"__name__": "__main__", "__builtins__": self._builtins}
        self._run_in(theirs, name)
        self._running.remove(name)
        ours.update({key: value for key, value in theirs.items() if not key.startswith("__")})

    def _cd_magic(self, folder: str) -> None:
        """A way out of the working folder led to the student's files only on their computer."""
        if os.path.isdir(folder) and Path(os.path.abspath(folder)).is_relative_to(self._home):
            os.chdir(folder)

    def _run_in(self, namespace: dict[str, Any], name: str) -> None:
        module = self.plan.modules[name]
        self._substitute(namespace)
        answers: dict[str, object] = {}
        for file in module.cells:
            is_cell = self.plan.texts[file][0].rpartition(", ")[2].startswith("cell ")
            self._show_source(file)
            self._of_jupyter |= made_by_jupyter(self.plan.texts[file][1]) if is_cell else set()
            for statement in self._statements(file, module.is_notebook, is_cell):
                if callable(answer := namespace.get(self._answer)):
                    answers[self._answer] = answer
                self._is_spare = statement.spare
                if not (error := self._execute(statement, namespace)):
                    continue
                if self._is_tried and (
                    isinstance(error, ImportError) or not self._is_undone(error)
                ):
                    raise error
                if self._is_undone(error):
                    self._unlike_home = True
                    self._record_failure(statement, error)
                    continue
                self._blame(statement, error)
                own_doing = not self._unlike_home or isinstance(error, NameError)
                own_doing &= "Inert" not in explain(error)
                if (is_cell and own_doing) or isinstance(error, SystemExit):
                    break
        if not callable(namespace.get(self._answer)):  # after `mse = mse(a, b)`
            namespace.update(answers)

    def _is_undone(self, error: BaseException) -> bool:
        if isinstance(error, NameError):
            return not {error.name, ALWAYS}.isdisjoint({*self._problems, *self._of_jupyter})
        # `except OSError: sys.exit("no data")` is one of them too.
        return any(isinstance(one, _OF_THIS_PLACE) for one in (error, error.__context__))

    def _record_failure(self, statement: Statement, error: BaseException) -> None:
        """A later failure that only follows from one of these is not worth a note."""
        if isinstance(error, _OF_THIS_PLACE):
            super()._record_failure(statement, error)
        else:
            self._blame(statement, error)

    def _note_refusal(self, message: str) -> None:
        """Most imports in a whole file are for its experiments."""
        self._unlike_home = True

    def _statements(self, file: str, notebook: bool, all_or_none: bool) -> list[Statement]:
        """Jupyter runs none of a cell that has a syntax error. Of a script, the rest is saved."""
        text = self.plan.texts[file][1]
        if (written := written_file(text)) and not written.name.endswith(".py"):
            mode = "a" if written.appends else "w"
            text = f"open({written.name!r}, {mode!r}, encoding='utf-8').write({written.text!r})"
        nodes, broken, _ = parse(as_python(text, notebook, with_cd=True))
        if self._respells and FILE_NAME.search(text) and not written:
            self._respelled |= respell_paths(nodes)
        if notebook and nodes and isinstance(last := nodes[-1], ast.Expr):
            nodes[-1] = _remembered(last)
        if nodes and not notebook and ast.get_docstring(ast.Module(nodes, [])):
            nodes[0] = _as_docstring(nodes[0])
        statements = []
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if notebook else 0
        for whole in (part for node in nodes for part in parts(node)):
            if getattr(whole, "module", "") == "__future__":
                self._lazy = LAZY_ANNOTATIONS
            for node in (whole, *spares(whole)):
                try:
                    with watching(self.plan.watched):
                        code = compiled(node, file, flags | self._lazy)
                except UNCOMPILABLE:
                    if all_or_none:
                        return []
                    continue
                star = isinstance(node, ast.ImportFrom) and node.names[0].name == ALWAYS
                statement = Statement(code, node.lineno, bound_by(code), frozenset(ALWAYS * star))
                statements.append(
                    statement._replace(stores_into=stores_into(node), spare=node is not whole)
                )
        return [] if broken and all_or_none else statements


def _remembered(last: ast.Expr) -> ast.stmt:
    """Jupyter keeps a cell's last value, unless it is None, as `_`."""
    keep: Any = ast.parse("if (__shown__ := 0) is not None: _ = __shown__").body[0]
    ast.increment_lineno(keep, last.lineno - 1)
    keep.test.left.value = last.value
    return keep  # type: ignore[no-any-return]


def _as_docstring(first: Any) -> ast.stmt:
    keep = ast.Assign([ast.Name("__doc__", ast.Store())], first.value)
    return ast.fix_missing_locations(ast.copy_location(keep, first))
