"""The routes that an LMS sends browsers to.

They need no cookie inside a frame. Links are chosen there with a signed note, and the course
itself opens in a window of its own, where its cookie is nobody's third party.
"""

from typing import Any

from flask import Response, flash, g, jsonify, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.server import accounts
from autograder.server.access import ANYONE, sign_in, site
from autograder.server.accounts import Viewer
from autograder.server.lti import area, members
from autograder.server.lti.client import LmsFailure, own_keyset, week_link
from autograder.server.lti.hookup import Hookup, hookup_of, note_course, origin
from autograder.server.lti.launch import (
    AGAIN,
    LIFETIMES,
    LaunchRefused,
    LtiLaunch,
    begin,
    seal,
    spend,
    unseal,
    verified,
)
from autograder.server.lti.upkeep import upkeep
from autograder.server.pages import render

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; "
    "form-action {}; frame-ancestors {}"
)
_COOKIE: dict[str, Any] = {"secure": True, "httponly": True, "samesite": "None"}
_UNKNOWN_POINTS = 100  # for a week that is not ready yet. The LMS scales what it is sent.


@area.get("/lti/keys", ANYONE)
def keys() -> ResponseReturnValue:
    return jsonify(own_keyset(site().service))


@area.get("/lti/login", ANYONE)
def login() -> ResponseReturnValue:
    nonce, address = begin(site(), _hookup().platform, request.values.to_dict())
    response = redirect(address, 303)
    response.set_cookie(_cookie(nonce), "1", max_age=LIFETIMES["state"], **_COOKIE)
    return response


@area.post("/lti/login", ANYONE, csrf=False)
def login_by_form() -> ResponseReturnValue:
    return login()


@area.post("/lti/launch", ANYONE, csrf=False)
def launch() -> ResponseReturnValue:
    hookup, form = _hookup(), request.form
    client = upkeep(site()).client(hookup.platform)
    try:
        came = verified(site(), client, form.get("state", ""), form.get("id_token", ""))
    except LmsFailure as failure:
        raise LaunchRefused(f"The LMS's keys could not be fetched. {failure}") from None
    if not hookup.serves(came.course):
        return _from_elsewhere(hookup, came)
    holder = _holder(came)
    if came.choosing is not None:
        return _picker(hookup, came, came.choosing, holder)
    if holder.role != "student" and came.week not in hookup.columns.values():
        upkeep(site()).hurry()  # the link is new
    ticket = seal(
        site(), "ticket", [came.nonce, holder.account.id, holder.account.stamp, came.week]
    )
    if request.headers.get("Sec-Fetch-Dest") == "document" and _began_here(came.nonce):
        # This request is another site's, so it lacks the cookie of a session that they may have.
        return redirect(url_for(".enter", ticket=ticket), 303)
    return _framed("Open the course", step="open", ticket=ticket, holder=holder)


@area.get("/lti/enter", ANYONE)
def enter() -> ResponseReturnValue:
    ticket = unseal(site(), "ticket", request.args.get("ticket", ""))
    if not _began_here(ticket[0]):
        raise LaunchRefused(f"This was started in another browser. {AGAIN}")
    return _enter(*ticket)


@area.post("/lti/enter", ANYONE, csrf=False)
def enter_by_button() -> ResponseReturnValue:
    """Only from our page, which names them. Or a classmate's ticket could be slipped to them."""
    ticket = unseal(site(), "ticket", request.form.get("ticket", ""))
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise LaunchRefused(f"This came from another site. {AGAIN}")
    return _enter(*ticket)


@area.post("/lti/links", ANYONE, csrf=False)
def links() -> ResponseReturnValue:
    hookup = _hookup()
    course, settings = unseal(site(), "choice", request.form.get("choice", ""))
    if not hookup.course or hookup.course.key != course:
        raise LaunchRefused("That course is no longer connected to this server.")
    items = [
        week_link(
            f"{site().url}/lti/launch",
            week.id,
            f"Week {week.number}: {week.title}",
            week.max_score(outline) if (outline := site().outline(week)) else _UNKNOWN_POINTS,
        )
        for week in site().course.weeks
        if week.id in request.form.getlist("week")
    ]
    answer = upkeep(site()).client(hookup.platform).links(hookup.course.deployment, settings, items)
    back = settings["deep_link_return_url"]
    return _framed("Back to the LMS", step="return", answer=answer, back=back)


@area.blueprint.errorhandler(LaunchRefused)
def _refused(error: InputError) -> Response:
    return _framed("That did not work", 403, message=str(error))


def _hookup() -> Hookup:
    with site().service.reading() as book:
        if hookup := hookup_of(book):
            return hookup
    raise LaunchRefused(f"LTI is not set up yet. An instructor does that at {_own_page()}.")


def _from_elsewhere(hookup: Hookup, came: LtiLaunch) -> Response:
    if hookup.course:
        raise LaunchRefused("This link is in another course than the one that this server is for.")
    if came.user.role != "instructor":
        raise LaunchRefused("This course is not connected to the server yet. Tell its staff.")
    with site().service.writing() as book:
        note_course(book, came.course)
    return _framed("One step is left", step="connect", title=came.course.title, page=_own_page())


def _holder(came: LtiLaunch) -> Viewer:
    """Who they are here. Somebody new, or in a new role, makes the roster catch up first."""
    user, keeper = came.user, upkeep(site())
    if not user.role:
        raise LaunchRefused("The LMS has you as neither a student nor a teacher of this course.")
    with site().service.writing(durable=False) as book:
        note_course(book, came.course)
        old = members.member_of(book, user.id)
        member = replace(old, launched=user.role)
        members.save_member(book, member)
        changed = member.is_staff and user.role != old.launched
        news = changed or not (member.is_staff or members.student_of(book, member))
    if news and keeper.asks_for_list.allows(user.id):
        keeper.read_lists()
    with site().service.writing(durable=False) as book:
        if user.role == "student" and members.member_of(book, user.id).is_staff:
            raise LaunchRefused("You are staff in this course. Return to your own role first.")
        if holder := accounts.viewer(book, members.account_for(book, user)):
            return holder
    raise LaunchRefused("You are not on this course's roster yet. Tell its staff.")


def _picker(hookup: Hookup, came: LtiLaunch, settings: dict[str, Any], holder: Viewer) -> Response:
    if holder.role != "instructor":
        raise LaunchRefused(
            "Only an instructor links weeks. Roles are on the server's People page."
        )
    kept = {name: settings[name] for name in ("deep_link_return_url", "data") if name in settings}
    several = settings.get("accept_multiple") in (True, "true")
    return _framed(
        "Choose the weeks to link" if several else "Choose a week to link",
        step="choose",
        choice=seal(site(), "choice", [came.course.key, kept]),
        several=several,
        linked=set(hookup.columns.values()),
    )


def _enter(nonce: str, number: int, stamp: str, week_id: str) -> ResponseReturnValue:
    with site().service.reading() as book:
        holder = accounts.viewer(book, accounts.numbered(book, number))
    if not holder or holder.account.stamp != stamp:
        raise LaunchRefused(f"This has expired. {AGAIN}")
    if not g.viewer or g.viewer.account.id != number:  # a second click is harmless
        spend(site(), f"{nonce} entered")
    sign_in(holder.account)
    week = next((week for week in site().course.weeks if week.id == week_id), None)
    address = "/"
    if week and holder.role != "student":
        address = url_for("staff.week", week_id=week.id)
    elif week and site().is_open(week):
        address = url_for("student.week", week_id=week.id)
    elif week_id:
        flash("That week has not opened yet.", "info")
    response = redirect(address, 303)
    response.delete_cookie(_cookie(nonce), **_COOKIE)
    return response


def _framed(heading: str, status: int = 200, back: str = "", **facts: object) -> Response:
    """A page that the LMS may frame. It never touches the session, whose cookie it may lack."""
    with site().service.reading() as book:
        hookup = hookup_of(book)
    homes = {origin(hookup.platform.address), origin(hookup.platform.issuer)} if hookup else set()
    lms = " ".join(sorted(homes))
    page = make_response(render("lti_frame.html", heading=heading, back=back, **facts), status)
    targets = f"{origin(back)} {lms}" if back else "'self'"
    page.headers["Content-Security-Policy"] = _POLICY.format(targets, lms or "'none'")
    return page


def _cookie(nonce: str) -> str:
    return f"__Host-lti-{nonce}"


def _began_here(nonce: str) -> bool:
    return _cookie(nonce) in request.cookies


def _own_page() -> str:
    return site().url + url_for(".overview")
