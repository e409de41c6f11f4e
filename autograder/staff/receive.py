"""Record what a source holds in the gradebook, all at once or not at all."""

from dataclasses import dataclass, field
from datetime import datetime, timezone
from itertools import chain
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from autograder.child.loader.sources import may_hold_code
from autograder.course import Course, Week
from autograder.formats.people import Roster
from autograder.gradebook.attempts import is_news, standing, standing_attempts, was_seen
from autograder.gradebook.entries import Attempt, Run, Stray
from autograder.gradebook.stamps import login, now
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import known_people
from autograder.intake import Intake, Refused, Submission, collect
from autograder.intake.identity import identify
from autograder.intake.layouts.base import Download
from autograder.text import printable


@dataclass
class Received:
    students: int = 0
    works: set[str] = field(default_factory=set)
    replaced: list[str] = field(default_factory=list)  # this source's attempt took over
    kept: list[str] = field(default_factory=list)  # another attempt stands


def receive(
    book: Gradebook,
    course: Course,
    week: Week,
    source: Path,
    roster: Roster | None,
    drop_folder: bool,
) -> Received:
    remembered = book.roster()
    listed = roster or remembered
    known = list(known_people(book, course, week, remembered).values())
    name = printable(str(source.resolve()))
    news, all_timed = [], True
    # The drop folder is read unasked, so it must not stand in the way of a regrade.
    regrade = drop_folder and any(standing_attempts(book, week.id))
    with collect(
        source,
        week,
        course.zone,
        listed,
        drop_folder=drop_folder,
        may_be_empty=regrade,
        known=known,
    ) as intake:
        received = Received()
        downloaded_at = _downloaded_at(source, intake)
        for submission in intake.submissions:
            all_timed &= submission.submitted_at is not None
            *earlier, latest = (
                _attempts(book, course, each, name, intake.layout, downloaded_at)
                for each in (*submission.earlier, submission)
            )
            for attempt in latest:
                history = book.history(week.id, attempt.person.id)
                before = standing(history)
                # With these, a grade does not depend on how often the TA downloaded.
                for old in chain.from_iterable(earlier):
                    if old.person.id == attempt.person.id and not was_seen(old, history):
                        news.append(old)
                        history.append(old)
                if is_news(attempt, history):
                    news.append(attempt)
                    history.append(attempt)
                _count(received, attempt, before, standing(history))
    absent = [] if listed else intake.missing
    notices = intake.notices + ([] if all_timed else _untimed(course, week, intake.layout))
    run = Run(name, login(), now(), _strays(intake), notices, absent)
    last = {old.source: old for old in book.runs(week.id).values()}.get(name)
    settled = Roster(sorted(intake.enrolled, key=attrgetter("id"))) if listed else None
    if settled == remembered or (not roster and _ids(settled) == _ids(remembered)):
        settled = None
    if news or settled or not last or replace(last, author=run.author, at=run.at) != run:
        book.add_run(week.id, run, news, settled)
    return received


def enrol(book: Gradebook, course: Course, roster: Roster) -> None:
    """Remember a roster. Students whom the gradebook knows keep the ids that they have."""
    known = list(known_people(book, course).values())
    people = identify(Download("roster", []), roster, known).people
    book.add_run("", Run("a roster", login(), now()), [], Roster(people))


def _ids(roster: Roster | None) -> set[str]:
    return {person.id for person in roster.people} if roster else set()


def _attempts(
    book: Gradebook,
    course: Course,
    submission: Submission,
    source: str,
    layout: str,
    downloaded_at: datetime | None,
) -> list[Attempt]:
    try:
        files = submission.read()
        work, problem, no_code = book.keep(files), "", not any(map(may_hold_code, files))
    except Refused as refusal:
        work, problem, no_code = "", str(refusal), False
    members = [person.id for person in submission.people]
    group = submission.group or (" + ".join(members) if len(members) > 1 else "")
    return [
        Attempt(
            person=person,
            work=work,
            source=source,
            entry=submission.entry,
            layout=layout,
            problem=problem,
            submitted_at=submission.submitted_at,
            late_unknown=submission.late_unknown,
            zone=course.settings.time_zone if submission.submitted_at else "",
            sequence=submission.sequence,
            downloaded_at=downloaded_at,
            group=group,
            notes=submission.notes,
            warnings=submission.warnings,
            receipt=submission.receipt,
            feedback_name=submission.feedback_names.get(person.id, submission.feedback_name),
            no_code=no_code,
        )
        for person in submission.people
    ]


def _count(
    received: Received, attempt: Attempt, before: Attempt | None, after: Attempt | None
) -> None:
    received.students += 1
    received.works.add(attempt.work)
    if after and after.work != attempt.work:
        received.kept.append(attempt.person.id)
    elif after and before and before.work != after.work:
        received.replaced.append(attempt.person.id)


def _downloaded_at(source: Path, intake: Intake) -> datetime | None:
    """These give no times, so the zip's own may be all that orders two downloads."""
    if source.is_file() and intake.layout in ("Canvas", "Moodle"):
        return datetime.fromtimestamp(source.stat().st_mtime, timezone.utc)
    return None


def _strays(intake: Intake) -> list[Stray]:
    return [
        Stray(
            f"{item.entry}: {item.why}" + (f" (graded as {item.graded_as})" * bool(item.graded_as)),
            item.graded_as,
            [person.id for person in item.candidates],
        )
        for item in intake.unmatched
    ]


def _untimed(course: Course, week: Week, layout: str) -> list[str]:
    could_cost = week.due and week.due < now() and course.settings.late.percent_per_day
    if not could_cost or layout == "Canvas":  # Canvas marks all late work
        return []
    return ["Work that came with no time is not counted as late. See `gradebook submitted`."]
