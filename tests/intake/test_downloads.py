"""Each LMS's download, from its names to students, attempts and times."""

from datetime import datetime, timedelta, timezone

import pytest
from lms_downloads import (
    DOWNLOADS,
    DUE,
    EXPORTS,
    ON_TIME,
    Student,
    Upload,
    download,
    gradebook,
    grades_in,
    make_class,
    roster,
    save,
    zipped,
)

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.lms_grades import Grade, fill_export
from autograder.formats.people import Person
from autograder.formats.rosters import read_roster

TIMED = ("blackboard", "brightspace", "gradescope", "nbgrader")


def work(student):
    return {"week01.py": f"# {student.number}".encode()}


def everyone(students):
    return [Upload(student, work(student)) for student in students]


def utc(*parts):
    return datetime(*parts, tzinfo=timezone.utc)


@pytest.mark.parametrize("name", ["download.zip", "unpacked"])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_a_class_with_all_its_accidents(lms, name, take, tmp_path):
    students = make_class(30)
    absent, late, again, otter, *team = students[:7]
    for member in team:
        member.group = "Team_7"
    late_at = DUE + timedelta(hours=26)
    nested = zipped({"week01.py": work(otter)["week01.py"], "__zip_filename__": b"x"})
    uploads = [
        *everyone(students[7:]),
        Upload(late, work(late), late_at),
        Upload(again, {"week01.py": b"# first try"}, ON_TIME - timedelta(days=9, hours=4)),
        Upload(again, work(again)),
        Upload(otter, {"week01_2027_01_18T09_41_07_120455.zip": nested}),
        Upload(team[1], work(team[1]), team=team),
    ]
    listed = read_roster(roster(students, tmp_path / "roster.csv"))
    intake = take(download(lms, uploads, tmp_path / name), listed)

    assert lms in intake.layout.lower()
    assert intake.work == {s.sis: work(team[1] if s in team else s) for s in students[1:]}
    assert [person.id for person in intake.missing] == [absent.sis]
    assert intake.unmatched == []
    assert len(intake.submissions) == 27
    assert intake.of[late.sis].submitted_at == (late_at if lms in TIMED else None)
    assert intake.of[again.sis].submitted_at == (ON_TIME if lms in TIMED else None)
    assert [s for s in intake.submissions if s.late_unknown] == [intake.of[late.sis]] * (
        lms == "canvas"
    )
    assert len(intake.of[again.sis].earlier) == (lms in ("blackboard", "brightspace"))


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_ids_last_from_week_to_week(lms, take, tmp_path):
    students = make_class(6)
    uploads = everyone(students)
    listed = read_roster(roster(students, tmp_path / "roster.csv"))
    first = download(lms, uploads, tmp_path / "1.zip")
    second = download(lms, uploads, tmp_path / "2.zip", week=2)
    alone, rostered = take(first), take(first, listed)
    assert len(alone.work) == 6
    assert take(second, number=2).work == alone.work
    assert take(second, listed, number=2, known=alone.people).work == alone.work
    assert take(second, number=2, known=rostered.people).work == rostered.work


@pytest.mark.parametrize("lms", ["canvas", "blackboard"])
def test_the_lms_export_as_a_roster_changes_no_id(lms, take, tmp_path):
    students = make_class(6)
    source = download(lms, everyone(students[1:]), tmp_path / "1.zip")
    intake = take(source, read_roster(gradebook(lms, students, tmp_path / "export.csv")))
    assert intake.work == take(source).work
    assert [person.ids["sis"] for person in intake.missing] == ["00417"]


@pytest.mark.parametrize("export", EXPORTS)
def test_from_download_to_upload_with_no_roster(export, take, week, tmp_path):
    students, lms = make_class(300), export.partition("_")[0]
    intake = take(download(lms, everyone(students[1:]), tmp_path / "download.zip"))
    grades = [Grade(p, int(intake.work[p.id]["week01.py"][2:]) % 11, 10) for p in intake.people]
    blank = gradebook(export, students, tmp_path / "export.csv")
    upload = fill_export(blank, week, grades, out_of=20)
    (tmp_path / "upload.csv").write_bytes(upload.content)
    assert grades_in(export, tmp_path / "upload.csv", students) == {
        s.login: f"{s.number % 11 * 2:.2f}" for s in students[1:]
    }
    assert (upload.unmatched, len(upload.ungraded)) == ([], 1)


@pytest.mark.parametrize("lms", ["moodle", "brightspace"])
@pytest.mark.parametrize("both_submit", [True, False])
def test_namesakes_are_never_guessed(lms, both_submit, take, tmp_path):
    students = [Student(0, "Ada", "Quill"), Student(1, "Ada", "Quill"), Student(2, "Bo", "Tam")]
    source = download(lms, everyone(students[not both_submit :]), tmp_path / "1.zip")
    intake = take(source, read_roster(roster(students, tmp_path / "roster.csv")))
    assert not {"00417", "00418"} & intake.work.keys()
    assert len(intake.unmatched) == 1 + both_submit
    for item in intake.unmatched:
        assert [person.id for person in item.candidates] == ["00417", "00418"]
        assert item.graded_as in intake.work
    assert intake.missing == []


def test_the_worksheet_tells_namesakes_apart_in_every_week(take, tmp_path):
    students = [Student(0, "Ada", "Quill"), Student(1, "Ada", "Quill")]
    known = []
    for number, present in enumerate([students[:1], students[1:], students], 1):
        sheet = read_roster(gradebook("moodle", students, tmp_path / "sheet.csv", number))
        source = download("moodle", everyone(present), tmp_path / "1.zip", number)
        intake = take(source, sheet, number, known=known)
        assert intake.work == {s.email: work(s) for s in present}
        known = intake.people + intake.missing


def test_a_doubt_is_settled_by_grading_again_with_the_worksheet(take, tmp_path):
    students = [Student(0, "Ada", "Quill"), Student(1, "Ada", "Quill")]
    source = download("moodle", everyone(students), tmp_path / "1.zip")
    first = take(source)
    sheet = read_roster(gradebook("moodle", students, tmp_path / "sheet.csv"))
    second = take(source, sheet, known=first.people)
    assert second.work == first.work
    assert [person.ids["email"] for person in second.people] == [s.email for s in students]


def test_a_namesake_never_takes_over_a_record(take, tmp_path):
    students = [Student(0, "Ada", "Quill"), Student(1, "Ada", "Quill")]
    known = [Person("Ada Quill", "Ada Quill", {"sis": "1"}), Person("2", "Ada Quill", {"sis": "2"})]
    intake = take(download("moodle", everyone(students[1:]), tmp_path / "1.zip"), known=known)
    assert list(intake.work) == ["Ada Quill (2)"]
    assert "could be Ada Quill or Ada Quill (2)" in intake.notices[0]


def test_canvas_names(take, tmp_path):
    files = {
        "quillada_40117_9900231_week01-2.py": b"a",
        "quillada_40117_9900232_helpers-1.py": b"h",
        "quillada_40117_9900233_2027_01_notes.txt": b"n",
        "team_7_40121_9900412_model.py": b"t",
        "fernowbo_late_40118_9900307_hw1.ipynb": b"b",
        "LATE_anon_k7Qp2_9900555_hw1.py": b"1",
        "anon_K7qp2_9900556_hw1.py": b"2",
        "satokit_40119_text.html": b"<p>",
        "ashlux_40120_9900600_week01.pyc": b"c",
        "emailed.py": b"e",
    }
    intake = take(save(files, tmp_path / "submissions.zip"))
    assert intake.work == {
        "40117": {"week01.py": b"a", "helpers.py": b"h", "2027_01_notes.txt": b"n"},
        "40121": {"model.py": b"t"},
        "40118": {"hw1.ipynb": b"b"},
        "anon_k7Qp2": {"hw1.py": b"1"},
        "anon_K7qp2": {"hw1.py": b"2"},
        "40119": {"text.html": b"<p>"},
        "40120": {"week01.pyc": b"c"},
        "emailed": {"emailed.py": b"e"},
    }
    assert {key for key, s in intake.of.items() if s.late_unknown} == {"40118", "anon_k7Qp2"}
    assert intake.of["40117"].sequence == 9900233


@pytest.mark.parametrize("others", [[], ["tambo_40118_9900307_a.py"]])
def test_canvas_ids_are_the_first_two_numbers(others, take, tmp_path):
    files = dict.fromkeys(["quillada_40117_299002310_20271234_week01.py", *others], b"a")
    assert take(save(files, tmp_path / "in.zip")).work["40117"] == {"20271234_week01.py": b"a"}


def test_canvas_numbered_names_are_different_files(take, tmp_path):
    names = ["week01-1.py", "week01-2.py", "helpers.py", "helpers-1.py"]
    files = {f"ada_40117_990023{n}_{name}": name.encode() for n, name in enumerate(names)}
    assert take(save(files, tmp_path / "in.zip")).work["40117"] == {
        "week01-1.py": b"week01-1.py",
        "week01.py": b"week01-2.py",
        "helpers-0.py": b"helpers.py",
        "helpers.py": b"helpers-1.py",
    }


def test_dated_file_names_are_not_taken_for_canvas(take, tmp_path):
    files = {f"{name}_2027_0118_hw.py": name.encode() for name in ("ada", "bo")}
    assert len(take(save(files, tmp_path / "class")).work) == 2


def test_canvas_ids_are_not_confused_with_student_numbers(take, tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\n40117,Bo Tam\n5,Ada Quill\n")
    source = save({"quillada_40117_9900231_week01.py": b"a"}, tmp_path / "submissions.zip")
    assert list(take(source, read_roster(tmp_path / "roster.csv")).work) == ["5"]


def test_moodle_versions_and_blind_marking(take, tmp_path):
    files = {
        "Ada Quill_88213_assignsubmission_file/hw1.py": b"a",
        "Ada Quill_88213_assignsubmission_onlinetext/onlinetext.html": b"<p>",
        "Bo Fernow_88214_assignsubmission_file_/src/model.py": b"b",
        "Participant_88215_assignsubmission_file_hw1.py": b"c",
        "Default group_assignsubmission_file/hw1.py": b"d",
    }
    assert take(save(files, tmp_path / "ML-Week 1-77.zip")).work == {
        "Ada Quill": {"hw1.py": b"a", "onlinetext.html": b"<p>"},
        "Bo Fernow": {"model.py": b"b"},
        "Participant 88215": {"hw1.py": b"c"},
        "Default group": {"hw1.py": b"d"},
    }


def test_blackboard_receipts_zones_and_empty_attempts(take, tmp_path):
    receipt = b"Name: Bo F (b_fernow)\nAssignment: HW_2\nDate Submitted: Monday, February 9, 2026 "
    files = {
        "HW_2_b_fernow_attempt_2026-02-09-23-41-07.txt": receipt + b"11:41:07 PM EST\n",
        "HW_2_b_fernow_attempt_2026-02-09-23-41-07_notes.txt": b"b",
        "HW_2_b_fernow_attempt_2026-02-12-10-00-00.txt": receipt,
        "HW_2_a_quill_attempt_2026-07-01-12-00-00_hw.py": b"a",
    }
    intake = take(save(files, tmp_path / "gradebook.zip"))
    assert intake.work == {"b_fernow": {"notes.txt": b"b"}, "a_quill": {"hw.py": b"a"}}
    assert intake.of["b_fernow"].submitted_at == utc(2026, 2, 10, 4, 41, 7)
    assert "no files" in intake.of["b_fernow"].notes[0]
    assert intake.of["a_quill"].submitted_at == utc(2026, 7, 1, 11)


def test_brightspace_parts_replacements_and_times(take, tmp_path):
    bo = "70312-204455 - Bo Fernow-Tam - Feb 10, 2026"
    files = {
        f"{bo} 1205 AM - helpers.py": b"h",
        f"{bo} 903 AM - week01.py": b"old",
        f"{bo} 111\u202fPM - week01 - final.ipynb": b"new",
        "70311-204455 - Ada Quill - 9 févr. 2026 2341/week01.py": b"a",
    }
    intake = take(save(files, tmp_path / "download.zip"))
    assert intake.work["Bo Fernow-Tam"] == {"helpers.py": b"h", "week01 - final.ipynb": b"new"}
    assert intake.of["Bo Fernow-Tam"].submitted_at == utc(2026, 2, 10, 13, 11)
    assert intake.of["Ada Quill"].submitted_at is None
    assert "could not be read" in intake.notices[-1]


def test_gradescope_oddities(take, tmp_path):
    metadata = b"""---
submission_1:
  :submitters:
  - :name: Ada Quill
    :sid: 00417
  :created_at: &1 2026-02-10 04:41:07.120000000 -05:00
  :history:
  - :created_at: 2020-01-01 00:00:00.0 Z
...
submission_2:
  :submitters:
  - {":name": Bo, ":sid": x, ":email": bo@example.edu}
  :created_at: *1
submission_3:
  :submitters:
  - {":name": Cy, ":sid": x, ":email": cy@example.edu}
"""
    files = {"submission_metadata.yml": metadata, "submission_1/a.py": b"a", "submission_2/b": b"b"}
    intake = take(save(files, tmp_path / "export"))
    assert intake.work["00417"] == {"a.py": b"a"}
    assert intake.of["bo@example.edu"].submitted_at == utc(2026, 2, 10, 9, 41, 7)
    assert "not in the download" in intake.work["cy@example.edu"]
    (tmp_path / "export/submission_metadata.yml").write_text("a:\n b: [\n")
    with pytest.raises(InputError, match="line 3"):
        take(tmp_path / "export")


def test_nbgrader_course_with_several_assignments(take, tmp_path):
    files = {
        "source/ps1/p.ipynb": b"the solution",
        "submitted/ada/ps1/p.ipynb": b"1",
        "submitted/ada/ps1/timestamp.txt": b"2026-02-09 23:58:00.000000 America/New_York",
        "submitted/ada/ps10/p.ipynb": b"10",
        "submitted/bo/ps10/p.ipynb": b"10",
    }
    intake = take(save(files, tmp_path / "course"))
    assert intake.work == {"ada": {"p.ipynb": b"1"}}
    assert intake.of["ada"].submitted_at == utc(2026, 2, 10, 4, 58)
    assert [person.id for person in intake.missing] == ["bo"]
    with pytest.raises(InputError, match="ps1 or ps10"):
        take(tmp_path / "course", number=3)


def test_nbgrader_exchange(take, tmp_path):
    files = {f"ada+ps1+2026-02-0{day} 10:00:00.5 UTC+x1/p.py": b"%d" % day for day in (1, 2)}
    intake = take(save(files, tmp_path / "inbound.zip"))
    assert (intake.work, len(intake.of["ada"].earlier)) == ({"ada": {"p.py": b"2"}}, 1)


@pytest.mark.parametrize("in_exchange", [False, True])
@pytest.mark.parametrize("week", [Week("", "week01_mse", "Errors", [], due=DUE)])
def test_nbgrader_zones(in_exchange, take, tmp_path):
    stamps = {
        "2027-01-28 10:00:00.5 PST": (utc(2027, 1, 28, 18), False),
        "2027-07-01 10:00:00.5 CEST": (utc(2027, 7, 1, 8), False),
        "2027-10-31 01:30:00.5 BST": (utc(2027, 10, 31, 0, 30), False),
        "2027-10-31 01:30:00.5 GMT": (utc(2027, 10, 31, 1, 30), False),
        "2027-01-28 10:00:00.5 +03": (utc(2027, 1, 28, 7), False),
        "2027-01-28 10:00:00.5 -0330": (utc(2027, 1, 28, 13, 30), False),
        "2027-01-10 10:00:00.5 CST": (None, False),
        "2027-01-18 20:00:00.5 CST": (None, True),
        "2027-01-18 at noon": (None, True),
    }
    files = {}
    for number, stamp in enumerate(stamps):
        folder = f"s{number}+ps1+{stamp}{'+x1' * (number % 2)}"
        folder = folder if in_exchange else f"submitted/s{number}/ps1"
        files |= {f"{folder}/p.py": b"", f"{folder}/timestamp.txt": stamp.encode()}
    found = take(save(files, tmp_path / "in.zip")).submissions
    assert [(s.submitted_at, s.late_unknown) for s in found] == list(stamps.values())


def test_a_student_cannot_supply_their_own_time(take, tmp_path):
    files = {f"{name}/hw1/week01.py": b"" for name in "abc"}
    files["a/hw1/timestamp.txt"] = b"2020-01-01 00:00:00.0 UTC"
    assert take(save(files, tmp_path / "class")).of["a"].submitted_at is None


def test_clones_are_matched_and_never_split(take, tmp_path):
    (tmp_path / "roster.csv").write_text(
        '"identifier","github_username","github_id","name","group_name"\n'
        '"00417","aquill-dev","1",""\n"00418","dev","2",""\n"00419","bfernow","3",""\n'
    )
    names = ("mse-aquill-dev", "mse-bfernow-1")
    files = {f"{name}/{file}": b"" for name in names for file in (".git/HEAD", "week01.py")}
    files |= {"mse-stranger/.git/HEAD": b""}
    intake = take(save(files, tmp_path / "repos"), read_roster(tmp_path / "roster.csv"))
    assert list(intake.work) == ["00417", "00419", "stranger"]
    assert [person.id for person in intake.missing] == ["00418"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("quillada_LATE_40117_9900231_hw1.py", "quillada_LATE_40117_9900231_scorecard.py"),
        ("Zoë Q_88_assignsubmission_file/a.py", "Zoë Q_88_assignsubmission_file_/scorecard.html"),
        ("Bo_88_assignsubmission_file_a.py", "Bo_88_assignsubmission_file_/scorecard.html"),
        ("team_7_40121_9900412_a.py", "team7_40121_9900412_scorecard.py"),
    ],
)
def test_feedback_goes_back_under_the_lms_ids(entry, expected, take, tmp_path):
    [submission] = take(save({entry: b""}, tmp_path / "download.zip")).submissions
    assert submission.feedback_name == expected
