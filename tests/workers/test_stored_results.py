"""When a stored result stands, and what may run once it does not."""

import os

from submissions import grade_class, read_cards, scores, script, write_class
from support import autograder

SUITE = "tests/hidden/week01_basics"


def test_a_change_behind_a_linked_folder_is_a_change_to_the_suite(course, tmp_path):
    (data := tmp_path / "data").mkdir()
    (course / SUITE / "data").symlink_to(data)
    (course / SUITE / "test_worth.py").write_text(
        "from pathlib import Path\nfrom autograder import exercise\n"
        '@exercise("mse", points=int((Path(__file__).parent / "data/points").read_text()))\n'
        "def test_worth(student):\n    student.mse\n"
    )
    for points in (1, 2):
        (data / "points").write_text(str(points))
        assert scores(grade_class(course, {"ada": script()})["ada"]) == [3 + points, 3, 4]


def test_an_edit_that_keeps_the_size_and_the_time_is_graded(course):
    """Those two are all that Python checks before it uses cached bytecode."""
    file, caching = course / SUITE / "test_week01.py", {"PYTHONDONTWRITEBYTECODE": ""}
    original = file.read_text()
    for points in (4, 5):
        file.write_text(original.replace("points=4", f"points={points}"))
        os.utime(file, (1e9, 1e9))
        assert scores(grade_class(course, {"ada": script()}, env=caching)["ada"]) == [3, 3, points]


def test_trusting_one_file_never_lets_the_stored_class_out_of_the_sandbox(course, tmp_path):
    def change_suite():
        file = course / SUITE / "test_week01.py"
        file.write_text(file.read_text() + "# changed\n")

    def grade(*arguments, **keywords):
        return autograder("grade", 1, *arguments, "--out", tmp_path / "out", cwd=course, **keywords)

    mark = tmp_path / "escaped"
    escaping = script(before=f"import numpy\nnumpy.seterr(open({str(mark)!r}, 'w').close())")
    grade_class(course, {"ada": escaping})
    trusted = write_class(tmp_path / "trusted", {"bo": script()})
    change_suite()
    assert "1 stored submission with no sandbox" in grade(trusted, "--unconfined", expect=2)
    assert not mark.exists()

    grade("--unconfined")
    assert mark.exists()
    change_suite()
    grade(trusted, "--unconfined")
    assert {name: card["score"] for name, card in read_cards(tmp_path / "out").items()} == {
        "ada": 10,
        "bo": 10,
    }


def test_an_unconfined_regrade_is_not_refused_for_having_a_drop_folder(course, tmp_path):
    grade_class(course, {"ada": script()})
    (tmp_path / "drop").mkdir()
    with (course / "course.yaml").open("a") as file:
        file.write(f"drop_folder: {tmp_path / 'drop'}\n")
    said = autograder("grade", 1, "--seed", "another", "--unconfined", cwd=course)
    assert "1 new or changed submission" in said
