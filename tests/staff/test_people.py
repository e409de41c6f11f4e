"""One person has one record, and no ordinary event of a term changes a grade wrongly."""

import pytest
from classroom import ESSAYS, FOUR, SIX, TEN, rows

HIDDEN = "tests/hidden/week01_sums/test_week01_sums.py"
ON_TIME, TWO_DAYS = "2027-01-18 12:00", "2027-01-20 12:00"


def enrol(ta, *lines, headings="id,name,email,team"):
    return ta.book("roster", ta.write("roster.csv", "\n".join([headings, *lines])))


def term(ta):
    ta.book("term", "--out", ta.root / "term.csv")
    return {row.pop("student"): list(row.values()) for row in rows(ta.root / "term.csv")}


def test_a_new_surname_and_email_are_the_same_student(ta):
    enrol(ta, "17,Ada Quill,aq@x.edu,", "18,Bo Fernow,bf@x.edu,")
    source = ta.folder("in", **{"aq@x.edu": TEN})
    ta("grade", 1, source)
    enrol(ta, "17,Ada Marsh,am@x.edu,", "18,Bo Fernow,bf@x.edu,")
    assert "Not matched" not in ta("grade", 1, source, "--roster", ta.root / "roster.csv")
    assert ta.exported(1, "--zero-missing") == {"17": 10, "18": 0}
    assert ta.card("17")["name"] == "Ada Marsh"
    assert "17, week01" in ta.book("excuse", 1, "Ada Quill")


def test_a_roster_that_numbers_its_rows_anew_swaps_nobody(ta):
    enrol(ta, "1,Sam Lee,sl@x.edu,", "2,Sam Park,sp@x.edu,")
    ta("grade", 1, ta.folder("in", **{"sl@x.edu": TEN, "sp@x.edu": SIX}))
    enrol(ta, "1,Sam Ames,sa@x.edu,", "2,Sam Lee,sl@x.edu,", "3,Sam Park,sp@x.edu,")
    by_name = {name: score for name, score, *_ in term(ta).values()}
    assert by_name == {"Sam Ames": "missing", "Sam Lee": "10.0", "Sam Park": "6.0"}


def test_a_wholly_new_name_is_held_until_staff_say_and_they_can_take_it_back(ta):
    enrol(ta, "17,Ada Quill,aq@x.edu,")
    ta("grade", 1, ta.timed("in", **{"17": (TEN, TWO_DAYS)}))
    ta.book("extend", 1, "17", "--days", 1)
    enrol(ta, "17,Kit Marsh,km@x.edu,")
    apart = {"17": 9, "17 (2)": "unmatched"}
    assert ta.exported(1, "--zero-missing") == apart
    assert 'gradebook same "17" "17 (2)"' in ta("grade", 1)
    number = ta.book("same", "17", "17 (2)").partition("undo WEEK ")[2].partition("`")[0]
    ta("grade", 1, ta.root / "in")
    assert ta.exported(1, "--zero-missing") == {"17 (2)": 9}
    ta.book("undo", 1)
    ta.book("undo", 1, number)
    assert ta.exported(1, "--zero-missing") == apart


def test_a_new_surname_with_no_number_is_held_but_a_classmate_is_not(ta):
    enrol(ta, "Ada Quill,aq@x.edu", "Ada Roe,ar@x.edu", headings="name,email")
    ta("grade", 1, ta.folder("in", **{"aq@x.edu": TEN}))
    enrol(ta, "Ada Marsh,am@x.edu", "Ada Roe,ar@x.edu", headings="name,email")
    sent = ta.exported(1, "--zero-missing")
    assert sent == {"aq@x.edu": 10, "am@x.edu": "unmatched", "ar@x.edu": 0}


def test_a_roster_joins_the_records_that_two_systems_made(ta):
    ta.edit("course.yaml", "free_days: 0", "free_days: 2")
    ta("grade", 1, ta.timed("one", aquill=(TEN, TWO_DAYS)))
    ta("grade", 2, ta.timed("two", 2, **{"00417": (ESSAYS[0], "2027-01-27 12:00")}))
    ta.book("mark", 2, "00417", "why", 5)
    enrol(ta, "00417,aquill,Ada Quill", "00418,bf,Bo F", headings="Student ID,Username,Name")
    assert next(iter(term(ta).values()))[:3] == ["Ada Quill", "10.0", "12.0"]
    assert len(term(ta)) == 2
    assert "roster lists both" in ta.book("same", "aquill", "bf", expect=2)


@pytest.mark.parametrize("listed", [True, False])
def test_assign_takes_the_decisions_along_and_leaves_no_row(ta, listed):
    if listed:
        enrol(ta, "ada,,,")
    ta("grade", 1, ta.folder("one", ada=TEN))
    source = ta.folder("two", 2, **{"hw final": ESSAYS[0]})
    ta("grade", 2, source)
    ta.book("submitted", 2, "hw final", "2027-01-28 12:00")
    ta.book("extend", 2, "hw final", "--days", 1)
    ta.book("mark", 2, "hw final", "why", 4)
    ta.book("override", 2, "hw final", 3, "--exercise", "double", "--reason", "Copied")
    ta.book("assign", 2, "hw final", "ada")
    ta("grade", 2, source)
    assert ta.exported(2) == {"ada": 10}
    assert list(term(ta)) == ["ada"]
    assert "no student" in ta.book("excuse", 2, "hw final", expect=2)
    ta.book("undo", 2, next(n.split()[0] for n in ta.book("runs", 2).splitlines() if "give" in n))
    assert ta.exported(2)["hw final"] == 10


@pytest.mark.parametrize("listed", [True, False])
def test_work_given_away_leaves_a_student_their_own(ta, listed):
    if listed:
        enrol(ta, "ada,,,", "bo,,,")
    ta("grade", 1, ta.timed("in", ada=(SIX, TWO_DAYS), bo=(FOUR, ON_TIME)))
    ta.book("extend", 1, "ada", "--days", 2)
    ta("grade", 1, ta.folder("misnamed", ada=TEN))
    ta.book("submitted", 1, "ada", TWO_DAYS)
    ta.book("assign", 1, "ada", "bo")
    assert ta.exported() == {"ada": 6, "bo": 8}


def test_a_week_keeps_its_teams_until_staff_give_the_work_anew(ta):
    enrol(ta, "ada,,,Heron", "bo,,,Heron", "cy,,,Wren", "di,,,Wren")
    source = ta.folder("in", Heron=TEN, birds=SIX)
    ta("grade", 1, source)
    ta.book("assign", 1, "birds", "wren")
    enrol(ta, "ada,,,Heron", "bo,,,Wren", "cy,,,Heron", "di,,,Wren", "ed,,,Heron")
    assert "ed joined Heron after" in ta("grade", 1, source)
    assert ta.exported() == {"ada": 10, "bo": 10, "cy": 6, "di": 6, "ed": "missing"}
    ta.book("assign", 1, "Heron", "Heron")
    ta.book("assign", 1, "Wren", "Wren")
    ta("grade", 1, source)
    assert ta.exported() == {"ada": 10, "bo": 6, "cy": 10, "di": 6, "ed": 10}


def test_a_groups_attempt_is_chosen_for_all_of_it(ta):
    enrol(ta, "ada,,,Heron", "bo,,,Heron")
    ta("grade", 1, ta.folder("first", Heron=TEN))
    ta("grade", 1, ta.folder("second", Heron=SIX))
    ta.book("use", 1, "ada", 1)
    assert ta.exported() == {"ada": 10, "bo": 10}


def test_a_later_upload_with_no_answers_costs_nothing(ta):
    ta.edit("course.yaml", "free_days: 0", "free_days: 3")
    stub = (ta.root / "assignments/week01_sums/week01.py").read_text()
    later = {
        "ada": ("experiment.py", "from week01 import double\nprint(double(2))\n"),
        "bo": ("week02.py", "def triple(x):\n    return 3 * x\n"),
        "cy": ("week01.py", stub),
    }
    for who, (file, text) in later.items():  # all in one download, so the first has never run
        ta.write(f"in/{who}+hw1+2027-01-18 12:00:00.000000 UTC/week01.py", f"{TEN}# new\n")
        ta.write(f"in/{who}+hw1+2027-01-20 12:00:00.000000 UTC/{file}", text)
    assert "too late or empty (3)" in ta("grade", 1, ta.root / "in", "--jobs", 1)
    assert ta.exported() == {"ada": 10, "bo": 10, "cy": 10}
    assert len(ta.book("ledger").splitlines()) == 1
    assert "an earlier one counts" in ta.card("cy")["notes"][0]


def test_changing_a_late_students_folder_does_not_make_it_punctual(ta):
    source = ta.folder("in", ada=TEN, bo=SIX, cy=SIX)
    ta("grade", 1, source)
    for student, when in (("ada", TWO_DAYS), ("bo", TWO_DAYS), ("cy", ON_TIME)):
        ta.book("submitted", 1, student, when)
    ta.write("in/ada/plot.png", "a picture")
    ta.folder("in", bo=TEN, cy=FOUR)
    for _ in range(2):
        ta("grade", 1, source, "--jobs", 1)
        assert ta.exported() == {"ada": 8, "bo": "late_unknown", "cy": 4}
    ta.book("submitted", 1, "bo", "2027-01-21 12:00")
    assert ta.exported()["bo"] == 7
    ta.book("use", 1, "bo", 1)
    assert ta.exported()["bo"] == 4


def test_an_older_download_does_not_displace_a_file_that_came_by_email(ta):
    ta("grade", 1, ta.timed("first", ada=(SIX, ON_TIME)))
    ta("grade", 1, ta.folder("emailed", ada=TEN))
    ta.book("submitted", 1, "ada", TWO_DAYS)
    for day, code in ((17, FOUR), (18, SIX)):
        ta.write(f"second/ada+hw1+2027-01-{day} 12:00:00.000000 UTC/week01.py", code)
    ta("grade", 1, ta.root / "second")
    assert ta.exported() == {"ada": 8}
    ta.book("undo", 1, ta.book("runs", 1).splitlines()[1].split()[0])
    assert ta.exported() == {"ada": 8}


def test_only_a_score_from_the_courses_own_tests_goes_out(ta):
    ta("grade", 1, ta.folder("in", ada=TEN, bo=SIX))
    ta.book("override", 1, "bo", 9.5, "--reason", "Appeal")
    ta("grade", 1, "--seed", 7, "--jobs", 1)
    assert ta.exported()["ada"] == "stale"
    ta.edit("course.yaml", "seed: tiny", "seed: '7'")
    ta("grade", 1)
    assert ta.exported() == {"ada": 10, "bo": 9.5}
    ta.edit(HIDDEN, "points=4", "points=3")
    assert "run `grade` again" in ta.book("export", 1)
    assert term(ta)["ada"][1:3] == ["stale", ""]
    assert "week01 is now worth 9" in ta("grade", 1, "--jobs", 1)
    assert ta.exported() == {"ada": 9, "bo": "old_override"}
    ta.book("override", 1, "bo", 8.5, "--reason", "Appeal")
    assert ta.exported() == {"ada": 9, "bo": 8.5}


def test_two_numbers_that_were_swapped_on_the_roster_swap_no_grades(ta):
    headings = "Student ID,Name,Email"
    enrol(ta, "001,Ada Quill,aq@x.edu", "002,Bo Fernow,bf@x.edu", headings=headings)
    ta("grade", 1, ta.folder("one", **{"aq@x.edu": TEN, "bf@x.edu": SIX}))
    enrol(ta, "002,Ada Quill,aq@x.edu", "001,Bo Fernow,bf@x.edu", headings=headings)
    ta("grade", 2, ta.folder("two", 2, **{"002": ESSAYS[0]}))
    assert [row[:3] for row in term(ta).values()] == [
        ["Ada Quill", "10.0", "needs_marking"],
        ["Bo Fernow", "6.0", "missing"],
    ]


def test_another_weeks_file_that_shares_an_exercise_displaces_nothing(ta):
    cube = '\n\n@exercise("cube", points=0.5)\ndef test_cube(compare):\n    compare(3)\n'
    ta.write(HIDDEN, (ta.root / HIDDEN).read_text() + cube)
    for folder, body in (
        ("solutions", "return x**3"),
        ("assignments", "raise NotImplementedError"),
    ):
        path = ta.root / folder / "week01_sums/week01.py"
        path.write_text(f"{path.read_text()}\n\ndef cube(x):\n    {body}\n")
    ta.write(f"in/ada+hw1+{ON_TIME}:00.000000 UTC/week01.py", TEN)
    for who in ("ada", "bo"):
        ta.write(f"in/{who}+hw1+{TWO_DAYS}:00.000000 UTC/week02.py", TEN.partition("\n\n")[0])
    ta("grade", 1, ta.root / "in", "--jobs", 1)
    assert ta.exported() == {"ada": 10, "bo": 1.9}


def test_nobody_gets_a_zero_while_some_work_has_no_owner(ta):
    enrol(ta, "ada,,,", "bo,,,")
    ta("grade", 1, ta.folder("in", final=TEN))
    assert ta.exported(1, "--zero-missing") == {"ada": "missing", "bo": "missing", "final": 10}
    ta.book("assign", 1, "final", "bo")
    assert ta.exported(1, "--zero-missing") == {"ada": 0, "bo": 10}


def test_a_removed_file_does_not_hide_the_work_of_a_record_that_it_joins(ta):
    ta("grade", 1, ta.folder("one", ada=TEN))
    ta("grade", 1, ta.folder("junk", aq=SIX))
    ta("grade", 2, ta.folder("two", 2, aq=ESSAYS[0]))
    ta.book("remove", 1, "aq")
    ta.book("same", "aq", "ada")
    assert term(ta) == {"ada": ["", "10.0", "needs_marking", "", "", "0"]}
