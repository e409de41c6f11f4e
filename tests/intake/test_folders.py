"""Plain folders, single submissions, `submit` archives and drop folders."""

import os
import time
import unicodedata
from datetime import datetime, timedelta, timezone

import pytest
from lms_downloads import ZONE, save, zipped

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats import submit_archive
from autograder.formats.people import Person, Roster
from autograder.intake import Refused, collect

WORK = {"week01.py": b"x = 1", "lib/helpers.py": b"y = 2"}
ANSWER = {"week01.py": b"x = 1"}


def archive(student, files=WORK):
    return submit_archive.pack(files, week="week01", student=student)


def listed(*ids):
    return Roster([Person(own, ids={"login": own}) for own in ids])


@pytest.mark.parametrize("outer", ["", "submissions/", "a/b/"])
@pytest.mark.parametrize("name", ["class", "anything.zip"])
def test_an_entry_for_each_student(name, outer, take, tmp_path):
    files = {
        "s1/week01.py": b"1",
        "s2.zip": zipped({"deep/er/week01.py": b"2"}),
        "s.3.py.txt": b"3",
        "s4.pdf": b"%PDF",
        "s5.py": b"5",
        "s5.ipynb": b"{}",
        "s6_week01.py": b"6",
        "roster.csv": b"",
        "__MACOSX/._s1": b"",
    }
    intake = take(save({outer + path: data for path, data in files.items()}, tmp_path / name))
    assert intake.work == {
        "s1": {"week01.py": b"1"},
        "s2": {"week01.py": b"2"},
        "s.3": {"s.3.py.txt": b"3"},
        "s4": {"s4.pdf": b"%PDF"},
        "s5": {"s5.py": b"5", "s5.ipynb": b"{}"},
        "s6": {"s6_week01.py": b"6"},
    }
    assert [item.entry for item in intake.unmatched] == ["roster.csv"]


@pytest.mark.parametrize(
    ("name", "files", "students"),
    [
        ("ada.zip", {"week01.py": b"", "helpers.py": b""}, ["ada"]),
        ("ada.zip", {"hw/answer.py": b"", "hw/helpers.py": b""}, ["ada"]),
        ("ada.zip", {"week01_mse/week01.py": b"", "week02_x/week02.py": b""}, ["ada"]),
        ("ada", {"week01.py": b"", "test_public.py": b"", "README.md": b""}, ["ada"]),
        ("ada", {"week01.py": b"import helpers", "helpers.py": b""}, ["ada"]),
        ("class", {"ada/week01.py": b"", "ada/helpers.py": b""}, ["ada"]),
        ("class", {"ada/answer.py": b"", "ada/helpers.py": b""}, ["ada"]),
        ("class", {"ada.py": b""}, ["ada"]),
        ("class", {"week01/ada.py": b"", "week01/bo.py": b""}, ["ada", "bo"]),
        ("class", {"ada.py": b"", "bo.py": b"", "week01.py": b""}, ["ada", "bo", "week01"]),
        ("class.zip", {"ada/week01.py": b""}, ["ada"]),
        ("class.zip", {"class/ada/week01.py": b""}, ["ada"]),
        ("batch.zip", {"s001.py": b"", "s002.py": b""}, ["s001", "s002"]),
        ("week01.zip", {"week01/ada/week01.py": b"", "week01/bo/week01.py": b""}, ["ada", "bo"]),
        ("submitted", {"ada/week01.py": b"", "bo/code/week01.py": b""}, ["ada", "bo"]),
    ],
)
def test_one_student_is_told_from_a_class(name, files, students, take, tmp_path):
    assert list(take(save(files, tmp_path / name)).work) == students


@pytest.mark.parametrize(
    ("name", "folders", "students"),
    [
        ("class", ["ada/mini"], ["ada"]),
        ("class", ["ada"], ["ada"]),
        ("class", ["ada/mini", "bo/mini"], ["ada", "bo"]),
        ("batch.zip", ["ada/mini", "bo"], ["ada", "bo"]),
        ("ada", ["mini"], ["ada"]),
        ("ada.zip", ["mini"], ["ada"]),
        ("ada.zip", ["project/mini"], ["ada"]),
    ],
)
def test_a_projects_files_are_not_a_class(name, folders, students, tmp_path):
    week = Week("", "week01", "", [], files=["mini/operators.py", "mini/module.py"])
    scripts = ("__init__.py", "operators.py", "module.py", "testing.py")
    files = {f"{folder}/{script}": b"" for folder in folders for script in scripts}
    with collect(save(files, tmp_path / name), week, ZONE) as intake:
        assert [one.people[0].id for one in intake.submissions] == students


@pytest.mark.parametrize(
    ("names", "enrolled", "expected", "doubts"),
    [
        ("fay_week01.py|fay_week01 (1).py", "", {"fay": "fay_week01 (1).py"}, 0),
        ("fay-hw1(10).py|fay-hw1(2).py", "", {"fay": "fay-hw1(10).py"}, 0),
        ("fay_week01.py|fay_week01-2.py", "", {"fay": "fay_week01-2.py"}, 0),
        ("week01_fay (1).py", "", {"fay": "week01_fay (1).py"}, 0),
        ("fay.py|fay.pdf|fay (1).pdf", "fay", {"fay": "fay (1).pdf|fay.py"}, 0),
        ("fay.py|fay_week02 (1).py", "", {"fay": "fay.py"}, 1),
        # Nothing shows that these are one student's.
        ("hw.py|hw (1).py", "", {"hw": "hw.py", "hw (1)": "hw (1).py"}, 1),
        ("team.py|team-2.py", "team", {"team": "team.py", "team-2": "team-2.py"}, 1),
        ("ML_hw1 (1).py", "fay", {"ML_hw1 (1)": "ML_hw1 (1).py"}, 1),
        ("Copy of week01 (1).py", "", {"Copy of week01 (1)": "Copy of week01 (1).py"}, 0),
    ],
)
def test_a_browsers_numbered_downloads(names, enrolled, expected, doubts, take, tmp_path):
    source = save(dict.fromkeys(names.split("|"), b""), tmp_path / "class")
    intake = take(source, listed(enrolled) if enrolled else None)
    assert {own: "|".join(files) for own, files in intake.work.items()} == expected
    assert len(intake.unmatched) == doubts


def test_a_submit_archive_that_was_downloaded_twice(take, tmp_path):
    files = {"week01-a_b.zip": archive("a b"), "week01-a_b (1).zip": archive("a b", ANSWER)}
    assert take(save(files, tmp_path / "class")).work == {"a b": ANSWER}


def test_one_file(take, tmp_path):
    save({"ada.py": b"1", "week01.py": b"2"}, tmp_path)
    assert take(tmp_path / "ada.py").work == {"ada": {"ada.py": b"1"}}
    assert take(tmp_path / "week01.py").work == {"week01": {"week01.py": b"2"}}


def test_sources_with_nothing_to_grade(take, tmp_path):
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    save({".DS_Store": b"", "roster.csv": b""}, tmp_path / "clutter")
    save({}, tmp_path / "nothing.zip")
    (tmp_path / "submissions.zip").write_bytes(zipped(WORK)[:-30])
    causes = {"absent": "does not exist", "pipe": "not a folder", "submissions.zip": "damaged"}
    causes |= dict.fromkeys(["empty", "clutter", "nothing.zip"], "holds no submissions")
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            take(tmp_path / name)


def test_ids_that_differ_by_case_or_normalisation_stay_apart(take, tmp_path):
    ids = ["ada", "Ada", "zoë", unicodedata.normalize("NFD", "zoë")]
    source = save({f"{own}/week01.py": own.encode() for own in ids}, tmp_path / "class.zip")
    expected = {own: {"week01.py": own.encode()} for own in ids}
    assert take(source).work == expected
    assert take(source, listed(*ids)).work == expected
    assert take(source, known=[Person("ADA"), Person("zoë")]).work == expected
    partly = take(source, listed("ada", "zoë"))
    assert partly.work == expected
    assert {item.graded_as for item in partly.unmatched} == {ids[1], ids[3]}


def test_a_roster_is_matched_by_any_of_its_columns(take, tmp_path):
    people = [
        Person(f"0041{n}", name, {"sis": f"0041{n}", "email": f"u{n}@example.edu"})
        for n, name in enumerate(["Ada Quill", "Bo Tam", "Cy Oak", "José Núñez", "Eli Ash"])
    ]
    names = ["quill_ada", "U1", "412", "Jose Nunez", "stranger"]
    intake = take(save({f"{name}.py": b"" for name in names}, tmp_path / "c"), Roster(people))
    assert list(intake.work) == ["00410", "00411", "00412", "00413", "stranger"]
    assert [person.id for person in intake.missing] == ["00414"]
    assert [item.graded_as for item in intake.unmatched] == ["stranger"]


def test_a_student_is_not_taken_for_a_group_with_the_same_number(take, tmp_path):
    people = [Person(own, ids={"id": own}, group="1") for own in "12"]
    assert list(take(save({"1.py": b""}, tmp_path / "class"), Roster(people)).work) == ["1"]


def test_a_new_student_never_inherits_a_known_id(take, tmp_path):
    known = [Person("40117", "Bo Tam", {"sis": "40117"})]
    source = save({"quillada_40117_9900231_week01.py": b""}, tmp_path / "submissions.zip")
    first = take(source, known=known)
    assert list(first.work) == ["40117 (2)"]
    assert take(source, known=known + first.people).work == first.work


def test_the_archive_repeats_and_its_receipt_is_computed_again(take, tmp_path):
    path = tmp_path / submit_archive.file_name("week01", "a/b c")
    receipt = submit_archive.write(path, WORK, week="week01", student="a/b c")
    assert path.read_bytes() == archive("a/b c", dict(reversed(WORK.items())))
    intake = take(path)
    assert (intake.work, intake.of["a/b c"].receipt) == ({"a/b c": WORK}, receipt)
    files = {
        "quillada_40117_9900231_week01-ada.zip": path.read_bytes(),
        "quillada_40117_9900232_essay.pdf": b"%PDF",
        "tambo_40118_9900233_week01-bo.zip": archive("bo", {**WORK, "week01.py": b"x = 2"}),
    }
    intake = take(save(files, tmp_path / "submissions.zip"))
    assert intake.of["40117"].receipt == receipt != intake.of["40118"].receipt
    assert not any(submission.warnings for submission in intake.submissions)


def test_a_claim_names_a_student_only_when_nothing_else_does(take, tmp_path):
    files = {"week01.zip": archive("ada"), "bo.zip": archive("cy"), "cy.zip": archive("cy")}
    files["week01 (1).zip"] = archive("bo", ANSWER)
    intake = take(save(files, tmp_path / "class"))
    assert intake.work == {"ada": WORK, "bo": WORK, "cy": WORK, "week01 (1)": ANSWER}
    assert {own for own, s in intake.of.items() if s.warnings} == {"bo", "week01 (1)"}


def test_a_claim_never_overrides_the_lms(take, tmp_path):
    files = {
        "HW_ada_attempt_2027-01-18-10-00-00_week01-bo.zip": archive("bo"),
        "HW_bo_attempt_2027-01-18-09-00-00_week01-bo.zip": archive("bo", ANSWER),
    }
    intake = take(save(files, tmp_path / "download.zip"))
    assert intake.work == {"ada": WORK, "bo": ANSWER}
    assert "work of bo, but it was handed in by ada" in intake.of["ada"].warnings[0]


def test_a_drop_folder_believes_the_file_system(take, tmp_path):
    pwd = pytest.importorskip("pwd")
    me = pwd.getpwuid(os.getuid()).pw_name
    (tmp_path / "week01-z.zip").write_bytes(archive(me))
    time.sleep(0.02)  # file times tick coarsely
    save({"week01-a.zip": archive("bo", ANSWER), "week02-a.zip": b"", "notes": b""}, tmp_path)
    os.utime(tmp_path / "week01-a.zip", (0, 0))
    intake = take(tmp_path, listed(me, "bo"), drop_folder=True)
    assert intake.work == {me: ANSWER}
    [submission] = intake.submissions
    assert abs(datetime.now(timezone.utc) - submission.submitted_at) < timedelta(hours=1)
    assert (len(submission.earlier), len(submission.warnings)) == (1, 1)
    assert [person.id for person in intake.missing] == ["bo"]
    assert [item.entry for item in intake.unmatched] == ["notes"]
    if os.getuid() == 0:
        os.chown(tmp_path / "week01-z.zip", 54321, -1)
        assert take(tmp_path, drop_folder=True).work == {me: ANSWER, "54321": WORK}


def test_a_file_swapped_after_the_listing_does_not_keep_its_time(week, tmp_path):
    path = tmp_path / "week01-a.zip"
    path.write_bytes(archive("a"))
    with collect(tmp_path, week, ZONE, drop_folder=True) as intake:
        path.write_bytes(archive("a", ANSWER))
        with pytest.raises(Refused, match="changed while"):
            next(intake.submissions).read()


def test_an_open_file_may_tell_another_ctime(take, tmp_path, monkeypatch):
    """As on Windows, where only `lstat` gives the time of creation."""
    save({f"ada/{name}": content for name, content in ANSWER.items()}, tmp_path)
    real = os.fstat
    monkeypatch.setattr(os, "fstat", lambda file: os.stat_result(real(file), {"st_ctime_ns": 1}))
    assert take(tmp_path).work == {"ada": ANSWER}
