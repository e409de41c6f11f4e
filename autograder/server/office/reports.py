"""Keep the files in `grades/` up to date, as the commands do, so that nobody uploads old grades."""

import hashlib
import time
from typing import cast

from msgspec import json

from autograder.course import Course, Week
from autograder.errors import GraderError, InputError
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.store import Gradebook
from autograder.server.facts import recall, remember
from autograder.server.office.glance import week_stamp
from autograder.server.site import Site
from autograder.staff.publish import publish

_REST = 10  # times as long as the writing took, so that a large class does not slow the pages


def grades_stamp(book: Gradebook, course: Course, week: Week) -> str:
    """Another value once any of the week's grades may have moved."""
    pooled = course.settings.late.free_days  # so an earlier week can use up this one's late days
    stamps = [
        week_stamp(book, one)
        for one in course.weeks
        if one.id == week.id or (pooled and one.due and week.due and one.due <= week.due)
    ]
    return hashlib.sha256(json.encode([stamps, course.settings])).hexdigest()


def rewrite_reports(site: Site, at_once: bool = False) -> None:
    """Only of the weeks that a command has written. It waits for quiet, unless `at_once`."""
    rested = time.monotonic() > cast(float, site.cache.get("reports", 0.0))
    if not at_once and not (rested and site.grading.line.is_quiet(0)):
        return
    course, started = site.course, time.thread_time()
    with site.service.reading() as book:
        written = recall(book, "reports", dict[str, str]) or {}
        weeks = [week for week in course.weeks if book.publication(week.id)]
        stamps = {week.id: grades_stamp(book, course, week) for week in weeks}
    trouble = ""
    if old := [week for week in weeks if written.get(week.id) != stamps[week.id]]:
        try:
            with open_gradebook(course, site.service.path) as book:
                done = {one.week.id for one in publish(book, course, old)}
                remember(book, "reports", written | {w: stamps[w] for w in done & set(stamps)})
        except (GraderError, InputError, OSError) as error:
            trouble = f"The files in grades/ are out of date. {error}"
    site.troubles["reports"] = trouble
    site.cache["reports"] = time.monotonic() + _REST * (time.thread_time() - started)
