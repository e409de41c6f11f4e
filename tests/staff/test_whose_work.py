"""A grade or a decision reaches those whose work it is about, and waits while that is in doubt."""

import zipfile
from datetime import timedelta
from unittest import mock

import pytest
from classroom import ESSAYS, FOUR, SIX, TEN, rows
from lms_downloads import ON_TIME, ZONE, Upload, download, gradebook, make_class, save

from autograder.course import Week, load_course
from autograder.intake import collect
from autograder.staff.service import Service


def enrol(ta, *lines):
    ta.book("roster", ta.write("roster.csv", "\n".join(["id,name,team", *lines])))


def test_a_grade_waits_while_other_work_may_be_its_students(ta):
    enrol(ta, "ada,Ada Quill,", "bo,Bo Tam,", "cy,Cy Roe,")
    source = ta.folder("in", ada=SIX, bo=SIX, cy=SIX, **{"Ada Quill": TEN, "Bo Tam": SIX})
    assert "Ada Quill may be their work too" in ta("grade", 1, source)
    sent = ta.exported()
    assert [sent[key] for key in ("ada", "bo", "cy")] == ["unmatched", 6, 6]
    ta.book("assign", 1, "Ada Quill", "ada")
    assert ta.exported()["ada"] == 10


def test_a_grade_waits_when_a_name_that_was_assigned_hands_in_again(ta):
    enrol(ta, "ada,,")
    ta("grade", 1, ta.folder("in", addie=SIX))
    ta.book("assign", 1, "addie", "ada")
    ta("grade", 1, ta.folder("in", addie=TEN))
    assert ta.exported()["ada"] == "unmatched"
    ta.book("remove", 1, "addie")
    assert ta.exported() == {"ada": 6}


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        ({"Team 1.1/week01.py": TEN}, [10, 10, "missing"]),
        ({"team11_40117_99001_week01.py": TEN, "team11_40119_99002_week01.py": SIX}, [10, 10, 6]),
    ],
)
def test_teams_whose_numbers_run_together_are_not_one(ta, files, scores):
    people = "40117,a,Ada Q,Team 1.1\n40118,b,Bo T,team 1.1\n40119,c,Cy R,Team 11\n"
    ta.book("roster", ta.write("roster.csv", "ID,SIS Login ID,Student,group\n" + people))
    for name, code in files.items():
        ta.write(f"in/{name}", code)
    ta("grade", 1, ta.root / "in")
    assert list(ta.exported().values()) == scores


def test_a_team_that_is_typed_in_two_ways_is_one_team_on_the_server(ta):
    enrol(ta, "ada,,Team 1", "bo,,team1")
    course = load_course(ta.root)
    with Service(course) as service:
        service.submit(course.weeks[0], "ada", {"week01.py": TEN.encode()}, group=True, at=ON_TIME)
    assert ta.exported() == {"ada": 10, "bo": 10}


def test_with_no_roster_a_row_that_two_records_may_own_is_left_out(ta):
    ada, bo = students = make_class(2)
    uploads = [Upload(student, {"week01.py": SIX.encode()}) for student in students]
    ta("grade", 1, download("canvas", uploads, ta.root / "canvas.zip"))
    ta("grade", 1, ta.folder("emailed", **{ada.login: TEN}))
    export = gradebook("canvas", students, ta.root / "export.csv")

    def uploaded():
        return [row["ID"] for row in rows(ta.out() / "upload.csv") if row["ID"]]

    assert "Held back 1 (unmatched work" in ta.book("export", 1, export)
    assert uploaded() == [bo.canvas]
    ta.book("assign", 1, ada.login, ada.canvas)
    ta.book("export", 1, export)
    assert uploaded() == [ada.canvas, bo.canvas]


def test_an_override_of_one_exercise_gives_no_zero_for_the_others(ta):
    enrol(ta, "ada,,", "s1,Sam Lee,", "s2,Sam Lee,", "dee,,")
    ta("grade", 1, ta.folder("in", **{"Sam Lee": TEN}))
    ta.book("extend", 1, "ada", "--until", "2099-01-01")
    for student in ("ada", "s1", "dee"):
        ta.book("override", 1, student, 4, "--exercise", "double", "--reason", "Our mistake")
    sent = ta.exported()
    assert [sent[key] for key in ("ada", "s1", "dee")] == ["extended", "unmatched", "unmatched"]
    ta.book("assign", 1, "Sam Lee", "s2")
    assert ta.exported() == {"ada": "extended", "s1": 4, "s2": 10, "dee": 4}
    ta.book("override", 1, "ada", 7, "--reason", "Shown in the lab")
    assert ta.exported()["ada"] == 7


def test_work_assigned_to_its_uploaders_team_is_one_hand_in(ta):
    enrol(ta, "ada,,Heron", "bo,,Heron")
    ta("grade", 1, ta.folder("in", ada=TEN))
    ta.book("assign", 1, "ada", "Heron")
    ta("grade", 1, ta.folder("downloaded again", ada=TEN))
    ta.book("submitted", 1, "ada", "2027-01-20 12:00")
    assert ta.exported() == {"ada": 8, "bo": 8}


def test_a_decision_on_a_teams_work_does_not_reach_those_who_joined_later(ta):
    enrol(ta, "ada,,Heron", "bo,,Heron", "cy,,", "dee,,")
    ta("grade", 2, ta.folder("in", 2, Heron=ESSAYS[0], cy=ESSAYS[1]))
    enrol(ta, "ada,,Heron", "bo,,Heron", "cy,,Heron", "dee,,Heron")
    ta.book("override", 2, "Heron", 1, "--exercise", "double", "--reason", "Copied")
    assert ta.exported(2)["dee"] == "missing"
    ta.book("mark", 2, "Heron", "why", 5)
    ta.book("submitted", 2, "Heron", "2027-01-25 12:00")
    assert ta.exported(2) == {"ada": 12, "bo": 12, "cy": "needs_marking", "dee": "missing"}


def feedback(ta, week):
    ta.book("feedback", week)
    with zipfile.ZipFile(ta.out(week) / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_teams_scorecard_does_not_show_one_members_override(ta):
    enrol(ta, "40117,Ada Quill,Heron", "40118,Bo Tam,Heron")
    ta("grade", 2, ta.write("in/heron_40117_9900555_week02.py", ESSAYS[0]).parent)
    ta.book("mark", 2, "Heron", "why", 5)
    ta.book("override", 2, "40117", 0, "--exercise", "why", "--reason", "Took no part")
    [page] = feedback(ta, 2).values()
    assert "Score: 15 / 15" in page


@pytest.mark.parametrize("owner", ["s2", "Heron"])
def test_no_scorecard_goes_back_under_an_upload_that_was_given_away(ta, owner):
    enrol(ta, "s1,Sam Lee,", "s2,Samuel Lee,Heron")
    ta.write("in/Sam Lee_7_assignsubmission_file/week01.py", TEN)
    ta.write("in/Bo Tam_8_assignsubmission_file/week01.py", SIX)
    ta("grade", 1, ta.root / "in")
    ta.book("assign", 1, "s1", owner)
    ta("grade", 1, ta.folder("emailed", s1=FOUR))
    assert [name.partition("_")[0] for name in feedback(ta, 1)] == ["Bo Tam"]


def test_a_students_own_work_counts_though_later_work_was_taken_from_them(ta):
    enrol(ta, "ada,,", "bo,,")
    ta("grade", 1, ta.timed("one", ada=(TEN, "2027-01-18 12:00")))
    ta.book("assign", 1, "ada", "bo")
    ta("grade", 1, ta.timed("two", ada=(SIX, "2027-01-17 12:00")))
    assert ta.exported(1, "--zero-missing") == {"ada": 6, "bo": 10}


@pytest.mark.parametrize(
    ("name", "text", "score"),
    [
        ("report.pdf", "%PDF", 10),
        ("experiment.py", "from week01 import double", 10),
        ("helpers (2).py", "N = 2", 8),
    ],
)
def test_brightspace_charges_for_a_late_file_only_if_the_answer_needs_it(ta, name, text, score):
    ta.write("in/7-9 - ada - Jan 18, 2027 1100 AM/week01.py", "import helpers\n" + TEN)
    ta.write("in/7-9 - ada - Jan 18, 2027 1100 AM/helpers.py", "N = 1")
    ta.write(f"in/7-9 - ada - Jan 20, 2027 1100 AM/{name}", text)
    ta("grade", 1, ta.root / "in", "--jobs", 1)
    assert ta.exported() == {"ada": score}


def test_brightspace_keeps_each_of_a_weeks_notebooks(tmp_path):
    week = Week("", "week01", "", [], notebooks=["part_1.ipynb", "part_2.ipynb"])
    sent = ("part_1.ipynb", "part_2.ipynb", "notes.pdf", "part_1 (2).ipynb")
    files = {f"7-9 - ada - Jan 1{n}, 2027 1100 AM/{name}": b"{}" for n, name in enumerate(sent)}
    with collect(save(files, tmp_path / "in.zip"), week, ZONE) as intake:
        assert next(intake.submissions).read().keys() == set(sent[1:])


def test_a_grade_waits_for_what_may_be_a_second_download(ta):
    ta.write("in/fay.py", SIX)
    ta("grade", 1, ta.write("in/fay (1).py", TEN).parent)
    assert ta.exported()["fay"] == "unmatched"
    ta.book("assign", 1, "fay (1)", "fay")
    assert ta.exported() == {"fay": 10}


def test_work_under_a_teams_name_can_be_given_to_a_team_that_was_listed_later(ta):
    enrol(ta, "ada,,", "bo,,")
    ta("grade", 1, ta.folder("in", Heron=TEN))
    enrol(ta, "ada,,Heron", "bo,,Heron")
    ta.book("assign", 1, "Heron", "Heron")
    assert ta.exported() == {"ada": 10, "bo": 10}


def test_a_teams_emailed_work_goes_back_under_its_own_upload(ta):
    enrol(ta, "40117,Ada Quill,Heron", "40118,Bo Tam,Heron")
    ta("grade", 1, ta.write("in/heron_40117_9900555_week01.py", SIX).parent)
    ta("grade", 1, ta.folder("emailed", Heron=TEN))
    assert "Score: 10 / 10" in feedback(ta, 1)["heron_40117_9900555_scorecard.py"]


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_a_download_of_older_work_does_not_replace_an_emailed_file_that_has_a_time(ta, lms):
    [ada] = students = make_class(1)
    ta.book("roster", gradebook("canvas", students, ta.root / "export.csv"))
    ta("grade", 1, ta.folder("emailed", **{ada.login: TEN}))
    ta.book("submitted", 1, ada.login, "2027-01-19 09:00")
    ta("grade", 1, download(lms, [Upload(ada, {"week01.py": SIX.encode()})], ta.root / "in.zip"))
    assert ta.exported() == {ada.canvas: 9}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard"])
def test_an_upload_that_may_be_older_than_an_emailed_file_waits_for_a_choice(ta, lms):
    ada, bo, cy, di, ed = students = make_class(5)
    ta.book("roster", gradebook("canvas", students, ta.root / "export.csv"))
    hour = timedelta(hours=1)
    for at, senders in ((ON_TIME - hour, [di]), (ON_TIME + hour, [ada, bo, cy, ed])):
        for student in senders:
            ta.write(f"{at:%H}/{student.login}.py", TEN)
        with mock.patch("autograder.staff.receive.now", return_value=at):
            ta("grade", 1, ta.root / f"{at:%H}", "--jobs", 1)
    uploads = [Upload(s, {"week01.py": (TEN if s is cy else SIX).encode()}) for s in students[:4]]
    uploads += [Upload(ed, {"week01.py": FOUR.encode()}, ON_TIME - hour)] * (lms == "blackboard")
    uploads += [Upload(ed, {"week01.py": SIX.encode()})]
    source = download(lms, uploads, ta.root / "in.zip")
    assert "`gradebook use`" in ta("grade", 1, source, "--jobs", 1)
    # cy uploaded the same file. di uploaded after hers was graded, which Canvas does not show.
    held, later = "unordered", "unordered" if lms == "canvas" else 6
    sent = ta.exported()
    assert [sent[s.canvas] for s in students] == [held, held, 10, later, held]
    ta.book("use", 1, ada.login, 1)
    ta.book("use", 1, bo.login, 2)
    ta("grade", 1, ta.write(f"{ed.login}.py", FOUR), "--jobs", 1)
    ta("grade", 1, source, "--jobs", 1)
    sent = ta.exported()
    assert [sent[s.canvas] for s in students] == [10, 6, 10, later, 4]
