"""A class of 300, from each LMS's download to its upload file."""

import io
import tarfile
import zipfile
from datetime import timedelta

import nbformat
import openpyxl
import pytest
from classroom import FOUR, SIX, TEN
from lms_downloads import (
    DUE,
    ON_TIME,
    Upload,
    download,
    gradebook,
    grades_in,
    make_class,
    roster,
    worksheet,
    zipped,
)

ANSWERS = [(TEN, 10), (SIX, 6), (FOUR, 4)]


def work(code):
    return {"week01.py": code.encode()}


@pytest.mark.parametrize(
    ("layout", "lms"),
    [
        ("canvas", "canvas"),
        ("moodle", "moodle"),
        ("blackboard", "blackboard"),
        ("brightspace", "brightspace"),
        ("gradescope", "canvas"),
        ("nbgrader", "moodle_gradebook"),
        ("git", "blackboard"),
    ],
)
def test_from_the_download_to_the_upload(ta, layout, lms):
    students = make_class(300)
    missing, late, appeals, tries_again, *team = students[:7]
    assert not appeals.name.isascii()
    for member in team:
        member.group = "Team Heron"
    rest = {s.login: ANSWERS[s.number % 3] for s in students[7:]}
    uploads = [Upload(s, work(rest[s.login][0])) for s in students[7:]] + [
        Upload(late, work(TEN), DUE + timedelta(hours=30)),
        Upload(appeals, work(FOUR)),
        Upload(tries_again, work(FOUR)),
        Upload(team[0], work(SIX), team=team),
    ]
    expected = {login: score for login, (_, score) in rest.items()} | {s.login: 6 for s in team}
    expected |= {late.login: 8, appeals.login: 7.5, tries_again.login: 10}

    people = roster(students, ta.root / "roster.csv")
    said = ta("grade", 1, download(layout, uploads, ta.root / "monday.zip"), "--roster", people)
    assert "299 students graded" in said
    assert "Not submitted (1)" in said
    assert "Not matched" not in said
    ta.book("override", 1, appeals.name, 7.5, "--reason", "Appeal upheld")
    if layout in ("canvas", "moodle", "git"):  # these give no times
        ta.book("submitted", 1, late.email, "2027-01-20 05:59")

    uploads.append(Upload(tries_again, work(TEN), ON_TIME + timedelta(hours=1)))
    said = ta("grade", 1, download(layout, uploads, ta.root / "tuesday.zip"))
    assert "1 score moved:" in said
    assert ": 4 -> 10" in said

    export = gradebook(lms, students, ta.root / "export.csv", maximum=10)
    if lms == "moodle":
        worksheet(students, uploads, export, maximum=10)
    original = export.read_bytes()
    said = ta.book("export", 1, export, *(["--out-of", 10] if lms == "moodle_gradebook" else []))
    assert "Wrote 299 grades" in said
    assert "Held back 1 (nothing handed in" in said
    sent = grades_in(lms, ta.out() / "upload.csv", students)
    assert {login: float(cell) for login, cell in sent.items()} == expected
    assert missing.login not in sent
    assert export.read_bytes() == original


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace"])
def test_no_roster_is_needed_and_a_regrade_reaches_the_upload(ta, lms):
    students = make_class(4)
    uploads = [Upload(s, work(code)) for s, (code, _) in zip(students, ANSWERS, strict=False)]
    ta("grade", 1, download(lms, uploads, ta.root / "in.zip"))
    export = gradebook(lms, students, ta.root / "export.csv", maximum=20)
    if lms == "moodle":
        worksheet(students, uploads, export)
    ta.edit("tests/hidden/week01_sums/test_week01_sums.py", "points=4", "points=14")
    assert "2 scores moved" in ta("grade", 1, "--jobs", 1)
    assert "Held back 1" in ta.book("export", 1, export)
    sent = grades_in(lms, ta.out() / "upload.csv", students)
    assert sent == {"u_0000": "20.00", "u_0001": "6.00", "u_0002": "14.00"}

    if lms != "moodle":  # whose worksheet ties each row to its work
        assert "needs a roster" in ta.book("export", 1, export, "--zero-missing", expect=2)
        ta.book("roster", export)
    ta.book("export", 1, export, "--zero-missing")
    assert grades_in(lms, ta.out() / "upload.csv", students) == sent | {"u_0003": "0.00"}
    assert "would overwrite" in ta.book("export", 1, export, "--out", export, expect=2)


@pytest.mark.parametrize(
    ("lms", "expected"),
    [
        ("canvas", {"quillada_40117_": ["Agreed in the lab"], "teamheron_40118_": []}),
        ("moodle", {"Ada Quill_108213_": ["Agreed in the lab"], "Team Heron_513_": []}),
    ],
)
def test_the_feedback_zip_keeps_a_members_affairs_from_the_group(ta, lms, expected):
    ada, *team = students = make_class(3)
    for member in team:
        member.group = "Team Heron"
    uploads = [Upload(ada, work(FOUR)), Upload(team[0], work(SIX), team=team)]
    people = ta.root / "roster.csv"
    roster(students, people) if lms == "canvas" else gradebook(lms, students, people)
    ta("grade", 1, download(lms, uploads, ta.root / "in.zip"), "--roster", people)
    ta("grade", 1, ta.folder("emailed", **{ada.email: TEN}))
    ta.book("override", 1, ada.email, 9, "--reason", "Agreed in the lab")
    ta.book("override", 1, team[0].email, 1, "--reason", "Did not take part")
    ta.book("feedback", 1)
    with zipfile.ZipFile(ta.out() / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    assert len(pages) == len(expected)
    for start, reasons in expected.items():
        [page] = [page for name, page in pages.items() if name.startswith(start)]
        assert [r for r in ("Agreed in the lab", "Did not take part") if r in page] == reasons


def test_canvas_feedback_opens_under_the_name_of_the_upload(ta):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SIX)])
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.add(ta.write("week01.py", SIX), "week01.py")
    handed_in = [
        work(SIX) | {"plot.png": b"png"},
        {"week01.ipynb": nbformat.writes(notebook).encode()},
        {"work.zip": zipped(work(SIX))},
        {"work.tar-1.gz": packed.getvalue()},
    ]
    uploads = list(map(Upload, make_class(4), handed_in))
    source = download("canvas", uploads, ta.root / "in.zip")
    ta("grade", 1, source, "--jobs", 1)
    ta.book("feedback", 1)
    with zipfile.ZipFile(source) as sent, zipfile.ZipFile(ta.out() / "feedback.zip") as archive:
        names = {name.split("_")[2]: name.split("_")[3] for name in sent.namelist()}
        shown = {names[name.split("_")[2]]: archive.read(name) for name in archive.namelist()}
    assert all(line.startswith("#") for line in shown["week01.py"].decode().splitlines())
    assert b"# Score: 6 / 10\n" in shown["week01.py"]
    assert b"double(3)" in shown["week01.py"]
    card = nbformat.reads(shown["week01.ipynb"].decode(), 4)
    nbformat.validate(card)
    assert "Score: 6 / 10" in card.cells[0].source
    with zipfile.ZipFile(io.BytesIO(shown["work.zip"])) as archive:
        assert b"<b>6</b> / 10" in archive.read("scorecard.html")
    with tarfile.open(fileobj=io.BytesIO(shown["work.tar-1.gz"]), mode="r:gz") as tar:
        assert b"<b>6</b> / 10" in tar.extractfile("scorecard.html").read()


def test_reassigned_work_sends_no_scorecard_to_whoever_uploaded_it(ta):
    ada, bo, cy = students = make_class(3)
    source = download("canvas", [Upload(ada, work(SIX)), Upload(cy, work(TEN))], ta.root / "in.zip")
    ta("grade", 1, source, "--roster", gradebook("canvas", students, ta.root / "export.csv"))
    ta.book("assign", 1, ada.canvas, bo.canvas)
    assert f"({bo.canvas}) is not in the zip" in ta.book("feedback", 1)
    with zipfile.ZipFile(ta.out() / "feedback.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == [cy.canvas]


def test_a_workbook_keeps_ids_as_text(ta):
    ta("grade", 1, ta.folder("in", **{"00417": SIX, "=cmd": TEN}))
    ta.book("export", 1, "--out", ta.root / "grades.xlsx")
    table = list(openpyxl.load_workbook(ta.root / "grades.xlsx").active)[1:]
    cells = [(row[0].value, row[0].data_type, row[3].value) for row in table]
    assert cells == [("00417", "s", 6), ("=cmd", "s", 10)]
