"""A term on Moodle, with each worksheet given in every way that a TA might give it."""

import csv
import os
import zipfile
from datetime import timedelta
from unittest import mock
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from classroom import ESSAYS, FOUR, SIX, TEN, rows
from lms_downloads import (
    DUE,
    ON_TIME,
    Student,
    Upload,
    download,
    gradebook,
    grades_in,
    make_class,
    moodle_download,
    roster,
    worksheet,
)

from autograder.intake.layouts import moodle

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
WAYS = ["--roster", "roster first", "roster after", "submitted", "export", "--roster again"]
NAMES = "Zoë Núñez, Pat O'Dell, Sam Lee, Sam Lee, Lars Late, Eve Ext, Ola Over, Dan Draft, Nia None"
GROUPS = ["Team A", "Team A", "R&D team", "Équipe_3", "R&D team", "Équipe_3", "", "Idle", "Idle"]
CLASS = [Student(n, *name.split(), GROUPS[n]) for n, name in enumerate(NAMES.split(", "))]
ZOE, PAT, SAM, OTHER_SAM, LARS, EVE, OLA, DAN, NIA = CLASS


def hands_in(student, code, at=ON_TIME, **options):
    return Upload(student, {"week01.py": code.encode()}, at, **options)


PLAIN = [
    hands_in(ZOE, TEN),
    hands_in(PAT, SIX, DUE - HOUR / 60),
    hands_in(SAM, TEN),
    hands_in(OTHER_SAM, FOUR),
    hands_in(LARS, TEN, DUE + 60 * HOUR),
    hands_in(EVE, TEN, DUE + 5 * DAY),
    hands_in(OLA, TEN, DUE + 6 * DAY),
    hands_in(DAN, SIX, draft=True),
]
DEADLINES = {"extensions": {EVE.login: DUE + WEEK}, "overrides": {OLA.login: DUE + 180 * HOUR}}
SCORES = {ZOE.login: 10, PAT.login: 6, SAM.login: 10, OTHER_SAM.login: 4}
SCORES |= {LARS.login: 7, EVE.login: 10, OLA.login: 10}


def take_in(ta, way, source, sheet, week=1):
    if way == "roster first":
        ta.book("roster", sheet)
    ta("grade", week, source, "--jobs", 1, *(["--roster", sheet] * (way == "--roster")))
    if way == "roster after":
        ta.book("roster", sheet)
    elif way == "submitted":
        ta.book("submitted", week, "--from", sheet)
    elif way == "--roster again":
        ta("grade", week, source, "--roster", sheet)
    elif way == "export":
        ta.book("export", week, sheet)


def uploaded(ta, week=1):
    logins = {f"Participant {s.participant(week)}": s.login for s in CLASS}
    return {logins[r["Identifier"]]: float(r["Grade"]) for r in rows(ta.out(week) / "upload.csv")}


def term(ta):
    ta.book("term", "--out", ta.root / "term.csv")
    return rows(ta.root / "term.csv")


@pytest.mark.parametrize("way", WAYS)
def test_times_extensions_drafts_and_namesakes(ta, way):
    source = moodle_download(PLAIN, ta.root / "in.zip", text=True)
    shanghai = ZoneInfo("Asia/Shanghai")
    sheet = worksheet(CLASS, PLAIN, ta.root / "s.csv", maximum=10, profile=shanghai, **DEADLINES)
    take_in(ta, way, source, sheet)
    before = ta.exported()
    assert sorted(map(str, before.values())) == sorted(
        [*(f"{score}.0" for score in SCORES.values()), "draft", "missing"]
    )
    said = ta.book("export", 1, sheet)
    assert uploaded(ta) == SCORES
    assert "Held back 1 (a draft" in said
    assert "grades first" in said
    assert "moved" not in ta("grade", 1, source)
    assert ta.exported() == before
    assert sorted(row["name"] for row in term(ta)) == sorted(s.name for s in CLASS)

    ta.book("submitted", 1, DAN.email, "2027-01-18 18:00")
    assert "a draft, which counts because" in (ta.out() / "report.html").read_text("utf-8")
    ta.book("withdraw", 1, EVE.email, "extension")
    ta.book("export", 1, sheet, "--zero-missing")
    assert uploaded(ta) == SCORES | {DAN.login: 6, EVE.login: 5, NIA.login: 0}


def test_with_no_worksheet_work_that_may_be_late_is_held_back(ta):
    assert "Give it to" in ta("grade", 1, moodle_download(PLAIN, ta.root / "in.zip"))
    ta.book("extend", 1, EVE.name, "--days", 7)
    sent = ta.exported()
    assert {name for name in sent if sent[name] == "late_unknown"} == {LARS.name, OLA.name}
    assert all("press Submit" in ta.book(command, 1) for command in ("export", "feedback"))
    ta.book("export", 1, worksheet(CLASS, PLAIN, ta.root / "s.csv", **DEADLINES))
    assert "press Submit" not in ta("grade", 1) + ta.book("feedback", 1)
    ta.book("undo", 1)
    assert ta.exported() == sent


def test_a_course_that_has_had_drafts_waits_for_each_weeks_worksheet(ta):
    ta.edit("course.yaml", "    written:\n      - name: why\n        points: 5\n", "")
    sheet = worksheet(CLASS, PLAIN, ta.root / "1.csv")
    take_in(ta, "--roster", moodle_download(PLAIN, ta.root / "1.zip"), sheet)
    work = {"week02.py": TEN.encode()}
    second = [Upload(ZOE, work, ON_TIME + WEEK), Upload(DAN, work, DUE + 2 * WEEK, draft=True)]
    ta("grade", 2, moodle_download(second, ta.root / "2.zip", 2), "--jobs", 1)
    assert set(ta.exported(2, "--late-as-is").values()) == {"draft", "missing"}
    # These are the states that the server releases, and sends to an LMS.
    assert {row["status"] for row in rows(ta.out(2) / "scores.csv")} == {"draft", "missing"}
    ta.book(
        "submitted", 2, "--from", worksheet(CLASS, second, ta.root / "2.csv", 2, due=DUE + WEEK)
    )
    assert sorted(map(str, ta.exported(2).values()))[:3] == ["10.0", "draft", "missing"]


def test_an_extension_counts_in_a_section_that_is_due_early(ta):
    ta.edit("course.yaml", "weeks:", "section_due: {A: -3 days}\nweeks:")
    ta.book("roster", ta.write("r.csv", f"name,email,section\n{EVE.name},{EVE.email},A\n"))
    work = [hands_in(EVE, TEN, DUE - 2 * DAY)]
    sheet = worksheet([EVE], work, ta.root / "s.csv", extensions={EVE.login: DUE - DAY})
    take_in(ta, "--roster", moodle_download(work, ta.root / "in.zip"), sheet)
    assert list(ta.exported().values()) == [10]


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_groups(ta, way, blind):
    teams = {s.group: [other for other in CLASS if other.group == s.group] for s in CLASS}
    codes = {"Team A": TEN, "R&D team": SIX, "Équipe_3": FOUR, "": SIX}
    uploads = [hands_in(teams[name][0], code, team=teams[name]) for name, code in codes.items()]
    ids = {"Team A": NIA.participant(1), "R&D team": ZOE.participant(1), "Équipe_3": 7}
    source = moodle_download(uploads, ta.root / "in.zip", group_ids=ids)
    sheet = worksheet(CLASS, uploads, ta.root / "s.csv", maximum=10, blind=blind)
    take_in(ta, way, source, sheet)
    ta.book("export", 1, sheet)
    scores = {TEN: 10, SIX: 6, FOUR: 4}
    expected = {s.login: scores[codes[s.group]] for s in CLASS if s.group in codes}
    assert uploaded(ta) == expected
    assert f"{OLA.participant(1) if blind else OLA.email}" in ta.book("feedback", 1)
    with zipfile.ZipFile(ta.out() / "feedback.zip") as archive:
        pages = {int(name.split("_")[1]): archive.read(name) for name in archive.namelist()}
    assert pages.keys() == set(ids.values())
    assert all(b"<b>%d</b> / 10" % scores[codes[name]] in pages[ids[name]] for name in ids)

    # By the time of a regrade, two students have changed places in Moodle.
    moved = [
        Student(s.number, s.first, s.last, GROUPS[{0: 2, 2: 0}.get(s.number, s.number)])
        for s in CLASS
    ]
    if not blind:
        worksheet(moved, uploads, sheet, maximum=10)
    else:
        worksheet(CLASS, uploads, sheet, maximum=10)
    ta("grade", 1, source, "--roster", sheet)
    ta.book("export", 1, sheet)
    assert uploaded(ta) == expected
    assert len(term(ta)) == len(CLASS)


def test_nobody_is_missing_while_a_groups_members_are_unknown(ta):
    uploads = [hands_in(ZOE, TEN, team=[ZOE, PAT])]
    export = gradebook("moodle_gradebook", [ZOE, PAT, NIA], ta.root / "export.csv")
    ta("grade", 1, moodle_download(uploads, ta.root / "in.zip"), "--roster", export)
    assert ta.exported(1, "--zero-missing")[PAT.email] == "unmatched"
    ta.book("submitted", 1, "--from", worksheet([ZOE, PAT, NIA], uploads, ta.root / "s.csv"))
    assert ta.exported(1, "--zero-missing") == {ZOE.email: 10, PAT.email: 10, NIA.email: 0}


def test_groups_from_a_roster_are_told_apart_by_punctuation(ta):
    pair = [Student(0, "Ada", "Quill", "Team 1.1"), Student(1, "Bo", "Tam", "Team 11")]
    uploads = [hands_in(s, code, team=[s]) for s, code in zip(pair, (TEN, SIX), strict=True)]
    people = roster(pair, ta.root / "roster.csv")
    ta("grade", 1, moodle_download(uploads, ta.root / "in.zip"), "--roster", people)
    assert ta.scores() == {"00417": 10, "00418": 6}


@pytest.mark.parametrize("way", ["--roster", "roster first"])
def test_a_worksheet_as_the_roster_leaves_sections_and_teams_alone(ta, way):
    ta.edit("course.yaml", "weeks:", "section_due: {Evening: +2 days}\nweeks:")
    people = f"name,email,section,team\n{LARS.name},{LARS.email},Evening,Heron\n"
    ta.book("roster", ta.write("roster.csv", people))
    sheet = worksheet([LARS], [PLAIN[4]], ta.root / "s.csv")
    take_in(ta, way, moodle_download([PLAIN[4]], ta.root / "in.zip"), sheet)
    assert ta.exported() == {LARS.email: 9}
    ta.book("excuse", 1, "Heron")
    assert ta.exported() == {LARS.email: "excused"}


def test_a_student_whose_address_differs_on_the_roster(ta):
    people = ta.write("roster.csv", f"id,name,email\n7,{LARS.name},lars.late@example.edu\n")
    source = moodle_download([PLAIN[4]], ta.root / "in.zip")
    ta("grade", 1, source, "--roster", people)
    for _ in range(2):
        ta.book("export", 1, worksheet([LARS], [PLAIN[4]], ta.root / "s.csv", maximum=10))
        ta("grade", 1, source)
        assert (uploaded(ta), ta.scores()) == ({LARS.login: 7}, {"7": 7})


@pytest.mark.parametrize("reveal", ["worksheet", "download"])
@pytest.mark.parametrize("with_roster", [False, True])
def test_blind_marking_spends_each_students_own_free_days(ta, reveal, with_roster):
    ta.edit("course.yaml", "free_days: 0", "free_days: 3")
    ta.edit("course.yaml", "    due: 2027-01-25", "    due: 2027-01-11")  # so week 2 comes first
    students = [ZOE, PAT, LARS, NIA]
    if with_roster:
        ta.book("roster", roster(students, ta.root / "roster.csv"))
    late = {LARS.login: 2 * DAY}
    first = [
        Upload(s, {"week02.py": ESSAYS[0].encode()}, DUE - WEEK + late.get(s.login, -HOUR))
        for s in students
    ]
    ta("grade", 2, moodle_download(first, ta.root / "2.zip", 2))
    ta.book("export", 2, worksheet(students, first, ta.root / "2.csv", 2, due=DUE - WEEK))

    uploads = [hands_in(ZOE, TEN), hands_in(PAT, SIX), hands_in(LARS, TEN, DUE + 60 * HOUR)]
    hidden = worksheet(students, uploads, ta.root / "blind.csv", maximum=10, blind=True)
    blind = moodle_download(uploads, ta.root / "blind.zip", blind=True)
    ta("grade", 1, blind, "--roster", hidden)
    ta.book("override", 1, f"Participant {PAT.participant(1)}", 8, "--reason", "Appeal")
    assert "once names are revealed" in ta.book("export", 1, hidden, "--zero-missing")
    assert uploaded(ta) == {ZOE.login: 10, PAT.login: 8}
    assert [row["week01 (of 10)"] for row in term(ta)] == ["unmatched"] * 4

    sheet = worksheet(students, uploads, ta.root / "revealed.csv", maximum=10)
    if reveal == "download":
        ta("grade", 1, moodle_download(uploads, ta.root / "revealed.zip"))
        assert len(ta.scores()) == 3 + with_roster
    for _ in range(2):
        ta.book("export", 1, sheet)
        assert uploaded(ta) == {ZOE.login: 10, PAT.login: 8, LARS.login: 8}
        assert sorted(row["week01 (of 10)"] for row in term(ta)) == [
            "10.0",
            "8.0",
            "8.0",
            "missing",
        ]
        ta("grade", 1, blind)


def test_a_revealed_canvas_download_names_the_anonymous(ta):
    ta("grade", 1, ta.write("blind/anon_k7Qp2_9900555_week01.py", SIX).parent)
    ta.book("override", 1, "anon_k7Qp2", 7, "--reason", "Appeal")
    ta("grade", 1, ta.write("named/quillada_40117_9900555_week01.py", SIX).parent)
    assert ta.exported() == {"40117": 7}


@pytest.mark.parametrize("grouped", [False, True])
def test_a_worksheet_is_known_by_what_is_in_it(ta, grouped):
    def uploads(at):
        return [
            hands_in(ZOE, TEN, at, team=[ZOE, PAT] * grouped),
            hands_in(SAM, SIX, at, team=[SAM] * grouped),
        ]

    ta("grade", 1, moodle_download(uploads(ON_TIME), ta.root / "in.zip"))
    wrong = ta.root / "Grades-ML-Mean squared error-77.csv"
    worksheet(CLASS[:3], uploads(ON_TIME + WEEK), wrong, 2, due=DUE + WEEK)
    for command in (["export", 1, wrong], ["submitted", 1, "--from", wrong]):
        assert "is not the worksheet for week01" in ta.book(*command, expect=2)
    assert len(ta.book("runs", 1).splitlines()) == 2
    right = worksheet(CLASS[:3], uploads(ON_TIME), ta.root / "Grades-ML-Homework-2.csv", maximum=10)
    ta.book("export", 1, right)
    assert uploaded(ta) == {ZOE.login: 10, SAM.login: 6} | ({PAT.login: 10} if grouped else {})


def test_work_from_a_folder_goes_into_the_worksheet(ta):
    ta("grade", 1, ta.folder("in", **{ZOE.email: TEN, LARS.email: TEN}))
    wrong = worksheet([ZOE], [], ta.root / "Grades-ML-Week 2-1.csv", maximum=10)
    assert "--column Grade" in ta.book("export", 1, wrong, expect=2)
    ta.book("export", 1, wrong, "--column", "Grade")
    assert uploaded(ta) == {ZOE.login: 10}
    ta.book(
        "export",
        1,
        worksheet([ZOE, LARS], [PLAIN[0], PLAIN[4]], ta.root / "Homework-2.csv", maximum=10),
    )
    assert uploaded(ta) == {ZOE.login: 10, LARS.login: 7}


def test_work_that_came_after_the_download_is_not_graded_from_it(ta):
    ta.edit("course.yaml", "2027-01-18", "2021-01-18")
    due = DUE.replace(year=2021)
    early = [hands_in(student, FOUR, due - DAY) for student in (ZOE, PAT, SAM)]
    monday = moodle_download(early, ta.root / "monday.zip")
    os.utime(monday, (due.timestamp(),) * 2)
    ta("grade", 1, monday)
    uploads = [*early, hands_in(ZOE, TEN, due + HOUR), hands_in(LARS, TEN, due + HOUR)]
    sheet = worksheet([ZOE, PAT, SAM, LARS], uploads, ta.root / "s.csv", maximum=10, due=due)
    assert "Held back 2 (changed in Moodle" in ta.book("export", 1, sheet, "--zero-missing")
    assert uploaded(ta) == {PAT.login: 4, SAM.login: 4}
    ta("grade", 1, moodle_download(uploads, ta.root / "tuesday.zip"))
    ta("grade", 1, monday)
    ta.book("export", 1, sheet)
    assert uploaded(ta) == {ZOE.login: 9, PAT.login: 4, SAM.login: 4, LARS.login: 9}


def test_an_unpacked_download_can_be_out_of_date_too(ta):
    ta.edit("course.yaml", "2027-01-18", "2021-01-18")
    due = DUE.replace(year=2021)
    early = [hands_in(student, FOUR, due - DAY) for student in (ZOE, PAT, SAM)]
    with mock.patch.object(moodle, "_unpacked_at", return_value=due - HOUR):  # no call sets a ctime
        ta("grade", 1, moodle_download(early, ta.root / "monday"))
    uploads = [*early, hands_in(ZOE, TEN, due)]
    sheet = worksheet([ZOE, PAT, SAM], uploads, ta.root / "s.csv", maximum=10, due=due)
    assert "Held back 1 (changed in Moodle" in ta.book("export", 1, sheet)
    ta("grade", 1, moodle_download(uploads, ta.root / "tuesday"))
    ta.book("export", 1, sheet)
    assert uploaded(ta) == {ZOE.login: 10, PAT.login: 4, SAM.login: 4}


@pytest.mark.parametrize("suffix", ["", ".zip"])
def test_an_older_download_is_known_by_its_files_times(ta, suffix):
    for name, code, at in (("friday", TEN, ON_TIME), ("monday", FOUR, ON_TIME - 4 * DAY)):
        ta("grade", 1, moodle_download([hands_in(ZOE, code, at)], ta.root / f"{name}{suffix}"))
    assert ta.exported() == {ZOE.name: 10}


@pytest.mark.parametrize("way", WAYS)
def test_work_that_only_the_worksheet_lists_is_no_zero(ta, way):
    uploads = [hands_in(ZOE, TEN), hands_in(PAT, SIX)]
    sheet = worksheet([ZOE, PAT, NIA], uploads, ta.root / "s.csv", maximum=10)
    take_in(ta, way, moodle_download(uploads[:1], ta.root / "in.zip"), sheet)
    sent = ta.exported(1, "--zero-missing")
    assert (sent[PAT.email], sent[NIA.email]) == ("outdated", 0)
    assert {row["name"] for row in term(ta) if not row["percent"]} == {PAT.name}
    ta("grade", 1, moodle_download(uploads, ta.root / "again.zip"))
    assert ta.exported()[PAT.email] == 6
    ta.book("remove", 1, PAT.email)
    ta.book("export", 1, sheet, "--zero-missing")
    assert uploaded(ta) == {ZOE.login: 10, PAT.login: 0, NIA.login: 0}


@pytest.mark.parametrize("lms", ["moodle_gradebook", "brightspace", "canvas"])
def test_a_workbook_goes_back_as_csv(ta, lms):
    students = make_class(2)
    ta("grade", 1, download(lms.split("_")[0], [hands_in(students[0], SIX)], ta.root / "in.zip"))
    book = openpyxl.Workbook()
    with gradebook(lms, students, ta.root / "e.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.reader(file):
            book.active.append(row)
    book.save(ta.root / "export.xlsx")
    said = ta.book("export", 1, ta.root / "export.xlsx", "--out-of", 20)
    assert grades_in(lms, ta.out() / "upload.csv", students) == {"u_0000": "12.00"}
    assert ("late policy" in said) == (lms == "canvas")


@pytest.mark.parametrize("way", ["--roster", "export"])
def test_an_early_worksheet_does_not_date_later_work(ta, way):
    early = [hands_in(ZOE, SIX, ON_TIME - DAY), hands_in(PAT, SIX), hands_in(LARS, SIX)]
    final = [*early, hands_in(ZOE, TEN), hands_in(LARS, TEN, DUE + 60 * HOUR)]
    for name, uploads, how in (("early", early, way), ("final", final, "export")):
        sheet = worksheet(CLASS, uploads, ta.root / f"{name}.csv", maximum=10)
        take_in(ta, how, moodle_download(uploads, ta.root / f"{name}.zip"), sheet)
    assert uploaded(ta) == {ZOE.login: 10, PAT.login: 6, LARS.login: 7}


def test_an_emailed_file_is_as_late_as_the_worksheet_shows_the_work_before_it_to_be(ta):
    ta.book("roster", roster(CLASS, ta.root / "r.csv"))
    saved = [hands_in(student, SIX) for student in (ZOE, PAT, LARS)]
    ta("grade", 1, moodle_download(saved, ta.root / "in.zip"))
    ta("grade", 1, ta.folder("emailed", **{LARS.login: TEN}))
    submitted = [*saved, hands_in(LARS, SIX, DUE + HOUR)]
    sheet = worksheet(CLASS, submitted, ta.root / "s.csv", maximum=10)
    ta.book("export", 1, sheet)
    assert uploaded(ta) == {ZOE.login: 6, PAT.login: 6}


@pytest.mark.parametrize("sheet_first", [False, True])
def test_a_last_upload_with_no_answers_does_not_hold_the_work_before_it_for_good(ta, sheet_first):
    ta.edit("course.yaml", "2027-01-18", "2026-01-18")
    at, due = ON_TIME - 365 * DAY, DUE - 365 * DAY
    first = [hands_in(student, SIX, at) for student in (ZOE, PAT, LARS)]
    second = [*first, Upload(LARS, {"report.pdf": b"%PDF"}, due + DAY)]
    sheet = worksheet(CLASS, second, ta.root / "s.csv", maximum=10, due=due)
    for name, uploads, when in (("one", first, due), ("two", second, due + 2 * DAY)):
        source = moodle_download(uploads, ta.root / f"{name}.zip")
        os.utime(source, (when.timestamp(),) * 2)
        ta("grade", 1, source)
        if sheet_first or name == "two":
            ta.book("export", 1, sheet)
    assert uploaded(ta) == {ZOE.login: 6, PAT.login: 6, LARS.login: 6}
