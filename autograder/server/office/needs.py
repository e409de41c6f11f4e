"""What needs a member of staff, the most urgent first, and where each thing is put right."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from flask import url_for

from autograder.course import Week
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.server import releases, requests
from autograder.server.office.glance import Glance
from autograder.server.office.wording import CAPTIONS
from autograder.text import counted

_SOON = timedelta(days=2)  # before the deadline, from when silence is a worry
_IN_DOUBT = (
    "grader_error unmatched unordered late_unknown draft outdated anonymous old_override unreadable"
)


class Need(NamedTuple):
    tone: str
    what: str
    why: str
    remedy: str
    link: str


def needs(book: Gradebook, week: Week, glance: Glance, may_release: bool) -> Iterator[Need]:
    def at(endpoint: str) -> str:
        return url_for(endpoint, week_id=week.id)

    def students(name: str, tone: str, what: str, remedy: str, why: str = "") -> Iterator[Need]:
        if count := glance.count(name):
            link = url_for("staff.students", week_id=week.id, show=name)
            if count == 1 and name != "missing":
                key = glance.lists[name][0].person.id
                link = url_for("students.week", week_id=week.id, student=key)
            what = what.format(counted(count, "student"))
            yield Need(tone, what, why or CAPTIONS[name].advice, remedy, link)

    release, plan = releases.release_of(book, week.id), releases.plan_of(book, week.id)
    over = bool(week.due and week.due < now())
    if glance.strays:
        what = f"{counted(len(glance.strays), 'submission')} matched nobody"
        yield Need("bad", what, "Give each to its student.", "Match", at("lms_files.page"))
    for state in _IN_DOUBT.split():
        if state != "unreadable" or not release:
            label, tone, _ = CAPTIONS[state]
            yield from students(state, tone, f"{label}: {{}}", "Put right")
    if count := requests.waiting_counts(book).get(week.id):
        what = counted(count, "regrade request")
        yield Need("warn", what, "Students are waiting.", "Answer", url_for("requests.queue"))
    matters = glance.moves or glance.count("waiting") or glance.new_max_score is not None
    if release and release.version != glance.version and matters:
        what = f"A regrade would move {counted(len(glance.moves), 'grade')}"
        if glance.new_max_score is not None:
            what = f"A regrade would put every grade out of {glance.new_max_score:g}"
        why = "The tests or the grader have changed since the release."
        yield Need("warn", what, why, "Review", at("releasing.page"))
    unmarked = (glance.pupils[key] for keys in glance.tally.unmarked.values() for key in keys)
    if count := sum(pupil.state != "waiting" for pupil in unmarked):  # practice cannot be marked
        why = "Their grades are held back until then."
        what = f"{counted(count, 'written answer')} to mark"
        yield Need("info", what, why, "Mark", at("staff.week") + "/marking")
    if release:
        return
    if plan and plan.planned and plan.planned < now() - timedelta(minutes=1):
        why = "It waits until there is some work, and all of it is graded."
        yield Need("bad", "The planned release is overdue", why, "Look", at("releasing.page"))
    if not over:
        yield from students("stuck", "warn", "{} stuck", "Help")
    if shared := [e for e in glance.errors if len(e.group.students) > 1 and not e.taught]:
        reach = counted(len({s for error in shared for s in error.group.students}), "student")
        what = f"{counted(len(shared), 'shared wrong answer')} with no hint"
        yield Need("info", what, f"You can reach {reach}.", "Write a hint", at("hints.page"))
    if week.due and week.due - _SOON < now() and glance.handed_in:
        why = "" if over else "The deadline is near."
        yield from students("missing", "warn", "{} handed in nothing", "Follow up", why)
    if over or not week.due:
        yield from students("attention", "warn", "Notes on the work of {}", "Read")
    if over and glance.handed_in and not plan and may_release:
        why = "The deadline has passed."
        yield Need("good", "Grades are not yet released", why, "Review", at("releasing.page"))
