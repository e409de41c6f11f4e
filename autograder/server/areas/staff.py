"""The staff's first page, and a week at a glance: its students, its report and similar work."""

from functools import partial

from flask import Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from autograder.course import Week
from autograder.gradebook.lessons import Lessons
from autograder.gradebook.stamps import now
from autograder.reports.pages import template
from autograder.server import releases
from autograder.server.access import STAFF, Area, named_week, site, viewer
from autograder.server.office import journal
from autograder.server.office.forms import Paged, page, without_folders
from autograder.server.office.glance import glance_at
from autograder.server.office.journal import Deed
from autograder.server.office.kept import kept
from autograder.server.office.needs import needs
from autograder.server.office.wording import CAPTIONS
from autograder.server.site import Site
from autograder.staff.decide import describe
from autograder.staff.similar import find_similar

area = Area("staff")

_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "frame-ancestors 'none'"
)


@area.get("/staff", STAFF, menu="Weeks")
def overview() -> ResponseReturnValue:
    rows, updating = [], False
    with site().service.reading() as book:
        query = "SELECT 1 FROM attempts WHERE week = ?"
        for week in site().course.weeks:
            glance = None
            if book.db.execute(query, (week.id,)).fetchone() or releases.plan_of(book, week.id):
                latest = glance_at(site(), week, brief=True)
                glance, updating = latest.value, updating or latest.updating
            todo = list(needs(book, week, glance, viewer().role == "instructor")) if glance else []
            steps = releases.release_of(book, week.id), releases.plan_of(book, week.id)
            rows.append((week, glance, todo, *steps))
        enrolled = len(book.enrolled())
    facts = {"rows": rows, "enrolled": enrolled, "updating": updating}
    return page("staff.html", site=site(), now=now(), **facts)


@area.get("/staff/weeks/<week_id>", STAFF)
def week(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    latest = glance_at(site(), week)
    glance, may_release = latest.value, viewer().role == "instructor"
    with site().service.reading() as book:
        todo = list(needs(book, week, glance, may_release)) if glance else []
        query = "SELECT count(*) FROM uploads WHERE week = ? AND version IS NULL"
        (queued,) = book.db.execute(query, (week.id,)).fetchone()
    notices = [text for text in site().notices() if text.startswith(f"Week {week.number} ")]
    facts = {"todo": todo, "queued": queued, "notices": notices, "updating": latest.updating}
    return page("staff_glance.html", week=week, glance=glance, **facts)


@area.get("/staff/weeks/<week_id>/students", STAFF)
def students(week_id: str) -> ResponseReturnValue:
    """`show` names a list. `like` and `exercise` ask for all who share a student's mistake."""
    week, show = named_week(week_id), request.args.get("show", "all")
    if show not in CAPTIONS:
        abort(404, "There is no such list.")
    latest = glance_at(site(), week)
    glance = latest.value
    pupils = glance.lists.get(show, []) if glance else []
    like, exercise = request.args.get("like"), request.args.get("exercise")
    if glance and like:
        groups = (g for g in glance.tally.groups.values() if g.exercise == exercise)
        alike = set(next((g.students for g in groups if like in g.students), ()))
        pupils = [pupil for pupil in pupils if pupil.person.id in alike]
    if request.args.get("order") == "score":
        pupils = sorted(pupils, key=lambda pupil: (pupil.score is None, pupil.score))
    emails = [email for pupil in pupils if (email := pupil.person.ids.get("email"))]
    facts = {"show": show, "emails": emails, "exercise": like and exercise, "paged": Paged(pupils)}
    with site().service.reading() as book:
        state = {"updating": latest.updating, "released": releases.release_of(book, week.id)}
    return page("staff_class.html", week=week, glance=glance, **state, **facts)


@area.get("/staff/weeks/<week_id>/report/", STAFF)
def report(week_id: str) -> ResponseReturnValue:
    """The page that `grade` writes. The next route and `lms_files` answer its links."""
    if not (glance := glance_at(site(), named_week(week_id)).value) or not glance.report:
        abort(404, "Nothing has been graded yet.")
    return Response(glance.report, headers={"Content-Security-Policy": _REPORT_POLICY})


@area.get("/staff/weeks/<week_id>/report/scorecards/<student:student>.html", STAFF)
def from_report(week_id: str, student: str) -> ResponseReturnValue:
    return redirect(url_for("students.week", week_id=week_id, student=student))


@area.get("/staff/weeks/<week_id>/similar", STAFF)
def similar(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    glance, found, updating = glance_at(site(), week).value, None, True
    if glance and glance.suite.version:
        works = [(key, p.work, p.state == "waiting") for key, p in glance.pupils.items()]
        latest = kept(site(), "similar", week.id, works, partial(_findings, site(), week), 86400)
        found, updating = latest.value, latest.updating
    elif glance:
        updating = False
    return page("staff_similar.html", week=week, found=found, updating=updating)


def _findings(served: Site, week: Week) -> tuple[int, Markup]:
    with served.service.reading() as book:
        findings, left_out = find_similar(book, week)
    html = template("similar_findings.html").render(findings=findings, left_out=left_out)
    return findings.compared, Markup(html)


@area.get("/staff/weeks/<week_id>/history", STAFF)
def history(week_id: str) -> ResponseReturnValue:
    """Marks and comments are left out: each is on its student's page."""
    week, course = named_week(week_id), site().course
    with site().service.reading() as book:
        deeds = [(deed, "") for deed in journal.deeds(book, week.id)]
        for run in book.runs(week.id).values():
            deeds.append((Deed(run.at, run.author, without_folders(run.source)), ""))
        for step in releases.history(book, week.id):
            what = "released the grades" if step.version else "took back a release, or its plan"
            deeds.append(
                (Deed(step.at, step.author, "planned a release" if step.planned else what), "")
            )
        for lesson in Lessons(book, week.id).history():
            what = f"hint for {lesson.exercise}: {lesson.text or 'taken back'}"
            deeds.append((Deed(lesson.at, lesson.author, what), ""))
        for key, decisions in book.decisions(week.id).items():
            made = (one for one in reversed(decisions) if one.kind not in ("mark", "comment"))
            deeds += [(Deed(one.at, one.author, describe(one, course)), key) for one in made]
    deeds.sort(key=lambda pair: pair[0].at, reverse=True)
    return page("staff_history.html", week=week, paged=Paged(deeds))
