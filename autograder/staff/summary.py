"""What `grade` and the gradebook's commands tell the TA: a few lines, the urgent ones last."""

import os
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.reports.wording import points
from autograder.staff.publish import Published
from autograder.text import counted, shorten

if TYPE_CHECKING:
    from autograder.staff.grade import Graded
    from autograder.staff.hand_back import Sent

_SHOWN = 8
_HELD = {
    "missing": "nothing handed in; --zero-missing gives 0",
    "extended": "their own deadline has not passed",
    "unreadable": "no code could be read from the submission; --zero-missing gives 0",
    "unmatched": "unmatched work may be theirs; see `gradebook assign`",
    "unordered": "their upload may be older than a file that you graded before; see `gradebook "
    "attempts`, and choose with `gradebook use`",
    "late_unknown": "late by an unknown time, in this week or an earlier one; use `gradebook "
    "submitted`, or --late-as-is",
    "draft": "a draft, or only Moodle's worksheet can tell; give `gradebook submitted` "
    "a time, or the worksheet with --from",
    "outdated": "changed in Moodle since the download; `grade` a new download",
    "anonymous": "late, and their free days are unknown; `export` again once names are revealed",
    "needs_marking": "waiting for a marker; see `gradebook sheets`",
    "stale": "the tests or the seed have changed since it was graded; run `grade` again and, "
    "if the server has released the week, apply the regrade there",
    "old_override": "the points have changed since the override; use `gradebook override` again",
    "grader_error": "the grader failed or was stopped; mend any cause and run `grade` again",
}


def some(names: Sequence[str]) -> str:
    """`a, b, c and 40 more`."""
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    shown = [shorten(name, 60) for name in names[:_SHOWN]]
    return ("; " if any("," in name for name in shown) else ", ").join(shown) + more


def _who(week: Published, students: Sequence[str]) -> str:
    return some([week.labels.get(student, student) for student in students])


def place(path: Path) -> str:
    """The path from here, if it is below here."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def grade_summary(graded: "Graded", seconds: float) -> Iterator[str]:
    week, received = graded.published, graded.received
    name = week.week.id
    yield (
        f"{name}: {counted(len(week.scores), 'student')} graded in {seconds:.1f} s "
        f"({counted(graded.ran, 'new or changed submission')} run)."
    )
    scores = [score for score in week.scores.values() if score is not None]
    if scores:
        yield (
            f"Mean {points(statistics.fmean(scores))}, median {points(statistics.median(scores))}, "
            f"out of {points(week.max_score)}."
        )
    if received and received.students < len(week.scores):
        yield f"This source holds {received.students} of them. The rest were in the gradebook."
    if received and received.replaced:
        replaced = received.replaced
        yield f"New work replaced old ({len(replaced)}): {_who(week, replaced)}"
        yield f"  If this was the wrong source: `autograder gradebook undo {name}`."
    if received and received.kept:
        kept = received.kept
        yield f"Not used, being older, too late or empty ({len(kept)}): {_who(week, kept)}"
        yield f"  To see or choose their attempts: `autograder gradebook attempts {name} STUDENT`."
    yield from _moves(week)
    yield from _open_matters(week)
    yield from change_summary(graded.other_weeks)
    yield f"Report: {place(week.out / 'report.html')} (scores.csv and scorecards/ are beside it)"


def change_summary(weeks: Sequence[Published]) -> Iterator[str]:
    for week in weeks:
        yield f"Rewrote {week.week.id}'s reports in {place(week.out)}."
        yield from _moves(week)
        if waiting := week.states["grader_error"]:
            yield f"No result for {_who(week, waiting)}. Run `autograder grade {week.week.id}`."


def sent_summary(sent: "Sent", noun: str) -> Iterator[str]:
    yield f"Wrote {counted(sent.count, noun)} to {place(sent.path)}."
    yield from sent.notices
    for state, students in sent.held.items():
        yield f"Held back {len(students)} ({_HELD[state]}): {some(students)}"


def _moves(week: Published) -> Iterator[str]:
    if week.moved:
        yield f"{counted(len(week.moved), 'score')} moved:"
    for student, before, after in week.moved:
        old, new = (points(score) or "no score" for score in (before, after))
        yield f"  {_who(week, [student])}: {old} -> {new}"


def _open_matters(week: Published) -> Iterator[str]:
    sheets = f"Waiting for a marker, see `autograder gradebook sheets {week.week.id}`"
    for label, students in (
        ("Late", week.late),
        ("Not submitted", week.states["missing"]),
        ("Not submitted, with a later deadline", week.states["extended"]),
        (sheets, week.states["needs_marking"]),
    ):
        if students:
            yield f"{label} ({len(students)}): {_who(week, students)}"
    yield from week.notices
    for message in week.unmatched[:_SHOWN]:
        yield f"Not matched: {message}"
    ranked = sorted(week.attention.items(), key=lambda item: -len(item[1]))
    for message, students in ranked[:_SHOWN]:
        yield f"{_who(week, students)}: {shorten(message, 300)}"
    if unshown := len(week.unmatched[_SHOWN:]) + len(ranked[_SHOWN:]):
        yield f"The report lists {unshown} more such matters."


def fault_summary(week: Published) -> str:
    students = week.states["grader_error"]
    lines = [
        f"The grader failed on {counted(len(students), 'student')}, who got no score rather than "
        "a zero. Mend the cause and run `grade` again."
    ]
    for fault, affected in list(week.faults.items())[:3]:
        lines.append(f"  {_who(week, affected)}: {shorten(fault, 1000)}")
    return "\n".join(lines)
