"""One week of the whole class, summed up once for all of the staff's pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

from autograder.course import Week
from autograder.formats.people import Person
from autograder.gradebook.entries import Stray, SuiteVersion
from autograder.gradebook.ledger import deadline, late_ledger
from autograder.gradebook.marks import Mark, WeekMarks
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.records import Standing
from autograder.reports.class_report import class_facts, class_report
from autograder.reports.tally import Tally
from autograder.reports.wording import next_to_fix
from autograder.server import releases
from autograder.server.office.kept import Kept, kept
from autograder.server.office.tallying import SharedError, Tallying
from autograder.server.site import Site
from autograder.staff.service import Move
from autograder.staff.term import SETTLED

#: `waiting`: their work has yet to meet the tests.
WeekState = Standing | Literal["waiting"]

STUCK_AFTER = 3  # attempts in a row that beat no earlier one
_WAITING = "Those who are `waiting` are still being graded. Any score of theirs is from practice."

# Changes to other weeks can move this one's late days. Age takes care of those.
_STAMP = """SELECT
(SELECT count(*) FROM attempts WHERE week = :week),
(SELECT count(*) FROM decisions WHERE week = :week),
(SELECT max(rowid) FROM results WHERE week = :week),
(SELECT count(*) FROM uploads WHERE week = :week AND version IS NULL),
(SELECT version FROM suites WHERE week = :week AND in_use),
(SELECT max(id) FROM releases WHERE week = :week),
(SELECT max(id) FROM marking WHERE week = :week),
(SELECT max(id) FROM lessons WHERE week = :week)"""


class Pupil(NamedTuple):
    person: Person
    state: WeekState
    score: float | None
    work: str | None  # None if they have handed in nothing
    attempts: int
    handed_in: datetime | None
    due: datetime | None
    late: bool
    stuck_on: str  # an exercise
    attention: list[str]

    @property
    def held(self) -> bool:
        """Whether a release would show them no grade until staff have acted."""
        return self.state not in (*SETTLED, "extended")


#: The lists of students that a page can ask for, besides those of one state.
LISTS: dict[str, Callable[[Pupil], bool]] = {
    "all": lambda pupil: True,
    "stuck": lambda pupil: bool(pupil.stuck_on),
    "late": lambda pupil: pupil.late,
    "held": lambda pupil: pupil.held,
    "attention": lambda pupil: bool(pupil.attention),
    "later": lambda pupil: bool(pupil.due and pupil.due > now()),
}


@dataclass
class Glance:
    suite: SuiteVersion  # the one whose grades students see, or would
    pupils: dict[str, Pupil]  # by key, in the order of their names
    tally: Tally
    facts: dict[str, Any]  # the class report's
    errors: list[SharedError]  # the commonest first
    strays: list[Stray]
    notices: list[str]
    version: str  # of the tests as they are now
    ungraded: int  # by those tests
    moves: list[Move]  # if they were applied to released grades
    new_max_score: float | None  # if that would change what the week is out of
    report: str = ""  # the page that `grade` writes, once there are scores

    @cached_property
    def lists(self) -> dict[str, list[Pupil]]:
        found = {name: list(filter(fits, self.pupils.values())) for name, fits in LISTS.items()}
        for pupil in self.pupils.values():
            found.setdefault(pupil.state, []).append(pupil)
        return found

    def count(self, name: str) -> int:
        return len(self.lists.get(name, ()))

    @cached_property
    def handed_in(self) -> int:
        return sum(pupil.work is not None for pupil in self.pupils.values())


def week_stamp(book: Gradebook, week: Week) -> object:
    """Another value once anything has happened in the week."""
    return book.last_run(), book.db.execute(_STAMP, {"week": week.id}).fetchone()


def glance_at(site: Site, week: Week, brief: bool = False) -> Kept[Glance]:
    """`brief` is for a page with every week on it, which does not look for edits to the tests."""
    with site.service.reading() as book:
        stamp = week_stamp(book, week)
    versions = site.cache.get(("version", week.id)) if brief else None
    version = site.cache["version", week.id] = versions or site.service.version(week)
    work = partial(_sum_up, site, week)
    return kept(site, "glance", week.id, (stamp, site.course, version), work, 900 if brief else 60)


def shown_suite(site: Site, book: Gradebook, week: Week) -> SuiteVersion:
    """Until something has been graded, one with no results."""
    return releases.suite_shown(book, week.id) or SuiteVersion("", site.outline(week))


def state_of(book: Gradebook, marks: WeekMarks, mark: Mark) -> WeekState:
    if mark.state == "grader_error" and mark.card and mark.attempt:
        tried = book.result(mark.card.week, marks.suite, mark.attempt.work)
        return mark.state if tried else "waiting"
    return marks.in_a_total(mark.state)


def is_stuck(scores: Sequence[float]) -> bool:
    """Given their practice scores, oldest first."""
    return len(scores) > STUCK_AFTER and max(scores[-STUCK_AFTER:]) <= max(scores[:-STUCK_AFTER])


def _sum_up(site: Site, week: Week) -> Glance:
    service, course = site.service, site.course
    version = service.version(week)
    with service.reading() as book:
        suite = shown_suite(site, book, week)
        busy = next(book.histories(week.id), None)
        nothing: dict[str, Any] = {week.id: {}}
        ledger = late_ledger(book, course, None, {week.id: suite.version}) if busy else nothing
        marks = WeekMarks(book, course, week, ledger, suite=suite)
        tallying, pupils = Tallying(book, week, marks), []
        decisions, tries = book.decisions(week.id), _tries(book, week)
        for mark in marks:
            key, state = mark.person.id, state_of(book, marks, mark)
            card = tallying.add_waiting(mark) if state == "waiting" else tallying.add(mark)
            scores = [score for score in tries.get(key, {}).values() if score is not None]
            first = next_to_fix(card.exercises) if card and is_stuck(scores) else None
            rulings, attempt = Rulings(decisions.get(key, ())), mark.attempt
            due = deadline(week, mark.person, attempt)
            pupil = Pupil(
                person=mark.person,
                state=state,
                score=mark.score,
                work=attempt.work if attempt else None,
                attempts=len(tries.get(key, ())),
                handed_in=attempt.handed_in(rulings) if attempt else None,
                due=due and rulings.due(due),
                late=key in ledger[week.id],
                stuck_on=first.name if first and not first.bonus and state != "excused" else "",
                attention=mark.attention,
            )
            pupils.append(pupil)
        pupils.sort(key=lambda pupil: (pupil.person.name or pupil.person.id).casefold())
        by_key = {pupil.person.id: pupil for pupil in pupils}
        tally, errors = tallying.finish()
        strays, notices = marks.loose_ends.strays, marks.loose_ends.notices
        loaded = book.suite(week.id, version)
        ungraded = releases.ungraded(service, week) if busy else 0
        moves = releases.would_move(service, week) if loaded and not ungraded else []
    most = week.max_score((loaded or suite).outline)
    regrade = version, ungraded, moves, None if most == marks.max_score else most
    glance = Glance(suite, by_key, tally, class_facts(tally), errors, strays, notices, *regrade)
    if glance.facts["scores"]:
        unmatched = [stray.message for stray in strays]
        notices = [_WAITING] * any(pupil.state == "waiting" for pupil in pupils) + notices
        glance.report = class_report(tally, course, week, suite.confined, unmatched, notices)
    return glance


def _tries(book: Gradebook, week: Week) -> dict[str, dict[str, float | None]]:
    """By student, each different work and its practice score, oldest first."""
    found: dict[str, dict[str, float | None]] = {}
    for student, work, score in book.db.execute(
        "SELECT student, attempts.work, json_extract(practice, '$.score') FROM attempts "
        "LEFT JOIN uploads ON uploads.id = upload WHERE attempts.week = ? AND NOT undone "
        "AND NOT removal ORDER BY attempts.id",
        (week.id,),
    ):
        own = found.setdefault(student, {})
        own[work] = own.get(work) if score is None else score
    return found
