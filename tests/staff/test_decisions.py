"""Lateness and what staff decide, through to the scorecard and the term's total."""

from datetime import date, datetime

import openpyxl
import pytest
from classroom import ESSAYS, FOUR, SIX, TEN, rows
from lms_downloads import DUE, Upload, download, gradebook, make_class

from autograder.gradebook.frame import gradebook_frame

ON_TIME, TWO_DAYS = "2027-01-18 12:00", "2027-01-20 12:00"


def reasons(card):
    return [(item["reason"], item["points"]) for item in card["adjustments"]]


def term(ta):
    ta.book("term", "--out", ta.root / "term.csv")
    return {row.pop("student"): row for row in rows(ta.root / "term.csv")}


def test_lateness_extension_and_a_change_of_policy(ta):
    source = ta.timed("in", ada=(TEN, TWO_DAYS), bo=(TEN, "2027-01-19 00:10"))
    assert "Late (1): ada" in ta("grade", 1, source)
    assert ta.scores() == {"ada": 8, "bo": 10}
    assert "ada: 8 -> 9" in ta.book("extend", 1, "ADA", "--days", 1, "--reason", "Migraine")
    assert reasons(ta.card("ada")) == [
        ("Extension until 2027-01-19 23:59 GMT.", 0),
        ("Handed in 2027-01-20 12:00 GMT, 1 day late. This costs 10% of the week's points.", -1),
    ]
    page = (ta.out() / "scorecards/ada.html").read_text("utf-8")
    assert "1 day late" in page
    assert "Migraine" not in page
    ta.edit("course.yaml", "percent_per_day: 10", "percent_per_day: 25")
    assert "ada: 9 -> 7.5" in ta.book("report")
    assert "(0 new or changed" in ta("grade", 1, source)
    assert "ada: 7.5 -> 10" in ta.book("extend", 1, "ada", "--until", "20 Jan 2027")
    assert "ada: 10 -> 5" in ta.book("withdraw", 1, "ada", "extension")


def test_free_days_go_to_the_earlier_week_whichever_is_graded_first(ta):
    ta.edit("course.yaml", "free_days: 0", "free_days: 3")
    ta("grade", 2, ta.timed("two", 2, ada=(ESSAYS[0], "2027-01-27 12:00")))
    ta.book("mark", 2, "ada", "why", 5)
    assert ta.scores(2) == {"ada": 15}
    assert "ada: 15 -> 13.5" in ta("grade", 1, ta.timed("one", ada=(TEN, TWO_DAYS)))
    assert (ta.scores(1), ta.scores(2)) == ({"ada": 10}, {"ada": 13.5})
    ledger = [line.split()[-4:] for line in ta.book("ledger", "ada").splitlines()[1:]]
    assert ledger == [["2", "2", "1", "0"], ["2", "1", "0", "10"]]
    ta.book("excuse", 1, "ada")
    assert (ta.scores(1), ta.scores(2)) == ({"ada": None}, {"ada": 15})


def test_an_override_outlasts_a_resubmission_and_keeps_its_history(ta):
    ta("grade", 1, ta.folder("in", ada=SIX))
    ta.book("override", 1, "ada", 2, "--exercise", "double", "--reason", "Near", "--by", "Kit")
    assert reasons(ta.card("ada")) == [("Kit set double to 2: Near", 2)]
    ta.book("override", 1, "ada", 9, "--reason", "Appeal", "--by", "Lux")
    said = ta("grade", 1, ta.folder("in", ada=FOUR))
    assert "ada: An override was made before this submission came" in said
    assert ta.scores() == {"ada": 9}
    ta.book("withdraw", 1, "ada", "override", "--by", "Lux")
    assert ta.scores() == {"ada": 2}
    history = [
        line.split("GMT")[-1].split("BST")[-1].split()
        for line in ta.book("history", "ada").splitlines()[1:]
    ]
    assert [" ".join(words) for words in history] == [
        "Kit override of double: 2 points (Near)",
        "Lux override: 9 points (Appeal)",
        "Lux override withdrawn",
    ]


def test_decisions_can_come_before_any_work(ta):
    ta.book("roster", ta.write("roster.csv", "id\nada\nbo\ncy\n"))
    ta.book("extend", 1, "ada", "--days", 2)
    ta.book("excuse", 1, "bo")
    ta("grade", 1, ta.timed("in", ada=(TEN, TWO_DAYS)))
    ta.book("override", 1, "cy", 7, "--reason", "Shown in the lab")
    assert ta.exported() == {"ada": 10, "bo": "excused", "cy": 7}
    assert ta.card("bo")["exercises"] == []


def test_late_by_an_unknown_time_is_held_until_staff_say(ta):
    [ada] = make_class(1)
    late = DUE.replace(day=20)
    source = download("canvas", [Upload(ada, {"week01.py": TEN.encode()}, late)], ta.root / "c.zip")
    assert "does not say how late" in ta("grade", 1, source)
    assert ta.scores() == {ada.canvas: 10}
    assert ta.exported() == {ada.canvas: "late_unknown"}
    assert term(ta)[ada.canvas]["percent"] == ""
    assert ta.exported(1, "--late-as-is") == {ada.canvas: 10}
    ta.book("submitted", 1, ada.canvas, "Jan 20, 2027 at 9:03am")
    assert ta.exported() == {ada.canvas: 8}
    download("canvas", [Upload(ada, {"week01.py": SIX.encode()}, late)], source)
    ta("grade", 1, source)
    assert ta.exported() == {ada.canvas: "late_unknown"}


def test_staff_are_told_when_work_after_the_deadline_has_no_time(ta):
    ta.edit("course.yaml", "2027-01-18", "2020-01-18")
    assert "no time is not counted as late" in ta("grade", 1, ta.folder("in", ada=TEN))
    assert ta.exported() == {"ada": 10}


def test_times_come_from_moodles_worksheet(ta):
    students = make_class(3)
    uploads = [Upload(student, {"week01.py": TEN.encode()}) for student in students[:2]]
    ta("grade", 1, download("moodle", uploads, ta.root / "m.zip"))
    sheet = gradebook("moodle", students, ta.root / "sheet.csv")
    good = sheet.read_text("utf-8").replace("Monday, 18", "Thursday, 21", 1)
    ta.write("sheet.csv", good.replace("Monday, 18 January 2027", "02/03/2027", 1))
    said = ta.book("submitted", 1, "--from", sheet, expect=2)
    assert "row 3, column 'Last modified (submission)'" in said
    assert list(ta.exported().values()) == [10, 10]
    ta.write("sheet.csv", good)
    assert "no submission here (1)" in ta.book("submitted", 1, "--from", sheet)
    assert list(ta.scores().values()) == [7, 10, None]
    assert "New times: 0" in ta.book("submitted", 1, "--from", sheet)


def test_a_workbooks_date_without_a_time_is_not_midnight(ta):
    ta("grade", 1, ta.folder("in", ada=TEN))

    def enter(cell, expect):
        book = openpyxl.Workbook()
        book.active.append(["id", "submitted"])
        book.active.append(["ada", cell])
        book.save(ta.root / "times.xlsx")
        return ta.book("submitted", 1, "--from", ta.root / "times.xlsx", expect=expect)

    assert "'2027-01-19' has no time of day" in enter(date(2027, 1, 19), 2)
    assert "ada: 10 -> 9" in enter(datetime(2027, 1, 20), 0)


def test_the_term_weights_drops_and_waits(ta):
    ta.edit("course.yaml", "    written:", "    weight: 3\n    written:")
    ta("grade", 1, ta.folder("one", ada=SIX, bo=TEN, cy=FOUR, di=TEN, ed=TEN))
    ta("grade", 2, ta.folder("two", 2, ada=ESSAYS[0], di=ESSAYS[0]))
    ta.book("mark", 2, "ada", "why", 2)
    ta.book("excuse", 2, "cy")
    ta.book("extend", 2, "ed", "--until", "2199-01-01")
    assert ta.exported(2, "--zero-missing")["ed"] == "extended"
    percents = {student: row["percent"] for student, row in term(ta).items()}
    assert percents == {"ada": "75.0", "bo": "25.0", "cy": "40.0", "di": "", "ed": ""}
    ta.edit("course.yaml", "weeks:", "drop_lowest: 1\nweeks:")
    totals = [(row["percent"], row["dropped"]) for row in term(ta).values()][:3]
    assert totals == [("80.0", "week01"), ("100.0", "week02"), ("40.0", "")]


def test_the_gradebook_as_a_data_frame(ta):
    ta("grade", 1, ta.timed("one", **{"00417": (SIX, TWO_DAYS), "bo": (TEN, ON_TIME)}))
    ta("grade", 2, ta.folder("two", 2, bo=ESSAYS[0]))
    frame = gradebook_frame(ta.root)
    assert frame[["student", "week", "status", "score", "days_late"]].to_numpy().tolist() == [
        ["00417", "week01", "graded", 4, 2],
        ["bo", "week01", "graded", 10, 0],
        ["bo", "week02", "needs_marking", 10, 0],
    ]
    assert str(frame.submitted_at[0]) == "2027-01-20 12:00:00+00:00"
    assert gradebook_frame(ta.root, 1)["double"].tolist() == [0, 4]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("excuse 1 ada adda", "no student 'adda'. Did you mean ada?"),
        ("extend 1 ada", "either --days N or --until TIME"),
        ("extend 1 ada --until 2027-01-02", "Give a later time"),
        ("override 1 ada 11 --reason x", "worth 0 to 10 points, not 11"),
        ("override 1 ada nan --reason x", "not nan"),
        ("override 1 ada 1", "--reason"),
        ("override 1 ada 1 --reason x --exercise cube", "It has double and square"),
        ("withdraw 1 ada excusal", "has no excusal"),
        ("submitted 1 ada", "a STUDENT and a TIME"),
        ("submitted 2 ada 2027-01-19T10:00", "handed in nothing"),
        ("mark 1 ada double 1", "no written answer"),
        ("sheets 1", "no `written` questions"),
        ("feedback 1", "did not come from Canvas or Moodle"),
        ("export 1 --out-of 20", "Name the EXPORT"),
        ("export 1 --out grades.pdf", ".csv or .xlsx"),
    ],
)
def test_a_bad_decision_records_nothing(ta, command, message):
    ta("grade", 1, ta.folder("in", ada=SIX))
    assert message in ta.book(*command.split(), expect=2)
    assert len(ta.book("history").splitlines()) == 1
