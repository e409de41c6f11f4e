"""A student's two main pages, from their view."""

from autograder.reports.scorecard import scorecard_section
from autograder.server import handing_in, remarks, uploads
from autograder.server.kit_builder import HANDOUT
from autograder.server.pages import render
from autograder.server.student_view import HandIn, StudentView, WeekView


def home_page(view: StudentView) -> str:
    def to_do(one: WeekView) -> bool:
        return not one.closed and not (one.overdue and one.counted)

    current = sorted(filter(to_do, view.weeks), key=lambda one: (one.overdue, one.due or view.now))
    earlier = [one for one in reversed(view.weeks) if not to_do(one)]
    return render("home.html", view=view, current=current, earlier=earlier)


def week_page(
    own: WeekView, chosen: HandIn | None = None, page: str = "week.html", **more: object
) -> str:
    """With the scorecard of `chosen`, or else the grade, or else that of the last attempt."""
    site, week = own.student.site, own.week
    graded = own.released and not chosen
    one = None if graded else chosen or next(reversed(own.attempts), None)
    shown = own.practice(one) if one else own.grade and own.grade.shown
    heading = f"Practice score for attempt {one.number}" if one else "Your grade"
    section = None
    if shown and not (one and one.withheld):
        section = scorecard_section(shown.card, site.course, week, shown.attention, heading)
    names = {"handout": HANDOUT, "kit": f"{week.name}.zip", "notebook": f"{week.id}.ipynb"}
    return render(
        page,
        own=own,
        week=week,
        one=one,
        graded=graded,
        shown=shown,
        section=section,
        since=one and remarks.changes(own, one),
        place=site.grading.line.place(one.upload.id) if one and one.upload else None,
        stalled=week.id in site.grading.faults,
        has={what for what, name in names.items() if site.kits.file(week, name)},
        contest=uploads.has_metrics(own.student.book, week.id),
        remarks=remarks,
        limits=handing_in,
        **more,
    )
