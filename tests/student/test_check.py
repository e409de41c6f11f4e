import json
import subprocess
import sys
import threading

import pytest
from desk import RIGHT, SUM_HINT, SUMMED, with_mse
from support import autograder, run_pytest

ALL_PASS = "Every public test passes."


def row(output, exercise):
    [line] = [line for line in output.splitlines() if line.startswith(f"  {exercise} ")]
    return line


def test_the_first_check_hands_out_the_files(desk):
    assert not desk.script.exists()
    assert "Next: write mse" in desk("check", expect=1)
    assert "raise NotImplementedError" in desk.script.read_text()
    assert desk.notebook.exists()
    assert (desk.root / "pytest.ini").exists()


@pytest.mark.parametrize("portable", ["", "1"])
def test_a_known_mistake_gets_its_hint(desk, portable):
    output = desk.check(SUMMED, env={"AUTOGRADER_PORTABLE": portable})
    assert "Next: fix mse" in output
    assert SUM_HINT in output
    assert "mse(np.array([1.0, 2.0]), np.array([1.0, 4.0]))" in output
    assert "Passed" in row(output, "entropy")


def test_another_mistake_gets_a_hint_from_its_code(desk):
    assert "Your code never uses" in desk.check(with_mse("return 17.5"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("import os; os._exit(3)", "ended the program (exit code 3)"),
        ("import ctypes; ctypes.string_at(0)", "crashed the Python interpreter"),
        ("for _ in range(10**9): pass", "0.5 s of processor time"),
        ("import time; time.sleep(20)", "had not finished after 2.5 s"),
        ("return input()", "EOFError"),
        ("return (", "SyntaxError"),
    ],
)
def test_a_disaster_costs_one_exercise(desk, body, message):
    output = desk.check(with_mse(body))
    assert message in output
    assert "Passed" in row(output, "entropy")
    assert "Passed" in row(output, "information_gain")


def test_prints_do_not_drown_the_feedback(desk):
    output = desk.check(with_mse("[print('line', n) for n in range(5000)]; return 0"))
    assert "line 9\n" in output
    assert len(output.splitlines()) < 40


def test_a_helper_module_is_used_and_a_backup_is_not(desk):
    (desk.week / "tools.py").write_text("def average(v):\n    return sum(v) / len(v)\n")
    (desk.week / "week01_old.py").write_text(SUMMED)
    code = with_mse("from tools import average; return average((y_true - y_pred) ** 2)")
    assert ALL_PASS in desk.check(code, expect=0)


def test_the_file_with_answers_is_the_one_checked(desk):
    desk("check", expect=1)
    desk.write_notebook(RIGHT)
    desk.script.write_text(desk.script.read_text() + "# to do\n")
    assert "(week01.ipynb)" in desk("check", 1)


def test_an_edited_public_test_is_noticed(desk):
    tests = desk.week / "test_public.py"
    tests.write_bytes(tests.read_bytes().replace(b"\n", b"\r\n"))
    assert ALL_PASS in desk.check(RIGHT, expect=0)
    tests.write_text(tests.read_text().replace("4.0", "5.0"))
    assert "test_public.py has been changed" in desk("check", expect=2)


def test_being_in_the_wrong_place(desk, tmp_path):
    assert "The weeks are: week01_basics" in desk("check", 7, expect=2)
    assert "There is no week in" in autograder("check", cwd=tmp_path, expect=2)
    assert "student's kit" in desk("verify", expect=2)


def test_check_in_the_course_itself(course):
    (course / "assignments/week01_basics/week01.py").write_text(SUMMED)
    assert SUM_HINT in autograder("check", 1, cwd=course, expect=1)


def test_watch_checks_again_after_a_save(desk):
    desk.script.write_text(SUMMED)
    command = [sys.executable, "-m", "autograder", "check", "--watch"]
    with subprocess.Popen(command, cwd=desk.root, stdout=subprocess.PIPE, text=True) as process:
        backstop = threading.Timer(60, process.kill)
        backstop.start()

        def screen():
            return "".join(iter(lambda: process.stdout.readline().partition("Waiting")[0], ""))

        first = screen()
        desk.script.write_text(RIGHT)
        second = screen()
        process.kill()
        backstop.cancel()
    assert SUM_HINT in first
    assert ALL_PASS in second


def test_plain_pytest_and_its_debugger(desk):
    desk.script.write_text(SUMMED)
    output = run_pytest(desk.root)
    assert "1 failed, 2 passed" in output
    assert "Expected: 2" in output
    desk.script.write_text(with_mse("secret = 41 + 1; return y_true[5]"))
    output = run_pytest(desk.week, "-x", "--pdb", typed="p secret\nq\n")
    assert "week01.py(5)mse()" in output
    assert "(Pdb) 42" in output
    assert "server.py" not in output


def test_a_written_answer_is_asked_for(desk):
    settings = desk.week / ".kit" / "week.json"
    kit = json.loads(settings.read_text())
    kit["week"]["written"] = [{"name": "essay", "points": 2}]
    settings.write_text(json.dumps(kit))
    assert "Next: write essay" in desk.check(RIGHT + 'essay = ""\n')
    assert ALL_PASS in desk.check(RIGHT + 'essay = "Because."\n', expect=0)
