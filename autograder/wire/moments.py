"""Python's dates, times and time zones as plain parts, and back."""

import datetime
from typing import Any
from zoneinfo import ZoneInfo

KINDS = (datetime.date, datetime.time, datetime.timedelta)


def take_apart(value: Any) -> tuple[Any, ...]:
    if isinstance(value, datetime.timedelta):
        return "timedelta", value.days, value.seconds, value.microseconds
    if not isinstance(value, datetime.datetime | datetime.time):
        return "date", value.isoformat()
    kind = "time" if isinstance(value, datetime.time) else "datetime"
    return kind, value.replace(tzinfo=None).isoformat(), zone_name(value.tzinfo), value.fold


def put_together(kind: str, *parts: Any) -> Any:
    if kind == "timedelta":
        return datetime.timedelta(*parts)
    if kind == "date":
        return datetime.date.fromisoformat(*parts)
    text, name, fold = parts
    made: Any = {"time": datetime.time, "datetime": datetime.datetime}[kind]
    return made.fromisoformat(text).replace(tzinfo=zone(name), fold=fold)


def zone_name(tz: Any) -> str | float | None:
    """Its name in the time zone database, or else its seconds east of UTC."""
    if tz is None:
        return None
    # zoneinfo, pytz and dateutil each keep the name in a place of their own.
    name = getattr(tz, "key", "") or getattr(tz, "zone", "") or getattr(tz, "_filename", "")
    if name:
        return str(name).rpartition("zoneinfo/")[2]
    return float(tz.utcoffset(datetime.datetime(2000, 1, 1)).total_seconds())


def zone(name: str | float | None) -> datetime.tzinfo | None:
    """Never left to pandas, which would take some names for the path of a file to open."""
    if name is None:
        return None
    if isinstance(name, str):
        return ZoneInfo(name)
    return datetime.timezone(datetime.timedelta(seconds=name))
