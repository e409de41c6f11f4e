"""Open a source, and choose one submission for each student."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import Person, Roster
from autograder.formats.worksheets import Worksheet
from autograder.intake.claims import Claims
from autograder.intake.identity import Identities, identify
from autograder.intake.layouts.base import Context, Upload
from autograder.intake.model import Intake, Submission
from autograder.intake.source import read_source
from autograder.intake.tree import Node
from autograder.intake.unpack import unpack
from autograder.records import Files
from autograder.text import listed


@contextmanager
def collect(
    source: Path,
    week: Week,
    zone: ZoneInfo,
    roster: Roster | None = None,
    *,
    drop_folder: bool = False,
    may_be_empty: bool = False,
    known: Sequence[Person] = (),
    worksheets: Iterable[Worksheet] = (),
) -> Iterator[Intake]:
    """The submissions in `source`, which can be read until the block ends.

    `zone` is for downloads whose times have none. `known` is everyone in the gradebook: they keep
    their ids, though the layout changes or a roster comes or goes. `worksheets` are Moodle's,
    of which one may be this download's.
    """
    people = [*(roster.people if roster else ()), *known]
    context = Context(week, zone, people, worksheets, _time_of_download(source))
    with ExitStack() as stack:
        download = read_source(source, context, stack, drop_folder)
        if not download.attempts and not may_be_empty:
            passed_over = [item.entry for item in download.unmatched[:5]]
            only = f", only {listed(passed_over)}" if passed_over else ""
            raise InputError(f"{source} holds no submissions for {week.id}{only}.")
        found = identify(download, roster, known)
        notices = download.notices + found.notices
        in_doubt: set[int] = set()
        # A Moodle assignment is for groups or for students, and its zip does not say which.
        for_groups = (download.layout, download.worksheet) == ("Moodle", None) and not any(
            students[0] < len(roster.people if roster else ()) and not attempt.group
            for attempt, students in found.attempts
        )
        for doubt, position, candidates in found.doubts:
            if found.people[position].anonymous:
                continue
            doubt.graded_as, doubt.anyones = (
                found.people[position].id,
                for_groups and not candidates,
            )
            doubt.candidates = [found.people[index] for index in candidates]
            download.unmatched.append(doubt)
            in_doubt.update(candidates)
        chooser = _Chooser(found, notices)
        yield Intake(
            layout=download.layout,
            submissions=chooser.submissions(),
            enrolled=found.people[: len(roster.people)] if roster else [],
            missing=[
                person
                for index, person in enumerate(found.people)
                if index not in chooser.history and index not in in_doubt
            ],
            unmatched=download.unmatched,
            notices=notices,
            worksheet=download.worksheet,
            deadlines={
                person.id: due
                for person in found.people
                if (due := download.deadlines.get(person.ids.get("moodle", "")))
            },
        )


def _time_of_download(source: Path) -> datetime | None:
    if not source.is_file():
        return None
    return datetime.fromtimestamp(source.stat().st_mtime, timezone.utc)


class _Chooser:
    """Picks each student's latest attempt. Students and attempts go by their places in `found`."""

    def __init__(self, found: Identities, notices: list[str]) -> None:
        self.found, self.notices = found, notices
        self.claims = Claims(found.people, notices)
        self.history: dict[int, tuple[int, ...]] = {}
        for index, (_, students) in enumerate(found.attempts):
            for student in students:
                self.history[student] = (*self.history.get(student, ()), index)

    def submissions(self) -> Iterator[Submission]:
        latest = {student: self._latest(student) for student in self.history}
        for student in sorted(latest, key=lambda student: self.found.people[student].id):
            index = latest[student]
            students = [other for other in self.found.attempts[index][1] if latest[other] == index]
            if student == students[0]:
                yield self._with_its_past(index, students)

    def _latest(self, student: int) -> int:
        """The latest with any files. Without times, a student's own work comes before a group's."""
        attempts = {index: self.found.attempts[index][0] for index in self.history[student]}
        timed = all(attempt.at for attempt in attempts.values())

        def rank(index: int) -> tuple[bool, float, int]:
            attempt = attempts[index]
            order = attempt.at.timestamp() if timed and attempt.at else not attempt.group_name
            return bool(attempt.uploads), order, index

        best = max(attempts, key=rank)
        if len(attempts) > 1 and not timed:
            entries = listed(attempt.entry for attempt in attempts.values())
            self.notices.append(
                f"{self.found.people[student].label} has {entries}, and nothing says which is the "
                f"latest. {attempts[best].entry} was graded; remove it to grade another."
            )
        return best

    def _with_its_past(self, index: int, students: list[int]) -> Submission:
        attempt = self.found.attempts[index][0]
        submission = self._submission(attempt, students)
        tries = {other for student in students for other in self.history[student]}
        rivals = [self.found.attempts[other] for other in sorted(tries - {index})]
        if attempt.at and any(not a.uploads and a.at and a.at > attempt.at for a, _ in rivals):
            submission.notes.append(
                "Your last attempt had no files, so the one before it was graded."
            )
        earlier = (
            self._submission(rival, [student for student in students if student in authors])
            for rival, authors in rivals
            if rival.uploads and rival.at and attempt.at and rival.at <= attempt.at
        )
        submission.earlier = sorted(earlier, key=lambda old: old.submitted_at or 0)
        return submission

    def _submission(self, attempt: Upload, students: list[int]) -> Submission:
        return Submission(
            people=[self.found.people[student] for student in students],
            entry=attempt.entry,
            reader=partial(self._read, attempt.uploads),
            submitted_at=attempt.at,
            late_unknown=attempt.late,
            sequence=attempt.sequence,
            group=attempt.group_name,
            saved_at=attempt.saved_at,
            downloaded_at=attempt.downloaded_at,
            hold=attempt.hold,
            notes=[attempt.note] if attempt.note else [],
            feedback_name=attempt.feedback_name,
        )

    def _read(self, uploads: list[Node], submission: Submission) -> Files:
        work = unpack(uploads)
        submission.receipt = work.receipt
        submission.warnings = self.claims.warnings(work.claim, submission)
        return work.files
