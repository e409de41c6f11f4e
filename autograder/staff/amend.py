"""Put right what was taken in: the wrong source, the wrong attempt, work under the wrong name."""

from msgspec.structs import replace

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import Person, names_disagree
from autograder.gradebook.attempts import standing
from autograder.gradebook.entries import Attempt, Run
from autograder.gradebook.policy.adjusting import clock
from autograder.gradebook.policy.decisions import Rulings
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.staff.decide import Desk, Rows


def runs_table(desk: Desk) -> Rows:
    sizes = desk.book.run_sizes(desk.week.id)
    table: Rows = [["run", "when", "by", "new", "source"]]
    for number, run in desk.book.runs(desk.week.id).items():
        when = clock(run.at.astimezone(desk.course.zone))
        table.append([number, when, run.author, sizes.get(number, 0), run.source])
    return table


def attempts_table(desk: Desk, wanted: str) -> Rows:
    student = _one_student(desk, wanted)
    attempts, current = _attempts_of(desk.book, desk.week, student)
    rulings = Rulings(desk.book.decisions(desk.week.id).get(student, ()))
    table: Rows = [["attempt", "counts", "handed_in", "receipt", "entry", "source"]]
    for number, attempt in enumerate(attempts, 1):
        moment = attempt.handed_in(rulings)
        when = (
            clock(moment.astimezone(desk.course.zone)) if moment else "late" * attempt.late_unknown
        )
        entry = attempt.entry + " (unreadable)" * (not attempt.readable)
        table.append(
            [number, "yes" * (number == current), when, attempt.receipt, entry, attempt.source]
        )
    return table


def undo(book: Gradebook, week: Week, number: int | None) -> Run:
    """Take back a run, by default the week's last. Results and decisions are kept."""
    runs = book.runs(week.id)
    if not runs:
        raise InputError(f"{week.id} has nothing to undo.")
    number = max(runs) if number is None else number
    if number not in runs:
        raise InputError(f"{week.id} has no run {number}. See `gradebook runs {week.id}`.")
    book.undo(number)
    return runs[number]


def _attempts_of(book: Gradebook, week: Week, student: str) -> tuple[list[Attempt], int | None]:
    """Each different thing that the student handed in, and the number of the one that counts."""
    history = book.history(week.id, student)
    kept = [attempt for attempt in history if attempt.action != "removed"]
    works = list(dict.fromkeys(attempt.work for attempt in kept))
    distinct = (standing([attempt for attempt in kept if attempt.work == work]) for work in works)
    current = standing(history)
    return list(filter(None, distinct)), works.index(current.work) + 1 if current else None


def _one_student(desk: Desk, wanted: str) -> str:
    student, *others = desk.students([wanted])
    if others:
        raise InputError(f"{wanted} is a group. Name one of its members, such as {student}.")
    return student


def use_attempt(desk: Desk, wanted: str, number: int) -> str:
    student = _one_student(desk, wanted)
    attempts, _ = _attempts_of(desk.book, desk.week, student)
    if not 1 <= number <= len(attempts):
        see = f"See `gradebook attempts {desk.week.id} {student}`."
        raise InputError(f"{student} has no attempt {number}. {see}")
    return _record(desk, f"use attempt {number} of {student}", [_chosen(attempts[number - 1])])


def reassign(desk: Desk, graded_as: str, owner: str | None) -> str:
    """Move work to its real owner or, with none, take it out of the week."""
    wrong = _one_student(desk, graded_as)
    if wrong not in desk.attempts:
        raise InputError(f"{wrong} has no submission in {desk.week.id}.")
    attempt = desk.attempts[wrong]
    changes = [replace(_chosen(attempt), action="removed")]
    if owner is None:
        return _record(desk, f"remove the submission of {wrong}", changes)
    person = desk.people[_one_student(desk, owner)]
    if person.id == wrong:
        raise InputError(f"That submission is already {wrong}'s.")
    moved = replace(_chosen(attempt), person=Person(person.id, person.name, person.ids))
    roster = desk.book.roster()
    enrolled = roster and any(other.id == wrong for other in roster.people)
    if enrolled or names_disagree(attempt.person, person):
        moved = replace(moved, feedback_name="")  # the LMS would show the page to the uploader
    return _record(desk, f"give the submission of {wrong} to {person.id}", [*changes, moved])


def _chosen(attempt: Attempt) -> Attempt:
    return replace(attempt, action="chosen")


def _record(desk: Desk, what: str, attempts: list[Attempt]) -> str:
    desk.book.add_run(desk.week.id, Run(what, desk.author, now()), attempts)
    return what
