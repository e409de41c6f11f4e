"""The staff's first page: each week's state, what needs putting right, and releasing grades."""

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.server import releases
from autograder.server.access import INSTRUCTOR, STAFF, Area, named_week, site, viewer
from autograder.server.pages import render

area = Area("staff")


@area.get("/staff", STAFF, menu="Weeks")
def overview() -> ResponseReturnValue:
    with site().service.reading() as book:
        query = "SELECT count(DISTINCT student) FROM attempts WHERE week = ?"
        weeks = [
            (
                week,
                book.db.execute(query, (week.id,)).fetchone()[0],
                releases.release_of(book, week.id),
            )
            for week in site().course.weeks
        ]
        return render("staff.html", site=site(), weeks=weeks, enrolled=len(book.enrolled()))


@area.get("/staff/weeks/<week_id>/grades", STAFF)
def grades(week_id: str) -> ResponseReturnValue:
    service, week = site().service, named_week(week_id)
    with service.reading() as book:
        release = releases.release_of(book, week.id)
    version = service.version(week)
    current = bool(release and release.version == version)
    ungraded = 0 if current else releases.ungraded(service, week)
    moves = [] if ungraded else releases.would_move(service, week)
    facts = {"release": release, "version": version, "current": current, "ungraded": ungraded}
    return render("staff_grades.html", week=week, moves=moves, **facts)


@area.post("/staff/weeks/<week_id>/release", INSTRUCTOR)
def release(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    releases.release_grades(site().service, week, viewer().name, request.form.get("version"))
    flash(f"Week {week.number}'s grades are released.")
    return redirect(url_for(".grades", week_id=week_id), 303)


@area.post("/staff/weeks/<week_id>/withdraw", INSTRUCTOR)
def withdraw(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    releases.withdraw_grades(site().service, week, viewer().name)
    flash(f"Students can no longer see week {week.number}'s grades.")
    return redirect(url_for(".grades", week_id=week_id), 303)
