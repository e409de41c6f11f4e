import csv

import pytest
from support import REPOSITORY, autograder

from autograder.course import load_course
from autograder.errors import InputError
from autograder.staff.demo_class import made_up_class
from autograder.staff.scaffold import add_week, start_course


def test_each_course_gets_its_own_seed_and_nothing_is_written_over(tmp_path):
    one, other = start_course(tmp_path / "a"), start_course(tmp_path / "b")
    assert one.settings.seed != other.settings.seed
    assert "is not empty" in autograder("init", tmp_path / "a", expect=2)
    for path in (REPOSITORY / "student_template").iterdir():
        assert (one.root / "student_template" / path.name).read_text() == path.read_text()


@pytest.mark.parametrize(
    "weeks",
    [
        "",
        "weeks:\n",
        "weeks: []  # none yet\ndrop_lowest: 0",
        "weeks:\n- name: week01_basics\n\n# the policy\ndrop_lowest: 0\n",
        "weeks:\r\n    -   name: week01_basics\r\n        written:\r\n"
        "          - {name: why, points: 1}",
    ],
)
def test_new_keeps_the_rest_of_course_yaml(course, weeks):
    path = course / "course.yaml"
    path.write_bytes(f"# Café\ntitle: T\nseed: '007'\n{weeks}".encode())
    path.chmod(0o600)
    before = load_course(course)
    add_week(before, "Week 3 decision-trees")
    after = load_course(course)
    assert after.weeks[:-1] == before.weeks
    assert (after.weeks[-1].name, after.settings.seed) == ("week03_decision_trees", "007")
    assert path.read_text("utf-8").startswith("# Café")
    assert path.stat().st_mode & 0o777 == 0o600  # it holds the seed


@pytest.mark.parametrize("name", ["1", "week01_again", "../up", "week100", ""])
def test_new_refuses_a_bad_or_taken_name(course, name):
    with pytest.raises(InputError):
        add_week(load_course(course), name)


def test_invented_students_differ_in_their_code():
    week = load_course(REPOSITORY).week("1")
    students = list(made_up_class(week, 200))
    assert len({tuple(files.values()) for _, files in students}) == 200
    assert list(made_up_class(week, 12)) == students[:12]


def test_demo_without_fork_and_its_folder(course, tmp_path):
    assert "is in use" in autograder("demo", "--out", course, cwd=course, expect=2)
    portable = {"AUTOGRADER_PORTABLE": "1"}
    autograder("demo", "--students", 2, "--jobs", 1, cwd=course, env=portable)
    rows = list(csv.DictReader((course / "demo/scores.csv").read_text("utf-8-sig").splitlines()))
    assert [row["status"] for row in rows] == ["graded"] * 2
    assert sum(float(row["score"]) for row in rows) > 0
    assert not (course / ".autograder").exists()
