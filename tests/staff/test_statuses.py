"""scores.csv, read alone, must not pass a doubtful row off as an ordinary one."""

from datetime import datetime, timezone

from classroom import TEN, rows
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
