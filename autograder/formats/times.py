"""Times as people type them, and time zones as other systems write them."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from autograder.errors import InputError
from autograder.text import shorten

#: Abbreviations that are in wide use for several zones, with the hours of each.
AMBIGUOUS = {"AST": (-4, 3), "BST": (1, 6), "CDT": (-5, -4), "CST": (-6, -5, 8), "IST": (1, 2, 5.5)}
_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_HOURS |= {"SAST": 2, "MSK": 3, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_HOURS |= {"NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS |= {"AKST": -9, "AKDT": -8, "HST": -10}


def zone_called(name: str, local: datetime, usual: ZoneInfo) -> tzinfo | None:
    """The zone of `local`, from `PST`, `+0330` or `Europe/Oslo`. None if that does not settle it.

    An abbreviation means the `usual` zone whenever that zone used it at the time.
    """
    for fold in (0, 1):
        reading = local.replace(tzinfo=usual, fold=fold)
        offset = reading.utcoffset() or timedelta()
        if reading.tzname() == name or offset / timedelta(hours=1) in AMBIGUOUS.get(name, ()):
            return timezone(offset)
    if name in _HOURS:
        return timezone(timedelta(hours=_HOURS[name]))
    with suppress(KeyError, ValueError, OSError):
        if found := re.fullmatch(r"([+-])(\d\d)[:_]?(\d\d)?", name):
            offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
            return timezone(offset if found[1] == "+" else -offset)
        return ZoneInfo(name)
    return None


def read_time(text: str, zone: ZoneInfo, clock: time | None = None) -> datetime:
    """A time in `zone`, unless it gives an offset. A date alone takes `clock`, if there is one."""
    from dateutil import parser

    def refuse(why: str) -> InputError:
        return InputError(f"{shorten(text, 60)!r} {why}. Write it like 2027-01-19 14:30.")

    names = []

    def its_zone(name: str | None, offset: int | None) -> ZoneInfo | int:
        if offset is None:
            names.append(name)
        return zone if offset is None else offset

    # dateutil reads GMT+1 as POSIX does: an hour behind.
    plain = re.sub(r"(?:GMT|UTC)(?=[+-])|o'clock", "", text[:200].strip())
    year_first = bool(re.match(r"\d{4}", plain))
    try:
        # What differs between the two readings was left out, or is ambiguous.
        one, other = (
            parser.parse(plain, default=default, dayfirst=dayfirst, tzinfos=its_zone)
            for default, dayfirst in (
                (datetime(2000, 1, 1), False),
                (datetime(2004, 3, 2, 1), not year_first),
            )
        )
        one.utcoffset()
    except (ValueError, ArithmeticError):
        raise refuse("is not a date and time") from None
    if one.year != other.year or not 2000 <= one.year < 2200 or not re.search(r"\d{4}", plain):
        raise refuse("needs its year, in full")
    if one.date() != other.date():
        raise refuse("could be more than one day")
    if any(name not in (None, one.tzname()) for name in names):
        raise refuse(f"is not in the course's time zone, {zone.key}")
    if one.hour == other.hour:
        return one
    if clock is None:
        raise refuse("has no time of day")
    return datetime.combine(one.date(), clock, zone)
