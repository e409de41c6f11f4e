"""Record what a source holds in the gradebook, all at once or not at all."""

from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Course, Week
from autograder.formats.people import Person, Roster
from autograder.formats.worksheets import Worksheet
from autograder.gradebook.attempts import (
    is_news,
    latest,
    standing,
    standing_attempts,
    was_seen,
    week_teams,
)
from autograder.gradebook.entries import Attempt, Run, Stray
from autograder.gradebook.ledger import lateness_costs
from autograder.gradebook.loose_ends import LooseEnds
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.stamps import login, now
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import known_people
from autograder.intake import Intake, Refused, Submission, collect
from autograder.intake.identity import identify
from autograder.intake.layouts.base import Download
from autograder.staff.decide import Desk
from autograder.staff.people import (
    class_list,
    joiners,
    leavers,
    link,
    recalled,
    sheet_with_teams,
    unmasked,
    with_teams,
)
from autograder.staff.resubmissions import following
from autograder.staff.uploads import may_hold_work
from autograder.staff.worksheets import extensions, take_worksheet
from autograder.text import printable


@dataclass
class Received:
    students: int = 0
    works: set[str] = field(default_factory=set)
    replaced: list[str] = field(default_factory=list)  # this source's attempt took over
    kept: list[str] = field(default_factory=list)  # another attempt stands
    merged: bool = False  # its roster showed two records to be one person's
    # For those with several attempts: the work that counted before, and the one in this source.
    rivals: dict[str, tuple[str | None, str]] = field(default_factory=dict)

    def settle(self, book: Gradebook, week: Week) -> None:
        """Fill in `replaced` and `kept`, once running has shown which attempts hold answers."""
        for student, (before, offered) in self.rivals.items():
            after = standing(book.history(week.id, book.key(student)))
            if after and after.work != offered:
                self.kept.append(after.person.id)
            elif after and before not in (None, offered):
                self.replaced.append(after.person.id)


def receive(
    book: Gradebook,
    course: Course,
    week: Week,
    source: Path,
    roster: Roster | None,
    drop_folder: bool,
    author: str = "",
) -> Received:
    author = author or login()
    sheet = roster if isinstance(roster, Worksheet) else None
    if sheet and any(row.group for row in sheet.listings) and not book.team_members(week.id):
        # Any group that was taken for a student hands its work over to its members.
        take_worksheet(Desk(book, course, week, author), sheet, named_for_it=False)
    everyone = list(known_people(book, week).values())
    known = [person for person in everyone if not person.anonymous]
    if sheet:
        roster = None if sheet.anonymous else class_list(sheet, known)
    listed = book.roster()
    keys = [person.id for person in listed.people] if listed else []
    if roster:
        listed, keys = recalled(roster, known)
    teams = week_teams(book, week.id)
    name = printable(str(source.resolve()))
    received, all_timed = Received(), True
    news: list[Attempt] = []
    times: list[Decision] = []
    # The drop folder is read unasked, so it must not stand in the way of a regrade.
    regrade = drop_folder and any(standing_attempts(book, week.id))
    with collect(
        source,
        week,
        course.zone,
        with_teams(listed, keys, teams, known) if listed and teams else listed,
        drop_folder=drop_folder,
        may_be_empty=regrade,
        known=known,
        worksheets=(
            sheet_with_teams(each, everyone, teams)
            for each in chain([sheet] if sheet else (), book.worksheets(week.id))
        ),
    ) as intake:
        for submission in intake.submissions:
            all_timed &= submission.submitted_at is not None
            *earlier, newest = (
                _attempts(book, course, week, each, name, intake.layout)
                for each in (*submission.earlier, submission)
            )
            for attempt in newest:
                student = attempt.person.id
                history = book.history(week.id, student)
                before = latest(history)
                # With these, a grade does not depend on how often the TA downloaded.
                for old in chain.from_iterable(earlier):
                    if old.person.id == student and not was_seen(old, history):
                        news.append(following(book, week, old, before, times) if before else old)
                        history.append(news[-1])
                if is_news(attempt, history):
                    if before and before.work != attempt.work:
                        attempt = following(book, week, attempt, before, times)
                    news.append(attempt)
                    history.append(attempt)
                received.students += 1
                received.works.add(attempt.work)
                if any(old.work != attempt.work for old in history):
                    received.rivals[student] = (before.work if before else None, attempt.work)
    notices = intake.notices + ([] if all_timed else _untimed(course, week, intake))
    fits = sheet and intake.worksheet and intake.worksheet.people == sheet.people
    if sheet and not fits and intake.layout == "Moodle":
        notices.append(f"{sheet.name} is another assignment's, so it gave only the class list.")
    enrolled = [  # with the roster's own teams again
        person.updated(person.name, person.ids, given.group)
        for person, given in zip(intake.enrolled, listed.people if listed else (), strict=False)
    ]
    notices += joiners(week, enrolled, intake.missing, teams)
    merges = link(book, enrolled, known, book.run_weeks()) if roster else {}
    merges |= unmasked(book, week, (attempt.person for attempt in news), news)
    times += extensions(book, week, intake.deadlines)
    new_sheet = sheet if sheet and fits and sheet not in book.worksheets(week.id) else None
    run = Run(name, author, now(), _strays(intake), notices, [] if listed else intake.missing)
    last = {old.source: old for old in book.runs(week.id).values()}.get(name)
    settled = Roster(enrolled) if roster and _changes_the_roster(book, enrolled) else None
    run = replace(run, merges=merges, awaited=_awaited(book, week, intake))
    changes = news or settled or merges or times or new_sheet or run.awaited is not None
    if changes or not last or _says(last) != _says(run):
        book.add_run(week.id, run, news, settled, (), times, new_sheet)
    received.merged = bool(merges)
    return received


def enrol(book: Gradebook, course: Course, roster: Roster, author: str = "") -> list[str]:
    """Remember a roster, and return notices. Students whom the gradebook knows keep their keys."""
    author = author or login()
    sheet = roster if isinstance(roster, Worksheet) else None
    notices, waiting = [], sheet  # for a download that has yet to come
    for week in course.weeks if sheet else ():
        desk = Desk(book, course, week, author)
        if sheet and (taken := take_worksheet(desk, sheet, named_for_it=False)):
            notices += [f"It is the worksheet for {week.id}.", *taken.notices]
            waiting = None
    if sheet and sheet.anonymous:
        if waiting:
            book.add_run("", Run("a worksheet", author, now()), worksheet=sheet)
        return [*notices, "It has no names, so the roster is as it was."]
    known = [person for person in known_people(book).values() if not person.anonymous]
    found = identify(Download("roster", []), class_list(sheet, known) if sheet else roster, known)
    merges = link(book, found.people, known, book.run_weeks())
    run = Run("a roster", author, now(), merges=merges)
    notices += leavers(book, found.people, merges)
    book.add_run("", run, [], Roster(found.people), worksheet=waiting)
    return notices + found.notices


def _changes_the_roster(book: Gradebook, enrolled: list[Person]) -> bool:
    facts = attrgetter("id", "name", "ids", "group", "section")
    old = book.roster()
    return not old or list(map(facts, old.people)) != sorted(map(facts, enrolled))


def _awaited(book: Gradebook, week: Week, intake: Intake) -> list[str] | None:
    if not intake.worksheet:
        return None
    numbers = {row.number for row in intake.worksheet.listings if row.status == "submitted"}
    keys = (person.id for person in intake.missing if person.ids.get("moodle") in numbers)
    return LooseEnds(book, week.id).newly_awaited(keys)


def _says(run: Run) -> tuple[object, ...]:
    return run.strays, run.notices, run.absent


def _attempts(
    book: Gradebook,
    course: Course,
    week: Week,
    submission: Submission,
    source: str,
    layout: str,
) -> list[Attempt]:
    try:
        files = submission.read()
        work, problem, no_code = book.keep(files), "", not may_hold_work(files, week)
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
            downloaded_at=submission.downloaded_at,
            group=group,
            notes=submission.notes,
            warnings=submission.warnings,
            receipt=submission.receipt,
            feedback_name=submission.feedback_name,
            saved_at=submission.saved_at,
            hold=submission.hold,
            no_code=no_code,
        )
        for person in submission.people
    ]


def _strays(intake: Intake) -> list[Stray]:
    return [
        Stray(
            f"{item.entry}: {item.why}" + (f" (graded as {item.graded_as})" * bool(item.graded_as)),
            item.graded_as,
            [person.id for person in item.candidates],
            item.anyones,
        )
        for item in intake.unmatched
    ]


def _untimed(course: Course, week: Week, intake: Intake) -> list[str]:
    if intake.layout == "Moodle":
        advice = "Only the worksheet shows groups and drafts. Give it to `gradebook export`."
        return [] if intake.worksheet else [advice]
    could_cost = week.due and week.due < now() and lateness_costs(course, week)
    if not could_cost or intake.layout == "Canvas":  # Canvas marks all late work
        return []
    return ["Work that came with no time is not counted as late. See `gradebook submitted`."]
