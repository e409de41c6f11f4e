"""Write a week's scorecards, table and report from the gradebook. No student code runs."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.course import Course, Week, check_out_folder
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.database import is_locked, locked, make_private
from autograder.gradebook.entries import Publication
from autograder.gradebook.ledger import Ledger, empty_sections, late_ledger
from autograder.gradebook.marks import Mark, WeekMarks
from autograder.gradebook.store import Gradebook
from autograder.records import Standing
from autograder.reports.writer import ClassWriter


@dataclass
class Published:
    """What a week's reports now say. Lists of text hold students' ids."""

    week: Week
    out: Path
    max_score: float
    notices: list[str]
    unmatched: list[str]
    labels: dict[str, str] = field(default_factory=dict)  # everyone's name and id
    scores: dict[str, float | None] = field(default_factory=dict)  # of those with a scorecard
    states: dict[Standing, list[str]] = field(default_factory=lambda: defaultdict(list))
    attention: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    late: list[str] = field(default_factory=list)
    moved: list[tuple[str, float | None, float | None]] = field(default_factory=list)

    def count(self, mark: Mark) -> None:
        student = mark.person.id
        self.labels[student] = mark.person.label
        self.states[mark.state].append(student)
        for message in dict.fromkeys(mark.attention):
            self.attention[message].append(student)
        if mark.card:
            self.scores[student] = mark.card.score
            broken = (e for e in mark.card.exercises if e.status == "grader_error")
            for fault in {exercise.fault or exercise.feedback for exercise in broken}:
                self.faults[fault].append(student)


@contextmanager
def editing(
    course: Course,
    on_wait: Callable[[], None] = lambda: None,
    *,
    create: bool = False,
) -> Iterator[Gradebook]:
    """The gradebook, once no other command is taking in or moving work. The turn covers every
    week, since they share their people."""
    with open_gradebook(course, create=create) as book, locked(book.path, "turn", on_wait):
        yield book


def default_out(course: Course, week: Week) -> Path:
    return course.root / "grades" / week.id


def make_out_folder(course: Course, out: Path) -> None:
    """As private as the gradebook. Another folder that exists is left as its owner set it."""
    check_out_folder(course, out)
    if out.resolve().is_relative_to(grades := course.root / "grades"):
        make_private(grades)
        out.mkdir(parents=True, exist_ok=True)
    else:
        out.mkdir(0o700, parents=True, exist_ok=True)


def last_out(book: Gradebook, course: Course, week: Week) -> Path:
    last = book.publication(week.id)
    return course.root / last.out if last else default_out(course, week)


def grading_lock(week: Week) -> str:
    """`grade` holds it until its reports are written."""
    return f"grading-{week.id}"


def publish(
    book: Gradebook, course: Course, weeks: list[Week], out: Path | None = None
) -> list[Published]:
    """Write those of `weeks` that were graded, then any other whose late charges have changed.

    Each goes where it last went, unless `out` says where `weeks` go. A week that is being graded
    is left for that command to write.
    """
    ready = [w for w in weeks if out or not is_locked(book.path, grading_lock(w))]
    if not ready:
        return []
    # Only another writer of reports waits for this, lest the older of two be written last.
    with locked(book.path, "reports"):
        with book.snapshot():
            ledger = late_ledger(book, course)
            written = [_write(book, course, w, ledger, out) for w in ready if book.suite(w.id)]
            for week in course.weeks:
                last = None if week in weeks else book.publication(week.id)
                changed = last and last.ledger != _digest(ledger, week)
                if changed and not is_locked(book.path, grading_lock(week)):
                    home = default_out(course, week)
                    taken = last_out(book, course, week).resolve() in [d.out for d in written]
                    written.append(_write(book, course, week, ledger, home if taken else None))
        for done in written:
            _remember(book, course, done, ledger)
    return written


def _write(
    book: Gradebook, course: Course, week: Week, ledger: Ledger, out: Path | None
) -> Published:
    last = book.publication(week.id)
    before = last.scores if last else {}
    out = (out or last_out(book, course, week)).resolve()
    marks = WeekMarks(book, course, week, ledger)
    notices = [*marks.loose_ends.notices, *empty_sections(book, [week])]
    if marks.suite.other_seed:
        notices.append("Graded with --seed. No grade is exported until you `grade` without it.")
    if (shown := book.released_suite(week.id)) and shown.version != marks.suite.version:
        notices.append(
            "The server shows students the grades that it released. No grade that differs is "
            "exported until you apply the regrade on the week's Release page."
        )
    strays = [stray.message for stray in marks.loose_ends.strays]
    done = Published(week, out, marks.max_score, notices, strays)
    make_out_folder(course, out)
    writer = ClassWriter(out, course, week, marks.suite.outline, marks.suite.confined)
    for mark in marks:
        done.count(mark)
        if mark.card:
            writer.add(mark.card, mark.attention, mark.refused, mark.state)
        else:
            writer.add_absent(mark.person.id, mark.person.name, mark.state)
    writer.finish(unmatched=done.unmatched, notices=notices)
    done.late = [student for student, late in ledger[week.id].items() if late.days]
    # Of two records that have been joined, the one that stays has the score to compare with.
    for key, score in {book.key(student): score for student, score in before.items()}.items():
        if (old := before.get(key, score)) != done.scores.get(key):
            done.moved.append((key, old, done.scores.get(key)))
    return done


def _remember(book: Gradebook, course: Course, done: Published, ledger: Ledger) -> None:
    week, out = done.week, done.out
    place = out.relative_to(course.root) if out.is_relative_to(course.root) else out
    book.set_publication(week.id, Publication(str(place), done.scores, _digest(ledger, week)))
    _claim_folder(book, course, week, str(place))


def _claim_folder(book: Gradebook, course: Course, week: Week, place: str) -> None:
    """Any week that last went here goes home, or a later decision would write over this one."""
    for other in course.weeks:
        last = None if other == week else book.publication(other.id)
        if last and last.out == place:
            home = default_out(course, other).relative_to(course.root)
            book.set_publication(other.id, msgspec.structs.replace(last, out=str(home)))


def _digest(ledger: Ledger, week: Week) -> str:
    return hashlib.sha256(msgspec.json.encode(ledger[week.id])).hexdigest()
