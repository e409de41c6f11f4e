"""A student's code with staff's comments under its lines, for any staff page to include."""

from collections import defaultdict
from itertools import accumulate

from flask import url_for
from markupsafe import Markup

from autograder.child.loader.sources import Cell
from autograder.course import Week
from autograder.gradebook.store import Gradebook
from autograder.server.access import site, viewer
from autograder.server.pages import render
from autograder.server.rich_text import highlight_lines
from autograder.staff.decide import Desk
from autograder.staff.line_comments import code_of, comments_on
from autograder.staff.piles import most_used

_COLOURED_CHARACTERS = 100_000  # colouring more could take seconds
_RECENT_COMMENTS = 500


def code_view(book: Gradebook, week: Week, student: str, work: str, answer: str = "") -> Markup:
    """With a written `answer`'s key, it names no student."""
    desk = Desk(book, site().course, week, viewer().name)
    code, comments = code_of(desk, student, work), defaultdict(list)
    for comment in comments_on(desk, student, work):
        if comment.spot:
            comments[comment.spot.place, comment.spot.line].append(comment)
    whose = {"answer": answer} if answer else {"student": student, "work": work}
    sizes = accumulate(len(part.text) for part in code.parts)
    plain = [size > _COLOURED_CHARACTERS for size in sizes]
    page = render(
        "code_view.html",
        parts=[(p.place, _lines(p, bare)) for p, bare in zip(code.parts, plain, strict=True)],
        left_out=code.left_out,
        comments=dict(comments),
        reusable=most_used(_lately_said(book, week)),
        action=url_for("code.comment", week_id=week.id, **whose),  # type: ignore[arg-type]
    )
    return Markup(page)


def _lately_said(book: Gradebook, week: Week) -> list[str]:
    """The week's latest comments as they now stand, without reading its marks."""
    query = (
        "SELECT json_extract(record, '$.spot.id'), json_extract(record, '$.reason'), "
        "json_extract(record, '$.withdraws') FROM decisions WHERE id IN (SELECT id FROM decisions "
        """WHERE week = ? AND NOT undone AND instr(record, '"spot":') ORDER BY id DESC LIMIT ?) """
        "ORDER BY id"
    )
    rows = book.db.execute(query, (week.id, _RECENT_COMMENTS))
    latest = {comment: "" if withdrawn else text for comment, text, withdrawn in rows}
    return list(latest.values())


def _lines(part: Cell, plain: bool) -> list[tuple[Markup, int]]:
    """Each with its indentation, under which it wraps."""
    depths = (min(12, len(line) - len(line.lstrip(" "))) for line in part.text.split("\n"))
    return list(zip(highlight_lines(part.text, "" if plain else part.place), depths, strict=True))
