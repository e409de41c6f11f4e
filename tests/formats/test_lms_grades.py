"""Filling in an LMS's export."""

import pytest
from lms_downloads import EXPORTS, Student, gradebook, grades_in, make_class

from autograder.errors import InputError
from autograder.formats.lms_grades import Grade, fill_export
from autograder.formats.people import Person


def by_login(student, score, **options):
    return Grade(Person(student.login), score, 10, **options)


@pytest.mark.parametrize("lms", EXPORTS)
def test_only_real_grades_go_up(lms, week, tmp_path):
    students = graded, zero, held, excused, unknown = make_class(5)
    grades = [by_login(graded, 8.75), by_login(zero, 0), by_login(held, None)]
    grades += [by_login(excused, None, excused=True), Grade(Person("stranger"), 5, 10)]
    export = gradebook(lms, students, tmp_path / "export.csv")
    upload = fill_export(export, week, grades, out_of=20 if lms == "moodle_gradebook" else None)
    (tmp_path / "upload.csv").write_bytes(upload.content)
    expected = {graded.login: "17.50", zero.login: "0.00"}
    if lms == "canvas":
        expected[excused.login] = "EX"
    else:
        assert "excused" in upload.notices[-1]
    assert grades_in(lms, tmp_path / "upload.csv", students) == expected
    assert held.login in [person.id for person in upload.held_back]
    assert [person.id for person, _ in upload.unmatched] == ["stranger"]
    assert [person.ids.get("sis", unknown.sis) for person in upload.ungraded] == [unknown.sis]
    assert upload.content[:3] == export.read_bytes()[:3]


def test_canvas_gets_its_own_rows_and_one_assignment(week, tmp_path):
    students = make_class(2)
    export = gradebook("canvas", students, tmp_path / "export.csv")
    assert fill_export(export, week, [by_login(students[0], 8.75)]).content.decode() == (
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (55012)\n"
        ",,,,,Manual Posting\n"
        "    Points Possible,,,,,20.00\n"
        '"Quill, Ada",40117,00417,u_0000,ML 01,17.50\n'
    )


def test_the_dialect_is_kept(week, tmp_path):
    head = "\ufeffStudent;ID;Section;HW 1 (5)\r\n    Points Possible;;;20,00\r\n"
    (tmp_path / "e.csv").write_bytes(f"{head}Zoë;1;;\r\nBo;2;;N/A\r\nCy;3;;EX\r\n".encode())
    grades = [Grade(Person(n, ids={"canvas": n}), 8.75, 10) for n in "123"]
    upload = fill_export(tmp_path / "e.csv", week, grades)
    assert upload.content == f"{head}Zoë;1;;17,50\r\n".encode()
    assert len(upload.notices) == 2


@pytest.mark.parametrize(
    ("titles", "column", "expected"),
    [
        (["Homework 10", "Homework 1", "Quiz 1", "Homework 1.5"], None, "Homework 1"),
        (["Week 1 quiz", "week01"], None, "week01"),
        (["Lab 3", "Mean squared error"], None, "Mean squared error"),
        (["Week 1", "Week 1: mean squared error"], None, "Week 1: mean squared error"),
        (["Lab 1", "HW 1"], "hw 1", "HW 1"),
        (["Lab 1", "HW 1"], None, "several columns"),
        (["Week 11", "Week 1 quiz"], None, "no column"),
        (["Week 1"], "Section", "no column"),
    ],
)
def test_the_column_is_found_or_asked_for(titles, column, expected, week, tmp_path):
    header = ",".join(f"{title} (7)" for title in titles)
    (tmp_path / "e.csv").write_text(f"Student,ID,SIS User ID,Section,{header}\nAda,1,,\n")
    if "column" in expected:
        with pytest.raises(InputError, match=f"{expected}.*--column"):
            fill_export(tmp_path / "e.csv", week, [], column)
    else:
        assert fill_export(tmp_path / "e.csv", week, [], column).column == f"{expected} (7)"


def test_namesakes_get_no_grade(week, tmp_path):
    students = [Student(0, "Ada", "Quill"), Student(1, "Ada", "Quill")]
    export = gradebook("brightspace", students, tmp_path / "export.csv")
    upload = fill_export(export, week, [Grade(Person("Ada Quill", "Ada Quill"), 5, 10)])
    assert upload.written == []
    assert "row 2, Ada Quill (00417) or row 3" in upload.unmatched[0][1]


@pytest.mark.parametrize("lms", ["moodle", "moodle_gradebook"])
def test_moodle_takes_no_grade_above_its_maximum(lms, week, tmp_path):
    students = make_class(1)
    export = gradebook(lms, students, tmp_path / "export.csv")
    upload = fill_export(export, week, [by_login(students[0], 11)], out_of=20)
    export.write_bytes(upload.content)
    assert grades_in(lms, export, students) == {"u_0000": "20.00"}
    assert "at most 20" in upload.notices[0]


def test_a_maximum_is_never_assumed(week, tmp_path):
    students = make_class(1)
    grades = [by_login(students[0], 5)]
    with pytest.raises(InputError, match="--out-of"):
        fill_export(gradebook("moodle_gradebook", students, tmp_path / "e.csv"), week, grades)
    with pytest.raises(InputError, match="out of 20"):
        fill_export(gradebook("canvas", students, tmp_path / "e.csv"), week, grades, out_of=10)


def test_a_table_that_is_no_export(week, tmp_path):
    (tmp_path / "e.csv").write_text("id,Week 1\n1,\n")
    with pytest.raises(InputError, match="not a grade export"):
        fill_export(tmp_path / "e.csv", week, [])
