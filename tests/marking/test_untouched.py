"""The stub never replaces good work, however its tests fail."""

from autograder.course import load_course
from autograder.gradebook.results import is_blank
from autograder.kit.notebook import notebook
from autograder.workers.pool import Pool


def test_a_stub_is_blank_though_it_fails_as_a_wrong_answer_does(course):
    week = load_course(course).week("1")
    stub = week.stub.read_text().replace("raise NotImplementedError", "return 0.0 + None")
    week.stub.write_text(stub)
    (week.assignment / "README.md").write_text("# Basics")
    cells = notebook(week).decode()
    again = "def mse(y_true, y_pred):\\n    return -1\\nimport autograder"
    blanks = [("week01.py", stub), ("mine.py", stub.replace("\n", "\r\n")), ("week01.ipynb", cells)]
    attempts = [
        ("week01.py", stub.replace("0.0 + None", "-1", 1)),
        ("week01.ipynb", cells.replace("0.0 + None", "-1", 1)),
        ("week01.ipynb", cells.replace("import autograder", again)),
    ]
    with Pool(week, jobs=1) as pool:
        results = [pool.grade({name: text.encode()}, "seed") for name, text in blanks + attempts]
    assert not any(one.score for result in results for one in result.exercises)
    assert [is_blank(result, week.id) for result in results] == [True] * 3 + [False] * 3
