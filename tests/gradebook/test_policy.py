"""The pure policy: lateness, the pool of free days, and a term's total."""

from datetime import datetime, timedelta, timezone
from itertools import combinations
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course import LatePolicy
from autograder.gradebook.policy.adjusting import adjust
from autograder.gradebook.policy.decisions import Decision, Rulings
from autograder.gradebook.policy.lateness import charge, days_late
from autograder.gradebook.policy.term import term_total
from autograder.records import ExerciseResult

LONDON = ZoneInfo("Europe/London")
DUE = datetime(2027, 1, 18, 23, 59, tzinfo=LONDON)


@pytest.mark.parametrize(
    ("due", "handed_in", "grace", "days"),
    [
        ("2027-01-18 23:59", "2026-12-01 00:00:00", 0, 0),
        ("2027-01-18 23:59", "2027-01-18 23:59:59", 0, 0),
        ("2027-01-18 23:59", "2027-01-19 00:00:00", 0, 1),
        ("2027-01-18 12:00:30", "2027-01-18 12:00:31", 0, 1),
        ("2027-01-18 23:59", "2027-01-19 00:14:59", 15, 0),
        ("2027-01-18 23:59", "2027-01-19 00:15:00", 15, 1),
        ("2027-01-18 23:59", "2027-01-20 00:14:00", 15, 1),
        ("2027-01-18 23:59", "2027-01-20 00:15:00", 15, 2),
        # In summer, London's 23:59 is 22:59 UTC.
        ("2027-06-01 23:59", "2027-06-01 22:59:00", 0, 0),
        ("2027-06-01 23:59", "2027-06-01 23:00:00", 0, 1),
        # 28 March has 23 hours, and 31 October 25.
        ("2027-03-27 23:59", "2027-03-28 22:59:00", 0, 1),
        ("2027-03-27 23:59", "2027-03-28 23:00:00", 0, 2),
        ("2027-10-30 23:59", "2027-10-31 23:59:00", 0, 1),
        ("2027-10-30 23:59", "2027-11-01 00:00:00", 0, 2),
        # 01:30 comes twice that night.
        ("2027-10-31 01:30", "2027-10-31 01:30:00", 0, 0),
        ("2027-10-31 01:30", "2027-10-31 01:31:00", 0, 1),
    ],
)
def test_days_late(due, handed_in, grace, days):
    due = datetime.fromisoformat(due).replace(tzinfo=LONDON)
    handed_in = datetime.fromisoformat(handed_in).replace(tzinfo=timezone.utc)
    assert days_late(handed_in, due, grace) == days


@given(st.integers(0, 365), st.integers(-(10**6), 3 * 10**7))
def test_work_due_at_the_end_of_a_day_is_late_by_the_calendar(day, seconds):
    due = DUE + timedelta(days=day)
    handed_in = due.astimezone(timezone.utc) + timedelta(seconds=seconds)
    by_calendar = (handed_in.astimezone(LONDON).date() - due.date()).days
    assert days_late(handed_in, due, 0) == max(0, by_calendar)


@given(st.integers(1, 20), st.integers(0, 5), st.integers(0, 100))
def test_free_days_are_spent_before_points(days, pool, percent):
    policy = LatePolicy(percent_per_day=percent)
    late = charge(DUE + timedelta(days=days), False, DUE, pool, policy)
    assert (late.days, late.free + late.left) == (days, pool)
    assert late.percent == min(100, max(0, days - pool) * percent)


def test_nothing_is_assumed_of_work_that_is_late_by_an_unknown_time():
    late = charge(None, True, DUE, 3, LatePolicy(percent_per_day=10))
    assert (late.days, late.left, late.percent) == (None, 3, 0)


def test_the_week_dropped_is_the_one_that_helps_most():
    total = term_total({"quiz": (0.4, 1), "project": (0.5, 10), "lab": (1.0, 1)}, drop=1)
    assert (total.percent, total.dropped) == (pytest.approx(70), ["project"])


@given(
    st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 0.5, 1, 2, 10])), max_size=7),
    st.integers(0, 8),
)
def test_term_total_equals_a_search_of_every_choice(weeks, drop):
    total = term_total(dict(zip("abcdefg", weeks, strict=False)), drop)
    weighted = [week for week in weeks if week[1]]
    means = [
        100 * sum(part * weight for part, weight in kept) / sum(weight for _, weight in kept)
        for kept in combinations(weighted, max(1, len(weighted) - drop))
    ]
    assert total.percent == (pytest.approx(max(means)) if means else None)


@given(
    st.lists(st.floats(0, 5), min_size=2, max_size=2),
    st.integers(0, 12),
    st.none() | st.floats(0, 5),
    st.none() | st.floats(0, 10),
)
def test_a_score_is_its_exercises_plus_its_adjustments(scores, days, exercise, whole):
    exercises = [ExerciseResult(n, "failed", s, 5, "") for n, s in zip("ab", scores, strict=True)]
    rulings = Rulings(
        Decision("override", "week01", "s", "ta", DUE, "why", name, points)
        for name, points in (("a", exercise), ("", whole))
        if points is not None
    )
    late = charge(DUE + timedelta(days=days), False, DUE, 0, LatePolicy(percent_per_day=10))
    final = adjust(exercises, 10, "", DUE, rulings, late)
    earned = (scores[0] if exercise is None else exercise) + scores[1]
    assert final.score == pytest.approx(max(0, earned - days) if whole is None else whole, abs=1e-5)
    parts = [e.score for e in final.exercises] + [a.points for a in final.adjustments]
    assert final.score == pytest.approx(sum(parts), abs=1e-5)
    assert final.score >= 0
