"""`grade` itself: what it writes, what it runs again, and what it refuses."""

import os
import sqlite3
import subprocess
import sys

import pytest
from classroom import ESSAYS, FOUR, SIX, SUITE, TEN, answer, rows
from support import autograder

from autograder.course import load_course
from autograder.formats import submit_archive
from autograder.staff.grade import grade

HIDDEN = "tests/hidden/week01_sums/test_week01_sums.py"


def written(out):
    return {p.relative_to(out): p.read_bytes() for p in out.rglob("*") if p.is_file()}


def test_results_are_the_same_for_one_job_two_jobs_and_a_second_run(fresh):
    codes = [TEN, SIX, FOUR, answer(double="1 / 0"), answer(square="(")]
    students = {f"s{n}": f"{code}# {n}\n" for n, code in enumerate(codes * 2)}
    source = fresh.folder("in", **students)
    said = autograder("grade", 1, "in", "--jobs", 1, cwd=fresh.root)
    assert "10 students graded" in said
    assert "(10 new or changed submissions run)" in said
    assert list(fresh.scores().values()) == [10, 6, 4, 6, 4] * 2
    first = written(fresh.out())
    assert len(first) == 22

    assert "(0 new or changed" in fresh("grade", 1, source)
    assert written(fresh.out()) == first
    (fresh.root / ".autograder").rename(fresh.root / "old")
    assert "(10 new or changed" in fresh("grade", 1, source, "--jobs", 2, "--out", fresh.root / "2")
    assert written(fresh.root / "2") == first


def test_a_changed_suite_or_seed_regrades_and_lists_who_moved(ta):
    ta("grade", 1, ta.folder("in", ada=TEN, bo=SIX, cy=FOUR, di=TEN))
    ta.edit(HIDDEN, "points=4", "points=5")
    said = ta("grade", 1, "--jobs", 1)
    assert "(3 new or changed" in said
    assert "3 scores moved:\n  ada: 10 -> 11\n  cy: 4 -> 5\n  di: 10 -> 11\n" in said
    said = ta("grade", 1, "--seed", 7, "--jobs", 1)
    assert "(3 new or changed" in said
    assert "--seed" in said
    assert "moved" not in said
    assert "(0 new or changed" in ta("grade", 1)
    ta.book("rerun", 1, "bo")
    assert "(1 new or changed" in ta("grade", 1, "--jobs", 1)


def test_a_broken_reference_is_no_zero_and_is_not_kept(ta):
    ta.edit("solutions/week01_sums/week01.py", "x**2", "1 / 0")
    source = ta.folder("in", ada=TEN)
    for _ in range(2):
        said = ta("grade", 1, source, "--jobs", 1, expect=1)
        assert "(1 new or changed" in said
        assert "ZeroDivisionError" in said
    assert ta.scores() == {"ada": None}
    assert ta.exported(1, "--zero-missing", expect=1) == {"ada": "grader_error"}
    ta.book("override", 1, "ada", 6, "--exercise", "square", "--reason", "Checked by eye")
    assert ta.exported() == {"ada": 10}


def test_a_suite_that_cannot_start_leaves_the_last_results_standing(ta):
    ta("grade", 1, ta.folder("in", ada=TEN))
    ta.write(HIDDEN, "def (")
    ta("grade", 1, expect=1)
    assert ta.exported() == {"ada": "stale"}
    ta.write(HIDDEN, SUITE)
    assert ta.scores() == ta.exported() == {"ada": 10}


def test_unconfined_runs_only_the_trusted_file_and_says_so(ta):
    ta("grade", 1, ta.folder("in", ada=TEN, bo=SIX))
    assert "Graded unconfined" not in (ta.out() / "report.html").read_text("utf-8")
    said = ta("grade", 1, ta.folder("one", cy=FOUR), "--unconfined", "--jobs", 1)
    assert "(1 new or changed" in said
    assert ta.scores() == {"ada": 10, "bo": 6, "cy": 4}
    assert "Graded unconfined" in (ta.out() / "report.html").read_text("utf-8")


def test_refused_and_missing_work_have_rows_and_the_roster_is_remembered(ta):
    source = ta.folder("in", ada=TEN)
    ta.write("in/bo.zip", "PK not a zip")
    roster = ta.write("roster.csv", "id,name\nada,Ada Quill\nbo,Bo Fernow\ncy,Cy Øster\n")
    said = ta("grade", 1, source, "--roster", roster)
    assert "Not submitted (1): Cy Øster (cy)" in said
    assert "(bo): bo.zip is damaged" in said
    assert ta.scores() == {"ada": 10, "bo": 0, "cy": None}
    assert ta.exported() == {"ada": 10, "bo": "unreadable", "cy": "missing"}
    assert ta.exported(1, "--zero-missing") == {"ada": 10, "bo": 0, "cy": 0}
    roster.unlink()
    assert "Not submitted (1): Cy Øster (cy)" in ta("grade", 1, source)
    assert ta.card("ada")["name"] == "Ada Quill"


def test_a_roster_that_comes_later_does_not_double_the_class(ta):
    source = ta.folder("in", aquill=TEN)
    ta("grade", 1, source)
    roster = ta.write("r.csv", "Student ID,Username,Name\n00417,aquill,Ada Quill\n00418,bf,Bo F\n")
    for command in (["gradebook", "roster"], ["grade", 1, source, "--roster"]):
        ta(*command, roster)
        table = rows(ta.out() / "scores.csv")
        assert sorted(row["score"] for row in table) == ["", "10.0"]
        assert ta.card("aquill")["name"] == "Ada Quill"


def test_the_drop_folder_is_the_default_source(ta):
    (ta.root / "drop").mkdir()
    ta.edit("course.yaml", "weeks:", "drop_folder: drop\nweeks:")
    assert "drop holds no submissions" in ta("grade", 1, expect=2)
    archive = ta.root / "drop" / submit_archive.file_name("week01", "ada")
    submit_archive.write(archive, {"week01.py": SIX.encode()}, week="week01", student="ada")
    ta.edit("course.yaml", "2027-01-18", "2199-01-18")
    ta("grade", 1)
    assert list(ta.scores().values()) == [6]
    ta.edit("course.yaml", "2199-01-18", "2020-01-18")  # the file's own time is now very late
    ta("grade", 1)
    assert list(ta.scores().values()) == [0]
    archive.unlink()
    assert "1 student graded" in ta("grade", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["9", "in"], "has no week '9'. Its weeks: week01_sums, week02_essay"),
        (["1", "empty"], "empty holds no submissions"),
        (["1", "nowhere"], "nowhere does not exist"),
        (["2"], "Nothing has been handed in for week02"),
        (["1", "in", "--out", "course.yaml"], "is a file"),
        (["1", "in", "--out", "in/grades"], "be taken for a student's work"),
        (["1", "in", "--roster", "nowhere.csv"], "nowhere.csv cannot be read"),
        (["1", "in", "--jobs", "0"], "--jobs"),
    ],
)
def test_bad_input_changes_nothing(ta, monkeypatch, arguments, message):
    ta("grade", 1, ta.folder("before", ada=TEN))
    ta.folder("in", bo=SIX)
    (ta.root / "empty").mkdir()
    monkeypatch.chdir(ta.root)
    assert message in ta("grade", *arguments, expect=2)
    assert ta.scores() == ta.exported() == {"ada": 10}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("free_days", "free_day", "line 8: unknown key `free_day`. Did you mean `free_days`?"),
        ("2027-01-18", "2027-02-30", "line 11: '2027-02-30 23:59' is not a date"),
        ("week02_essay", "week02_other", "assignments/week02_other is missing"),
    ],
)
def test_a_wrong_course_file_names_its_line(fresh, old, new, message):
    fresh.edit("course.yaml", old, new)
    assert message in fresh("grade", 1, fresh.folder("in", ada=TEN), expect=2)


def test_a_gradebook_that_cannot_be_used_is_left_as_it_is(ta):
    path, source = ta.root / ".autograder/gradebook.sqlite", ta.folder("in", ada=TEN)
    db = sqlite3.connect(path)
    db.execute("PRAGMA user_version = 99")
    db.close()
    assert "newer autograder" in ta("grade", 1, source, expect=2)
    path.write_text("not a database " * 100)
    assert "is damaged" in ta("grade", 1, source, expect=2)
    assert path.read_text() == "not a database " * 100


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_state_folder_is_private_and_ignores_itself(fresh):
    assert "no gradebook yet" in fresh.book("term", expect=2)
    fresh.book("roster", fresh.write("roster.csv", "id\nada\n"))
    state = fresh.root / ".autograder"
    assert state.stat().st_mode & 0o777 == 0o700
    assert (state / ".gitignore").read_text() == "*\n"


def test_a_throwaway_gradebook_leaves_the_course_alone(fresh, tmp_path):
    course, source = load_course(fresh.root), fresh.folder("in", ada=SIX)
    (tmp_path / "state").mkdir()
    book = tmp_path / "state" / "demo.sqlite"
    graded = grade(course, course.weeks[0], source, tmp_path / "out", jobs=1, gradebook=book)
    assert graded.published.scores == {"ada": 6}
    assert not course.state.exists()
    assert not (fresh.root / "grades").exists()


def test_the_main_process_imports_no_heavy_library(ta):
    source = ta.folder("in", ada=f"{TEN}# new\n")
    script = (
        "import atexit, sys; from autograder.cli import main\n"
        "heavy = {'numpy', 'pandas', 'pytest', 'rich', 'openpyxl'}\n"
        "atexit.register(lambda: print('heavy:', heavy & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", script, "grade", "1", source, "--jobs", "1"]
    done = subprocess.run(command, cwd=ta.root, capture_output=True, text=True, check=True)
    assert "(1 new or changed" in done.stdout
    assert "heavy: set()" in done.stdout


def test_the_remembered_roster_is_the_one_that_was_given(ta):
    source = ta.timed("in", ada=(TEN, "2027-01-18 12:00"), bo=(TEN, "2027-01-18 12:00"))
    ta.write("in/submitted/cy/week01.py", SIX)
    ta.timed("in", 2, ada=(TEN, "2027-01-18 12:00"), left=(TEN, "2027-01-18 12:00"))
    said = ta("grade", 1, source, "--roster", ta.write("roster.csv", "id\nada\nbo\ncy\n"))
    assert "cy has no folder hw1" in said
    assert ta.scores() == {"ada": 10, "bo": 10, "cy": 6}
    ta("grade", 2, ta.folder("two", 2, ada=ESSAYS[0]))
    assert ta.exported(2) == {"ada": "needs_marking", "bo": "missing", "cy": "missing"}
