"""What runs in a student's notebook, in what order, and what goes to a marker."""

import ast
from collections import Counter
from typing import NamedTuple

from autograder.child.loader.parsing import Broken
from autograder.child.notebook import names
from autograder.child.notebook.cells import NotebookCell, Role, align
from autograder.wire.protocol import MAX_ANSWER_CHARACTERS

_MOST_STEPS_IN_A_CELL = 100


class ScheduledStep(NamedTuple):
    """Statements of one cell, and the exercises that are tested after them."""

    cell: NotebookCell
    statements: list[ast.stmt]
    broken: list[Broken]
    tests: list[str]


class Schedule:
    def __init__(self, cells: list[NotebookCell], handout: list[NotebookCell]) -> None:
        self.notes: list[str] = []
        self._cells = cells
        self._handout = handout
        self._found = align(cells, handout)
        self._originals = {index: handout[position] for position, index in self._found.items()}
        self._note_damage()

    def as_submitted(self) -> list[ScheduledStep]:
        pairs = [(cell, self._originals.get(index)) for index, cell in enumerate(self._cells)]
        return self._steps(pairs, own_checks=True)

    def as_handed_out(self) -> list[ScheduledStep]:
        """The handout's order, with its deleted cells put back. Empty if nothing would change."""
        matters = [p for p, c in enumerate(self._handout) if c.is_code or c.role.tests]
        indices = [self._found[p] for p in matters if p in self._found]
        lost = [self._handout[p].role for p in matters if p not in self._found]
        regular = indices == sorted(indices) and not any(
            r.tests or r.kind == "locked" for r in lost
        )
        if regular or not indices:
            return []
        pairs: list[tuple[NotebookCell, NotebookCell | None]] = [
            (cell, None) for cell in self._added_after(-1)
        ]
        for position, original in enumerate(self._handout):
            if (index := self._found.get(position)) is not None:
                pairs.append((self._cells[index], original))
                pairs += [(cell, None) for cell in self._added_after(index)]
            elif original.role.kind in ("locked", "test") or original.role.tests:
                pairs.append((original._replace(place=f"the handout's {original.place}"), original))
        return self._steps(pairs, own_checks=False)

    def answers(self) -> dict[str, str]:
        """For each written question whose cell is here: what was written in and below it."""
        parts: dict[str, list[str]] = {}
        unchanged = {cell.text.strip() for cell in self._handout}
        for position, index in sorted(self._found.items()):
            original = self._handout[position]
            copies = [c for c in self._cells[:index] if c.grade_id == original.grade_id != ""]
            for name in original.role.written:
                cells = [*copies, self._cells[index], *self._added_after(index)]
                shown = [_for_marker(cell) for cell in cells if cell.text.strip() not in unchanged]
                parts.setdefault(name, []).extend(filter(None, shown))
        return {
            name: "\n\n".join(dict.fromkeys(texts))[:MAX_ANSWER_CHARACTERS]
            for name, texts in parts.items()
        }

    def _added_after(self, index: int) -> list[NotebookCell]:
        end = min((i for i in self._originals if i > index), default=len(self._cells))
        return self._cells[index + 1 : end]

    def _note_damage(self) -> None:
        copies = Counter(cell.grade_id for cell in self._cells)
        for position, original in enumerate(self._handout):
            index = self._found.get(position)
            if index is not None and original.grade_id and copies[original.grade_id] > 1:
                self.notes.append(
                    f"The cell {original.grade_id} was copied. The last copy was graded: "
                    f"{self._cells[index].place}."
                )

    def _steps(
        self, pairs: list[tuple[NotebookCell, NotebookCell | None]], own_checks: bool
    ) -> list[ScheduledStep]:
        steps: list[ScheduledStep] = []
        for cell, original in pairs:
            role = original.role if original else Role()
            if original and role.kind == "locked":
                cell = cell._replace(text=original.text, is_code=original.is_code)
            elif original and role.kind == "answer" and cell.grade_id:
                cell = cell._replace(is_code=original.is_code)
            runs = cell.is_code and role.kind != "test" and not cell.ignored
            statements, broken, _ = names.parse_cell(cell.text) if runs else ([], [], [])
            if original and role.kind == "test":  # later cells may rely on its imports
                statements = names.quiet_imports(original.text)
            steps += _split_at_checks(cell, statements, broken, own_checks)
            steps.append(ScheduledStep(cell, [], [], role.tests))
            if (
                original
                and role.kind == "test"
                and (made := names.quiet_definitions(original.text))
            ):
                steps.append(ScheduledStep(cell, made, [], []))
        return steps


def _split_at_checks(
    cell: NotebookCell, statements: list[ast.stmt], broken: list[Broken], own_checks: bool
) -> list[ScheduledStep]:
    """One step for each statement. Otter's `grader.check("q1")` is where q1 is tested."""
    if broken:
        return [ScheduledStep(cell, statements, broken, [])]
    steps = []
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(), "check"), [ast.Constant(str(name))])):
                steps.append(ScheduledStep(cell, [statement], [], [name] if own_checks else []))
            case _ if len(steps) >= _MOST_STEPS_IN_A_CELL:
                steps[-1].statements.append(statement)
            case _:
                steps.append(ScheduledStep(cell, [statement], [], []))
    return steps


def _for_marker(cell: NotebookCell) -> str:
    output = f"\n\nSaved output:\n{cell.output.strip()}" if cell.output.strip() else ""
    return (cell.text.strip() + output).strip()
