"""The result of a student's own check, as plain text that leads with the next thing to fix."""

import textwrap

from autograder.records import ExerciseResult, Result
from autograder.reports.wording import STATUS_LABELS, headline, measure, next_to_fix, tests_passed
from autograder.text import printable

_BOLD, _RED, _GREEN, _YELLOW, _PLAIN = "1", "31", "32", "33", ""
_TONES = {"passed": _GREEN, "failed": _RED, "error": _RED, "timeout": _RED, "grader_error": _YELLOW}


def result_text(result: Result, colour: bool = False, width: int = 80, title: str = "") -> str:
    """One exercise in full, then a line for each. There are no points here, only tests."""
    first = next_to_fix(result.exercises)
    out = _Lines(colour, width)
    for problem in result.attention:
        out.prose(problem, _YELLOW)
        out.gap()
    out.prose(title or headline(result.exercises), _BOLD)
    if first:
        _explain(out, first)
    for exercise in result.exercises:
        if exercise.status == "grader_error":
            out.gap()
            out.prose(f"{exercise.name}: {exercise.feedback}", _YELLOW)
    out.gap()
    _list_exercises(out, result.exercises)
    out.gap()
    for note in result.notes:
        if note not in result.attention:
            out.prose(f"Note: {note}")
    return "\n".join(out.lines).rstrip() + "\n"


class _Lines:
    def __init__(self, colour: bool, width: int) -> None:
        self.lines: list[str] = []
        self._colour = colour
        self._width = max(width, 40)

    def paint(self, text: str, tone: str) -> str:
        text = printable(text)
        return f"\x1b[{tone}m{text}\x1b[0m" if self._colour and tone else text

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def prose(self, text: str, tone: str = _PLAIN) -> None:
        for paragraph in printable(text).split("\n"):
            lines = textwrap.wrap(
                paragraph, self._width, break_long_words=False, break_on_hyphens=False
            )
            self.lines += [self.paint(line, tone) for line in lines]

    def value(self, label: str, text: str, tone: str = _PLAIN) -> None:
        """Never wrapped, and with its lines kept in their columns."""
        for line in text.split("\n") if text else ():
            self.lines.append(f"{label:<10}{self.paint(line, tone)}")
            label = ""


def _explain(out: _Lines, exercise: ExerciseResult) -> None:
    failure = exercise.failure
    out.gap()
    if failure and failure.test:
        out.prose(f"Test: {failure.test}")
    out.prose(failure.message if failure else exercise.feedback)
    if exercise.hint:
        out.prose(f"Hint: {exercise.hint}", _YELLOW)
    if not failure or exercise.status == "not_implemented":
        return
    out.gap()
    if failure.location or failure.source_line:
        out.prose(f"Your code: {failure.location}")
        out.lines.append(textwrap.indent(printable(failure.source_line), "    "))
        out.gap()
    if failure.call:
        out.prose("To see it yourself, run:")
        # At the margin, since Python refuses an indented paste.
        out.lines.append(out.paint(failure.call, _BOLD))
        out.gap()
    out.value("Yours:", failure.actual, _RED)
    out.value("Expected:", failure.expected, _GREEN)


def _list_exercises(out: _Lines, exercises: list[ExerciseResult]) -> None:
    names = [printable(exercise.name) for exercise in exercises]
    labels = [STATUS_LABELS[exercise.status] for exercise in exercises]
    for exercise, name, label in zip(exercises, names, labels, strict=True):
        status = out.paint(label.ljust(max(map(len, labels))), _TONES.get(exercise.status, _PLAIN))
        line = f"  {name.ljust(max(map(len, names)))}  {status}  {tests_passed(exercise)}"
        more = [printable(f"{m.name} {measure(m.value)}") for m in exercise.metrics]
        out.lines.append("  ".join([line.rstrip(), *more, *["(bonus)"] * exercise.bonus]))
