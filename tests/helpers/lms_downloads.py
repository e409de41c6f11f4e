"""Each LMS's download and gradebook export, for a made-up class.

    students = make_class(300)
    uploads = [Upload(student, {"week01.py": code}) for student in students[1:]]
    source = download("canvas", uploads, tmp_path / "submissions.zip")
    export = gradebook("canvas", students, tmp_path / "export.csv")
    ...
    assert grades_in("canvas", upload_file, students) == {...}

A second `Upload` by one student is a resubmission. An `Upload` with `team` is a group's; the
students' `group` goes in `roster(...)` and in Moodle's `worksheet(...)`. The Moodle files have the
form that Moodle 4.3 gives them.
"""

import csv
import io
import os
import re
import time
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/London")
DUE = datetime(2027, 1, 18, 23, 59, tzinfo=ZONE)
ON_TIME = datetime(2027, 1, 18, 13, 11, tzinfo=ZONE)
DOWNLOADS = ("canvas", "moodle", "blackboard", "brightspace", "gradescope", "nbgrader", "git")
EXPORTS = ("canvas", "moodle", "moodle_gradebook", "blackboard", "brightspace")

_FIRST = ("Ada", "Bo", "Zoë", "Dara", "Eli", "José", "Gus", "Hana", "Ife", "明", "Kit", "Lux")
_LAST = ("Quill", "Fernow-Tam", "Øster", "O'Dell", "van Reed", "Núñez", "Sato")


@dataclass
class Student:
    number: int
    first: str
    last: str
    group: str = ""

    def __post_init__(self):
        self.name = f"{self.first} {self.last}"
        self.sis = f"{417 + self.number:05}"
        self.login = f"u_{self.number:04}"
        self.email = f"{self.login}@example.edu"
        self.canvas = str(40117 + self.number)

    def participant(self, week):
        return 88213 + 20_000 * week + self.number


@dataclass
class Upload:
    student: Student
    files: dict[str, bytes]
    at: datetime = ON_TIME
    team: list[Student] = field(default_factory=list)  # every member, `student` among them
    draft: bool = False

    @property
    def name(self):
        return self.student.group if self.team else self.student.name


def make_class(size):
    """Students with different names, some of them not ASCII."""
    students = []
    for number in range(size):
        again, pair = divmod(number, len(_FIRST) * len(_LAST))
        tail = "".join(chr(ord("a") + int(digit)) for digit in str(again)) if again else ""
        students.append(Student(number, _FIRST[pair % 12], _LAST[pair % 7] + tail))
    return students


def zipped(files, dated=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, dated[name]) if dated else name, content)
    return buffer.getvalue()


def save(files, path, dated=None):
    """Write a zip if `path` ends in .zip, and otherwise a folder, as unzipping would."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(files, dated))
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
        if dated:
            os.utime(path / name, (time.mktime((*dated[name], 0, 0, -1)),) * 2)
    return path


def download(lms, uploads, path, week=1, due=DUE):
    if lms == "moodle":
        return moodle_download(uploads, path, week)
    makers = (_canvas, None, _blackboard, _brightspace, _gradescope, _nbgrader, _git)
    uploads = sorted(uploads, key=lambda upload: upload.at)
    return save(dict(makers[DOWNLOADS.index(lms)](uploads, week, due)), path)


def _current(uploads):
    """Some systems hand out only the last attempt."""
    return {upload.student.number: upload for upload in uploads}.values()


def _canvas(uploads, week, due):
    file_id = 9_900_000 + 20_000 * week
    for upload in _current(uploads):
        student = upload.student
        name = student.group if upload.team else student.last + student.first
        slug = "".join(letter for letter in name.lower() if letter.isalnum() or letter == "_")
        late = "_LATE" if upload.at > due else ""
        for file, content in upload.files.items():
            file_id += 1
            yield f"{slug}{late}_{student.canvas}_{file_id}_{file}", content


def moodle_download(
    uploads, path, week=1, *, blind=False, flat=False, text=False, group_ids=None, server=ZONE
):
    """`text`: the assignment takes online text too. `group_ids` maps a group's name to its id."""
    files, dated = {}, {}
    for upload in _current(sorted(uploads, key=lambda upload: upload.at)):
        student = upload.student
        if not upload.team:
            name = f"{'Participant' if blind else student.name}_{student.participant(week)}"
        elif student.group:
            number = (group_ids or {}).get(student.group, 512 + student.number)
            name = f"{student.group.replace('_', ' ').replace('&', '&amp;')}_{number}"
        else:
            name = "Default group"
        head = re.sub(r"""[&<>"`|':\\/]""", "", name) + "_assignsubmission_"
        page = b'<!DOCTYPE html><html><head><meta charset="UTF-8"></head><body></body></html>'
        parts = [("onlinetext", "onlinetext.html", page, upload.at + timedelta(days=30))] * text
        parts += [("file", file, content, upload.at) for file, content in upload.files.items()]
        for kind, file, content, at in parts:
            entry = f"{head}{kind}{'_' if flat else '/'}{file}"
            files[entry], dated[entry] = content, at.astimezone(server).timetuple()[:6]
    return save(files, path, dated)


def worksheet(
    students,
    uploads,
    path,
    week=1,
    maximum=20,
    *,
    due=DUE,
    extensions=None,
    overrides=None,
    blind=False,
    profile=ZONE,
):
    """Moodle's grading worksheet. `extensions` and `overrides` map a login to its deadline."""
    latest = {}
    for upload in sorted(uploads, key=lambda upload: upload.at):
        latest |= {student.login: upload for student in upload.team or [upload.student]}

    def shown(at):
        at = at.astimezone(profile)
        return f"{at:%A}, {at.day} {at:%B %Y}, {at.hour % 12 or 12}:{at:%M %p}"

    rows = []
    for s in students:
        upload, extension = latest.get(s.login), (extensions or {}).get(s.login)
        usual = (overrides or {}).get(s.login, due)
        if upload:
            status = ["Draft (not submitted)" if upload.draft else "Submitted for grading"]
            if due and upload.at > (extension or usual):
                status.append(f"{_moodle_span(upload.at - (extension or usual))} late")
        else:
            status = ["No submission", *["Assignment is overdue by: 25 days 18 hours"] * bool(due)]
        status += [f"Extension granted until: {shown(extension)}"] if extension else []
        row = {"Identifier": f"Participant {s.participant(week)}"}
        row |= {} if blind else {"Full name": s.name, "Email address": s.email}
        row["Status"] = " - ".join(status)
        if overrides:
            row |= {"Allow submissions from": "", "Due date": shown(usual), "Cut-off date": ""}
        if any(upload.team for upload in uploads):
            row["Group"] = s.group or "Default group"
        row |= {"Grade": "", "Maximum Grade": f"{maximum:.2f}", "Grade can be changed": "Yes"}
        row["Last modified (submission)"] = shown(upload.at) if upload else "-"
        rows.append(row | {"Last modified (grade)": "-", "Feedback comments": ""})
    return _php_table(path, [rows[0].keys(), *(row.values() for row in rows)], "utf-8-sig")


def _moodle_span(span):
    hours, seconds = divmod(span.seconds, 3600)
    parts = [(span.days, "day"), (hours, "hour"), (seconds // 60, "min"), (seconds % 60, "sec")]
    start = next(at for at, (count, _) in enumerate(parts) if count)
    return " ".join(f"{n} {unit}{'s' * (n > 1)}" if n else "" for n, unit in parts[start:][:2])


def _php_table(path, rows, encoding="utf-8"):
    """PHP quotes any cell with a space in it."""
    lines = (",".join(f'"{c}"' if re.search("[ ,]", c) else c for c in row) for row in rows)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
    return path


def _blackboard(uploads, week, due):
    for upload in uploads:
        at, student = upload.at.astimezone(ZONE), upload.student
        who = student.group if upload.team else student.login
        head = f"HW_{week}_{who}_attempt_{at:%Y-%m-%d-%H-%M-%S}"
        receipt = (
            f"Name: {who if upload.team else f'{student.name} ({who})'}\nAssignment: HW_{week}\n"
            f"Date Submitted: {at:%A, %d %B %Y %H:%M:%S} o'clock {at:%Z}\nCurrent Mark: Needs "
            "Marking\n\nSubmission Field:\nNone.\n\nComments:\nName: Someone Else (u_0000)\n\n"
            "Files:\n"
        )
        for file, content in upload.files.items():
            receipt += f"\tOriginal filename: {file}\n\tFilename: {head}_{file}\n\n"
            yield f"{head}_{file}", content
        yield f"{head}.txt", receipt.encode()


def _brightspace(uploads, week, due):
    yield "index.html", b"<html></html>"
    for upload in uploads:
        at = upload.at.astimezone(ZONE)
        when = f"{at:%b} {at.day}, {at.year} {at.hour % 12 or 12}{at:%M %p}"
        folder = f"{70311 + upload.student.number}-{204455 + week} - {upload.name} - {when}"
        for file, content in upload.files.items():
            yield f"{folder}/{file}", content


def _gradescope(uploads, week, due):
    top, lines = f"assignment_{5500 + week}_export", ["---"]
    for number, upload in enumerate(_current(uploads), 310_000_412):
        lines += [f"submission_{number}:", "  :submitters:"]
        for student in upload.team or [upload.student]:
            lines += [f"  - :name: {student.name}", f"    :sid: '{student.sis}'"]
            lines += [f"    :email: {student.email}"]
        at = upload.at.astimezone(timezone.utc)
        lines += [f"  :created_at: {at:%Y-%m-%d %H:%M:%S.%f}000 Z", "  :score: 0.0"]
        lines += ["  :results:", "    tests:", "    - name: a test", "      score: 0.0"]
        for file, content in upload.files.items():
            yield f"{top}/submission_{number}/{file}", content
    yield f"{top}/submission_metadata.yml", "\n".join([*lines, ""]).encode()


def _nbgrader(uploads, week, due):
    for upload in _current(uploads):
        folder = f"submitted/{upload.name if upload.team else upload.student.login}/hw{week}"
        stamp = f"{upload.at.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S.%f} UTC"
        for file, content in {**upload.files, "timestamp.txt": stamp.encode()}.items():
            yield f"{folder}/{file}", content


def _git(uploads, week, due):
    for upload in _current(uploads):
        who = upload.name.lower().replace(" ", "-") if upload.team else upload.student.login
        for file, content in {**upload.files, ".git/HEAD": b"ref: refs/heads/main\n"}.items():
            yield f"ml-hw{week}-submissions/ml-hw{week}-{who}/{file}", content


def _table(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def roster(students, path):
    """A roster that staff typed: the only kind, besides Moodle's worksheet, with groups."""
    rows = [[s.sis, s.name, s.login, s.email, s.group] for s in students]
    return _table(path, [["Student ID", "Name", "Username", "Email", "Group"], *rows])


def gradebook(lms, students, path, week=1, maximum=20):
    """An export with an empty column for `week`, and a 5 for everyone in week `week + 10`."""
    this, other = f"Week {week}", f"Week {week + 10}"
    if lms == "canvas":
        who = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        rows = [
            [*who, f"{other} (55011)", f"{this} (55012)", "Current Score"],
            [*[""] * 6, "Manual Posting", ""],
            ["    Points Possible", *[""] * 4, "10.00", f"{maximum:.2f}", "(read only)"],
        ]
        for s in students:
            rows += [[f"{s.last}, {s.first}", s.canvas, s.sis, s.login, "ML 01", "5.00", "", "50"]]
        rows += [["Student, Test", "99999", "", "0f3a9c", "ML 01", "", "", ""]]
        return _table(path, rows, lineterminator="\n")
    if lms == "moodle":
        teams = {s.group: [t for t in students if t.group == s.group] for s in students if s.group}
        at = ON_TIME + timedelta(weeks=week - 1)
        uploads = [Upload(s, {}, at, teams.get(s.group, [])) for s in students]
        return worksheet(students, uploads, path, week, maximum, due=DUE + (at - ON_TIME))
    if lms == "moodle_gradebook":
        who = ["First name", "Last name", "ID number", "Institution", "Department", "Email address"]
        items = [f"Assignment: {other} (Real)", f"Assignment: {this} (Real)", "Course total (Real)"]
        rows = [[*who, *items, "Last downloaded from this course"]]
        for s in students:
            rows += [[s.first, s.last, s.sis, "", "", s.email, "5.00", "-", "5.00", "1800300000"]]
        return _php_table(path, rows)
    if lms == "blackboard":
        items = [
            f"{other} [Total Pts: 10 Score] |7711",
            f"{this} [Total Pts: {maximum} Score] |7712",
        ]
        rows = [["Last Name", "First Name", "Username", "Student ID", *items]]
        rows += [[s.last, s.first, s.login, s.sis, "5.00", "Needs Grading"] for s in students]
        return _table(path, rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)
    assert lms == "brightspace"
    items = [
        f"{title} Points Grade <Numeric MaxPoints:{most} Weight:10>"
        for title, most in ((other, 10), (this, maximum))
    ]
    rows = [
        ["OrgDefinedId", "Username", "Last Name", "First Name", *items, "End-of-Line Indicator"]
    ]
    rows += [[f"#{s.sis}", f"#{s.login}", s.last, s.first, "5", "", "#"] for s in students]
    return _table(path, rows)


def grades_in(lms, path, students, week=1):
    """What an upload file gives each student in it, by login, read without the product's help."""
    encoding, delimiter = ("utf-16", "\t") if lms == "blackboard" else ("utf-8-sig", ",")
    with path.open(encoding=encoding, newline="") as file:
        header, *rows = csv.reader(file, delimiter=delimiter)
    [column] = [i for i, text in enumerate(header) if text == "Grade" or f"Week {week} " in text]
    logins = {text: s.login for s in students for text in (s.login, f"#{s.login}", s.email)}
    return {logins[cell]: row[column] for row in rows for cell in row if cell in logins}
