"""A notebook's namespace, in which cells run as they do in Jupyter."""

import ast
import codeop
import contextlib
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

from autograder.child.clock import Clock, TimeUp
from autograder.child.loader.errors import Missing, explain
from autograder.child.loader.imports import Finder
from autograder.child.loader.magics import RUN, made_by_jupyter
from autograder.child.loader.plan import LoadProblem, Module, Plan
from autograder.child.loader.program import Program
from autograder.child.loader.sources import Cell, written_file, written_modules
from autograder.child.notebook import names, stand_ins
from autograder.child.notebook.schedule import ScheduledStep
from autograder.wire.protocol import ABOVE

MAIN = "__main__"


class NotebookProgram(Program):
    def __init__(
        self,
        cells: list[Cell],
        modules: dict[str, bytes],
        libraries: Sequence[str],
        clock: Clock,
        overrides: Mapping[str, object],
        lets_through: Callable[[BaseException], bool],
    ) -> None:
        """`modules` holds the files that the notebook can import, by their paths."""
        texts = {place: (place, text) for place, text in cells}
        plan = Plan(MAIN, {MAIN: Module([], {}, frozenset(), is_notebook=True)}, texts, [])
        super().__init__(plan, libraries, {}, clock, dict(overrides))
        self.files = modules
        self._home, self._first_path = os.getcwd(), set(sys.path)
        self._lets_through = lets_through
        self._of_jupyter: set[str] = set()  # names that come from magics, which are skipped
        self._writers: list[Cell] = []  # the `%%writefile` cells so far
        self._compile: Any = codeop.Compile()  # a `__future__` import holds for later cells too
        self._compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        # pickle, doctest and unittest look for the notebook's definitions there.
        self._real_main, sys.modules[MAIN] = sys.modules[MAIN], self._modules[MAIN]
        self._builtins[RUN] = lambda file, _: self._execute_file(
            self._among_files(file), self.namespace
        )
        self._finder: Any = Finder(self)
        sys.meta_path.insert(0, self._finder)

    def close(self) -> None:
        sys.meta_path.remove(self._finder)
        super().close()
        sys.modules.setdefault(MAIN, self._real_main)

    def get(self, name: str) -> Any:
        root, _, attribute = name.partition(".")
        if root not in self.namespace:
            raise self.why_undefined(root) or Missing(f"Your notebook does not define {root}.")
        return getattr(self.namespace[root], attribute) if attribute else self.namespace[root]

    def run(self, step: ScheduledStep) -> LoadProblem | None:
        """What went wrong, if anything did."""
        place, text = step.cell.place, step.cell.text
        self._remember(place, text)
        if step.broken:
            return LoadProblem(f"SyntaxError: {step.broken[0].message}", place, step.broken[0].line)
        try:
            code = self._compile(ast.Module(step.statements, []), place, "exec")
            if awaiting := eval(code, self.namespace):
                import asyncio

                asyncio.run(awaiting)
        except BaseException as error:
            if isinstance(error, TimeUp) or self._lets_through(error):
                raise
            if isinstance(error, NameError) and error.name in self._of_jupyter:
                self._of_jupyter |= names.bound(step.statements)
                return None
            cause = self.why_undefined(getattr(error, "name", None) or "")
            if cause and isinstance(error, NameError):
                return cause.problem
            where = self.locate(error) or (place, step.statements[0].lineno)
            return LoadProblem(explain(error), *where)
        return None

    def blame(self, steps: list[ScheduledStep], problem: LoadProblem) -> None:
        """Remember why the names that these steps would have made are missing."""
        for step in steps:
            lost = names.bound(step.statements) | {n for part in step.broken for n in part.names}
            self._problems.update(dict.fromkeys(lost - {"*"}, problem))

    def begin_cell(self, cell: Cell) -> None:
        self._of_jupyter |= made_by_jupyter(cell.text)
        if file := written_file(cell.text):
            mode = "a" if file.appends else "w"
            with contextlib.suppress(OSError), open(file.name, mode, encoding="utf-8") as opened:
                opened.write(file.text)
            self._writers.append(cell)
            self.files |= {n: text.encode() for n, text in written_modules(self._writers).items()}
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # as Jupyter does once it has shown them

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level and name.partition(".")[0] in stand_ins.PACKAGES:
            return stand_ins.stand_in(name, bool(fromlist))
        return super()._import(name, globals, locals, fromlist, level)

    def _refused(self, library: str, everything: bool) -> Any:
        """As in Jupyter without that library. A failed import keeps the rest of its cell."""
        return super()._refused(library, everything=True)

    def _has_module(self, name: str) -> bool:
        return name == MAIN or bool(self._path_of(name))

    def _path_of(self, name: str) -> str:
        """Beside the notebook, or in a folder that it has added to `sys.path`."""
        for folder in ("", *(entry for entry in sys.path if entry not in self._first_path)):
            path = self._among_files(os.path.join(folder, *name.split(".")))
            if any(file == f"{path}.py" or file.startswith(f"{path}/") for file in self.files):
                return path
        return ""

    def _among_files(self, path: str) -> str:
        relative = os.path.relpath(os.path.join(self._home, path), self._home)
        return relative.replace(os.sep, "/").replace("../", f"{ABOVE}/")

    def _helper(self, name: str) -> ModuleType:
        if not self._has_module(name):
            raise ModuleNotFoundError(f"No module named {name!r}")
        return super()._helper(name)

    def _run_module(self, name: str) -> None:
        module, path = self._modules[name], self._path_of(name)
        if (file := f"{path}.py") not in self.files:
            file, module.__package__, module.__path__ = f"{path}/__init__.py", name, []
        self._execute_file(file, vars(module))

    def _execute_file(self, file: str, namespace: dict[str, Any]) -> None:
        source = self.files.get(file, b"")
        self._remember(file, source.decode(errors="replace"))
        exec(compile(source, file, "exec", dont_inherit=True), namespace)

    def _remember(self, place: str, text: str) -> None:
        self.plan.texts[place] = place, text
        self._show_source(place)
