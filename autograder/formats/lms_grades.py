"""Fill in a week's grades in the TA's own export, ready to upload.

Whatever we have nothing to say about is left out of the file: other assignments' columns, and
the rows of students without a grade. An LMS reads a blank or stale cell as a change.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats import rosters
from autograder.formats.assignment_names import titles_of_week
from autograder.formats.people import Directory, Person
from autograder.formats.rosters import Lms
from autograder.formats.tables import Row, Table, heading_key, read_table
from autograder.text import listed, printable


@dataclass(frozen=True)
class Grade:
    person: Person
    score: float | None  # None holds the student back, unless they are excused
    max_score: float
    excused: bool = False
    has_work: bool = False


@dataclass
class FilledSheet:
    lms: Lms
    column: str
    suffix: str  # the export's own, or .csv for a workbook
    content: bytes = b""
    written: list[Person] = field(default_factory=list)
    held_back: list[Person] = field(default_factory=list)
    contested: list[Person] = field(default_factory=list)  # other work of ours may be theirs too
    unmatched: list[tuple[Person, str]] = field(default_factory=list)  # ours, each with why
    ungraded: list[Person] = field(default_factory=list)  # theirs, for whom we were given nothing
    notices: list[str] = field(default_factory=list)


_CANVAS_TOTAL = re.compile(r"(current|final|override) (score|points|grade)", re.IGNORECASE)
_BRIGHTSPACE_COLUMN = re.compile(
    r"\s+(points grade|grade symbol|text grade|scheme symbol|weighted grade|numerator|denominator)"
    r"\s*(<.*>)?$",
    re.IGNORECASE,
)


def fill_export(
    export: Path,
    week: Week,
    grades: Sequence[Grade],
    column: str | None = None,
    out_of: float | None = None,
) -> FilledSheet:
    """The upload file for a Canvas, Moodle, Blackboard or Brightspace export. Nothing is written.

    `column` is the assignment's name in the LMS, where the week's title or number does not find it.
    `out_of` is its maximum, where the export does not say.
    """
    table = read_table(export, rosters.HEADINGS)
    lms = rosters.exported_by(table)
    if lms is None:
        raise InputError(
            f"{export} is not a grade export from Canvas, Moodle, Blackboard or Brightspace. "
            "Export it again, with the LMS set to English, and keep its header as it is."
        )
    titles, others = _grade_columns(table, lms)
    if lms == "Moodle worksheet":
        target = table.require(column or "Grade", "Grade")
    else:
        target = _choose(table, titles, week, column)
    upload = FilledSheet(lms, table.header[target], export.suffix if table.form else ".csv")
    students = rosters.people_in(table)
    theirs = [person for _, person in students]
    values: dict[int, float | str] = {}
    accounted: set[int] = set()
    scale = _Scale(table, lms, target, out_of, upload.notices)
    matches = list(zip(grades, Directory(theirs).match(g.person for g in grades), strict=True))
    contested = {place for grade, match in matches if grade.has_work for place in match.candidates}
    for grade, match in matches:
        if match.found is None:
            upload.unmatched.append((grade.person, _why([students[i] for i in match.candidates])))
            continue
        accounted.add(match.found)
        row = students[match.found][0]
        value = scale.value(row, grade)
        if value is None:
            upload.held_back.append(grade.person)
        elif match.found in contested and not grade.excused:
            upload.contested.append(grade.person)
        else:
            values[row.number] = value
            upload.written.append(grade.person)
    upload.ungraded = [person for i, person in enumerate(theirs) if i not in accounted]
    # Canvas's rows of settings have no id. They stay; its test student goes.
    settings = [r.number for r in table.rows if lms == "Canvas" and not r[table.require("ID")]]
    upload.content = table.rewritten(
        target,
        values,
        only_rows={table.header.number, *settings, *values},
        without_columns=(titles.keys() | others) - {target},
    )
    return upload


def _why(candidates: list[tuple[Row, Person]]) -> str:
    if not candidates:
        return "no row has their id or name"
    rows = listed((f"row {row.number}, {person.label}" for row, person in candidates), "or")
    return f"they could be {rows}" + (", but so could someone else" * (len(candidates) == 1))


def _grade_columns(table: Table, lms: Lms) -> tuple[dict[int, str], set[int]]:
    """The columns that take points, with their assignments' titles; and other columns of grades."""
    titles: dict[int, str] = {}
    others: set[int] = set()
    section = table.require("Section") if lms == "Canvas" else 0
    if lms == "Canvas" and (section < table.require("ID") or table.require("ID") > 2):
        message = "Canvas takes its columns only in the order in which it exported them."
        raise table.error(table.header, section, message)
    for index, heading in enumerate(table.headings):
        title = None
        if lms == "Canvas" and index > section:
            if re.search(r"\(\d+\)$", heading) and not _CANVAS_TOTAL.search(heading):
                title = re.sub(r"\s*\(\d+\)$", "", heading)
        elif lms == "Blackboard" and (found := rosters.BLACKBOARD_COLUMN.search(heading)):
            title = re.sub(r"\s*\[[^\[]*\]\s*$", "", heading[: found.start()])
        elif lms == "Brightspace" and (found := _BRIGHTSPACE_COLUMN.search(heading)):
            title = heading[: found.start()] if found[1].lower() == "points grade" else None
        elif lms == "Moodle gradebook" and (found := rosters.MOODLE_COLUMN.search(heading)):
            title = heading[: found.start()] if found[1].lower() == "real" else None
        else:
            continue
        if title is None:
            others.add(index)
        else:
            titles[index] = title.strip()
    return titles, others


def _choose(table: Table, titles: dict[int, str], week: Week, wanted: str | None) -> int:
    if wanted is None:
        names = titles_of_week(titles.values(), week)
        found = [index for index, title in titles.items() if title in names]
    else:
        found = [index for index in titles if table.header[index] == wanted.strip()] or [
            index
            for index, title in titles.items()
            if heading_key(wanted)
            in map(heading_key, (table.header[index], title, title.partition(": ")[2] or title))
        ]
    if len(found) == 1:
        return found[0]
    subject = week.name if wanted is None else repr(wanted)
    if not titles:
        problem = "has no column of points. Create the assignment in the LMS, and export again."
    else:
        choices = listed((repr(table.header[index]) for index in found or titles), "or")
        problem = (
            f"has {'several columns' if found else 'no column'} for {subject}. "
            f"Name the right one with --column: {choices}."
        )
    raise InputError(printable(f"{table.path} {problem}"))


class _Scale:
    """Turns a grade into what the LMS's column takes."""

    def __init__(
        self, table: Table, lms: Lms, column: int, out_of: float | None, notices: list[str]
    ) -> None:
        self.table, self.lms, self.column, self.notices = table, lms, column, notices
        self.changeable = table.column("Grade can be changed")
        if lms == "Moodle worksheet" and (scale := table.column("Scale")) is not None:
            fix = "Set the assignment's grade type to Point, and download the worksheet again."
            raise table.error(table.header, scale, f"this assignment takes no points. {fix}")
        self.row_maximum = table.require("Maximum Grade") if lms == "Moodle worksheet" else None
        self.maximum = self._column_maximum()
        if out_of is not None and not 0 < out_of < math.inf:
            raise InputError("--out-of must be a number above zero.")
        if self.maximum is None:
            self.maximum = out_of
        elif out_of is not None and out_of != self.maximum:
            message = f"the export says that this is out of {self.maximum:g}. Leave out --out-of."
            raise table.error(table.header, column, message)

    def _column_maximum(self) -> float | None:
        table, heading = self.table, self.table.header[self.column]
        if self.lms == "Canvas":
            row = rosters.points_possible(table)
            return table.number(row, self.column) if row else None
        pattern = r"(?:Total Pts: *(?:up to )?|Max ?Points: *)(\d[\d.,]*) *([^\]]*)"
        found = re.search(pattern, heading, re.IGNORECASE)
        if found is None:
            return None
        if self.lms == "Blackboard" and found[2].strip().lower() not in ("", "score"):
            fix = "Set its primary display to Score, and export again."
            raise table.error(table.header, self.column, f"this column does not show points. {fix}")
        return table.number(Row(table.header.number, [found[1]] * (self.column + 1)), self.column)

    def value(self, row: Row, grade: Grade) -> float | str | None:
        who = grade.person.label
        if self.lms == "Canvas" and row[self.column].upper() == "N/A":
            return self._skip(f"Canvas takes no grade for {who}: not assigned, or still anonymous.")
        if grade.excused:
            if self.lms == "Canvas":
                return "EX"
            return self._skip(f"{who} is excused, which an upload cannot say. Do it in the LMS.")
        if grade.score is None:
            return None
        if self.lms == "Canvas" and row[self.column].upper() == "EX":
            return self._skip(f"{who} is excused in Canvas, and was left so.")
        if row[self.changeable].lower() == "no":
            return self._skip(f"The grade of {who} is locked in Moodle.")
        maximum = self.maximum
        if row[self.row_maximum] and self.row_maximum is not None:
            maximum = self.table.number(row, self.row_maximum)
        if maximum is None:
            message = "the export does not say what this is out of. Give that with --out-of."
            raise self.table.error(self.table.header, self.column, message)
        points = max(grade.score, 0.0)
        if maximum and grade.max_score:
            points *= maximum / grade.max_score
        if maximum and self.lms.startswith("Moodle") and round(points, 2) > maximum:
            self.notices.append(f"{who} has {points:g}, but Moodle takes at most {maximum:g}.")
            return maximum
        return points

    def _skip(self, notice: str) -> float | None:
        self.notices.append(notice)
        return None
