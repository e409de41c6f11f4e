"""Releasing a week's grades, now or on a date, and applying a regrade."""

from datetime import time

from flask import request
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.formats.times import read_time
from autograder.gradebook.stamps import now
from autograder.server import releases
from autograder.server.access import INSTRUCTOR, STAFF, Area, named_week, site, viewer
from autograder.server.office import forms
from autograder.server.office.glance import glance_at
from autograder.server.pages import when
from autograder.server.site import Site

area = Area("releasing")


@area.get("/staff/weeks/<week_id>/grades", STAFF)
def page(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    latest = glance_at(site(), week)
    glance = latest.value
    moves = sorted(glance.moves if glance else (), key=lambda m: (m[2] or 0) - (m[1] or 0))
    with site().service.reading() as book:
        return forms.page(
            "staff_grades.html",
            week=week,
            glance=glance,
            updating=latest.updating,
            release=releases.release_of(book, week.id),
            plan=releases.plan_of(book, week.id),
            regraded=releases.before_regrade(book, week.id),
            paged=forms.Paged(moves),
            down=sum((after or 0) < (before or 0) for _, before, after in moves),
            problem=site().problem(week),
            now=now(),
        )


@area.post("/staff/weeks/<week_id>/release", INSTRUCTOR)
def release(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    if problem := site().problem(week):
        raise InputError(
            f"The week is broken, so its grades may be wrong. Mend it first. {problem}"
        )
    releases.release_grades(site().service, week, viewer().name, request.form.get("version"))
    return forms.done(f"Week {week.number}'s grades are released.", ".page", week_id=week_id)


@area.post("/staff/weeks/<week_id>/plan/release", INSTRUCTOR)
def plan(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    moment = read_time(forms.typed("time", "Give a date."), site().course.zone, time(9))
    releases.plan_release(site().service, week, viewer().name, moment)
    return forms.done(f"The grades will be released {when(moment)}.", ".page", week_id=week_id)


@area.post("/staff/weeks/<week_id>/withdraw", INSTRUCTOR)
def withdraw(week_id: str) -> ResponseReturnValue:
    """A release, or the plan of one."""
    week = named_week(week_id)
    releases.withdraw_grades(site().service, week, viewer().name)
    said = f"Students cannot see week {week.number}'s grades until you release them."
    return forms.done(said, ".page", week_id=week_id)


@area.post("/staff/weeks/<week_id>/regrade/withdraw", INSTRUCTOR)
def undo_regrade(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    releases.undo_regrade(site().service, week, viewer().name, request.form.get("version"))
    return forms.done("Students see the grades from before the regrade.", ".page", week_id=week_id)


@area.chore
def release_on_time(served: Site) -> None:
    served.for_sound_weeks(lambda week: releases.release_if_planned(served.service, week))
