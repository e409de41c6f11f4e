"""A student's code as staff read it, and their comments on its lines."""

import secrets
from typing import NamedTuple

from msgspec.structs import replace

from autograder.child.loader.sources import (
    MAX_CODE_CHARACTERS,
    Cell,
    Unreadable,
    decoded,
    is_notebook,
    read_cells,
    tidy,
)
from autograder.errors import InputError
from autograder.gradebook.policy.decisions import Decision, Spot
from autograder.gradebook.stamps import now
from autograder.records import Files
from autograder.staff.decide import Desk
from autograder.text import printable, shorten

MAX_COMMENT_CHARACTERS = 5_000
MOST_LINES = 10_000
_TEXT = (".py", ".pyw", ".txt", ".md", ".yaml", ".yml", ".toml", ".cfg")


class ReadableCode(NamedTuple):
    parts: list[Cell]  # files, and notebooks' code cells, numbered as scorecards number them
    left_out: list[str]  # files that are not text, or that come after `MOST_LINES`


def readable_code(files: Files, first: str = "") -> ReadableCode:
    """`first` is the file that was graded."""
    parts, left_out, lines, characters = [], [], 0, 0
    for name in sorted(files, key=lambda n: (n != first, ".py" not in n and not is_notebook(n), n)):
        cells = [cell for cell in _cells(name, files[name], name == first) if cell.text.strip()]
        more = sum(cell.text.count("\n") + 1 for cell in cells), sum(len(c.text) for c in cells)
        if cells and lines + more[0] <= MOST_LINES and characters + more[1] <= MAX_CODE_CHARACTERS:
            parts += [Cell(printable(cell.place), cell.text.rstrip("\n")) for cell in cells]
            lines, characters = lines + more[0], characters + more[1]
        elif files[name].strip():
            left_out.append(name)
    return ReadableCode(parts, left_out)


def _cells(name: str, data: bytes, graded: bool) -> list[Cell]:
    if is_notebook(name) or (graded and data.lstrip().startswith(b"{")):
        try:
            return read_cells(name, data)
        except Unreadable:
            return []
    return [Cell(name, tidy(decoded(data)))] if graded or name.lower().endswith(_TEXT) else []


def typed_comment(text: str) -> str:
    if len(text := tidy(text).strip()) > MAX_COMMENT_CHARACTERS:
        raise InputError(f"A comment can have up to {MAX_COMMENT_CHARACTERS:,} characters.")
    return text


def code_of(desk: Desk, student: str, work: str) -> ReadableCode:
    if not work or all(a.work != work for a in desk.book.history(desk.week.id, student)):
        raise InputError(f"That is not work that this student handed in for {desk.week.id}.")
    suite = desk.book.suite(desk.week.id)
    result = desk.book.result(desk.week.id, suite, work) if suite else None
    return readable_code(desk.book.files(work), result.file if result else "")


def comments_on(desk: Desk, student: str, work: str) -> list[Decision]:
    """The latest state of each, oldest first. One that was removed `withdraws`."""
    made = desk.book.decisions(desk.week.id, student).get(student, ())
    return list({one.spot.id: one for one in made if one.spot and one.work == work}.values())


def add_comment(
    desk: Desk, student: str, work: str, place: str, line: int, text: str
) -> list[Decision]:
    lines = dict(code_of(desk, student, work).parts).get(place, "").split("\n")
    if lines == [""] or not 1 <= line <= len(lines):
        raise InputError(f"{place} has no line {line}.")
    spot = Spot(secrets.token_hex(6), place, line, printable(shorten(lines[line - 1].strip(), 300)))
    new = replace(desk.draft("comment", student, _said(text), spot=spot), work=work)
    said = (one for one in comments_on(desk, student, work) if one.spot and not one.withdraws)
    if any(
        (one.reason, replace(one.spot or spot, id=spot.id)) == (new.reason, spot) for one in said
    ):
        return []  # a double click
    return _for_all(desk, new)


def reword_comment(desk: Desk, student: str, work: str, comment: str, text: str) -> list[Decision]:
    old = _found(desk, student, work, comment)
    if old.author != desk.author or old.withdraws:
        raise InputError("Only its author can reword a comment. Add one of your own.")
    return _for_all(desk, replace(old, reason=printable(_said(text)), at=now()))


def remove_comment(desk: Desk, student: str, work: str, comment: str) -> list[Decision]:
    old = _found(desk, student, work, comment)
    return _for_all(desk, replace(old, author=desk.author, at=now(), withdraws=True))


def restore_comment(desk: Desk, student: str, work: str, comment: str) -> list[Decision]:
    """It comes back in the name of whoever restores it."""
    old = _found(desk, student, work, comment)
    back = replace(old, author=desk.author, at=now(), withdraws=False)
    return _for_all(desk, back) if old.withdraws else []


def _said(text: str) -> str:
    if not (text := typed_comment(text)):
        raise InputError("The comment is empty.")
    return text


def _found(desk: Desk, student: str, work: str, comment: str) -> Decision:
    for one in comments_on(desk, student, work):
        if one.spot and one.spot.id == comment:
            return one
    raise InputError("There is no such comment.")


def _for_all(desk: Desk, comment: Decision) -> list[Decision]:
    """For each member of the group, if a group handed the work in."""
    book, week = desk.book, desk.week.id
    groups = {a.group for a in book.history(week, comment.student) if a.work == comment.work} - {""}
    members = [
        member
        for group in sorted(groups)
        for member in book.team_members(week, group)
        if any(attempt.work == comment.work for attempt in book.history(week, member))
    ]
    return [replace(comment, student=one) for one in dict.fromkeys([comment.student, *members])]
