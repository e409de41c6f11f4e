"""Due dates by section, and the last date for late work."""

from datetime import timedelta

import pytest
from classroom import FOUR, SIX, TEN
from lms_downloads import DUE, Student, Upload, download

from autograder.course import load_course
from autograder.errors import InputError

ROSTER = """\
id,name,Section
mon,Mo Day,Monday
eve,Eve Ning,evening
two,Tu Both,Monday
two,Tu Both,Evening
end,En Dless,Evening
"""


def test_grade_honours_sections_and_the_last_date(ta):
    dates = "section_due: {Evening: +2 days 18:00, Evenign: +1 day}\nlate_until: +2 days\nweeks:"
    ta.edit("course.yaml", "weeks:", dates)
    ta.edit("course.yaml", "free_days: 0", "free_days: 1")
    ta.book("roster", ta.write("roster.csv", ROSTER))
    ta.book("roster", ta.write("plain.csv", "id\nmon\neve\ntwo\nend\n"))  # this forgets no section
    work = dict.fromkeys(("mon", "eve", "two"), (TEN, "2027-01-20 17:00"))
    said = ta("grade", 1, ta.timed("in", **work, end=(TEN, "2027-01-22 19:00")), "--jobs", 1)
    assert ta.scores() == {"mon": 9, "eve": 10, "two": 10, "end": 0}
    assert "names 'evenign', but nobody" in said and "after the last date" in said
    assert "2027-01-22 18:00" in ta.card("end")["adjustments"][0]["reason"]
    ta.book("extend", 1, "end", "--days", 3)
    assert ta.scores()["end"] == 10


def test_work_after_the_last_date_gives_way_to_an_earlier_attempt(ta):
    ta.edit("course.yaml", "weeks:", "late_until: +2 days\nweeks:")
    first = {"ada": (SIX, "2027-01-18 10:00"), "bo": (SIX, "2027-01-19 10:00")}
    again = dict.fromkeys(("ada", "bo", "cy"), (TEN, "2027-01-23 10:00"))
    sources = ta.timed("again", **again), ta.timed("first", **first)
    for source in (*sources, *sources):
        ta("grade", 1, source, "--jobs", 1)
    assert ta.exported() == {"ada": 6, "bo": 5, "cy": 0}
    assert "so an earlier one counts" in ta.card("ada")["notes"][0]
    ta.book("extend", 1, "ada", "--days", 5)
    assert ta.scores()["ada"] == 10
    ta.book("withdraw", 1, "ada", "extension")
    assert ta.scores()["ada"] == 6


def test_late_work_with_no_time_may_have_missed_the_last_date(ta):
    ta.edit("course.yaml", "percent_per_day: 10", "percent_per_day: 0")
    ta.edit("course.yaml", "weeks:", "late_until: +2 days\nweeks:")
    ada = Student(0, "Ada", "Quill")
    for days, code in ((-1, FOUR), (5, TEN)):
        work = Upload(ada, {"week01.py": code.encode()}, DUE + timedelta(days))
        ta("grade", 1, download("canvas", [work], ta.root / f"{days}.zip"), "--jobs", 1)
    assert ta.exported() == {ada.canvas: "late_unknown"}
    # Entered twice, and then put right: each time is for the late attempt.
    for day, score in ((23, 4), (23, 4), (19, 10)):
        ta.book("submitted", 1, ada.canvas, f"2027-01-{day} 12:00")
        assert ta.exported() == {ada.canvas: score}


def test_a_bonus_is_lost_too_after_the_last_date(ta):
    ta.edit("course.yaml", "- name: week01_sums", "- name: week01_sums\n    bonus: [double]")
    ta.edit("course.yaml", "weeks:", "late_until: +2 days\nweeks:")
    ta("grade", 1, ta.timed("in", ada=(TEN, "2027-01-23 10:00")), "--jobs", 1)
    assert ta.scores() == {"ada": 0}


def test_a_section_that_is_not_yet_due_gets_no_zeros(ta):
    ta.edit("course.yaml", "2027-01-18 23:59", "2020-01-01\n    section_due: {Evening: 2999-01-01}")
    ta.book("roster", ta.write("roster.csv", ROSTER + "nil,Ni Ll,Monday\n"))
    ta("grade", 1, ta.folder("in", mon=TEN), "--jobs", 1)
    waiting = dict.fromkeys(("eve", "two", "end"), "extended")
    assert ta.exported(1, "--zero-missing") == {"mon": 10, "nil": 0, **waiting}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("weeks:", "section_due: {A: 2027-01-20}\nweeks:", "line 9: for the whole course, count"),
        ("weeks:", "late_until: 2027-01-20\nweeks:", "line 9: `late_until` is before a due date"),
        ("weeks:", "late_until: soon\nweeks:", "line 9: 'soon' is not a date"),
        ("due: 2027-01-18 23:59", "late_until: +1 day", "line 11: `late_until` needs the week"),
        ("due: 2027-01-18 23:59", "due: +1 day", "line 11: '+1 day' is not a date"),
        ("weeks:", "scorecards_show: all\nweeks:", "must be everything, scores or tests"),
        ("weeks:", "server: {url: ml.example.edu}\nweeks:", "line 9: `url` must be"),
    ],
)
def test_a_bad_setting_names_its_line(fresh, old, new, message):
    fresh.edit("course.yaml", old, new)
    with pytest.raises(InputError) as error:
        load_course(fresh.root)
    assert message in str(error.value)
