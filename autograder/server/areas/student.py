"""A student's pages. Each is built on `StudentView`, and on nothing else."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from flask import abort, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from autograder.course import Week
from autograder.files import zipped
from autograder.server import handing_in, student_pages, uploads
from autograder.server.access import MEMBERS, STUDENT, Area, named_week, site, viewer
from autograder.server.boards import boards
from autograder.server.kit_builder import HANDOUT
from autograder.server.pages import render
from autograder.server.student_view import HandIn, StudentView, WeekView

area = Area("student")


@contextmanager
def own_week(week_id: str) -> Iterator[WeekView]:
    with site().service.reading() as book:
        yield handing_in.open_week(StudentView(site(), book, viewer().person), week_id)


@area.get("/", MEMBERS)
def home() -> ResponseReturnValue:
    if viewer().role != "student":
        return redirect(url_for("staff.overview"))
    with site().service.reading() as book:
        return student_pages.home_page(StudentView(site(), book, viewer().person))


@area.get("/weeks/<week_id>", STUDENT)
def week(week_id: str) -> ResponseReturnValue:
    with own_week(week_id) as own:
        if not own.closed:
            site().grading.expect(own.week)
        number = request.args.get("attempt", type=int)
        return student_pages.week_page(own, _numbered(own, number) if number else None)


@area.post("/weeks/<week_id>", STUDENT)
def hand_in(week_id: str) -> ResponseReturnValue:
    sent, late_days = request.files.getlist("file"), request.form.get("late_days", type=int)
    attempt = handing_in.hand_in(site(), viewer().person, week_id, sent, late_days)
    flash(f"Received. Your receipt is `{attempt.receipt}`.")
    site().grading.wait_for(attempt.upload, 0.5)
    return redirect(url_for(".week", week_id=week_id), 303)


@area.post("/weeks/<week_id>/attempts/<int:number>/scorecard", STUDENT)
def ask_for_scorecard(week_id: str, number: int) -> ResponseReturnValue:
    """For an attempt that came when the day's had run out."""
    with site().service.writing() as book, own_week(week_id) as own:
        one = _numbered(own, number)
        if one.upload and one.withheld and own.scorecards_left:
            uploads.save(book, one.upload._replace(shown_at=own.student.now))
    return redirect(url_for(".week", week_id=week_id, attempt=number), 303)


@area.get("/weeks/<week_id>/attempts/<int:number>/files", STUDENT)
def download(week_id: str, number: int) -> ResponseReturnValue:
    with own_week(week_id) as own:
        work = _numbered(own, number).attempt.work or abort(404, "Its files could not be read.")
        files = own.student.book.files(work)
    name, content = f"{week_id}-attempt{number}.zip", None
    if len(files) == 1:
        [(name, content)] = files.items()
    data = io.BytesIO(zipped(files) if content is None else content)
    return send_file(data, "application/octet-stream", True, " ".join(name.split()))


@area.get("/weeks/<week_id>/board", STUDENT)
def board(week_id: str) -> ResponseReturnValue:
    with own_week(week_id) as own:
        return render("board.html", own=own, week=own.week, boards=boards(own))


@area.get("/weeks/<week_id>/handout", MEMBERS)
def handout(week_id: str) -> ResponseReturnValue:
    chosen = _visible(week_id)
    path = site().kits.file(chosen, HANDOUT) or abort(404, "This week has no handout yet.")
    return render("handout.html", week=chosen, body=path.read_text("utf-8"))


@area.get("/weeks/<week_id>/kit.<any(zip, ipynb):kind>", MEMBERS)
def kit(week_id: str, kind: str) -> ResponseReturnValue:
    chosen = _visible(week_id)
    name = f"{chosen.name if kind == 'zip' else chosen.id}.{kind}"
    path = site().kits.file(chosen, name) or abort(404, "That is not ready. Try again in a minute.")
    return send_file(path, "application/octet-stream", True)


def _visible(week_id: str) -> Week:
    """Staff can see a week before it opens."""
    if viewer().role == "student":
        with own_week(week_id) as own:
            return own.week
    return named_week(week_id)


def _numbered(own: WeekView, number: int) -> HandIn:
    if not 1 <= number <= len(own.attempts):
        abort(404, "You have no such attempt.")
    return own.attempts[number - 1]
