"""What `verify` prints."""

import textwrap
from collections.abc import Iterable

from autograder.verify.answers import Outcomes
from autograder.verify.week import Verified

_HEADINGS = ("points", "right: pass", "wrong: fail", "own hint", "idle: zero", "slowest")
_NAME_WIDTH = 28


def heading(mutants: bool) -> str:
    return _row("", (*_HEADINGS, *["mutants"] * mutants))


def rows(verified: Verified, by_exercise: bool) -> list[str]:
    lines = [_row(f"  {name}", _cells([t])) for name, t in verified.tallies.items() if by_exercise]
    written = sum(question.points for question in verified.week.written)
    cells = _cells(list(verified.tallies.values()), written)
    if survey := verified.mutants:
        cells.append(f"{survey.caught}/{survey.total}")
    verdict = "FAILED" if verified.problems else "ok"
    if survey and survey.equivalent:
        verdict += f" ({survey.equivalent} equivalent)"
    return [*lines, f"{_row(verified.week.name, cells)}  {verdict}"]


def untried(verified: Verified) -> list[str]:
    lines = [
        textwrap.fill(
            f"{name}: "
            + "; ".join(f"{kind} ({', '.join(names)})" for kind, names in kinds.items()),
            100,
            initial_indent="  ",
            subsequent_indent="      ",
        )
        for name, kinds in verified.untried.items()
        if kinds
    ]
    heading = "\nNo test tries these kinds of input. Add a case for any that the stub allows:"
    return [heading, *lines] if lines else []


def problems(verified: Verified) -> list[str]:
    return [
        f"\n{verified.week.id}: {textwrap.indent(problem, '    ').lstrip()}"
        for problem in verified.problems
    ]


def _cells(tallies: list[Outcomes], written_points: float = 0) -> list[str]:
    pairs = [(t.right, t.caught, t.hinted, t.idle) for t in tallies] or [((0, 0),) * 4]
    columns = zip(*pairs, strict=True)
    shares = [f"{sum(p[0] for p in column)}/{sum(p[1] for p in column)}" for column in columns]
    slowest = max((tally.slowest for tally in tallies), default=0)
    return [f"{sum(t.points for t in tallies) + written_points:g}", *shares, f"{slowest:.2f} s"]


def _row(name: str, cells: Iterable[str]) -> str:
    widths = (*map(len, _HEADINGS), 7)
    padded = (cell.rjust(width) for cell, width in zip(cells, widths, strict=False))
    return "  ".join([name.ljust(_NAME_WIDTH), *padded])
