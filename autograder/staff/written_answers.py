"""Written answers: split them into sheets for markers, and merge the sheets back."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError
from autograder.formats.table_writer import write_table
from autograder.formats.tables import Row, Table, read_table
from autograder.gradebook.marking_log import SheetsGiven, log, rubrics_of
from autograder.gradebook.policy.decisions import Decision, Rulings, answer_digest, in_conflict
from autograder.gradebook.stamps import now
from autograder.reports.filenames import plain_stem
from autograder.staff.decide import Desk
from autograder.staff.publish import make_out_folder

_HEADINGS = ("student", "question", "answer", "out_of", "points", "comment", "marker", "key")


class WrittenAnswer(NamedTuple):
    """One written answer, which a whole group may share."""

    key: str  # changes with the text, so that a mark cannot land on a later answer
    students: list[str]
    label: str  # the student, or the group
    question: str
    text: str
    max_score: float
    work: str
    note: str  # what the student was told of it, such as that its figure is missing
    marks: Sequence[Decision]  # in force
    overridden: bool  # no mark would change any of their scores


@dataclass
class Merged:
    added: int = 0
    repeated: int = 0
    stale: list[str] = field(default_factory=list)  # rows whose answer has changed


def written_answers(desk: Desk) -> dict[str, WrittenAnswer]:
    return {one.key: one for own in answers_of(desk, desk.attempts).values() for one in own}


def answers_of(desk: Desk, students: Iterable[str]) -> dict[str, list[WrittenAnswer]]:
    """By student. A group's are under its first member."""
    week, rubrics = desk.marks(), rubrics_of(desk.book, desk.week.id)

    def own(student: str) -> Iterator[WrittenAnswer]:
        attempt = desk.attempt(student)
        team = desk.partners(student) if attempt and attempt.group else [student]
        if not attempt or student != team[0]:
            return
        rulings = list(map(desk.rulings, team))
        for exercise in week.result(attempt).exercises:
            if exercise.status != "needs_marking":
                continue
            name, text, most = exercise.name, exercise.answer, exercise.max_score
            key = hashlib.sha256(repr((team, name, text)).encode()).hexdigest()[:16]
            yield WrittenAnswer(
                key=f"{desk.week.id}-{key}",
                students=team,
                label=attempt.group or student,
                question=name,
                text=text,
                max_score=most,
                work=attempt.work,
                note=exercise.feedback,
                marks=min((one.marks(name, text, rubrics[name], most) for one in rulings), key=len),
                overridden=all(_decided(one, name) for one in rulings),
            )

    return {student: list(own(student)) for student in students}


def _decided(rulings: Rulings, question: str) -> bool:
    return any((rulings.get("excusal"), rulings.get("override"), rulings.get("override", question)))


def conflicts(desk: Desk) -> list[WrittenAnswer]:
    answers = written_answers(desk).values()
    return [answer for answer in answers if in_conflict(answer.marks) and not answer.overridden]


def write_sheets(desk: Desk, markers: Sequence[str], folder: Path, suffix: str) -> dict[Path, int]:
    """Share out the unmarked answers evenly, giving each marker as few questions as possible."""
    if not desk.week.written:
        raise InputError(f"{desk.week.id} has no `written` questions in course.yaml.")
    if not all(marker.strip() for marker in markers):
        raise InputError("A marker's name cannot be empty.")
    make_out_folder(desk.course, folder)
    answers = written_answers(desk).items()
    todo = [(key, a) for key, a in answers if not a.marks and not a.overridden]
    todo.sort(key=lambda item: (item[1].question, item[1].label))
    sheets, given = {}, {name: dict[str, str]() for name in desk.week.written_names}
    for index, marker in enumerate(markers):
        start, end = (len(todo) * place // len(markers) for place in (index, index + 1))
        rows = [
            (a.label, a.question, a.text, a.max_score, None, None, marker, key)
            for key, a in todo[start:end]
        ]
        if rows:
            path = _unused(folder, f"{desk.week.id}-{plain_stem(marker)}", suffix)
            write_table(path, _HEADINGS, rows)
            sheets[path] = len(rows)
        for key, answer in todo[start:end]:
            given.setdefault(answer.question, {})[key] = marker
    for question, held in given.items():  # so that the server does not hand them out too
        log(desk.book, desk.week.id, question, SheetsGiven(desk.author, now(), held))
    return sheets


def _unused(folder: Path, stem: str, suffix: str) -> Path:
    """An earlier sheet may hold an afternoon's marks."""
    names = (f"{stem}{f'-{copy}' if copy > 1 else ''}{suffix}" for copy in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def merge_sheets(desk: Desk, paths: Sequence[Path]) -> Merged:
    """Record every mark in every sheet or, if one cell is bad, none."""
    answers, merged, drafts = written_answers(desk), Merged(), []
    recorded = {
        _identity(decision)
        for decisions in desk.book.decisions(desk.week.id).values()
        for decision in decisions
        if decision.kind == "mark" and not decision.withdraws
    }
    for path in paths:
        table = read_table(path, _HEADINGS)
        key, points, marker = map(table.require, ("key", "points", "marker"))
        comment, student = table.column("comment"), table.column("student")
        for row in table.rows:
            if (given := table.number(row, points)) is None:
                continue
            if not row[key].lower().startswith(f"{desk.week.id}-"):
                message = f"this is not a key from a marking sheet for {desk.week.id}."
                raise table.error(row, key, message)
            if (answer := answers.get(row[key].lower())) is None:
                merged.stale.append(f"{path}, row {row.number} ({row[student]})")
                continue
            _check(table, row, answer, given, points, marker)
            facts = {"exercise": answer.question, "answer": answer_digest(answer.text)}
            marks = [
                desk.draft("mark", member, row[comment], row[marker], points=given, **facts)
                for member in answer.students
            ]
            new = [mark for mark in marks if _identity(mark) not in recorded]
            recorded.update(map(_identity, new))
            drafts += new
            merged.added += bool(new)
            merged.repeated += not new
    desk.book.add_decisions(drafts)
    return merged


def _check(
    table: Table, row: Row, answer: WrittenAnswer, given: float, points: int, marker: int
) -> None:
    if not 0 <= given <= answer.max_score:
        message = f"{answer.question} is worth 0 to {answer.max_score:g} points, not {given:g}."
        raise table.error(row, points, message)
    if not row[marker]:
        raise table.error(row, marker, "enter the marker's name.")


def _identity(mark: Decision) -> tuple[object, ...]:
    return mark.student, mark.exercise, mark.answer, mark.author, mark.points, mark.reason
