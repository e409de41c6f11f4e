"""From what a student sent to a stored attempt, or to a message that says what to do instead."""

import os
import re
import threading
from collections.abc import Sequence
from contextlib import nullcontext

from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import Conflict, Forbidden, NotFound

from autograder.child.loader.sources import decoded, is_notebook, may_hold_code
from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.assignment_names import week_numbers
from autograder.formats.people import Person
from autograder.gradebook.entries import Attempt
from autograder.intake.model import Refused
from autograder.intake.tree import Node, shown
from autograder.intake.unpack import unpack
from autograder.records import Files
from autograder.server import remarks, uploads
from autograder.server.site import Site
from autograder.server.student_view import StudentView, WeekView
from autograder.server.uploads import StoredUpload
from autograder.text import listed

MB = 1 << 20
UPLOAD_BYTES = 25 * MB  # as sent, and once unpacked
WEEK_BYTES = 100 * MB  # these two are for one student's week
WEEK_ATTEMPTS = 500

TOO_LARGE = (
    f"That is more than {UPLOAD_BYTES // MB} MB, so it was not received. Leave out data sets, "
    "clear a notebook's outputs, and hand it in again."
)
NOT_RECEIVED = (
    "Your work was not received: the server could not store it. Keep your file, try again in a "
    "minute, and tell the staff."
)

_unpacking = threading.Semaphore(2)  # archives inside archives can take much memory


def open_week(view: StudentView, week_id: str) -> WeekView:
    """A week that is not yet open cannot be told from one that does not exist."""
    if week := view.week(week_id):
        return week
    raise NotFound("There is no such week, or it has not opened yet.")


def hand_in(
    site: Site, person: Person, week_id: str, sent: Sequence[FileStorage], late_days: int | None
) -> Attempt:
    """It is on the disk when this returns. `late_days` is the lateness that they were told of."""
    with site.service.reading() as book:
        view = StudentView(site, book, person)
        week = open_week(view, week_id).week
    files = _files(sent)
    _check_contents(files, week, site.outline(week))
    size = sum(map(len, files.values()))
    with site.service.writing() as book:
        before = open_week(StudentView(site, book, person, view.now), week_id)
        if before.closed:
            raise Forbidden(remarks.why_closed(before))
        earlier = before.attempts
        attempt = site.service.submit(week, person.id, files, group=week.group_work, at=view.now)
        same = [one.upload for one in earlier if one.upload and one.upload.work == attempt.work]
        upload = next((one for one in same if one.id == attempt.upload), None)
        if upload is None:
            _check_whole(before, files)
            _check_new(before, attempt, size, late_days)
            owner = uploads.owner_of(person.id, attempt.group)
            upload = StoredUpload(attempt.upload, week.id, attempt.work, owner, size * (not same))
        elif upload.version != site.service.version(week, practice=True) or (
            upload.practice and upload.practice.score is None
        ):
            upload = upload._replace(version=None, practice=None)
        if not upload.shown_at and any(one.shown_at for one in same):
            upload = upload._replace(shown_at=view.now, free=True)
        elif not upload.shown_at and before.scorecards_left:
            upload = upload._replace(shown_at=view.now)
        uploads.save(book, upload)
    if not upload.version:
        site.grading.line.join(upload)
    return attempt


def _check_whole(before: WeekView, files: Files) -> None:
    """In a week of several files, sending only the one that changed must not lose the others."""
    week, counted = before.week, before.counted
    parts = [*week.answer_files, *week.hand_in, *(q.figure for q in week.written if q.figure)]
    if len(parts) == 1 or not counted or not counted.attempt.has_answers:
        return

    def holds(names: Files, part: str) -> bool:
        if [part] == week.answer_files:  # it may have any name, or be a notebook
            return any(map(may_hold_code, names))
        stem, suffix = os.path.splitext(os.path.basename(part).lower())
        return any(
            stem in os.path.basename(n) and n.endswith(suffix) for n in map(str.lower, names)
        )

    old = before.student.book.files(counted.attempt.work)
    if lost := [part for part in parts if holds(old, part) and not holds(files, part)]:
        raise InputError(
            f"Not handed in. An upload replaces the last one whole, and this lacks {listed(lost)}, "
            f"which attempt {counted.number} has. Hand all your files in together."
        )


def _check_new(before: WeekView, attempt: Attempt, size: int, late_days: int | None) -> None:
    """An error here takes the attempt back."""
    view, earlier = before.student, before.attempts
    stored = sum(one.upload.size for one in earlier if one.upload)
    if len(earlier) >= WEEK_ATTEMPTS or stored + size > WEEK_BYTES:
        raise InputError(
            f"One week holds at most {WEEK_ATTEMPTS} attempts and {WEEK_BYTES // MB} MB, so this "
            "was not received. Hand in something smaller, or send it to the staff."
        )
    if before.counted and late_days is not None and before.late_days > late_days:
        raise Conflict(f"Not handed in yet. {remarks.late_warning(before)} Send it again to agree.")
    for _, shared in view.book.upload(attempt.upload) if attempt.group else ():
        if before.of(view.book.person(shared.person.id) or shared.person).closed:
            raise Forbidden(
                "This week is closed for someone in your group, so that was not received. "
                "Ask the staff to give the whole group an extension."
            )


def _files(sent: Sequence[FileStorage]) -> Files:
    nodes = [_node(one) for one in sent if one.filename]
    if not nodes:
        raise InputError("No file came with that. Choose your script, notebook or zip first.")
    try:
        with _unpacking if any(node.is_archive for node in nodes) else nullcontext():
            return unpack(nodes, UPLOAD_BYTES).files
    except Refused as refusal:
        raise InputError(f"Not handed in. {refusal}") from None


def _node(sent: FileStorage) -> Node:
    """The sender's name for a file is a label, and never a path."""
    name = shown(re.split(r"[/\\]", sent.filename or "")[-1])
    size = sent.stream.seek(0, os.SEEK_END)
    sent.stream.seek(0)
    return Node(name, "file", size, open=lambda: sent.stream)


def _other_weeks(code: Files, week: Week, exercises: set[str]) -> str:
    """Which file is named for another week, unless it only comes along with this week's work."""
    defines = re.compile(rf"(def|class) +({'|'.join(map(re.escape, exercises))})\b")
    found = ""
    for path, data in code.items():
        name = path.rpartition("/")[2]
        numbers = week_numbers(name) if "week" in name.lower() else set()
        if week.number in numbers or (not numbers and defines.search(decoded(data))):
            return ""
        if numbers and not week.earlier and not week.notebooks:
            found = f"{shown(name)} is for week {min(numbers)}"
    return found


def _check_contents(files: Files, week: Week, outline: dict[str, float]) -> None:
    """Only text is searched here. What it misses, running the work finds."""
    if any(name.rpartition("/")[2] in week.hand_in for name in files):
        return
    code = {name: data for name, data in files.items() if may_hold_code(name)}
    names = {name.rpartition(".")[2] for name in outline} | {n.partition(".")[0] for n in outline}
    sent = listed([shown(name) for name in sorted(code or files)[:5]] or ["That"])
    if not any(data.strip() for data in (code or files).values()):
        problem = f"There is nothing in {sent}: it is empty. Did you save it?"
    elif not code or (week.notebooks and not any(map(is_notebook, code))):
        problem = f"There is no {'notebook' if week.notebooks else 'Python code'} in {sent}."
    elif other := _other_weeks(code, week, names):
        problem = f"{other}, by its name, but this is week {week.number}."
    elif not week.notebooks and not any(
        name in text for text in map(decoded, code.values()) for name in names
    ):
        problem = f"None of this week's exercises is in {sent}. Is it the wrong week?"
    else:
        return
    wanted = listed(week.answer_files) + ("" if week.notebooks else " or its notebook")
    raise InputError(f"Not handed in. {problem} Choose your {wanted}, and try again.")
