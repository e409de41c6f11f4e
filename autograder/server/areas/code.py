"""A student's code, and comments on its lines."""

from flask import abort, redirect, request
from flask.typing import ResponseReturnValue

from autograder.course import Week
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.store import Gradebook
from autograder.server.access import STAFF, Area, named_week, site, viewer
from autograder.server.code_view import code_view
from autograder.server.marking_page import asked, room
from autograder.server.pages import render
from autograder.staff import line_comments
from autograder.staff.decide import Desk

area = Area("code")
_CODE = "/staff/weeks/<week_id>/code"


@area.get(_CODE, STAFF)
def show(week_id: str) -> ResponseReturnValue:
    """Of `student`, and by default the `work` that counts. Or of a written `answer`, unnamed."""
    week, key = named_week(week_id), request.args.get("answer", "")
    with site().service.reading() as book:
        student, work, question = _whose(book, week)
        person = book.person(student)
        return render(
            "code.html",
            week=week,
            heading=f"answer {key[-6:]}" if key else person.label if person else student,
            back=question and asked(week_id, question).url(answer=key),
            code=code_view(book, week, student, work, key),
        )


@area.post(_CODE, STAFF)
def comment(week_id: str) -> ResponseReturnValue:
    week, form = named_week(week_id), request.form

    def draft(desk: Desk) -> list[Decision]:
        student, work, _ = _whose(desk.book, week)
        if "remove" in form:
            return line_comments.remove_comment(desk, student, work, form["remove"])
        if "restore" in form:
            return line_comments.restore_comment(desk, student, work, form["restore"])
        text = form.get("comment", "")
        if form.get("reword"):
            return line_comments.reword_comment(desk, student, work, form["reword"], text)
        place, line = form.get("place", ""), form.get("line", 0, type=int)
        return line_comments.add_comment(desk, student, work, place, line, text)

    site().service.decide(week, viewer().name, draft)
    return redirect(request.full_path, 303)


def _whose(book: Gradebook, week: Week) -> tuple[str, str, str]:
    """The student, their work, and any question that led here."""
    if key := request.args.get("answer"):
        for answer in room().answers(book, week):
            if answer.key == key:
                return answer.students[0], answer.work, answer.question
        abort(404, "That answer no longer counts: its student's work has changed.")
    student = book.key(request.args.get("student", ""))
    counted = Desk(book, site().course, week, "").attempt(student)
    work = request.args.get("work") or (counted and counted.work)
    return student, work or abort(404, "There is no such work."), ""
