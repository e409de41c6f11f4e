"""Times as staff type and paste them."""

from datetime import datetime, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import InputError
from autograder.formats.times import read_time

ZONE = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-09 23:41",
        "2027/2/9 23:41:00",
        "2027-02-10T04:41:00Z",
        "2027-02-10 05:41 +01:00",
        "2027-02-10 05:41 GMT+1",
        "2027-02-10 04:41 UTC",
        "Tuesday, February 9, 2027, 11:41 PM",
        "Tuesday, 09 February 2027 23:41:00 o'clock EST",
        "feb 9, 2027 at 11:41pm",
        "Feb 9, 2027 11:41\N{NARROW NO-BREAK SPACE}PM",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_time(text, ZONE) == datetime(2027, 2, 10, 4, 41, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("02/09/2027 23:41", "more than one day"),
        ("February 2027 23:41", "more than one day"),
        ("Feb 9 23:41", "needs its year"),
        ("27-02-09 23:41", "needs its year"),
        ("2027-02-09", "no time of day"),
        ("2027-02-09 23:41 PST", "not in the course's time zone"),
        ("2027-02-30 10:00", "not a date"),
        ("soon", "not a date"),
    ],
)
def test_what_is_ambiguous_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        read_time(text, ZONE)


@given(st.text("0123456789-/:.+ TZapmJan", max_size=30))
def test_any_text_gives_a_time_or_a_message(text):
    try:
        assert read_time(f"2027-01-19 {text}", ZONE).utcoffset() is not None
    except InputError as error:
        assert "Write it like" in str(error)
