"""Teach once: one hint, for everyone who gives the same unexplained wrong answer."""

from flask import abort
from flask.typing import ResponseReturnValue

from autograder.course import Week
from autograder.gradebook.lessons import Lesson, Lessons
from autograder.gradebook.stamps import now
from autograder.server.access import STAFF, Area, named_week, site, viewer
from autograder.server.office import forms
from autograder.server.office.glance import glance_at
from autograder.server.site import Site

area = Area("hints")

_SHOWN = 20


@area.get("/staff/weeks/<week_id>/hints", STAFF)
def page(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    latest = glance_at(site(), week)
    glance, untaught = latest.value, []
    with site().service.reading() as book:
        lessons = Lessons(book, week.id)
        reach = dict.fromkeys(lessons.in_force, 0)
        for error in glance.errors if glance else ():
            if lesson := lessons.fitting(error.exercise, error.work, error.version):
                reach[lesson] += len(error.group.students)
            else:
                untaught.append(error)
    facts = {"untaught": untaught[:_SHOWN], "more": len(untaught[_SHOWN:]), "reach": reach}
    return forms.page(
        "staff_hints.html", week=week, glance=glance, updating=latest.updating, **facts
    )


@area.post("/staff/weeks/<week_id>/hints", STAFF)
def teach(week_id: str) -> ResponseReturnValue:
    """`was` is the hint that its author saw, so that nobody writes over a colleague's unseen."""
    week = named_week(week_id)
    exercise, work, version, was = map(forms.typed, ("exercise", "work", "version", "was"))
    text = "" if forms.typed("take_back") else forms.typed("text", "Write the hint first.")
    lesson = Lesson(exercise, work, version, text, viewer().name, now())
    with site().service.writing() as book:
        lessons = Lessons(book, week.id)
        if not (answer := lessons.example(lesson, version)):
            abort(404, "There is no such wrong answer.")
        for other in lessons.in_force:
            same = other.exercise == exercise and lessons.example(other, version) == answer
            if same and other.text != was and (other.work == work or not was):
                abort(409, f"{other.author} has just written a hint for this: “{other.text}”")
        lessons.add(lesson)
    said = "Everyone with that answer now has the hint." if text else "The hint is taken back."
    return forms.done(said, ".page", week_id=week_id)


@area.chore
def run_examples(served: Site) -> None:
    """After an edit to the tests, a hint's example must meet them too, under both seeds."""

    def run(week: Week) -> None:
        with served.service.reading() as book:
            works = {lesson.work for lesson in Lessons(book, week.id).in_force}
        for work in works:
            for practice in (True, False):
                if not served.service.result(week, work, practice):
                    served.grading.run_when_quiet(week, work, practice)

    served.for_sound_weeks(run)
