"""Open a source, and choose one submission for each student."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import Directory, Person, Roster
from autograder.intake.identity import Identities, identify
from autograder.intake.layouts import moodle
from autograder.intake.layouts.base import Attempt, Context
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
    known: Sequence[Person] = (),
) -> Iterator[Intake]:
    """The submissions in `source`, which can be read until the block ends.

    `zone` is for downloads whose times have none. `known` is everyone in the gradebook: they keep
    their ids, though the layout changes or a roster comes or goes.
    """
    context = Context(week, zone, [*(roster.people if roster else ()), *known])
    with ExitStack() as stack:
        download = read_source(source, context, stack, drop_folder)
        if not download.attempts:
            passed_over = [item.entry for item in download.unmatched[:5]]
            only = f", only {listed(passed_over)}" if passed_over else ""
            raise InputError(f"{source} holds no submissions for {week.id}{only}.")
        found = identify(download, roster, known)
        intake = Intake(download.layout, [], [], download.unmatched, download.notices)
        intake.notices += found.notices
        present = _choose(found, intake, _Reader(found.people, week, intake.notices))
        in_doubt: set[int] = set()
        for doubt, position, candidates in found.doubts:
            doubt.graded_as = found.people[position].id
            doubt.candidates = [found.people[index] for index in candidates]
            intake.unmatched.append(doubt)
            in_doubt.update(candidates)
        accounted = present | in_doubt
        intake.missing = [p for index, p in enumerate(found.people) if index not in accounted]
        yield intake


def _choose(found: Identities, intake: Intake, reader: "_Reader") -> set[int]:
    """Add each student's latest attempt to `intake`, and return who has one."""
    history: defaultdict[int, list[int]] = defaultdict(list)
    for index, (_, students) in enumerate(found.attempts):
        for student in students:
            history[student].append(index)
    chosen: defaultdict[int, list[int]] = defaultdict(list)
    for student, indices in history.items():
        attempts = [found.attempts[index][0] for index in indices]
        best = _latest(attempts)
        chosen[indices[best]].append(student)
        if len(attempts) > 1 and any(attempt.at is None for attempt in attempts):
            intake.notices.append(
                f"{found.people[student].label} has {listed(a.entry for a in attempts)}, and "
                f"nothing says which is the latest. {attempts[best].entry} was graded; remove it "
                "to grade another."
            )
    for index, students in chosen.items():
        attempt = found.attempts[index][0]
        tries = {other for student in students for other in history[student]}
        submission = reader.submission(attempt, students)
        submission.attempts = sum(found.attempts[other][0].count for other in tries)
        rivals = [found.attempts[other] for other in sorted(tries - {index})]
        if attempt.at and any(not a.uploads and a.at and a.at > attempt.at for a, _ in rivals):
            submission.notes.append(
                "Your last attempt had no files, so the one before it was graded."
            )
        earlier = (
            reader.submission(rival, [student for student in students if student in authors])
            for rival, authors in rivals
            if rival.uploads and rival.at and attempt.at and rival.at <= attempt.at
        )
        submission.earlier = sorted(earlier, key=lambda old: old.submitted_at or 0)
        if attempt.group and intake.layout == "Moodle":
            # The number in a group's name is the group's, and may be some other participant's.
            submission.feedback_name = ""
            submission.feedback_names = {
                person.id: moodle.feedback_name(person.name, person.ids["moodle"])
                for person in submission.people
                if "moodle" in person.ids
            }
        intake.submissions.append(submission)
    intake.submissions.sort(key=lambda submission: submission.people[0].id)
    return set(history)


def _latest(attempts: list[Attempt]) -> int:
    """The latest with any files. Without times, a student's own work comes before a group's."""
    timed = all(attempt.at for attempt in attempts)

    def rank(index: int) -> tuple[bool, float, int]:
        attempt = attempts[index]
        order = attempt.at.timestamp() if timed and attempt.at else not attempt.group
        return bool(attempt.uploads), order, index

    return max(range(len(attempts)), key=rank)


class _Reader:
    """Unpacks submissions, and compares what a `submit` archive claims with what we know."""

    def __init__(self, people: list[Person], week: Week, notices: list[str]) -> None:
        self.people, self.week, self.notices = people, week, notices
        self.unchecked: dict[str, str] = {}  # a claimed id, and the first entry to claim it

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.people)

    def submission(self, attempt: Attempt, students: list[int]) -> Submission:
        return Submission(
            people=[self.people[student] for student in students],
            entry=attempt.entry,
            reader=partial(self.read, attempt.uploads),
            submitted_at=attempt.at,
            late_unknown=attempt.late,
            sequence=attempt.sequence,
            group=attempt.group,
            notes=list(attempt.notes),
            feedback_name=attempt.feedback_name,
        )

    def read(self, uploads: list[Node], submission: Submission) -> Files:
        work = unpack(uploads)
        submission.receipt = work.receipt
        submission.warnings = []
        whose = listed(person.label for person in submission.people)
        if work.claim and not self._may_be_theirs(work.claim, submission):
            submission.warnings.append(
                f"{submission.entry} says that it is the work of {work.claim}, but it was handed "
                f"in by {whose}, and graded as theirs."
            )
        return work.files

    def _may_be_theirs(self, claim: str, submission: Submission) -> bool:
        _, found = self.directory.search(Person(claim))
        if found:
            named = {self.people[position].id for position in found}
            return any(person.id in named for person in submission.people)
        typed = {"id", "sis", "login", "email"}
        if any(person.bare or person.ids.keys() & typed for person in submission.people):
            return False
        # The LMS gave only ids that students do not know. Two archives can still clash.
        if not self.unchecked:
            self.notices.append(
                "The ids that students gave to `submit` cannot be checked against this download "
                "without --roster."
            )
        return self.unchecked.setdefault(claim, submission.entry) == submission.entry
