"""What a student is told of their week, in the same words on a page and in a terminal."""

from typing import NamedTuple

from autograder.gradebook.policy.lateness import Charge
from autograder.reports.wording import points
from autograder.server.pages import when
from autograder.server.student_view import HandIn, WeekView
from autograder.text import counted, listed


class Difference(NamedTuple):
    exercise: str
    before: float
    after: float


def why_closed(week: WeekView) -> str:
    if not week.closed:
        return ""
    cause = "Grades have been released"
    if week.late_until and not week.released:
        cause = f"The last date for late work was {when(week.late_until)}"
    return f"{cause}, so this week takes no more work. The staff can give you an extension."


def late_warning(week: WeekView) -> str:
    if week.closed or not week.late_days:
        return ""
    said, cost = [], week.late_cost
    if cost:
        said.append(f"Handing in now is {counted(cost.days or 0, 'day')} late. {_effect(cost)}")
        later = sum(c.free for id_, c in week.student.charges.items() if id_ != week.week.id)
        if cost.free + later > week.student.course.settings.late.free_days:
            said.append("A later week that used those free days will lose points instead.")
    if not cost or cost.days != week.late_days:
        said.append(
            f"Handing in now is {counted(week.late_days, 'day')} late for someone in your group, "
            "and may cost them points. Ask the staff to give the whole group an extension."
        )
    if week.counted:
        said.append(f"It would replace attempt {week.counted.number}, even if it scores less.")
    return " ".join(said)


def _effect(cost: Charge) -> str:
    effects = [f"uses {counted(cost.free, 'free late day')}"] * bool(cost.free)
    effects += [f"costs {cost.percent:g}% of the week's points"] * bool(cost.percent)
    return f"That {listed(effects or ['costs nothing'])}."


def which_counts(week: WeekView) -> str:
    one = week.counted
    if not one:
        return "Nothing has been handed in."
    text = f"Attempt {one.number} counts."
    if late := week.student.charges.get(week.week.id) if week.overdue else None:
        text += f" It is {counted(late.days, 'day')} late. {_effect(late)}" if late.days else ""
    if one is not week.attempts[-1] and not week.attempts[-1].attempt.has_answers:
        text += " Your last upload has no answers in it, so it did not replace that one."
    return text


def allowance(week: WeekView) -> str:
    per_day = week.week.scorecards_per_day
    if not per_day:
        return "This week has no scorecards until grades are released."
    if week.next_scorecard:
        return f"Your next scorecard is at {when(week.next_scorecard)}. You can still hand in."
    return f"{week.scorecards_left} of {counted(per_day, 'scorecard')} left today."


def changes(week: WeekView, one: HandIn) -> tuple[HandIn, list[Difference]] | None:
    """Since the last attempt before it that had a scorecard."""
    earlier = reversed(week.attempts[: one.number - 1])
    last = next((old for old in earlier if old.practice and old.attempt.has_answers), None)
    old, new = last and week.practice(last), week.practice(one)
    if not last or not old or not new or not one.practice or not one.attempt.has_answers:
        return None
    before = {exercise.name: exercise.score for exercise in old.card.exercises}
    return last, [
        Difference(exercise.name, was, exercise.score)
        for exercise in new.card.exercises
        if exercise.score is not None
        and (was := before.get(exercise.name)) is not None
        and was != exercise.score
    ]


def in_short(week: WeekView, one: HandIn) -> list[str]:
    shown = week.practice(one)
    lines = list(shown.attention) if shown else []
    if since := changes(week, one):
        moved = [f"{d.exercise} from {points(d.before)} to {points(d.after)}" for d in since[1]]
        lines.append(f"Since attempt {since[0].number}: {listed(moved or ['no score changed'])}.")
    return [*lines, f"{which_counts(week)} {allowance(week)}"]
