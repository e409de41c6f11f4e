"""How late work is, and what that costs once the student's free days are spent."""

from datetime import datetime, timedelta, timezone

from msgspec import Struct

from autograder.course import LatePolicy


class Charge(Struct, frozen=True):
    """One line of a student's late-day ledger."""

    due: datetime
    submitted_at: datetime | None  # None, like `days`, if we know only that it was late
    days: int | None
    free: int  # of `days`, those that the pool paid for
    left: int  # in the pool afterwards
    percent: float  # of the week's points
    missed: datetime | None = None  # the last date for late work, if it came after that
    waits_for: str = ""  # an earlier week, late by an unknown time, that may need these free days


def days_late(submitted_at: datetime, due: datetime, grace_minutes: int) -> int:
    """Each day ends at the due time on the course's clock, so one may last 23 or 25 hours."""
    handed_in = submitted_at.astimezone(timezone.utc).replace(microsecond=0)
    if due.second == 0:
        handed_in = handed_in.replace(second=0)  # "due at 23:59" includes 23:59:30
    handed_in -= timedelta(minutes=grace_minutes)
    days = max(0, (handed_in - due).days - 1)
    while handed_in > _last_moment(due + timedelta(days=days)):
        days += 1
    return days


def _last_moment(clock: datetime) -> datetime:
    """When the clocks change, a time may have two readings. The student gets the later."""
    return max(clock.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))


def charge(
    submitted_at: datetime | None, late_unknown: bool, due: datetime, pool: int, policy: LatePolicy
) -> Charge | None:
    """None for work that is on time, or that nothing shows to be late."""
    if submitted_at is None:
        return Charge(due, None, None, 0, pool, 0.0) if late_unknown else None
    days = days_late(submitted_at, due, policy.grace_minutes)
    if not days:
        return None
    free = min(days, pool)
    percent = min(100.0, (days - free) * policy.percent_per_day)
    return Charge(due, submitted_at, days, free, pool - free, percent)


def penalty(percent: float, earned: float, max_score: float) -> float:
    """The points lost, which never take a score below zero. At 100%, a bonus goes too."""
    return earned if percent >= 100 else min(earned, max_score * percent / 100)
