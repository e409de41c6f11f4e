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


def code_view(book: Gradebook, week: Week, student: str, work: str, answer: str = "") -> Markup:
    """With a written `answer`'s key, it names no student."""
    desk = Desk(book, site().course, week, viewer().name)
    code, comments = code_of(desk, student, work), defaultdict(list)
    for comment in comments_on(desk, student, work):
        if comment.spot:
            comments[comment.spot.place, comment.spot.line].append(comment)
    everyones = (one for made in book.decisions(week.id).values() for one in made)
    latest = {one.spot.id: one for one in everyones if one.spot}.values()
    whose = {"answer": answer} if answer else {"student": student, "work": work}
    sizes = accumulate(len(part.text) for part in code.parts)
    plain = [size > _COLOURED_CHARACTERS for size in sizes]
    page = render(
        "code_view.html",
        parts=[(p.place, _lines(p, bare)) for p, bare in zip(code.parts, plain, strict=True)],
        left_out=code.left_out,
        comments=dict(comments),
        reusable=most_used(one.reason for one in latest if not one.withdraws),
        action=url_for("code.comment", week_id=week.id, **whose),  # type: ignore[arg-type]
    )
    return Markup(page)


def _lines(part: Cell, plain: bool) -> list[tuple[Markup, int]]:
    """Each with its indentation, under which it wraps."""
    depths = (min(12, len(line) - len(line.lstrip(" "))) for line in part.text.split("\n"))
    return list(zip(highlight_lines(part.text, "" if plain else part.place), depths, strict=True))
