"""From the machine's result to the student's score: marks, overrides, then lateness."""

import math
from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from autograder.gradebook.policy.decisions import Decision, Rulings, in_conflict
from autograder.gradebook.policy.lateness import Charge, penalty
from autograder.gradebook.policy.rubrics import Rubric, signed
from autograder.records import Adjustment, ExerciseResult
from autograder.text import counted, listed

_MISSED = "Handed in after the last date, so it scores 0. `gradebook extend` accepts it."


class Adjusted(Struct):
    score: float | None
    exercises: list[ExerciseResult]
    adjustments: list[Adjustment]
    attention: list[str]  # for staff


def adjust(
    exercises: list[ExerciseResult],
    max_score: float,
    work: str,
    due: datetime | None,
    rulings: Rulings,
    late: Charge | None,
    rubrics: Mapping[str, Rubric] = {},
) -> Adjusted:
    """A score that exists is always the sum of its exercises and its adjustments."""
    if rulings.get("excusal"):
        finished = [exercise for exercise in exercises if exercise.score is not None]
        return Adjusted(None, finished, [Adjustment("You are excused from this week.", 0.0)], [])
    attention = _doubts(rulings, exercises, work)
    adjustments: list[Adjustment] = []
    whole = rulings.get("override")
    final = []
    for exercise in exercises:
        exercise = _marked(exercise, rulings, rubrics, work, attention)
        override = rulings.get("override", exercise.name)
        if exercise.score is None and override:
            exercise = _scored(exercise, override.points, "Staff set this score.")
        elif exercise.score is None and whole:
            exercise = _scored(exercise, 0.0, "Staff set the score for the whole week instead.")
        if override:
            adjustments.append(_override(override, exercise.name, exercise.score or 0.0, work))
        final.append(exercise)

    def total() -> float:
        parts = [exercise.score or 0.0 for exercise in final]
        return round(math.fsum(parts + [a.points for a in adjustments]), 6) + 0.0

    if due and rulings.get("extension"):
        adjustments.append(Adjustment(f"Extension until {clock(rulings.due(due))}.", 0.0))
    if late and late.missed and not whole:
        attention.append(_MISSED)
    if late:
        lost = penalty(late.percent, total(), max_score)
        adjustments.append(Adjustment(_lateness(late), round(-lost, 6) + 0.0))
    if whole:
        adjustments.append(_override(whole, "the week's score", total(), work))
    broken = any(exercise.status == "grader_error" for exercise in final)
    return Adjusted(None if broken else total(), final, adjustments, attention)


def clock(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M %Z")


def _marked(
    exercise: ExerciseResult,
    rulings: Rulings,
    rubrics: Mapping[str, Rubric],
    work: str,
    attention: list[str],
) -> ExerciseResult:
    if exercise.status != "needs_marking" or rulings.get("override", exercise.name):
        return exercise
    name, rubric = exercise.name, rubrics.get(exercise.name) or Rubric()
    marks = rulings.marks(name, exercise.answer, rubric, exercise.max_score)
    if not marks:
        if any(mark.exercise == name for mark in rulings.all_marks):
            attention.append(f"The answer to {name} changed after it was marked. Mark it again.")
    elif in_conflict(marks):
        attention.append(f"The marks for {name} disagree. Settle it with `gradebook mark`.")
    elif marks[-1].points > exercise.max_score:
        attention.append(f"{name} is now worth less than its mark. Use `gradebook mark`.")
    else:
        if all(mark.work != work for mark in marks):
            attention.append(f"Resubmitted with the same answer to {name}, so its mark stands.")
        comments = {mark.author: mark.reason for mark in marks}
        said = [f"Marked by {who}{': ' + text if text else '.'}" for who, text in comments.items()]
        shown = next((mark for mark in reversed(marks) if mark.ticks), marks[-1])
        for item in rubric.ticked(shown.ticks):
            said.append(f"• {item.text}" + f" ({signed(item.points)})" * shown.by_rubric)
        return _scored(exercise, marks[-1].points, "\n".join(said))
    return exercise


def _scored(exercise: ExerciseResult, points: float, feedback: str) -> ExerciseResult:
    status = "passed" if points >= exercise.max_score else "failed"
    return replace(exercise, status=status, score=points, feedback=feedback, fault="")


def _override(override: Decision, what: str, before: float, work: str) -> Adjustment:
    points = override.over(before, work)
    passed = ", but the tests now give more" * (points > override.points)
    reason = f"{override.author} set {what} to {override.points:g}{passed}: {override.reason}"
    return Adjustment(reason, round(points - before, 6) + 0.0)


def _doubts(rulings: Rulings, exercises: list[ExerciseResult], work: str) -> list[str]:
    names = {"", *(exercise.name for exercise in exercises)}
    doubts = []
    for override in rulings.overrides():
        if override.exercise not in names:
            doubts.append(f"An override of {override.exercise} is unused: no such exercise ran.")
        elif override.work != work:
            doubts.append("An override was made before this submission came. It still applies.")
    return doubts


def _lateness(late: Charge) -> str:
    if late.days is None or late.submitted_at is None:
        return "Handed in late. Staff have yet to enter how late, so this score may change."
    if late.missed:
        return f"Handed in after the last date for late work, {clock(late.missed)}."
    effects = []
    if late.free:
        effects.append(f"uses {counted(late.free, 'free late day')} ({late.left} left)")
    if late.percent:
        effects.append(f"costs {late.percent:g}% of the week's points")
    handed_in = clock(late.submitted_at.astimezone(late.due.tzinfo))
    effect = listed(effects) if effects else "costs nothing"
    doubt = late.waits_for and f" That may change once staff enter how late {late.waits_for} was."
    return f"Handed in {handed_in}, {counted(late.days, 'day')} late. This {effect}.{doubt}"
