"""Marking written answers, one question at a time."""

from flask import request
from flask.typing import ResponseReturnValue

from autograder.course import Week
from autograder.errors import InputError
from autograder.server.access import STAFF, Area, named_week, site, viewer
from autograder.server.marking_page import (
    Asked,
    asked,
    marking_page,
    names_shown,
    room,
    title_of,
)
from autograder.server.office.forms import Paged, number
from autograder.server.pages import render
from autograder.server.site import Site
from autograder.staff.decide import Desk
from autograder.staff.marking import Judgement
from autograder.staff.rubrics import edit_rubric, item_edit

area = Area("marking")
_QUESTION = "/staff/weeks/<week_id>/marking/<question>"


@area.get("/staff/marking", STAFF, menu="Marking")
def overview() -> ResponseReturnValue:
    return _questions([week for week in site().course.weeks if week.written], None)


@area.get("/staff/weeks/<week_id>/marking", STAFF)
def week(week_id: str) -> ResponseReturnValue:
    chosen = named_week(week_id)
    return _questions([chosen], chosen)


def _questions(weeks: list[Week], only: Week | None) -> str:
    questions = [Asked(one, question) for one in weeks for question in one.written]
    with site().service.reading() as book:
        rows = [(about, about.piles(book)) for about in questions]
    rows.sort(key=lambda row: row[1].done == len(row[1].answers))
    return render("marking.html", rows=rows, week=only)


@area.get(f"{_QUESTION}/answers", STAFF)
def answers(week_id: str, question: str) -> ResponseReturnValue:
    about, item = asked(week_id, question), request.args.get("item", type=int)
    with site().service.reading() as book:
        piles = about.piles(book)
        wanted = (
            pile
            for pile in piles.all
            if item is None or any(item in mark.ticks for mark in pile.answer.marks)
        )
        paged = Paged(sorted(wanted, key=lambda pile: (pile.state != "clash", not pile.to_do)))
        shown = [(title_of(book, pile.answer), pile) for pile in paged.items]
    facts = {"item": piles.rubric.ever.get(item or 0), "names": names_shown(), "shown": shown}
    return render(
        "marking_list.html", about=about, week=about.week, piles=piles, paged=paged, **facts
    )


@area.get(_QUESTION, STAFF)
def mark(week_id: str, question: str) -> ResponseReturnValue:
    about, key = asked(week_id, question), request.args.get("answer", "")
    with site().service.reading() as book:
        piles = about.piles(book)
        gone = "That answer no longer counts, so here is the next." * (
            key not in piles and key != ""
        )
        return marking_page(book, about, piles, key, said=gone)


@area.post(f"{_QUESTION}/hold", STAFF)
def hold(week_id: str, question: str) -> ResponseReturnValue:
    """An open page renews its lease."""
    about = asked(week_id, question)
    with site().service.reading() as book:
        piles, key = about.piles(book), request.form.get("answer", "")
        if piles[key].to_do:
            room().open(about.week, piles, viewer().name, key)
    return "", 204


@area.post(_QUESTION, STAFF)
def act(week_id: str, question: str) -> ResponseReturnValue:
    """The reply is the next page itself, so that a mark takes one round trip."""
    about, form, marker = asked(week_id, question), request.form, viewer().name
    do, key, seen = form.get("do", "save"), form.get("answer", ""), form.get("seen", "")
    ticks, comment = form.getlist("tick", type=int), form.get("comment", "")
    given = Judgement(ticks, "none" in form, None, comment, "alone" in form)
    try:
        given = given._replace(points=number("points"))
        if do == "add" or (do == "save" and form.get("item_text", "").strip()):
            given = given._replace(ticks=[*ticks, _add_item(about)], none_apply=False)
            return _page(about, key, given, seen=seen, said="The item is added, and ticked here.")
        if do in ("undo", "take_back"):
            last, version = (form.get("last", ""), form.get("last_seen", ""))
            last, version = (last, version) if do == "undo" else (key, seen)
            room().take_back(about.week, question, marker, last, version)
            return _page(about, last, said="The mark is taken back.")
        if do == "recall":
            room().recall_sheets(about.week, question, marker)
        if do in ("recall", "skip"):
            return _page(about, after=key)
        changed = room().save(about.week, question, marker, key, seen, given, do == "settle")
    except InputError as error:
        return _page(about, key, given, seen=seen, error=str(error), typed=form), 422
    return _after_saving(about, key, given, changed)


@area.chore
def read_ahead(served: Site) -> None:
    """So that no page waits for a whole class's answers, as after a restart or a new roster."""
    for week in served.course.weeks:
        for question in week.written if served.grading.line.is_quiet(0) else ():
            with served.service.reading() as book:
                room(served).piles(book, week, question.name)


def _add_item(about: Asked) -> int:
    service, text = site().service, request.form.get("item_text", "")
    with service.writing() as book:
        piles, points = about.piles(book), number("item_points")
        edit = item_edit(viewer().name, piles.rubric, about.question.points, None, text, points)
        desk = Desk(book, service.course, about.week, viewer().name)
        edit_rubric(desk, piles, edit, piles.rubric.version)
    return edit.item.id if edit.item else 0


def _after_saving(about: Asked, key: str, given: Judgement, changed: bool) -> str:
    with site().service.reading() as book:
        piles = about.piles(book)
        if key not in piles:
            return marking_page(book, about, piles, after=key)
        pile = piles[key]
        if pile.state == "clash":
            error = "Someone else marked this while you had it open. Both marks are kept."
            return marking_page(book, about, piles, key, given=given, error=error)
        marks = pile.answer.marks
        saved = pile if changed and marks and marks[-1].author == viewer().name else None
        said = [f"{other.author} gave it the same." for other in marks[:-1] if saved]
        if request.form.get("rubric") != str(piles.rubric.version):
            said.append("The rubric has changed. Look before you tick.")
        return marking_page(book, about, piles, after=key, saved=saved, said=" ".join(said))


def _page(
    about: Asked, key: str = "", given: Judgement | None = None, after: str = "", **facts: object
) -> str:
    with site().service.reading() as book:
        piles = about.piles(book)
        if key not in piles:  # what was entered for one answer must not be offered for another
            unsaved = f"Your comment was: {given.comment}" if given and given.comment else ""
            given, facts = None, {"error": facts.get("error", ""), "said": unsaved}
        return marking_page(book, about, piles, key, after, given, **facts)
