import csv
import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_cards import COURSE, OUTLINE, WEEK, card, cohort, write_class, wrong

from autograder.errors import GraderError
from autograder.records import STAFF_FIELDS, ExerciseResult
from autograder.reports.filenames import plain_stem
from autograder.reports.writer import ClassWriter

AWKWARD_IDS = [
    "s001", "Ann", "ann", "ANN", "Zo\u00eb", "Zoe\u0308", "con", "NUL.txt", "com\u00b9", "a/b",
    "a\\b", "a_b", "..", ".", "", " ", "x.", "x", "-rf", "a:b", "n" * 300, "n" * 301, "李" * 90,
    "stra\u00dfe", "strasse", "bad\udcff", "tab\there", "50%#?",
]  # fmt: skip


def table(out):
    with (out / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_class_gets_scorecards_a_table_and_a_report(tmp_path):
    write_class(tmp_path, [card("s002"), card("s001", wrong("mse"))])
    assert {path.as_posix() for path in contents(tmp_path)} == {
        "report.html",
        "scores.csv",
        *(f"scorecards/s00{n}.{kind}" for n in (1, 2) for kind in ("html", "json")),
    }
    first, second = table(tmp_path)
    assert list(first)[:8] == ["student", *OUTLINE, "score", "max_score"]
    assert (first["student"], float(first["mse"]), float(first["score"])) == ("s001", 0, 7)
    assert (second["student"], float(second["score"])) == ("s002", 10)
    facts = json.loads((tmp_path / "scorecards/s001.json").read_bytes())
    assert (facts["week"], facts["score"], facts["max_score"]) == ("week01", 7, 10)
    assert facts["exercises"][0]["status"] == "failed"


def test_the_order_of_grading_leaves_no_trace(tmp_path):
    cards = [*cohort(40), *map(card, AWKWARD_IDS)]
    for each in cards:
        for exercise in each.exercises:
            if exercise.failure:
                exercise.failure.actual = f"from {each.student}"
    forwards = contents(write_class(tmp_path / "a", cards))
    assert forwards == contents(write_class(tmp_path / "b", reversed(cards)))


def test_no_score_is_blank_and_says_why(tmp_path):
    broken = card("a", wrong("mse", status="grader_error", score=None), score=None)
    waiting = card("b", wrong("mse", status="needs_marking", score=None))
    rows = table(write_class(tmp_path, [broken, waiting, card("c", score=None)], missing=["d"]))
    assert [row["status"] for row in rows] == [
        "grader_error",
        "needs_marking",
        "excused",
        "missing",
    ]
    assert [row["mse"] == "" for row in rows] == [True, True, False, True]
    assert [row["score"] == "" for row in rows] == [True, False, True, True]


def test_a_missing_student_keeps_their_name(tmp_path):
    writer = ClassWriter(tmp_path, COURSE, WEEK, OUTLINE, confined=True)
    writer.add_absent("d", "Dee Okafor")
    writer.finish()
    (row,) = table(tmp_path)
    assert (row["student"], row["name"]) == ("d", "Dee Okafor")


def test_staff_fields_and_the_seed_never_reach_a_scorecard(tmp_path):
    secrets = {field: f"{field}-canary" for field in STAFF_FIELDS}
    writer = ClassWriter(tmp_path, COURSE, WEEK, OUTLINE, confined=True)
    exercises = wrong("mse", **secrets), wrong("mae", status="grader_error", score=None, **secrets)
    writer.add(card("s001", *exercises), ["attention-canary"], ["refused-canary"])
    writer.finish()
    assert b"canary" not in b"".join(contents(tmp_path / "scorecards").values())
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(f"{word}-canary" in report for word in ("mistake", "fault", "attention", "refused"))


def test_two_students_never_share_a_file_on_any_file_system(tmp_path):
    files = list(write_class(tmp_path, map(card, AWKWARD_IDS)).glob("scorecards/*.json"))
    assert sorted(json.loads(path.read_bytes())["student"] for path in files) == sorted(AWKWARD_IDS)
    as_macos_sees_them = {unicodedata.normalize("NFD", path.name).casefold() for path in files}
    assert len(as_macos_sees_them) == len(table(tmp_path)) == len(AWKWARD_IDS)
    assert not {"con", "nul", "com\u00b9"} & {path.name.split(".")[0].lower() for path in files}


@given(st.text(max_size=300))
def test_any_id_gives_a_portable_name(student):
    stem = plain_stem(student)
    assert 0 < len(stem.encode()) < 200
    assert stem.isprintable() and not set(stem) & set('<>:"/\\|?*') and stem == stem.strip(". ")


@pytest.mark.parametrize("student", ["s001", "00417", "Ada Lovelace", "zoë.ng@example.edu"])
def test_an_ordinary_id_is_its_own_file_name(student):
    assert plain_stem(student) == student


def test_a_name_is_never_a_formula(tmp_path):
    (row,) = table(write_class(tmp_path, [card("=1+1", name="@SUM(A1)")]))
    assert row["student"].endswith("=1+1") and row["student"][0] != "="
    assert row["name"].endswith("@SUM(A1)") and row["name"][0] != "@"


def test_an_exercise_called_score_does_not_hide_the_total(tmp_path):
    writer = ClassWriter(tmp_path, COURSE, WEEK, {"score": 1.0}, confined=True)
    only = card("a")
    only.exercises = [ExerciseResult("score", "passed", 1.0, 1.0, "")]
    writer.add(only)
    writer.finish()
    (row,) = table(tmp_path)
    assert (float(row["score (exercise)"]), float(row["score"])) == (1, 10)


def test_a_second_scorecard_for_one_student_is_refused(tmp_path):
    with pytest.raises(GraderError, match="two scorecards"):
        write_class(tmp_path, [card("a"), card("a")])


def test_scorecards_of_an_earlier_run_go_but_other_files_stay(tmp_path):
    write_class(tmp_path, [card("gone"), card("stays")])
    for name in ("mine.html", "mine.json", "notes.txt"):
        (tmp_path / "scorecards" / name).write_text("{}")
    write_class(tmp_path, [card("stays")])
    left = {path.name for path in (tmp_path / "scorecards").iterdir()}
    assert left == {"stays.html", "stays.json", "mine.html", "mine.json", "notes.txt"}


def test_only_the_scorecards_that_changed_are_written_again(tmp_path):
    def inodes():
        return [(tmp_path / f"scorecards/{name}.html").stat().st_ino for name in "ab"]

    write_class(tmp_path, [card("a", wrong("mse")), card("b", wrong("mse", hint="Old."))])
    before = inodes()
    write_class(tmp_path, [card("a", wrong("mse")), card("b", wrong("mse", hint="New."))])
    assert [old == new for old, new in zip(before, inodes(), strict=True)] == [True, False]
    assert "Old." not in (tmp_path / "scorecards/b.html").read_text(encoding="utf-8")


def test_writing_imports_no_heavy_library(tmp_path):
    script = (
        "import pathlib, sys, sample_cards as s;"
        "s.write_class(pathlib.Path(sys.argv[1]), s.cohort(3));"
        "print(*{'numpy', 'pandas', 'rich', 'openpyxl', 'jinja2'} & set(sys.modules))"
    )
    helpers = Path(__file__).parents[1] / "helpers"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path], cwd=helpers, text=True
    )
    assert printed.split() == ["jinja2"]
