"""Several sources for one week: which attempt counts, and how a mistake is taken back."""

import json
import os
from datetime import timedelta

import pytest
from classroom import ESSAYS, FOUR, SIX, TEN, rows
from lms_downloads import ON_TIME, Upload, download, make_class, roster


def test_one_late_file_joins_the_class_and_outlasts_the_old_download(ta):
    source = ta.folder("in", ada=SIX, bo=FOUR)
    ta("grade", 1, source)
    said = ta("grade", 1, ta.folder("emailed", ada=TEN))
    assert "ada: 6 -> 10" in said
    assert ta.scores() == {"ada": 10, "bo": 4}
    assert "Not used, being older, too late or empty (1): ada" in ta("grade", 1, source)
    ta("grade", 1, ta.folder("a copy", ada=SIX, bo=FOUR))
    assert ta.scores() == {"ada": 10, "bo": 4}
    ta("grade", 1, ta.write("cy.py", TEN), "--jobs", 1)
    assert ta.scores() == {"ada": 10, "bo": 4, "cy": 10}


def test_a_folder_that_is_edited_is_followed_back_and_forth(ta):
    for code, score in ((SIX, 6), (TEN, 10), (SIX, 6)):
        ta("grade", 1, ta.folder("in", ada=code))
        assert ta.scores() == {"ada": score}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace", "gradescope"])
@pytest.mark.parametrize("order", ["old new", "new old", "old new old"])
def test_the_newer_attempt_counts_in_any_order(ta, lms, order):
    [ada] = make_class(1)
    for name, code, hours in (("old", SIX, 0), ("new", TEN, 2)):
        at = ON_TIME + timedelta(hours=hours)
        path = download(
            lms, [Upload(ada, {"week01.py": code.encode()}, at)], ta.root / f"{name}.zip"
        )
        os.utime(path, (at.timestamp(), at.timestamp()))
    for name in order.split():
        ta("grade", 1, ta.root / f"{name}.zip")
    assert list(ta.scores().values()) == [10]


def test_canvas_file_ids_order_two_downloads_whatever_their_dates(ta):
    ta("grade", 1, ta.write("tuesday/quillada_40117_9900500_week01.py", TEN).parent)
    ta("grade", 1, ta.write("monday/quillada_40117_9900100_week01.py", SIX).parent)
    assert ta.scores() == {"40117": 10}
    ta("grade", 1, ta.write("friday/quillada_40117_9900900_week01.py", SIX).parent)
    assert ta.scores() == {"40117": 6}


def test_handing_the_same_work_in_again_does_not_make_it_late(ta):
    ta("grade", 1, ta.timed("first", ada=(TEN, "2027-01-18 12:00"), bo=(SIX, "2027-01-18 12:00")))
    ta("grade", 1, ta.timed("second", ada=(TEN, "2027-01-20 12:00"), bo=(TEN, "2027-01-20 12:00")))
    assert ta.scores() == {"ada": 10, "bo": 8}


def test_a_file_that_cannot_be_read_does_not_displace_one_that_can(ta):
    ta("grade", 1, ta.folder("in", ada=TEN))
    said = ta("grade", 1, ta.write("again/ada.zip", "PK broken").parent)
    assert "too late or empty (1): ada" in said
    assert ta.scores() == {"ada": 10}
    [note] = ta.card("ada")["notes"]
    assert note.startswith(
        "The last attempt could not be graded, so an earlier one counts. ada.zip"
    )
    assert "an earlier one counts" in (ta.out() / "scorecards/ada.html").read_text("utf-8")
    ta("grade", 1, ta.folder("mended", ada=SIX))
    assert ta.card("ada")["notes"] == []


def test_an_unreadable_attempt_is_mentioned_only_if_it_is_the_last(ta):
    ta("grade", 1, ta.timed("first", ada=(TEN, "2027-01-18 12:00"), bo=(TEN, "2027-01-18 12:00")))
    for who, hour in (("ada", 11), ("bo", 13)):
        ta.write(f"second/{who}+hw1+2027-01-18 {hour}:00:00.000000 UTC/work.pdf", "%PDF")
    ta("grade", 1, ta.root / "second")
    assert ta.card("ada")["notes"] == []
    assert ta.card("bo")["notes"][0].endswith("It holds no script or notebook.")


def test_a_browsers_second_download_is_its_students_later_work(ta):
    source = ta.write("in/fay_week01.py", SIX).parent
    ta("grade", 1, source)
    ta.write("in/fay_week01 (1).py", TEN)
    assert "taken for a later download of fay_week01.py" in ta("grade", 1, source)
    assert ta.scores() == {"fay": 10}
    assert "later download of fay's work" in ta(
        "grade", 1, ta.write("fay (2).py", FOUR), "--jobs", 1
    )
    assert ta.scores() == {"fay": 10, "fay (2)": 4}
    ta.book("assign", 1, "fay (2)", "fay")
    assert ta.scores() == {"fay": 4}


@pytest.mark.parametrize("again", [False, True])
def test_a_second_download_is_of_a_student_on_a_remembered_roster(ta, again):
    people = ta.write("r.csv", "id,name,login\n17,Fay Oak,fay\n")
    ta("grade", 1, ta.write("fay.py", SIX), "--roster", people)
    ta("grade", 1, ta.write("fay (1).py", TEN), *["--roster", people] * again)
    assert ta.scores() == {"17": 10}


def test_joining_two_records_reports_the_move_of_the_one_that_stays(ta):
    ta("grade", 1, ta.folder("one", fay=SIX))
    ta("grade", 1, ta.folder("two", fay2=TEN))
    assert "1 score moved:\n  fay: 6 -> 10" in ta.book("same", "fay2", "fay")
    ta("grade", 1, ta.folder("three", oak=FOUR))
    ta("grade", 1, ta.folder("four", fay=TEN + "#"), "--jobs", 1)
    assert "moved" not in ta.book("same", "oak", "fay")


def test_attempts_keep_their_numbers_after_a_removal_outlives_its_run(ta):
    ta("grade", 1, ta.folder("wrong", ada=FOUR))
    number = ta.book("runs", 1).splitlines()[1].split()[0]
    ta.book("remove", 1, "ada")
    ta.book("undo", 1, number)
    ta("grade", 1, ta.folder("right", ada=TEN))
    assert ta.book("attempts", 1, "ada").splitlines()[1].split()[:2] == ["1", "yes"]


def test_work_with_no_code_to_run_is_held_back_and_a_pdf_displaces_none(ta):
    ta("grade", 1, ta.folder("in", ada=TEN))
    ta.write("reports/ada.pdf", "%PDF")
    ta.write("reports/cy.ipynb", '{"cells": [')
    said = ta("grade", 1, ta.write("reports/bo.pdf", "%PDF").parent, "--jobs", 1)
    assert "only bo.pdf" in said
    assert ta.exported() == {"ada": 10, "bo": "unreadable", "cy": "unreadable"}
    assert ta.exported(1, "--zero-missing") == {"ada": 10, "bo": 0, "cy": 0}


@pytest.mark.parametrize(
    "entry",
    [
        "HW 1_{who}_attempt_2027-01-{day}-12-00-00_{file}",
        "{number}-9 - {who} - Jan {day}, 2027 1200 PM/{file}",
        "{who}+hw1+2027-01-{day} 12:00:00.000000 UTC/{file}",
    ],
)
def test_attempts_in_one_download_count_as_they_would_in_two(ta, entry):
    second = {"same": ("week01.py", TEN), "worse": ("week01.py", SIX), "torn": ("a.zip", "PK")}
    for number, (who, again) in enumerate(second.items()):
        for day, (file, text) in ((18, ("week01.py", TEN)), (20, again)):
            ta.write("in/" + entry.format(who=who, number=number, day=day, file=file), text)
    for _ in range(2):
        ta("grade", 1, ta.root / "in")
        assert ta.scores() == {"same": 10, "worse": 4, "torn": 10}
    assert len(ta.book("runs", 1).splitlines()) == 2
    ta.book("use", 1, "worse", 1)
    ta("grade", 1, ta.root / "in")
    assert ta.scores()["worse"] == 10


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace", "gradescope"])
def test_a_download_that_was_cut_short_is_not_a_student(ta, lms):
    uploads = [Upload(student, {"week01.py": TEN.encode()}) for student in make_class(2)]
    path = download(lms, uploads, ta.root / "ML-552.zip")
    path.write_bytes(path.read_bytes()[:-100])
    assert "damaged or incomplete" in ta("grade", 1, path, expect=2)
    assert not ta.out().exists()


def test_another_weeks_file_is_listed_and_is_not_a_student(ta):
    ta.write("in/ada_week01.py", TEN)
    said = ta("grade", 1, ta.write("in/ada_week02.py", SIX).parent)
    assert "ada_week02.py: it is named for another week" in said
    assert ta.scores() == {"ada": 10}


def test_a_decision_does_not_overwrite_the_week_that_took_its_folder(ta):
    out = ta.root / "results"
    ta("grade", 1, ta.folder("one", ada=TEN), "--out", out)
    ta("grade", 2, ta.folder("two", 2, ada=ESSAYS[0]), "--out", out)
    ta.book("override", 1, "ada", 3, "--reason", "Appeal")
    assert json.loads((out / "scorecards" / "ada.json").read_bytes())["week"] == "week02"
    assert ta.scores() == {"ada": 3}


def test_the_wrong_folder_is_undone_even_after_other_runs(ta):
    ta("grade", 1, ta.folder("right", ada=TEN, bo=SIX))
    wrong = ta.folder("wrong", ada=FOUR, stranger=FOUR)
    assert "gradebook undo week01" in ta("grade", 1, wrong)
    ta("grade", 1, wrong)
    assert "ada: 4 -> 10" in ta.book("undo", 1)
    assert ta.scores() == {"ada": 10, "bo": 6}
    assert {path.stem for path in (ta.out() / "scorecards").iterdir()} == {"ada", "bo"}

    ta("grade", 1, wrong, "--roster", ta.write("wrong.csv", "id\nada\nnobody\n"))
    ta("grade", 1, ta.folder("late", cy=TEN))
    [number] = [
        line.split()[0] for line in ta.book("runs", 1).splitlines() if line.endswith("wrong")
    ]
    ta.book("undo", 1, number)
    assert ta.scores() == {"ada": 10, "bo": 6, "cy": 10}
    assert "no run 99" in ta.book("undo", 1, 99, expect=2)


def test_a_chosen_attempt_stands_until_new_work_comes(ta):
    ta("grade", 1, ta.timed("first", ada=(SIX, "2027-01-18 12:00")))
    second = ta.timed("second", ada=(FOUR, "2027-01-18 13:00"))
    ta("grade", 1, second)
    assert "2        yes     2027-01-18 13:00 GMT" in ta.book("attempts", 1, "ada")
    assert "no attempt 3" in ta.book("use", 1, "ada", 3, expect=2)
    ta.book("use", 1, "ada", 1)
    ta("grade", 1, second.rename(ta.root / "downloaded again"))
    assert ta.scores() == {"ada": 6}
    ta("grade", 1, ta.timed("third", ada=(TEN, "2027-01-18 14:00")))
    assert ta.scores() == {"ada": 10}


def test_work_that_could_be_either_students_is_held_until_it_is_assigned(ta):
    people = ta.write("roster.csv", "id,name\na1,Ada Quill\na2,Ada Quill\nbo,Bo Fernow\n")
    source = ta.folder("in", **{"Ada Quill": TEN, "bo": SIX, "scratch": FOUR})
    assert "Not matched: Ada Quill" in ta("grade", 1, source, "--roster", people)
    held = ta.exported(1, "--zero-missing")
    assert (held["a1"], held["a2"]) == ("unmatched", "unmatched")
    assert "missing" not in {row["status"] for row in rows(ta.out() / "scores.csv")}
    assert "could be a1, a2" in ta.book("excuse", 1, "ada quill", expect=2)
    ta.book("assign", 1, "Ada Quill", "a2")
    ta.book("remove", 1, "scratch")
    assert "Not matched" not in ta("grade", 1, source)
    assert ta.exported() == {"a1": "missing", "a2": 10, "bo": 6}


def test_a_student_keeps_one_row_when_the_layout_changes(ta):
    students = make_class(2)
    uploads = [Upload(student, {"week01.py": SIX.encode()}) for student in students]
    ta("grade", 1, download("blackboard", uploads, ta.root / "bb.zip"))
    people = roster(students, ta.root / "roster.csv")
    ta("grade", 1, ta.folder("emailed", **{students[0].sis: TEN}), "--roster", people)
    assert ta.scores() == {students[0].login: 10, students[1].login: 6}
