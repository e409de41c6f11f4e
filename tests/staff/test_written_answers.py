"""Written answers: sheets out, sheets back."""

import csv
import shutil

import openpyxl
import pytest
from classroom import ESSAYS, TEN, rows
from lms_downloads import Upload, download, make_class


@pytest.fixture
def ta(ta):
    ta("grade", 2, ta.folder("in", 2, ada=ESSAYS[0], bo=ESSAYS[1], cy=ESSAYS[2]))
    return ta


def sheet(ta, marker, suffix=".csv"):
    return ta.out(2) / "marking" / f"week02-{marker}{suffix}"


def fill(path, points, delimiter=",", **cells):
    table = rows(path)
    for row, given in zip(table, points, strict=True):
        row.update(points=given, **cells)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, table[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(table)
    return path


def test_two_markers_work_apart_and_each_mark_keeps_its_name(ta):
    assert set(ta.exported(2).values()) == {"needs_marking"}
    ta.book("sheets", 2, "Kit", "Zoë", "--csv")
    assert [row["answer"] for row in rows(sheet(ta, "Zoë"))] == [
        "'=1+1, then\nmore",
        "It is <b>so</b>.",
    ]
    kit = fill(sheet(ta, "Kit"), ["2,5"], ";", comment="Say why.")
    zoe = fill(sheet(ta, "Zoë"), ["0", ""])
    assert "Recorded 2 marks." in ta.book("merge", 2, kit, zoe)
    assert ta.exported(2) == {"ada": 12.5, "bo": 10, "cy": "needs_marking"}
    assert ta.card("ada", 2)["exercises"][-1]["feedback"] == "Marked by Kit: Say why."
    assert ta.card("bo", 2)["exercises"][-1]["feedback"] == "Marked by Zoë."
    assert "Recorded 0 marks. 2 had been merged before." in ta.book("merge", 2, kit, zoe)

    before = kit.read_bytes()
    assert "week02-Kit-2.csv: 1 answer" in ta.book("sheets", 2, "Kit", "--csv")
    assert kit.read_bytes() == before


def test_a_workbook_goes_out_as_text_and_comes_back(ta):
    ta.book("sheets", 2, "Kit")
    book = openpyxl.load_workbook(sheet(ta, "Kit", ".xlsx"))
    assert (book.active["C3"].value, book.active["C3"].data_type) == ("=1+1, then\nmore", "s")
    for row, points in zip((2, 3, 4), (1, 2.5, 5), strict=True):
        book.active[f"E{row}"] = points
    book.save(sheet(ta, "Kit", ".xlsx"))
    ta.book("merge", 2, sheet(ta, "Kit", ".xlsx"))
    assert ta.exported(2) == {"ada": 11, "bo": 12.5, "cy": 15}


def test_marks_that_disagree_are_shown_and_held_until_settled(ta):
    ta.book("sheets", 2, "Bea", "--csv")
    copy = fill(shutil.copy(sheet(ta, "Bea"), ta.root / "copy.csv"), [5, 4, ""], marker="Al")
    ta.book("merge", 2, fill(sheet(ta, "Bea"), [3, 4, 1]))
    assert "Conflict: ada, why: Bea gave 3 and Al gave 5." in ta.book("merge", 2, copy, expect=1)
    assert ta.exported(2) == {"ada": "needs_marking", "bo": 14, "cy": 11}
    ta.book("mark", 2, "ada", "why", 4.5)
    ta.book("merge", 2, copy, sheet(ta, "Bea"))
    assert ta.exported(2)["ada"] == 14.5


def test_a_mark_never_lands_on_a_later_answer(ta):
    ta.book("sheets", 2, "Kit", "--csv")
    ta.book("mark", 2, "ada", "why", 5)
    ta.book("mark", 2, "cy", "why", 3)
    again = ta.folder("in", 2, ada=ESSAYS[3], bo=ESSAYS[3], cy=ESSAYS[2] + "# tidied\n")
    said = ta("grade", 2, again, "--jobs", 1)
    assert "ada: The answer to why changed after it was marked" in said
    assert "cy: Resubmitted with the same answer to why, so its mark stands" in said
    said = ta.book("merge", 2, fill(sheet(ta, "Kit"), ["", 5, ""]))
    assert "the submission has changed" in said
    assert "row 3 (bo)" in said
    assert ta.exported(2) == {"ada": "needs_marking", "bo": "needs_marking", "cy": 13}


def test_an_answer_that_was_deleted_can_still_be_given_points(ta):
    ta("grade", 2, ta.folder("in", 2, ada=TEN), "--jobs", 1)
    ta.book("override", 2, "ada", 3, "--exercise", "why", "--reason", "Found in a comment")
    assert ta.exported(2)["ada"] == 13


def test_group_work_is_marked_once_and_exported_for_each_member(ta):
    ta.book("undo", 2)
    team = make_class(3)
    upload = Upload(team[0], {"week02.py": ESSAYS[0].encode()}, team=team)
    ta("grade", 2, download("gradescope", [upload], ta.root / "export.zip", week=2))
    ta.book("sheets", 2, "Kit", "--csv")
    assert "Recorded 1 mark." in ta.book("merge", 2, fill(sheet(ta, "Kit"), [4]))
    assert list(ta.exported(2).values()) == [14, 14, 14]


@pytest.mark.parametrize(
    ("points", "cells", "message"),
    [
        ("good", {}, "row 4, column 'points': 'good' is not a number"),
        ("6", {}, "row 4, column 'points': why is worth 0 to 5 points, not 6"),
        ("-1", {}, "row 4, column 'points'"),
        ("1", {"marker": ""}, "row 2, column 'marker'"),
        ("1", {"key": "week01-0"}, "row 2, column 'key'"),
    ],
)
def test_one_bad_cell_records_nothing(ta, points, cells, message):
    ta.book("sheets", 2, "Kit", "--csv")
    assert message in ta.book("merge", 2, fill(sheet(ta, "Kit"), [1, 2, points], **cells), expect=2)
    assert set(ta.exported(2).values()) == {"needs_marking"}
