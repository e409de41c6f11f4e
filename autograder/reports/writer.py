"""Write a class's output folder, one student at a time."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.course import Course, Week
from autograder.errors import GraderError
from autograder.files import write_atomically
from autograder.formats.table_writer import Cell, exercise_headings, write_table
from autograder.records import Scorecard, Standing
from autograder.reports.class_report import class_report
from autograder.reports.filenames import folded, plain_stem, tagged_stem
from autograder.reports.scorecard import scorecard_html, scorecard_json
from autograder.reports.tally import StudentRow, Tally

_TOTALS = ("score", "max_score", "adjustment", "status", "name")


class ClassWriter:
    """Scorecards are written as they arrive, in any order; `finish` adds the table and report.

    `outline` is each exercise's points, in the week's order.
    """

    def __init__(
        self, out: Path, course: Course, week: Week, outline: dict[str, float], confined: bool
    ) -> None:
        self._out = out
        self._cards = out / "scorecards"
        self._course = course
        self._week = week
        self._confined = confined
        self._tally = Tally(outline, week.max_score(outline))
        self._owners: dict[str, str] = {}  # the first student to want each folded file name
        self._cards.mkdir(parents=True, exist_ok=True)

    def add(
        self,
        card: Scorecard,
        attention: Sequence[str] = (),
        refused: Sequence[str] = (),
        state: Standing | None = None,
    ) -> None:
        """`attention` and `refused` go to staff. The student sees only `card.notes`.

        `state` is the status for staff, if more is known than the card shows.
        """
        if card.student in self._tally.rows:
            raise GraderError(f"{card.student!r} was given two scorecards.")
        stem = self._claim_stem(card.student)
        page = scorecard_html(card, self._course, self._week, attention)
        _update(self._path(f"{stem}.html"), page)
        _update(self._path(f"{stem}.json"), scorecard_json(card))
        self._tally.add(card, stem, attention, refused, state or card.standing)

    def add_absent(self, student: str, name: str = "", status: Standing = "missing") -> None:
        """A row for a student who has no scorecard."""
        self._tally.add_absent(student, name, status)

    def finish(self, unmatched: Sequence[str] = (), notices: Sequence[str] = ()) -> None:
        self._write_scores()
        page = class_report(
            self._tally, self._course, self._week, self._confined, unmatched, notices
        )
        write_atomically(self._out / "report.html", page)
        self._remove_stale_scorecards()

    def _path(self, name: str) -> Path:
        """Named in UTF-8 under any locale, as the report's links are."""
        return self._cards / os.fsdecode(name.encode())

    def _claim_stem(self, student: str) -> str:
        stem = plain_stem(student)
        owner = self._owners.setdefault(folded(stem), student)
        if owner == student:
            return stem
        # Neither keeps the contested name, so it does not matter who came first.
        rival, tagged = self._tally.rows[owner], tagged_stem(owner)
        if rival.stem != tagged:
            for suffix in (".html", ".json"):
                self._path(rival.stem + suffix).replace(self._path(tagged + suffix))
            rival.stem = tagged
        return tagged_stem(student)

    def _remove_stale_scorecards(self) -> None:
        """One from an earlier run, perhaps of another week, must not be handed out as this one."""
        current = {row.stem for row in self._tally.rows.values()}
        for path in self._cards.glob("*.json"):
            stem = os.fsencode(path.stem).decode(errors="replace")
            if stem in current:
                continue
            try:
                student = msgspec.json.decode(path.read_bytes(), type=Scorecard).student
            except (msgspec.MsgspecError, OSError):
                continue  # not ours
            # Where case is ignored, a fresh scorecard can still be listed under an old spelling.
            row = self._tally.rows.get(student)
            if stem in (plain_stem(student), tagged_stem(student)) and not (
                row and row.stem and folded(row.stem) == folded(stem)
            ):
                path.with_suffix(".html").unlink(missing_ok=True)
                path.unlink()

    def _write_scores(self) -> None:
        exercises = exercise_headings(self._tally.outline, ("student", *_TOTALS))
        headings, metrics = ["student", *exercises, *_TOTALS], self._tally.metrics()
        names = [*headings, *(name for _, name in metrics)]
        headings += [name if names.count(name) == 1 else f"{of} {name}" for of, name in metrics]
        rows = (_cells(row, metrics) for row in self._tally.sorted_rows())
        write_table(self._out / "scores.csv", headings, rows)


def _update(path: Path, text: str) -> None:
    """A regrade or a decision changes few scorecards, and reading one is cheaper than writing."""
    content = text.encode()
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    write_atomically(path, content)


def _cells(row: StudentRow, metrics: list[tuple[str, str]]) -> list[Cell]:
    numbers = (*row.scores, row.score, row.max_score, row.adjustment)
    rounded = (None if number is None else round(number, 6) + 0.0 for number in numbers)
    values = (row.metrics[key].value if key in row.metrics else None for key in metrics)
    return [row.student, *rounded, row.standing, row.name, *values]
