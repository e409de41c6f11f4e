"""One student, for staff: finding them, their term, their week, and deciding about it."""

import io
from datetime import time
from operator import attrgetter
from typing import Any

from flask import abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.files import zipped
from autograder.formats.people import Person
from autograder.formats.times import read_time
from autograder.gradebook.entries import SuiteVersion
from autograder.gradebook.ledger import deadline
from autograder.gradebook.marks import WeekMarks, plain_card
from autograder.gradebook.policy.decisions import Decision, Kind
from autograder.gradebook.stamps import now
from autograder.reports.scorecard import scorecard_section
from autograder.server import accounts, releases, requests, student_pages, uploads
from autograder.server.access import STAFF, Area, named_week, site, viewer
from autograder.server.code_view import code_view
from autograder.server.office import journal
from autograder.server.office.changes import changes
from autograder.server.office.forms import Paged, deciding, done, named_student, number, page, typed
from autograder.server.office.glance import shown_suite, state_of
from autograder.server.office.search import search
from autograder.server.student_view import StudentView, WeekView
from autograder.staff import amend
from autograder.staff.decide import Desk, describe
from autograder.staff.summary import some
from autograder.staff.uploads import team_for

area = Area("students")

_WEEK = "/staff/weeks/<week_id>/students/<student:student>"
_WITHDRAWABLE: tuple[Kind, ...] = ("extension", "excusal", "override", "time")
_TERMS = attrgetter("author", "reason", "points", "days", "moment")


@area.get("/staff/students", STAFF, menu="Students")
def find() -> ResponseReturnValue:
    """With `week`, it leads to that week of theirs, and with `moment` too, to their own page."""
    wanted, week_id = request.args.get("q", ""), request.args.get("week")
    where: dict[str, Any] = {"week_id": named_week(week_id).id} if week_id else {}
    endpoint = ".week" if where else ".term"
    if where and request.args.get("moment") in ("now", "released"):
        endpoint, where["moment"] = ".view", request.args["moment"]

    def link(key: str) -> str:
        return url_for(endpoint, student=key, **where)

    with site().service.reading() as book:
        found = search(site(), book, wanted)
        enrolled = set(book.enrolled())
    if wanted.strip() and len(found) == 1:
        return redirect(link(found[0].id))
    facts = {"wanted": wanted, "week_id": week_id, "enrolled": enrolled, "link": link}
    return page("staff_search.html", paged=Paged(found), **facts)


@area.get("/staff/students/<student:student>", STAFF)
def term(student: str) -> ResponseReturnValue:
    with site().service.reading() as book:
        view = StudentView(site(), book, named_student(book, student))
        key, rows = view.person.id, []
        for week in site().course.weeks:
            suite = shown_suite(site(), book, week)
            marks = WeekMarks(book, view.course, week, view.ledger, suite=suite)
            if (mark := marks.of(key)) and (mark.card or view.week(week.id)):
                rulings = [d for d in marks.rulings(key).in_force() if d.kind in _WITHDRAWABLE]
                decided = [describe(made, view.course) for made in rulings]
                rows.append((week, mark, state_of(book, marks, mark), decided))
        invited = key in accounts.invited_students(book)
        facts = {"enrolled": book.is_enrolled(key), "invited": invited, "person": view.person}
        return page("staff_student.html", view=view, rows=rows, **facts)


@area.get(_WEEK, STAFF)
def week(week_id: str, student: str) -> ResponseReturnValue:
    """With the attempt that counts or `attempt`, and what changed since the last or `against`."""
    week, course = named_week(week_id), site().course
    with site().service.reading() as book:
        person, suite = named_student(book, student), shown_suite(site(), book, week)
        marks = WeekMarks(book, course, week, suite=suite)
        mark, rulings = marks.of(person.id), marks.rulings(person.id)
        state = state_of(book, marks, mark) if mark else "missing"
        attempts, counts = amend.attempts_of(book, week, person.id)
        numbered = dict(enumerate(attempts, 1))
        chosen = request.args.get("attempt", counts or len(attempts), type=int)
        against = request.args.get("against", chosen - 1, type=int)
        attempt, earlier = numbered.get(chosen), numbered.get(against)
        stored = uploads.among(book, [one.upload for one in attempts])
        files = book.files(attempt.work) if attempt and attempt.work else {}
        card, heading = mark.card if mark else None, "Grade"
        if attempt and (chosen != counts or state == "waiting"):
            upload = stored.get(attempt.upload)
            version = upload and upload.version
            result = book.result(week.id, suite, attempt.work)
            heading = f"{'Score' if result else 'Practice score'} for attempt {chosen}"
            if version and not result:
                result = book.result(week.id, SuiteVersion(version, {}), attempt.work)
            card = plain_card(person, week, result) if result else None
        due = deadline(week, person, numbered.get(counts or 0))
        team = [*filter(None, map(book.person, Desk(book, course, week, "").partners(person.id)))]
        if week.group_work and not counts:
            team = team_for(book, week, person, now())[1]
        decisions = book.decisions(week.id, person.id).get(person.id, [])
        partners = [other for other in team if other.id != person.id]

        def sharing(made: Decision) -> list[Person]:
            """The partners who got it too. A hand-in time is always the whole group's."""
            theirs = (
                (one, marks.rulings(one.id).get(made.kind, made.exercise)) for one in partners
            )
            return [one for one, own in theirs if own and _TERMS(own) == _TERMS(made)]

        return page(
            "staff_student_week.html",
            week=week,
            person=person,
            mark=mark,
            state=state,
            marks=marks,
            rulings=rulings,
            due=due and rulings.due(due),
            attempts=numbered,
            stored=stored,
            counts=counts,
            chosen=chosen,
            against=against,
            files=files,
            changed=files and earlier and earlier.work and changes(book.files(earlier.work), files),
            section=card and scorecard_section(card, course, week, [], heading),
            decided=[(made, describe(made, course)) for made in reversed(decisions)],
            partners=partners,
            sharing=sharing,
            stray=book.has_roster() and not book.is_enrolled(person.id),
            released=releases.release_of(book, week.id),
            code=attempt and files and code_view(book, week, person.id, attempt.work),
            asked=requests.of_student(book, week.id, person.id),
        )


@area.get(f"{_WEEK}/files/<work>", STAFF)
def download(week_id: str, student: str, work: str) -> ResponseReturnValue:
    with site().service.reading() as book:
        if all(attempt.work != work for attempt in book.history(week_id, student)):
            abort(404, "They have no such attempt.")
        data = io.BytesIO(zipped(book.files(work)))
    return send_file(data, "application/octet-stream", True, f"{week_id}-{work[:8]}.zip")


@area.get(f"{_WEEK}/<any(now, released):moment>", STAFF)
def view(week_id: str, student: str, moment: str) -> ResponseReturnValue:
    """Their own page, as it is or as a release or a regrade would make it."""
    week = named_week(week_id)
    with site().service.reading() as book:
        person = named_student(book, student)
        own = WeekView(StudentView(site(), book, person), week)
        if moment == "released":
            latest = book.suite(week.id, site().service.version(week))
            own.as_if_released(latest or shown_suite(site(), book, week))

        def link(endpoint: str, **values: Any) -> str:
            if endpoint == "student.download":
                work = own.attempts[values["number"] - 1].attempt.work
                return url_for(".download", week_id=week_id, student=student, work=work)
            return "#" if endpoint == "student.board" else url_for(endpoint, **values)

        wanted = request.args.get("attempt", type=int)
        chosen = next((one for one in own.attempts if one.number == wanted), None)
        facts = {"url_for": link, "moment": moment, "is_open": site().is_open(week)}
        return student_pages.week_page(own, chosen, "staff_view.html", **facts)


@area.post("/staff/weeks/<week_id>/decisions", STAFF)
def decide(week_id: str) -> ResponseReturnValue:
    """About each `student`."""
    week, keys = named_week(week_id), request.form.getlist("student")
    if not keys:
        raise InputError("Tick at least one student.")
    with deciding(week) as desk:
        made = _drafts(desk, keys)
        desk.book.add_decisions(made)
    message = f"{some([one.student for one in made])}: {describe(made[0], site().course)}."
    return done(message, ".week", week_id=week_id, student=keys[0])


def _drafts(desk: Desk, keys: list[str]) -> list[Decision]:
    what, reason, exercise = typed("what"), typed("reason"), typed("exercise")
    moment = read_time(text, desk.course.zone, time(23, 59)) if (text := typed("time")) else None
    days, points = number("days"), number("points")
    if what == "extend":
        if days is not None and days not in range(1, 1001):
            raise InputError("Give a whole number of days, from 1 to 1000.")
        whole = None if days is None else int(days)
        return desk.extend(keys, whole, moment, reason, reopen="reopen" in request.form)
    if what == "excuse":
        return desk.excuse(keys, reason)
    if what == "override" and points is not None:
        return [made for key in keys for made in desk.override(key, points, exercise, reason)]
    if what == "submitted" and moment:
        return desk.submitted(keys[0], moment, reason)
    for kind in _WITHDRAWABLE:
        if what == f"withdraw {kind}":
            return [made for key in keys for made in desk.withdraw(key, kind, exercise, reason)]
    raise InputError("Fill in the form, and send it again.")


@area.post(f"{_WEEK}/<any(use, assign, remove):what>", STAFF)
def amend_work(week_id: str, student: str, what: str) -> ResponseReturnValue:
    with site().service.editing(), deciding(named_week(week_id)) as desk:
        if what == "assign":
            said = amend.assign(desk, student, typed("owner", "Name the student or the group."))
        elif what == "use":
            said = amend.use_attempt(desk, student, request.form.get("attempt", 0, type=int))
        else:
            said = amend.remove(desk, student)
    message = f"Recorded: {said}. The LMS tab can undo it."
    return done(message, ".week", week_id=week_id, student=student)


@area.post("/staff/weeks/<week_id>/rerun", STAFF)
def rerun(week_id: str) -> ResponseReturnValue:
    """A result that students may have seen is not run again: that is for a regrade."""
    week, keys = named_week(week_id), request.form.getlist("student")
    with deciding(week) as desk:
        if releases.release_of(desk.book, week.id):
            keys = []
        works = [attempt.work for attempt in map(desk.attempt, keys) if attempt]
        journal.note(desk.book, week.id, viewer().name, f"ran again: {some(keys) or 'faults'}")
    site().grading.run_again(week, works)
    return done("It will be run again in a moment.", "staff.week", week_id=week_id)
