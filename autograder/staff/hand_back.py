"""Grades and feedback on their way out. What is not final is held back, never sent as a zero."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Week
from autograder.errors import InputError
from autograder.files import write_files
from autograder.formats import rosters
from autograder.formats.feedback_zip import PAGE, feedback_zip, kind_of
from autograder.formats.lms_grades import Grade, fill_export
from autograder.formats.people import Person
from autograder.formats.rosters import Lms
from autograder.formats.table_writer import Cell, exercise_headings, write_table
from autograder.formats.tables import read_table
from autograder.gradebook.entries import Attempt
from autograder.gradebook.marks import Mark, WeekMarks
from autograder.intake.layouts import moodle
from autograder.records import Scorecard, Standing
from autograder.reports.scorecard import scorecard_html
from autograder.reports.text_scorecard import scorecard_text
from autograder.staff.decide import Desk
from autograder.staff.worksheets import take_worksheet, wrong_worksheet
from autograder.text import counted, listed

_MOODLE_ORDER = (
    "Upload the grades first, and the feedback zip second. Moodle silently skips a row whose grade "
    "or feedback changed after the worksheet was downloaded, so a regrade needs a new worksheet."
)
_MOODLE_IMPORT = (
    "Import it under Grades, and map its email and grade columns. Moodle refuses it if a grade has "
    "changed since the export, so a regrade needs a new one. Upload any feedback zip afterwards."
)
_ZIP_ALONE = (
    "Some of these grades rest on Moodle's zip alone. If the assignment makes students press "
    "Submit, a draft counts here as handed in, and a late Submit as on time. Before you upload, "
    "give its grading worksheet to `gradebook submitted --from`, and run this again."
)
_CANVAS_LATE = (
    "These grades have the late penalty in them. If Canvas's own late policy is on, turn it off "
    "before you upload, or late work loses points twice."
)


@dataclass
class Sent:
    path: Path
    zero_missing: bool = False
    late_as_is: bool = False
    count: int = 0
    held: dict[Standing, list[str]] = field(default_factory=lambda: defaultdict(list))
    notices: list[str] = field(default_factory=list)
    outdates: list[Week] = field(default_factory=list)  # a worksheet had news for their reports

    def wait_for_owners(self, marks: WeekMarks) -> None:
        """Whoever seems to have handed in nothing may be the owner of work that has none."""
        if self.zero_missing and (files := marks.loose_ends.ownerless):
            self.zero_missing = False
            self.notices.append(
                f"--zero-missing gave no zeros, since some work has no owner: {listed(files[:8])}. "
                "Use `gradebook assign` or `gradebook remove` on each."
            )

    def caution(self, mark: Mark) -> None:
        """Of a grade that goes out."""
        if mark.undated and _ZIP_ALONE not in self.notices:
            self.notices.append(_ZIP_ALONE)

    def score(self, mark: Mark) -> float | None:
        """What may go out. A student who is held back is noted."""
        if mark.state in ("graded", "excused") or (
            mark.state == "late_unknown" and self.late_as_is
        ):
            self.caution(mark)
            return mark.score
        if mark.state in ("missing", "unreadable") and self.zero_missing:
            return 0.0
        self.held[mark.state].append(mark.person.label)
        return None


def export_to_lms(
    desk: Desk, sent: Sent, export: Path, column: str | None, out_of: float | None
) -> None:
    rows = _worksheet_rows(desk, sent, export, by_name=column is not None)
    desk = Desk(desk.book, desk.course, desk.week, desk.author)  # which has not read the class yet
    marks = desk.final_marks()
    sent.wait_for_owners(marks)
    grades = [
        Grade(
            person=rows.get(mark.person.id)
            or _unnumbered(desk.people.get(mark.person.id, mark.person)),
            score=sent.score(mark),
            max_score=marks.max_score,
            excused=mark.state == "excused",
            has_work=bool(mark.attempt and mark.attempt.has_answers),
        )
        for mark in marks
    ]
    upload = fill_export(export, desk.week, grades, column, out_of)
    if sent.path.suffix.lower() not in (upload.suffix.lower(), export.suffix.lower()):
        raise InputError(f"{upload.lms} takes a {upload.suffix} file. End --out in that.")
    sent.path = sent.path.with_suffix(upload.suffix)
    if sent.path.resolve() == export.resolve():
        raise InputError(f"That would overwrite {export}. Give --out another name.")
    if sent.zero_missing and upload.ungraded and not rows and not desk.book.has_roster():
        raise InputError(
            "--zero-missing needs a roster, to tell who is missing from who was not recognised. "
            f"Run `autograder gradebook roster {export}` first."
        )
    if not (upload.written or upload.held_back or upload.contested):
        raise InputError(
            f"No student in {export} matches one in the gradebook. Is it this course's export? If "
            "so, give `gradebook roster` a table that holds both kinds of id."
        )
    sent.count = len(upload.written)
    if upload.contested:
        sent.held["unmatched"] += [person.label for person in upload.contested]
    sent.notices += [f"It fills in {upload.lms}'s column {upload.column!r}.", *upload.notices]
    sent.notices += [f"Not in the upload: {who.label}, as {why}." for who, why in upload.unmatched]
    if hidden := sum(person.anonymous for person in upload.ungraded):
        sent.notices.append(
            f"No work is here for {counted(hidden, 'anonymous student')}. --zero-missing can give "
            "them 0 once their names are revealed."
        )
    if absent := [person.label for person in upload.ungraded if not person.anonymous]:
        sent.held["missing"] += absent
    sent.notices += _advice(desk, upload.lms)
    write_files(sent.path.parent, {sent.path.name: upload.content})


def _worksheet_rows(desk: Desk, sent: Sent, export: Path, by_name: bool) -> dict[str, Person]:
    """Take the export in, if it is Moodle's worksheet. `by_name` allows another assignment's."""
    sheet = rosters.worksheet_of(read_table(export, rosters.HEADINGS))
    taken = sheet and take_worksheet(desk, sheet)
    if sheet and not taken and not by_name:
        raise wrong_worksheet(sheet, desk.week, " or, to fill in this one, add --column Grade")
    if not taken:
        return {}
    sent.notices += taken.notices
    sent.outdates = taken.outdates
    return taken.rows


def _unnumbered(person: Person) -> Person:
    """The worksheet did not confirm their Moodle number, which may be a group's."""
    ids = {kind: value for kind, value in person.ids.items() if kind != "moodle"}
    return person.updated(person.name, ids, person.group)


def _advice(desk: Desk, lms: Lms) -> list[str]:
    if lms == "Canvas" and desk.course.settings.late.percent_per_day:
        return [_CANVAS_LATE]
    return {"Moodle worksheet": [_MOODLE_ORDER], "Moodle gradebook": [_MOODLE_IMPORT]}.get(lms, [])


def export_table(desk: Desk, sent: Sent) -> None:
    marks = desk.final_marks()
    sent.wait_for_owners(marks)
    outline = list(marks.suite.outline)
    rows: list[list[Cell]] = []
    for mark in marks:
        person, score = desk.people.get(mark.person.id, mark.person), sent.score(mark)
        card = mark.card if score is not None else None
        scores = {exercise.name: exercise.score for exercise in card.exercises} if card else {}
        parts = [scores.get(name) for name in outline]
        parts.append(sum(adjustment.points for adjustment in card.adjustments) if card else None)
        who = (person.id, person.name, person.ids.get("email", ""))
        rounded = (None if part is None else round(part, 6) for part in parts)
        rows.append([*who, score, marks.max_score, mark.state, *rounded])
        sent.count += score is not None
    rows.sort(key=lambda row: str(row[0]).casefold())
    first = ["student", "name", "email", "score", "max_score", "status"]
    names = exercise_headings(outline, [*first, "adjustment"])
    write_table(sent.path, [*first, *names, "adjustment"], rows)


def export_feedback(desk: Desk, sent: Sent) -> None:
    names = _feedback_names(desk)
    if not names:
        raise InputError(
            f"{desk.week.id} did not come from Canvas or Moodle, and only they take a feedback "
            "zip. Hand out the pages in the week's scorecards folder instead."
        )
    write_files(sent.path.parent, {sent.path.name: feedback_zip(_pages(desk, sent, names))})
    if any(attempt.layout == "Moodle" for attempt in desk.attempts.values()):
        sent.notices.append(_MOODLE_ORDER)


def _feedback_names(desk: Desk) -> dict[str, str]:
    """A file that came by email goes back under the name of its owners' own earlier upload."""
    names = {}
    for student, history in desk.book.histories(desk.week.id):
        if attempt := desk.attempts.get(student):
            gone = {old.work for old in history if old.action == "removed"}  # maybe a namesake's
            kept = (old for old in reversed(history) if old.feedback_name and old.work not in gone)
            own = (_feedback_name(old) for old in kept if old.group in ("", attempt.group))
            names[student] = _feedback_name(attempt) or next(filter(None, own), "")
    return {student: name for student, name in names.items() if name}


def _feedback_name(attempt: Attempt) -> str:
    """Format 1 stored a name for each member of a Moodle group, and a page's name for Canvas."""
    name = attempt.feedback_name
    if attempt.layout == "Moodle" and attempt.group and (name or attempt.action != "chosen"):
        return moodle.feedback_name(attempt.entry)
    ids = name.removesuffix(PAGE).partition("_")[2]
    if attempt.layout == "Canvas" and name.endswith(PAGE) and ids in attempt.entry:
        return name.removesuffix(".html") + kind_of(attempt.entry)
    return name


def _pages(desk: Desk, sent: Sent, names: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    sharing: dict[str, list[str]] = defaultdict(list)
    for student, name in names.items():
        sharing[name].append(student)
    ready: dict[str, list[Scorecard]] = defaultdict(list)  # until a whole group has come
    for mark in desk.final_marks():
        student = mark.person.id
        if not (mark.attempt and mark.card):
            continue
        if mark.state not in ("graded", "excused", "unreadable", "late_unknown"):
            sent.held[mark.state].append(mark.person.label)
        elif student not in names:
            sent.notices.append(
                f"{mark.person.label} is not in the zip: we know no name that the LMS would match."
            )
        else:
            name = names[student]
            ready[name].append(mark.card)
            if len(ready[name]) == len(sharing[name]):
                cards, group = ready.pop(name), mark.attempt.group
                shared = len(cards) > 1 or group
                card = _for_group(desk, cards, group) if shared else mark.card
                sent.count += 1
                sent.caution(mark)
                page = scorecard_html(card, desk.course, desk.week, mark.attention)
                yield name, page, scorecard_text(card, desk.course, desk.week)


def _for_group(desk: Desk, cards: list[Scorecard], group: str) -> Scorecard:
    """Every member sees this page, so it leaves out what concerns only one of them."""
    # An override takes the place of a written answer's mark.
    card = max(cards, key=lambda c: (len(c.exercises), -len(desk.rulings(c.student).overrides())))
    score = round(sum(exercise.score or 0.0 for exercise in card.exercises), 6)
    note = "This is the group's score, before any member's late days, extension or override."
    notes = [*card.notes, note]
    return replace(card, student=group, name="", score=score, adjustments=[], notes=notes)
