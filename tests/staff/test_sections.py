"""Due dates by section, and the last date for late work."""

import pytest
from classroom import TEN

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
