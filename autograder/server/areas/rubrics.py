"""A question's rubric: its items, what an edit would move, and its history."""

from collections import Counter

from flask import flash, redirect, request
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.gradebook.policy.rubrics import Rubric, RubricEdit, signed
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.server.access import STAFF, Area, site, viewer
from autograder.server.marking_page import Asked, asked
from autograder.server.office.forms import number
from autograder.server.pages import render
from autograder.server.releases import release_of
from autograder.staff.decide import Desk
from autograder.staff.rubrics import edit_rubric, item_edit, undoing
from autograder.text import counted

area = Area("rubrics")
_RUBRIC = "/staff/weeks/<week_id>/marking/<question>/rubric"


@area.get(_RUBRIC, STAFF)
def show(week_id: str, question: str) -> ResponseReturnValue:
    with site().service.reading() as book:
        return _page(book, asked(week_id, question))


@area.post(_RUBRIC, STAFF)
def edit(week_id: str, question: str) -> ResponseReturnValue:
    about, service = asked(week_id, question), site().service
    seen, agreed = (request.form.get(name, 0, type=int) for name in ("seen", "agreed"))
    with service.writing() as book:
        piles, desk = about.piles(book), Desk(book, service.course, about.week, viewer().name)
        try:
            change = _wanted(about, piles.rubric)
        except InputError as error:
            return _page(book, about, error=str(error)), 422
        if effect := edit_rubric(desk, piles, change, seen, agreed):
            return _page(book, about, change=change, effect=effect)
    flash(f"Saved. {counted(agreed, 'mark')} moved." if agreed else "Saved. No mark moved.")
    added = "text" in request.form and "item" not in request.form
    return redirect(about.url("rubrics.show", _anchor="new" * added), 303)


def _wanted(about: Asked, rubric: Rubric) -> RubricEdit:
    form, author = request.form, viewer().name
    if "undo" in form:
        return undoing(author, rubric, form.get("undo", 0, type=int))
    if "start" in form:
        return RubricEdit(author, now(), from_full=form["start"] == "full")
    item = form.get("item", type=int), form.get("text", ""), number("points")
    return item_edit(author, rubric, about.question.points, *item, removed="remove" in form)


def _page(book: Gradebook, about: Asked, **facts: object) -> str:
    piles, uses = about.piles(book), Counter[int]()
    for answer in piles.answers:
        uses.update(
            [*{tick for mark in answer.marks for tick in mark.ticks}] * len(answer.students)
        )
    return render(
        "marking_rubric.html",
        about=about,
        week=about.week,
        piles=piles,
        uses=uses,
        signed=signed,
        released=bool(release_of(book, about.week.id)),
        **{"error": "", "effect": None} | facts,
    )
