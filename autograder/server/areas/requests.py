"""Regrade requests: a student asks, and staff answer from a queue."""

from contextlib import suppress

from flask import abort, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.gradebook.marks import WeekMarks
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.server import requests
from autograder.server.access import STAFF, STUDENT, Area, named_week, site, viewer
from autograder.server.areas.student import own_week
from autograder.server.code_view import code_view
from autograder.server.mail import NotSent, outbox
from autograder.server.office.forms import deciding, done, named_student, number, page, typed
from autograder.server.office.glance import shown_suite
from autograder.server.requests import RegradeRequest, StaffReply
from autograder.server.site import Site
from autograder.staff.decide import Desk

area = Area("requests")

_SHOWN = 100


@area.post("/weeks/<week_id>/requests", STUDENT)
def ask(week_id: str) -> ResponseReturnValue:
    with site().service.writing() as book, own_week(week_id) as own:
        name, text = typed("exercise"), typed("text", "Say what you think was graded wrongly.")
        exercise = next((one for one in own.may_ask_about if one.name == name), None)
        if not exercise:
            raise InputError(
                "You can ask once about each exercise that lost points, for a time after your "
                "grade is released. That is not open to a request now."
            )
        key = viewer().person.id
        requests.save(book, RegradeRequest(week_id, key, name, text, now(), exercise.score))
    return done("Your request is sent. The answer will come here.", "student.week", week_id=week_id)


@area.post("/weeks/<week_id>/requests/<int:ticket>/cancel", STUDENT)
def cancel(week_id: str, ticket: int) -> ResponseReturnValue:
    with site().service.writing() as book, own_week(week_id) as own:
        mine = next((one for one in own.requests if one.id == ticket and not one.replies), None)
        requests.delete(book, mine or abort(404, "You have no such request that is still new."))
    return done("Your request is taken back.", "student.week", week_id=week_id)


@area.get("/staff/requests", STAFF, menu="Requests")
def queue() -> ResponseReturnValue:
    with site().service.reading() as book:
        return page(
            "staff_requests.html",
            waiting=requests.waiting(book, _SHOWN),
            answered=requests.answered(book, _SHOWN // 2),
            count=sum(requests.waiting_counts(book).values()),
            person=book.person,
        )


@area.get("/staff/requests/<int:ticket>", STAFF)
def one(ticket: int) -> ResponseReturnValue:
    with site().service.reading() as book:
        asked = _numbered(book, ticket)
        week, person = named_week(asked.week), named_student(book, asked.student)
        suite = shown_suite(site(), book, week)
        marks = WeekMarks(book, site().course, week, suite=suite)
        mark = marks.of(person.id)
        exercises = mark.card.exercises if mark and mark.card else []
        attempt = mark.attempt if mark else None
        return page(
            "staff_request.html",
            asked=asked,
            week=week,
            person=person,
            attempt=attempt,
            code=attempt and attempt.work and code_view(book, week, person.id, attempt.work),
            exercise=next((one for one in exercises if one.name == asked.exercise), None),
            override=marks.rulings(person.id).get("override", asked.exercise),
            partners=Desk(book, site().course, week, "").partners(person.id),
        )


@area.post("/staff/requests/<int:ticket>/reply", STAFF)
def reply(ticket: int) -> ResponseReturnValue:
    with site().service.writing() as book:
        asked = _numbered(book, ticket)
        if asked.reply:
            abort(409, f"{asked.reply.author} has just answered this: “{asked.reply.text}”")
        text, points = typed("text", "Write an answer. The student will see it."), number("points")
        made: list[Decision] = []
        displaced: list[Decision] = []
        with deciding(named_week(asked.week)) as desk:
            keys = desk.partners(asked.student) if request.form.get("group") else [asked.student]
            for key in keys if points is not None else ():
                if desk.rulings(key).get("override"):
                    raise InputError(
                        f"The whole week is overridden for {key}, so new points here would change "
                        "nothing. Change that override on their page."
                    )
                old = desk.rulings(key).get("override", asked.exercise)
                new = desk.override(key, points or 0.0, asked.exercise, "After a regrade request.")
                displaced += filter(None, [old])
                # The tests' own points need no override, which would keep them through a regrade.
                made += [one for one in new if old or one.points != one.tested]
        book.add_decisions(made)
        _add(book, asked, StaffReply(text, viewer().name, now(), made, displaced))
        following = requests.waiting(book, 1)
    if following:
        return done("Answered. Here is the next request.", ".one", ticket=str(following[0].id))
    return done("Answered. No request is waiting.", ".queue")


@area.post("/staff/requests/<int:ticket>/reopen", STAFF)
def reopen(ticket: int) -> ResponseReturnValue:
    """Takes back the reply and its points, unless someone has changed those since."""
    with site().service.writing() as book:
        asked = _numbered(book, ticket)
        last = asked.reply or abort(409, "That request is open already.")
        with deciding(named_week(asked.week)) as desk:
            for made in last.made:
                key = book.key(made.student)
                if desk.rulings(key).get("override", made.exercise) == replace(made, student=key):
                    book.add_decisions(desk.withdraw(key, "override", made.exercise, ""))
                    book.add_decisions(d for d in last.displaced if d.student == made.student)
        _add(book, asked, StaffReply("", viewer().name, now()))
    return done("The answer is taken back, with its points.", ".one", ticket=str(ticket))


@area.chore
def mail_replies(served: Site) -> None:
    """The mail only says where to look, so that no grade leaves the server."""
    settings = served.course.settings
    with served.service.reading() as book:
        letters = [(asked, book.person(asked.student)) for asked in requests.unmailed(book)]
    for asked, person in letters:
        if settings.server.mail and person and (address := person.ids.get("email")):
            text = f"Your request about {asked.exercise} has an answer:\n\n"
            text += f"{served.url}/weeks/{asked.week}\n"
            with outbox(settings.server.mail) as send, suppress(NotSent):
                send(address, f"{settings.title}: your regrade request", text)
        with served.service.writing() as book:
            requests.note_mailed(book, asked)


def _numbered(book: Gradebook, ticket: int) -> RegradeRequest:
    return requests.numbered(book, ticket) or abort(404, "There is no such request any more.")


def _add(book: Gradebook, asked: RegradeRequest, reply: StaffReply) -> None:
    requests.save(book, replace(asked, replies=[*asked.replies, reply]))
