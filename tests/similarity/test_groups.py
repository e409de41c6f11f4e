from datetime import datetime, timezone

from msgspec.structs import replace
from support import REPOSITORY

from autograder.course import load_course
from autograder.formats.people import Person
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.entries import Attempt, Run, SuiteVersion
from autograder.records import Result
from autograder.staff.similar import similar


def test_a_group_counts_once_and_an_outsider_with_its_file_is_a_pair(tmp_path):
    course = replace(load_course(REPOSITORY), root=tmp_path)
    week = course.week("4")
    with open_gradebook(course, create=True) as book:
        work = book.keep({"week04.py": week.reference.read_bytes()})
        attempts = [Attempt(Person(name), work, "zip", "ours.py", group="G") for name in "abcdefg"]
        attempts.append(Attempt(Person("z"), work, "zip", "mine.py"))
        book.add_run(week.id, Run("zip", "staff", datetime.now(timezone.utc)), attempts)
        book.use_suite(week.id, SuiteVersion("1", {}))
        book.add_result(week.id, "1", work, Result([], file="week04.py"))
    lines = similar(course, week, tmp_path / "similar.html")
    assert lines[0] == "Compared 2 submissions."
    (pair,) = [line for line in lines if "overlap" in line]
    assert "a + b + c + d + e + f + g and z: 100%" in pair
