"""What `autograder login` and `autograder submit` call."""

import msgspec
from flask import abort, jsonify, request
from flask.typing import ResponseReturnValue

from autograder.server import handing_in, remarks
from autograder.server.access import MEMBERS, STUDENT, Area, site, viewer
from autograder.server.areas.student import own_week

area = Area("api")


@area.get("/api/me", MEMBERS)
def me() -> ResponseReturnValue:
    who = viewer()
    return jsonify(
        id=who.person.id, name=who.name, role=who.role, course=site().course.settings.title
    )


@area.get("/api/weeks/<week_id>", STUDENT)
def week(week_id: str) -> ResponseReturnValue:
    with own_week(week_id) as own:
        site().grading.expect(own.week)
        return jsonify(
            due=own.due and own.due.isoformat(),
            closed=remarks.why_closed(own),
            late=remarks.late_warning(own),
            has_work=bool(own.counted),
            scorecards_left=own.scorecards_left,
        )


@area.post("/api/weeks/<week_id>/submissions", STUDENT)
def submit(week_id: str) -> ResponseReturnValue:
    sent = request.files.getlist("file")
    attempt = handing_in.hand_in(site(), viewer().person, week_id, sent, None)
    assert attempt.submitted_at
    received_at = attempt.submitted_at.astimezone(site().course.zone).isoformat()
    return jsonify(id=attempt.upload, receipt=attempt.receipt, received_at=received_at), 201


@area.get("/api/submissions/<upload>", STUDENT)
def submission(upload: str) -> ResponseReturnValue:
    """With `?wait=1`, the reply may wait up to two seconds for the result."""
    with site().service.reading() as book:
        weeks = [week for week, one in book.upload(upload) if one.person.id == viewer().person.id]
    if not weeks:
        abort(404, "You have no such submission.")
    if "wait" in request.args:
        site().grading.wait_for(upload, 2)
    with own_week(weeks[0]) as own:
        one = next(one for one in own.attempts if one.attempt.upload == upload)
        if one.queued:
            return jsonify(
                state="queued", scorecard=None, place=site().grading.line.place(upload) or 0
            )
        shown = None if one.withheld else own.practice(one)
        card = msgspec.to_builtins(shown.card) if shown else None
        return jsonify(
            state="graded", practice=True, scorecard=card, remarks=remarks.in_short(own, one)
        )
