"""The requests that a child answers once it has been given a notebook."""

import posixpath
import random
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from autograder.child.clock import Clock
from autograder.child.loader.plan import LoadProblem
from autograder.child.loader.sources import Cell, written_modules
from autograder.child.notebook import names
from autograder.child.notebook.cells import choose, read_notebook
from autograder.child.notebook.operations import Operations
from autograder.child.notebook.program import NotebookProgram
from autograder.child.notebook.schedule import Schedule
from autograder.wire import protocol
from autograder.wire.notebook.messages import Contents, Opening


class Kernel:
    def __init__(
        self,
        request: bytes,
        clock: Clock,
        overrides: Mapping[str, object],
        report: Callable[[BaseException], tuple[str, ...]],
        lets_through: Callable[[BaseException], bool],
    ) -> None:
        """None of the student's code runs here."""
        self._opening = opening = msgspec.msgpack.decode(request, type=Opening)
        self._clock = clock
        handout = read_notebook(opening.name, opening.handout, handout=True)
        submitted = {n: data for n, data in opening.files.items() if n not in opening.modules}
        choice = choose(submitted, opening.name, handout, opening.others)
        schedule = Schedule(choice.cells, handout)
        orders = [schedule.as_submitted(), schedule.as_handed_out()]
        self._steps = orders[opening.rearranged]
        self._failed = ""  # the place of the cell whose remaining statements are left out
        self._begun = ""  # the place of the latest cell
        beside = posixpath.join(posixpath.dirname(choice.name), "")
        own = {n.removeprefix(beside): data for n, data in submitted.items() if n.endswith(".py")}
        modules = own | opening.modules
        cells = [Cell(cell.place, cell.text) for cell in choice.cells if cell.is_code]
        self.program = NotebookProgram(
            cells, modules, opening.libraries, clock, overrides, lets_through
        )
        self._operations = Operations(self.program, report, lets_through)
        self.operations: dict[str, Callable[..., object]] = {
            protocol.ALLOW: self._allow,
            protocol.RUN_STEP: self._run,
            protocol.TOUCH: self._operations.touch,
        }
        code = [statement for step in orders[0] + orders[1] for statement in step.statements]
        written = written_modules(cells)
        helpers = b" ".join([*modules.values(), *map(str.encode, written.values())])
        contents = Contents(
            choice.name,
            [(step.cell.place, step.tests) for step in self._steps],
            bool(orders[1]),
            schedule.answers(),
            [
                *names.imported_packages(code),
                *(n for n in opening.libraries if n.encode() in helpers),
            ],
            schedule.notes,
            choice.attention,
        )
        self.contents = msgspec.msgpack.encode(contents)

    def _allow(self, seconds: float) -> None:
        self._clock.allow(seconds)
        self._operations.shared.forget()

    def _run(self, index: int, left_out: str) -> str:
        """A note, if the step failed. `left_out` says why it must not be tried again."""
        step = self._steps[index]
        place = step.cell.place
        if place != self._begun:
            self._begun = place
            self._seed()
            self.program.begin_cell(Cell(place, step.cell.text if step.cell.is_code else ""))
        if place == self._failed or not (step.statements or step.broken):
            return ""
        line = step.statements[0].lineno if step.statements else 1
        problem = LoadProblem(left_out, place, line) if left_out else self.program.run(step)
        if not problem:
            return ""
        # A library that is missing here need not take the rest of its cell with it.
        if not step.broken and isinstance(step.statements[0], names.IMPORTS):
            self.program.blame([step], problem)
        else:
            self._failed = place
            self.program.blame([s for s in self._steps[index:] if s.cell.place == place], problem)
        return f"{problem.place}, line {problem.line}: {problem.message}."

    def _seed(self) -> None:
        seed: Any = self._opening.seed
        if seed is not None and self._opening.seed_variable:
            self.program.namespace[self._opening.seed_variable] = seed
        elif seed is not None:
            np.random.seed(seed)
            random.seed(seed)
