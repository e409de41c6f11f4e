"""No table or upload may pass a doubtful grade off as an ordinary one."""

import shutil
from datetime import datetime, timezone

import pytest
from classroom import ESSAYS, FOUR, SIX, TEN, essay, rows
from lms_downloads import Upload, download, gradebook, make_class


def test_missing_unreadable_and_untimed_late_work_are_told_apart(ta):
    punctual, late, damaged, absent = students = make_class(4)
    work = {"week01.py": TEN.encode()}
    uploads = [
        Upload(punctual, work),
        Upload(late, work, datetime(2027, 1, 20, tzinfo=timezone.utc)),
        Upload(damaged, {"week01.zip": b"PK\x03\x04 and no more"}),
    ]
    source = download("canvas", uploads, ta.root / "canvas.zip")
    gradebook("canvas", students, ta.root / "roster.csv")
    ta("grade", 1, source, "--roster", ta.root / "roster.csv")

    def by_status():
        return {row["status"]: row for row in rows(ta.out() / "scores.csv")}

    table = by_status()
    scores = {status: row["score"] for status, row in table.items()}
    assert scores == {"graded": "10.0", "late_unknown": "10.0", "unreadable": "0.0", "missing": ""}
    assert set(table["missing"]["name"].replace(",", "").split()) == set(absent.name.split())

    ta.book("submitted", 1, table["late_unknown"]["student"], "2027-01-20 09:00")
    ta.book("override", 1, table["unreadable"]["student"], 7, "--reason", "Shown in the lab")
    assert by_status().keys() == {"graded", "missing"}


def late_in_canvas(ta, code=TEN):
    ta("grade", 1, ta.write("canvas/quillada_LATE_40117_9900555_week01.py", code).parent)


def test_free_days_wait_for_the_time_of_an_earlier_week(ta):
    ta.edit("course.yaml", "free_days: 0", "free_days: 2")
    ta.book("roster", ta.write("r.csv", "id,name\n40117,Ada Quill\n"))
    late_in_canvas(ta)
    ta("grade", 2, ta.timed("two", 2, **{"40117": (ESSAYS[0], "2027-01-27 12:00")}))
    ta.book("mark", 2, "40117", "why", 5)
    assert ta.exported(2) == {"40117": "late_unknown"}
    assert ta.exported(2, "--late-as-is") == {"40117": 15}
    assert "`gradebook submitted week01`" in ta("grade", 2)
    ta.book("override", 1, "40117", 9, "--reason", "Agreed")
    assert ta.exported(2) == {"40117": 15}
    ta.book("withdraw", 1, "40117", "override")
    ta.book("submitted", 1, "40117", "2027-01-20 12:00")
    assert ta.exported(2) == {"40117": 12}


def test_late_as_is_forgives_lateness_alone(ta):
    late_in_canvas(ta, SIX)
    ta.book("override", 1, "40117", 4, "--exercise", "double", "--reason", "Appeal")
    ta.edit("tests/hidden/week01_sums/test_week01_sums.py", "points=4", "points=2")
    ta("grade", 1, "--jobs", 1)
    assert ta.exported(1, "--late-as-is") == {"40117": "old_override"}


def test_no_total_has_a_zero_while_some_work_has_no_owner(ta):
    people = ta.write("r.csv", "id\nada\nbo\n")
    ta("grade", 1, ta.folder("in", ada=TEN, final=SIX), "--roster", people)
    assert ["bo", "unmatched", "0"] in map(str.split, ta.book("term").splitlines())
    ta.book("remove", 1, "final")
    assert ["bo", "missing", "0", "0"] in map(str.split, ta.book("term").splitlines())


def test_assigning_work_with_no_time_does_not_make_its_owner_punctual(ta):
    ta("grade", 1, ta.timed("in", ada=(SIX, "2027-01-20 12:00")))
    ta("grade", 1, ta.folder("emailed", final=TEN))
    ta.book("assign", 1, "final", "ada")
    assert ta.exported() == {"ada": "late_unknown"}


@pytest.mark.parametrize(
    "files",
    [
        {"7-9 - ada - 20. Januar 2027 12 Uhr/week01.py": TEN},
        {
            "submission_1/week01.py": TEN,
            "submission_metadata.yml": "submission_1:\n  :submitters:\n  - :name: ada\n",
        },
        {
            "HW_ada_attempt_2027-01-18-20-00-00_week01.py": TEN,
            "HW_ada_attempt_2027-01-18-20-00-00.txt": "Name: A (ada)\n\nDate: 20:00:00 CST\n",
        },
    ],
)
def test_a_time_that_cannot_be_read_is_not_taken_for_punctual(ta, files):
    for name, text in files.items():
        ta.write(f"in/{name}", text)
    ta("grade", 1, ta.root / "in")
    assert ta.exported() == {"ada": "late_unknown"}


def test_grades_are_written_nowhere_that_students_get_or_read(ta):
    ta("grade", 2, ta.folder("in", 2, ada=ESSAYS[0]))
    kit = ta.root / "assignments" / "week02_essay"
    for *command, name in (["report", "r"], ["export", "g.csv"], ["sheets", "s"]):
        ta.book(*command, 2, "--out", kit / name, expect=2)
    ta.book("term", "--out", kit / "t.csv", expect=2)
    ta("similar", 2, "--out", kit / "s.html", expect=2)
    assert [path.name for path in kit.iterdir()] == ["week02.py"]
    for command in ("export", "sheets"):
        shutil.rmtree(ta.root / "grades")
        ta.book(command, 2)
        assert (ta.root / "grades").stat().st_mode & 0o077 == 0
        assert (ta.root / "grades" / ".gitignore").exists()


def test_undo_says_when_a_later_run_relied_on_it(ta):
    source = ta.folder("in", ada=TEN)
    ta("grade", 1, source)
    number = ta.book("runs", 1).splitlines()[1].split()[0]
    ta("grade", 1, ta.folder("in", bo=SIX))
    assert f'`autograder grade week01 "{source}"`' in ta.book("undo", 1, number)
    ta("grade", 1, source)
    assert ta.exported() == {"ada": 10, "bo": 6}


def test_a_roster_with_name_and_surname_may_lie_among_the_work(ta):
    people = ta.write("r.csv", "Name,Surname\nAda,Quill\nAda,Marsh\nBo Tam,Tam\n")
    ta.write("in/roster.ods", "")
    source = ta.folder("in", **{"Ada Quill": TEN, "Ada Marsh": SIX, "Bo Tam": SIX})
    ta("grade", 1, source, "--roster", people)
    assert ta.exported() == {"Ada Quill": 10, "Ada Marsh": 6, "Bo Tam": 6}


def test_work_with_no_time_follows_todays_deadline_for_the_work_that_it_replaced(ta):
    ta("grade", 1, ta.timed("in", ada=(SIX, "2027-01-20 12:00")))
    ta("grade", 1, ta.folder("emailed", ada=FOUR))
    ta.book("extend", 1, "ada", "--days", 2)
    assert ta.exported() == {"ada": 4}
    ta("grade", 1, ta.folder("emailed again", ada=TEN))
    ta.book("withdraw", 1, "ada", "extension")
    assert ta.exported() == {"ada": "late_unknown"}


def test_a_stub_or_a_pdf_gets_no_zero_while_an_extension_runs(ta):
    stub = (ta.root / "assignments/week01_sums/week01.py").read_text()
    ta.write("in/bo/notes.pdf", "%PDF")
    ta("grade", 1, ta.folder("in", ada=stub, cy=stub, dee=SIX))
    ta.book("extend", 1, "ada", "bo", "dee", "--until", "2099-01-01")
    sent = ta.exported(1, "--zero-missing")
    assert sent == {"ada": "extended", "bo": "extended", "cy": 0, "dee": 6}


def test_a_total_has_no_zero_for_a_week_that_is_not_due(ta):
    ta.edit("course.yaml", "2027-01-25", "2999-01-25")
    ta("grade", 1, ta.folder("in", ada=TEN, bo=SIX))
    ta("grade", 2, ta.folder("early", 2, ada=TEN))
    assert ["bo", "6", "not_due", "60", "0"] in map(str.split, ta.book("term").splitlines())


def test_a_mark_does_not_outlast_a_picture_in_its_answer(ta):
    def hand_in(picture, more=""):
        source = ta.folder("in", 2, ada=essay("See ![this](plot.png)") + more)
        (source / "ada/plot.png").write_bytes(b"\x89PNG\r\n\x1a\n" + picture)
        ta("grade", 2, source)
        return ta.exported(2)["ada"]

    hand_in(b"one")
    ta.book("mark", 2, "ada", "why", 5)
    assert hand_in(b"one", "# Tidied.\n") == 15
    assert hand_in(b"another") == "needs_marking"
