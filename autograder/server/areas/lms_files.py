"""For a course that collects in its LMS: its download in, and the grades and feedback out."""

import io
import tempfile
import zipfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, cast

from flask import abort, request, send_file
from flask.typing import ResponseReturnValue

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.rosters import read_roster
from autograder.gradebook.stamps import now
from autograder.server.access import STAFF, Area, named_week, site, viewer
from autograder.server.office import forms, journal
from autograder.server.office.glance import glance_at
from autograder.server.office.reports import grades_stamp
from autograder.staff import amend
from autograder.staff.decide import Desk
from autograder.staff.hand_back import Sent, export_feedback, export_table, export_to_lms
from autograder.staff.summary import some
from autograder.staff.times import take_times
from autograder.text import counted

area = Area("lms_files")

_WEEK = "/staff/weeks/<week_id>/lms"
_ROSTER_IS_THEIRS = "Only an instructor can change the roster."


class MadeFile(NamedTuple):
    """Each member of staff's last of each kind is kept, to download after reading what it lacks."""

    week: str
    sent: Sent
    content: bytes
    at: datetime
    stamp: str  # of the grades in it


@area.get(_WEEK, STAFF)
def page(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    latest = glance_at(site(), week)
    with site().service.reading() as book:
        runs, sizes = book.runs(week.id), book.run_sizes(week.id)
        stamp = grades_stamp(book, site().course, week)
    return forms.page(
        "staff_lms.html",
        week=week,
        glance=latest.value,
        updating=latest.updating,
        runs=[(n, run, sizes.get(n, 0)) for n, run in reversed(runs.items())],
        made={kind: _made(week_id, kind) for kind in ("grades", "feedback")},
        stamp=stamp,
        without_folders=forms.without_folders,
    )


@area.post(_WEEK, STAFF, large=True)
def take_in(week_id: str) -> ResponseReturnValue:
    week, service, author = named_week(week_id), site().service, viewer().name
    with forms.sent_files("download", "roster", "times") as (download, roster, times):
        if roster and viewer().role != "instructor":
            abort(403, _ROSTER_IS_THEIRS)
        if not download and (roster or not times):
            raise InputError("Choose the LMS's download first.")
        if download and download.suffix.lower() == ".zip" and not zipfile.is_zipfile(download):
            raise InputError(f"{download.name} is damaged, or was cut short. Download it again.")
        said = []
        if download:
            listed = read_roster(roster) if roster else None
            received = service.take_in(week, download, listed, author=author)
            with service.reading() as book:
                received.settle(book, week)
            said.append(f"Took in the work of {counted(received.students, 'student')}.")
            if replaced := received.replaced:
                said.append(f"New work replaced old ({len(replaced)}): {some(replaced)}.")
            if kept := received.kept:
                said.append(
                    f"Not used, being older, too late or empty ({len(kept)}): {some(kept)}."
                )
        if times:
            try:
                with service.editing() as book:
                    said += take_times(Desk(book, site().course, week, author), times, "")[0]
            except InputError as error:
                raise InputError(" ".join([*said, str(error)])) from None
    return forms.done(forms.without_folders(" ".join(said)), ".page", week_id=week_id)


@area.post(f"{_WEEK}/runs/<int:run>/undo", STAFF)
def undo(week_id: str, run: int) -> ResponseReturnValue:
    week = named_week(week_id)
    with site().service.editing(), forms.deciding(week) as desk:
        if run not in desk.book.runs(week.id):
            abort(404, "That has been undone already.")
        query = "SELECT roster IS NOT NULL FROM runs WHERE id = ?"
        if desk.book.db.execute(query, (run,)).fetchone()[0] and viewer().role != "instructor":
            abort(403, f"A roster came with that. {_ROSTER_IS_THEIRS}")
        undone = amend.undo(desk.book, week, run)
        source = forms.without_folders(undone.source)
        again = amend.needs_its_source_again(desk.book, week, run, undone)
        journal.note(desk.book, week.id, desk.author, f"undid: {source}")
    advice = " A later one of that name added only what had changed: take it in again." * again
    return forms.done(f"Undone: {source}.{advice}", ".page", week_id=week_id)


@area.post(f"{_WEEK}/grades", STAFF)
def grades(week_id: str) -> ResponseReturnValue:
    week, column, out_of = named_week(week_id), forms.typed("column"), forms.number("out_of")
    with forms.sent_files("export") as (export,):
        if export:
            name = f"{week.id}-upload{export.suffix}"
            made = _make(
                week, name, lambda d, s: export_to_lms(d, s, export, column or None, out_of)
            )
        elif column or out_of is not None:
            raise InputError("“Column” and “Out of” are for an LMS's grades file. Choose one.")
        else:
            made = _make(week, f"{week.id}-grades.csv", export_table)
    return _offer(made, "grades", "grade")


@area.post(f"{_WEEK}/feedback", STAFF)
def feedback(week_id: str) -> ResponseReturnValue:
    week = named_week(week_id)
    return _offer(_make(week, f"{week.id}-feedback.zip", export_feedback), "feedback", "scorecard")


@area.get(f"{_WEEK}/made/<any(grades, feedback):made>", STAFF)
def download(week_id: str, made: str) -> ResponseReturnValue:
    file = _made(week_id, made) or abort(404, "That file has gone. Make it again.")
    with site().service.reading() as book:
        if file.stamp != grades_stamp(book, site().course, named_week(week_id)):
            abort(404, "Grades may have changed since that file was made. Make it again.")
    return _send(file)


@area.get("/staff/weeks/<week_id>/report/scores.csv", STAFF)
def scores(week_id: str) -> ResponseReturnValue:
    """The class report links to this."""
    return _send(_make(named_week(week_id), "scores.csv", export_table))


def _make(week: Week, name: str, export: Callable[[Desk, Sent], None]) -> MadeFile:
    choices = (bool(request.form.get(box)) for box in ("zero_missing", "late_as_is"))
    with (
        tempfile.TemporaryDirectory(dir=site().course.state) as folder,
        site().service.editing() as book,
        forms.browser_words(),
    ):
        if not book.suite(week.id):
            raise InputError("Nothing has been graded yet.")
        sent = Sent(Path(folder, name), *choices)  # type: ignore[arg-type]
        export(Desk(book, site().course, week, viewer().name), sent)
        stamp = grades_stamp(book, site().course, week)
        return MadeFile(week.id, sent, sent.path.read_bytes(), now(), stamp)


def _offer(made: MadeFile, kind: str, noun: str) -> ResponseReturnValue:
    site().cache["made", viewer().account.id, kind] = made
    what = f"{made.sent.path.name}, with {counted(made.sent.count, noun)}"
    with site().service.writing() as book:
        journal.note(book, made.week, viewer().name, f"made {what}")
    return forms.done(f"Made {what}. Download it below.", ".page", week_id=made.week)


def _made(week_id: str, kind: str) -> MadeFile | None:
    made = cast(MadeFile | None, site().cache.get(("made", viewer().account.id, kind)))
    return made if made and made.week == week_id else None


def _send(made: MadeFile) -> ResponseReturnValue:
    return send_file(
        io.BytesIO(made.content), "application/octet-stream", True, made.sent.path.name
    )
