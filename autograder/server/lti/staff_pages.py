"""The LTI page: setting up, and how the roster and the grades stand."""

from collections import Counter, defaultdict
from functools import partial

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.server.access import INSTRUCTOR, STAFF, site
from autograder.server.lti import area, members, scores
from autograder.server.lti.client import own_keys
from autograder.server.lti.hookup import (
    ENDPOINTS,
    Hookup,
    amend_hookup,
    hookup_of,
    platform_from,
    save_hookup,
)
from autograder.server.lti.upkeep import upkeep
from autograder.server.office.kept import kept
from autograder.server.pages import render
from autograder.server.releases import release_of
from autograder.server.site import Site

_STAMP = "SELECT max(rowid), count(*), (SELECT max(rowid) FROM lti_members) FROM lti_scores"


@area.get("/staff/lti", STAFF, menu="LTI")
def overview() -> ResponseReturnValue:
    return _page()


@area.post("/staff/lti/platform", INSTRUCTOR)
def set_platform() -> ResponseReturnValue:
    try:
        platform = platform_from(request.form)
    except InputError as error:
        return _page(str(error)), 422
    with site().service.writing() as book:
        old = hookup_of(book) or Hookup(platform)
        if (old.platform.issuer, old.platform.client_id) != (platform.issuer, platform.client_id):
            if old.course:
                return _page("Disconnect the course before you name another LMS or client."), 422
            old = Hookup(platform)
        save_hookup(book, replace(old, platform=platform))
    return _done("Saved.")


@area.post("/staff/lti/connect", INSTRUCTOR)
def connect() -> ResponseReturnValue:
    with site().service.writing() as book:
        hookup = hookup_of(book)
        offers = {offer.key: offer for offer in hookup.offers} if hookup else {}
        course = offers.get(request.form.get("course", "")) or abort(409, "Reload the LTI page.")
        amend_hookup(book, course=course, offers=[])
    return _done("Connected. You can now link weeks in the LMS.")


@area.post("/staff/lti/disconnect", INSTRUCTOR)
def disconnect() -> ResponseReturnValue:
    with site().service.writing() as book:
        if hookup := hookup_of(book):
            members.forget_members(book)
            save_hookup(book, Hookup(hookup.platform))
    return _done("Disconnected. The roster, and the grades in the LMS, stay as they are.")


@area.post("/staff/lti/leavers", INSTRUCTOR)
def let_leave() -> ResponseReturnValue:
    return _done("The roster follows the LMS again.", request.form.get("count", 0, type=int))


@area.post("/staff/lti/retry", STAFF)
def retry() -> ResponseReturnValue:
    with site().service.writing() as book:
        scores.retry_now(book)
    return _done("The LMS has been asked. Grades that are waiting go in the next few seconds.")


def _done(message: str, may_leave: int = 0) -> ResponseReturnValue:
    keeper = upkeep(site())
    keeper.read_lists(may_leave)
    keeper.hurry()
    keeper.report()
    if not keeper.problems:  # which the page shows
        flash(message)
    return redirect(url_for(".overview"), 303)


def _page(mistake: str = "") -> str:
    with site().service.reading() as book:
        hookup = hookup_of(book)
        released = {week.id for week in site().course.weeks if release_of(book, week.id)}
        stamp: object = book.last_run(), book.db.execute(_STAMP).fetchone()
    standing = None
    if hookup and hookup.course:
        stamp = stamp, hookup.columns, hookup.maxima
        standing = kept(site(), "lti", "", stamp, partial(_standing, site(), hookup), 60)
    saved = _as_typed(hookup) if hookup else {}
    return render(
        "lti.html",
        url=site().url,
        public_key=own_keys(site().service)[1],
        hookup=hookup,
        keeper=upkeep(site()),
        endpoints=ENDPOINTS,
        typed=request.form if mistake else saved,
        mistake=mistake,
        released=released,
        links=Counter(hookup.columns.values() if hookup else ()),
        updating=standing and standing.updating,
        figures=standing and standing.value,
    )


def _as_typed(hookup: Hookup) -> dict[str, str]:
    """What followed from the address is left empty, so that it follows a correction too."""
    platform = hookup.platform
    own = {
        name: value
        for name, (_, path) in ENDPOINTS.items()
        if (value := getattr(platform, name)) != platform.address + path
    }
    return own | {name: getattr(platform, name) for name in ("address", "client_id", "audience")}


def _standing(served: Site, hookup: Hookup) -> dict[str, object]:
    with served.service.reading() as book:
        rows, everyone = scores.deliveries(book, hookup), members.all_members(book).values()
        reached = {person.id for one in everyone if (person := members.student_of(book, one))}
        enrolled = book.enrolled()
        unreached = [book.person(key) for key in enrolled if key not in reached]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    failed, left, over = [], [], set()
    for row in sorted(rows, key=lambda row: (row.week, row.person.id)):
        one = row.delivery
        state = "held" if not one.wanted else "waiting" if one.waiting else "sent"
        counts[row.week]["failed" if one.problem else state] += 1
        if one.problem:
            failed.append(row)
        elif state == "held" and one.sent:
            left.append(row)
        if one.wanted and (one.wanted.points or 0) > one.wanted.out_of:
            over.add(row.week)
    return {
        "enrolled": len(enrolled),
        "unreached": unreached,
        "counts": counts,
        "failed": failed,
        "left": left,
        "over": over,
    }
