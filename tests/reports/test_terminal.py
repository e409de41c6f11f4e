import re

from sample_cards import right, wrong

from autograder.records import ExerciseResult, Failure, Result
from autograder.reports.terminal import result_text


def test_it_explains_only_the_next_thing_to_fix_and_counts_tests():
    later = wrong("predict", failure=Failure("A later problem."))
    text = result_text(Result([right("mse"), wrong("mae", hint="Divide by n."), later]))
    assert text.startswith("Next: fix mae\n")
    assert "Divide by n." in text and "A later problem." not in text and "\x1b" not in text
    assert re.search(r"mse +Passed +3 of 3 tests", text)
    assert re.search(r"Yours: +5.0\nExpected: +2.5", text)


def test_the_call_can_be_pasted():
    call = "X = [" + "1.5, " * 100 + "]\ndef loss(w):\n    return w\nmse(X, X)"
    assert f"\n{call}\n" in result_text(Result([wrong("mse", failure=Failure("No.", call=call))]))


def test_a_students_text_cannot_steer_the_terminal():
    nasty = "\x1b[2J\r\x07\u202e\udcff"
    exercise = wrong("mse", failure=Failure(*[nasty] * 7), hint=nasty)
    text = result_text(Result([exercise], notes=[nasty + "!"], attention=[nasty]), colour=True)
    assert "\x1b[31m" in text
    assert re.sub(r"\x1b\[\d+m|\n", "", text).isprintable()


def test_success_is_claimed_only_when_the_check_finished():
    assert result_text(Result([right("mse")])).startswith("Every public test passes.")
    broken = ExerciseResult("mae", "grader_error", None, 0, "The tests could not be loaded.")
    text = result_text(Result([right("mse"), broken]))
    assert text.startswith("The check could not finish.") and broken.feedback in text
