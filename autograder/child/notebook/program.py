"""A notebook's namespace, in which cells run as they do in Jupyter."""

import ast
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

from autograder.child.clock import Clock, TimeUp
from autograder.child.notebook import names, stand_ins
from autograder.child.notebook.schedule import Step
from autograder.child.plan import Module, Plan, Problem
from autograder.child.program import Missing, Program, explain

MAIN = "__main__"
_WRITES_A_MODULE = re.compile(r"\s*%%(?:write)?file +(\S+\.py) *\n")


class NotebookProgram(Program):
    def __init__(
        self,
        modules: dict[str, bytes],
        libraries: Sequence[str],
        clock: Clock,
        overrides: Mapping[str, object],
        lets_through: Callable[[BaseException], bool],
    ) -> None:
        """`modules` holds the files that the notebook can import, by their paths."""
        plan = Plan(MAIN, {MAIN: Module([], {}, frozenset())}, {}, [])
        extras = {"get_ipython": stand_ins.Inert, "exit": sys.exit, "quit": sys.exit}
        super().__init__(plan, libraries, {}, clock, {**overrides, **extras})
        self._files = modules
        self._lets_through = lets_through

    def get(self, name: str) -> Any:
        root, _, attribute = name.partition(".")
        if root not in self.namespace:
            raise self.why_undefined(root) or Missing(f"Your notebook does not define {root}.")
        return getattr(self.namespace[root], attribute) if attribute else self.namespace[root]

    def run(self, step: Step) -> Problem | None:
        """What went wrong, if anything did."""
        place, text = step.cell.place, step.cell.text
        self.plan.texts[place] = place, text
        if step.broken:
            return Problem(f"SyntaxError: {step.broken[0].message}", place, step.broken[0].line)
        try:
            code = compile(ast.Module(step.statements, []), place, "exec", dont_inherit=True)
            exec(code, self.namespace)
        except BaseException as error:
            if isinstance(error, TimeUp) or self._lets_through(error):
                raise
            cause = self.why_undefined(getattr(error, "name", None) or "")
            if cause and isinstance(error, NameError):
                return cause.problem
            where = self.locate(error) or (place, step.statements[0].lineno)
            return Problem(explain(error), *where)
        return None

    def blame(self, steps: list[Step], problem: Problem) -> None:
        """Remember why the names that these steps would have made are missing."""
        for step in steps:
            lost = names.bound(step.statements) | {n for part in step.broken for n in part.names}
            self._problems.update(dict.fromkeys(lost - {"*"}, problem))

    def begin_cell(self, text: str) -> None:
        if found := _WRITES_A_MODULE.match(text):
            self._files[found[1]] = text[found.end() :].encode()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # as Jupyter does once it has shown them

    def _import(
        self, name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and name.partition(".")[0] in stand_ins.PACKAGES:
            module: ModuleType = stand_ins.stand_in(name, bool(fromlist))
            return module
        return super()._import(name, scope, _, fromlist, level)

    def _has_module(self, name: str) -> bool:
        path = name.replace(".", "/")
        return name == MAIN or any(
            f == f"{path}.py" or f.startswith(f"{path}/") for f in self._files
        )

    def _helper(self, name: str) -> ModuleType:
        parent, _, last = name.rpartition(".")
        owner = self._helper(parent) if parent else None
        if name not in self._modules:
            if not self._has_module(name):
                raise ModuleNotFoundError(f"No module named {name!r}")
            module, path = self._new_module(name), name.replace(".", "/")
            file = f"{path}.py" if f"{path}.py" in self._files else f"{path}/__init__.py"
            module.__package__ = parent if file == f"{path}.py" else name
            if owner:
                setattr(owner, last, module)
            source = self._files.get(file, b"")
            self.plan.texts[file] = file, source.decode(errors="replace")
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        return self._modules[name]
