"""Put right what was taken in: the wrong source, the wrong attempt, work under the wrong name."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.people import Person, names_disagree, squashed
from autograder.gradebook.attempts import standing
from autograder.gradebook.entries import Attempt, Run
from autograder.gradebook.policy.adjusting import clock
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import find_students, known_people
from autograder.staff.decide import Desk, Rows
from autograder.staff.resubmissions import following
from autograder.text import listed

_PERSONAL = ("extension", "excusal")


def runs_table(desk: Desk) -> Rows:
    """The week's runs, and those about the whole class: rosters, and records made one."""
    sizes = desk.book.run_sizes(desk.week.id)
    table: Rows = [["run", "when", "by", "new", "source"]]
    for number, run in sorted((desk.book.runs(desk.week.id) | desk.book.runs("")).items()):
        when = clock(run.at.astimezone(desk.course.zone))
        table.append([number, when, run.author, sizes.get(number, 0), run.source])
    return table


def attempts_table(desk: Desk, wanted: str) -> Rows:
    student = _one_student(desk, wanted)
    attempts, current = attempts_of(desk.book, desk.week, student)
    rulings = desk.rulings(student)
    table: Rows = [["attempt", "counts", "handed_in", "receipt", "entry", "source"]]
    for number, attempt in enumerate(attempts, 1):
        moment = attempt.handed_in(rulings)
        when = (
            clock(moment.astimezone(desk.course.zone)) if moment else "late" * attempt.late_unknown
        )
        entry = attempt.entry + " (unreadable)" * (not attempt.readable)
        entry += " (no answers)" * (attempt.readable and attempt.blank)
        table.append(
            [number, "yes" * (number == current), when, attempt.receipt, entry, attempt.source]
        )
    return table


def undo(book: Gradebook, week: Week, number: int | None) -> Run:
    """Take back a run, by default the week's last. Results and decisions are kept."""
    runs = book.runs(week.id)
    if number is None and not runs:
        raise InputError(f"{week.id} has nothing to undo.")
    number = max(runs) if number is None else number
    runs |= book.runs("")
    if number not in runs:
        raise InputError(f"{week.id} has no run {number}. See `gradebook runs {week.id}`.")
    book.undo(number)
    return runs[number]


def needs_its_source_again(book: Gradebook, week: Week, number: int, undone: Run) -> bool:
    """A later run of the same source recorded only what had changed, so it is incomplete now."""
    later = (run.source for other, run in book.runs(week.id).items() if other > number)
    return Path(undone.source).is_absolute() and undone.source in later


def attempts_of(book: Gradebook, week: Week, student: str) -> tuple[list[Attempt], int | None]:
    """Each different thing that the student handed in, and the number of the one that counts."""
    history = book.history(week.id, student)
    kept = [attempt for attempt in history if attempt.action != "removed"]
    works = list(dict.fromkeys(attempt.work for attempt in kept))
    distinct = (standing([attempt for attempt in kept if attempt.work == work]) for work in works)
    current = standing(history)
    return list(filter(None, distinct)), works.index(current.work) + 1 if current else None


def _one_student(desk: Desk, wanted: str) -> str:
    return _only([Person(key) for key in desk.students([wanted])], wanted).id


def use_attempt(desk: Desk, wanted: str, number: int) -> str:
    student = _one_student(desk, wanted)
    attempts, _ = attempts_of(desk.book, desk.week, student)
    if not 1 <= number <= len(attempts):
        see = f"See `gradebook attempts {desk.week.id} {student}`."
        raise InputError(f"{student} has no attempt {number}. {see}")
    wanted_one = attempts[number - 1]
    chosen = [
        _chosen(attempt)
        for member in (desk.partners(student) if wanted_one.group else [student])
        for attempt in attempts_of(desk.book, desk.week, member)[0]
        if (attempt.work, attempt.group) == (wanted_one.work, wanted_one.group)
    ]
    return _record(desk, f"use attempt {number} of {student}", chosen)


def remove(desk: Desk, wanted: str) -> str:
    """Take a student's or a group's work out of the week."""
    holders = _holders(desk, wanted)
    gone = [
        replace(made, withdraws=True, author=desk.author, at=now(), reason="")
        for attempt in holders
        for made in _tied_to(desk, attempt, _is_student(desk, attempt.person.id))
        if made.kind in ("override", "extension", "excusal")
    ]
    what = f"remove the submission of {listed(a.person.id for a in holders)}"
    return _record(desk, what, [replace(a, action="removed") for a in holders], gone)


def assign(desk: Desk, graded_as: str, owner: str) -> str:
    """Move one week's work to its student or group, with what was decided about it."""
    holders = _holders(desk, graded_as)
    today = known_people(desk.book)  # a team as it is now
    if owner in today and not desk.book.is_enrolled(owner) and desk.book.team(owner):
        del today[owner]  # the team's name was taken for a student's before the roster had it
    people = find_students(today, owner, or_none=True)
    people = people or find_students(desk.people, owner)
    owners = [desk.people[person.id] for person in people]
    if {a.person.id for a in holders} == {person.id for person in owners}:
        raise InputError(f"That submission is already {owner}'s.")
    for_group = len(owners) > 1 or squashed(owner) == squashed(people[0].group)
    attempts, decisions = hand_over(desk, holders, owners, people[0].group if for_group else "")
    names = listed(a.person.id for a in holders), listed(person.id for person in owners)
    return _record(desk, "give the submission of {} to {}".format(*names), attempts, decisions)


def hand_over(
    desk: Desk, holders: Sequence[Attempt], owners: Sequence[Person], group: str
) -> tuple[list[Attempt], list[Decision]]:
    """What to record so that `owners` have, in place of `holders`, the work that those share."""
    attempts: list[Attempt] = []
    decisions: list[Decision] = []
    work, staying = holders[0], {person.id for person in owners}
    for attempt in holders:
        student = attempt.person.id
        if student in staying:
            if group and attempt.group != group:
                attempts.append(replace(_chosen(attempt), group=group))
            continue
        attempts.append(replace(attempt, action="removed"))
        is_student = _is_student(desk, student)
        history = desk.book.history(desk.week.id, student)
        if is_student and (own := standing([a for a in history if a.work != attempt.work])):
            attempts.append(_chosen(own))
        decisions += (
            replace(made, withdraws=True, author=desk.author, at=now(), reason="")
            for made in _tied_to(desk, attempt, is_student)
            if made.kind != "mark"
        )
    is_student = _is_student(desk, work.person.id)
    carried = _tied_to(desk, work, is_student)
    if len(holders) > 1:  # one member's override is not the others'
        carried = [made for made in carried if made.kind in ("time", "mark", "comment")]
    for person in owners:
        if any(attempt.person.id == person.id for attempt in holders):
            continue
        moved = replace(_chosen(work), person=person, group=group or work.group)
        outsider = is_student and not work.group and work.person.id not in staying
        if outsider if group else is_student or names_disagree(work.person, person):
            moved = replace(moved, feedback_name="")  # the LMS would show the page to the uploader
        if not moved.submitted_at and (before := desk.attempt(person.id)):
            moved = following(desk.book, desk.week, moved, before, decisions)
        attempts.append(moved)
        rulings = desk.rulings(person.id)
        for made in carried:
            theirs = rulings.get(made.kind, made.work if made.kind == "time" else made.exercise)
            if not theirs or theirs.at < made.at:
                decisions.append(replace(made, student=person.id))
    return attempts, decisions


def same_person(book: Gradebook, author: str, other: str, student: str) -> tuple[int, str]:
    """Make two records one, under the key of `student`. Returns the run's number, and its words."""
    people = known_people(book)
    gone, kept = (_only(find_students(people, wanted), wanted).id for wanted in (other, student))
    if gone == kept:
        raise InputError(f"{other} and {student} are one record already.")
    if book.is_enrolled(gone) and book.is_enrolled(kept):
        raise InputError(
            f"The roster lists both {gone} and {kept}. Take one off it first or, to move one "
            "week's work, use `gradebook assign`."
        )
    what = f"{gone} is the same person as {kept}"
    return book.add_run("", Run(what, author, now(), merges={gone: kept})), what


def _only(people: list[Person], wanted: str) -> Person:
    if len(people) > 1:
        raise InputError(f"{wanted} is a group. Name one of its members, such as {people[0].id}.")
    return people[0]


def _holders(desk: Desk, wanted: str) -> list[Attempt]:
    attempts = list(filter(None, map(desk.attempt, desk.students([wanted]))))
    if len(attempts) > 1:  # a group: its name may since have passed to others
        attempts = [a for a in attempts if squashed(a.group) == squashed(wanted)]
    if not attempts:
        raise InputError(f"{wanted} has no submission in {desk.week.id}.")
    if len({attempt.work for attempt in attempts}) > 1:
        raise InputError(f"The members of {wanted} have different work. Name one of them.")
    return attempts


def _is_student(desk: Desk, key: str) -> bool:
    """Rather than a stray file's name. With no roster, a student is whoever has other work."""
    if desk.book.has_roster():
        return desk.book.is_enrolled(key)
    histories = (desk.book.history(w, key) for w in desk.book.weeks_of(key) if w != desk.week.id)
    own = desk.book.history(desk.week.id, key)
    sources, works = {attempt.source for attempt in own}, {attempt.work for attempt in own}
    return any(map(standing, histories)) or (len(sources) > 1 and len(works) > 1)


def _tied_to(desk: Desk, attempt: Attempt, is_student: bool) -> list[Decision]:
    """The decisions that go where this work goes. A student keeps those that are about them."""
    return [
        made
        for made in desk.rulings(attempt.person.id).in_force()
        if not is_student or (made.work == attempt.work and made.kind not in _PERSONAL)
    ]


def _chosen(attempt: Attempt) -> Attempt:
    return replace(attempt, action="chosen")


def _record(
    desk: Desk, what: str, attempts: list[Attempt], decisions: Sequence[Decision] = ()
) -> str:
    desk.book.add_run(desk.week.id, Run(what, desk.author, now()), attempts, decisions=decisions)
    return what
