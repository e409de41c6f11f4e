"""A lost point comes with a next step, and one mistake costs once."""

import numpy as np
import pytest
from submissions import ENTROPY, GAIN, grade_class, scores, script, with_mse
from support import autograder

NATURAL_LOG = ENTROPY.replace("log2", "log")
UNWEIGHTED = GAIN.replace("len(p) / len(labels) * entropy(p)", "entropy(p) / len(parts)")
CLASS = {
    "summed": with_mse("return sum((a - b) * (a - b) for a, b in zip(y_true, y_pred))"),
    "absolute": with_mse("return np.mean(np.abs(y_true - y_pred))"),
    "absolute too": with_mse("return float(sum(abs(y_true - y_pred)) / len(y_true))"),
    "short": with_mse("if len(y_true) > 1:\n    return -1"),
    "raises": with_mse("x = 1\nnp.ones(2) + np.ones(3)"),
    "wrong entropy": script(entropy=NATURAL_LOG),
    "stub entropy": script(entropy="def entropy(labels):\n    raise NotImplementedError"),
    "no entropy": script(entropy=""),
    "hanging entropy": script(entropy="def entropy(labels):\n    for _ in range(10**10): pass"),
    "crashing entropy": script(entropy="def entropy(labels):\n    __import__('os')._exit(1)"),
    "aliased entropy": script(
        entropy=NATURAL_LOG + "H = entropy", gain=GAIN.replace("entropy(", "H(")
    ),
    "both wrong": script(entropy=NATURAL_LOG, gain=UNWEIGHTED),
    "later exercise is not lent": script(
        entropy="def entropy(labels):\n    return information_gain(labels, labels)",
        gain="def information_gain(feature, labels):\n    raise NotImplementedError",
    ),
    "trips the reference": script(
        entropy=NATURAL_LOG, gain="def information_gain(f, labels):\n    return entropy(1)"
    ),
    "random": with_mse("return np.random.rand() + np.random.default_rng().random() + hash('a')"),
}


@pytest.fixture(scope="module")
def cards(module_course):
    return grade_class(module_course, CLASS)


def test_a_known_mistake_gets_its_hint_however_it_is_written(cards):
    assert cards["summed"]["mse"]["hint"].startswith("You added the squares up")
    assert cards["summed"]["mse"]["score"] == 1


def test_an_unknown_mistake_gets_no_other_mistakes_hint(cards):
    assert "added the squares" not in cards["absolute"]["mse"]["feedback"]


def test_the_smallest_failing_call_can_be_pasted(cards):
    failure = cards["short"]["mse"]["failure"]
    y_true, y_pred = eval(failure["call"], {"np": np, "mse": lambda *arguments: arguments})
    assert len(y_true) == 2
    assert float(failure["expected"]) == pytest.approx(np.mean((y_true - y_pred) ** 2), 1e-5)
    assert failure["actual"] == "-1"


def test_an_exception_shows_the_students_own_line(cards):
    failure = cards["raises"]["mse"]["failure"]
    assert failure["location"] == "week01.py, line 5"
    assert failure["source_line"] == "np.ones(2) + np.ones(3)"
    assert failure["message"].startswith("ValueError: operands could not be broadcast")


@pytest.mark.parametrize("name", [name for name in CLASS if name.endswith(" entropy")])
def test_errors_are_not_carried_forward(cards, name):
    assert scores(cards[name]) == [3, 0, 4]
    assert cards[name]["information_gain"]["replaced"] == ["entropy"]


def test_a_second_mistake_still_gets_its_own_hint(cards):
    assert cards["both wrong"]["information_gain"]["hint"].startswith("Weight each branch")


def test_only_earlier_exercises_are_replaced(cards):
    assert scores(cards["later exercise is not lent"]) == [3, 0, 0]


def test_the_reference_stays_hidden_when_it_raises(cards):
    result = cards["trips the reference"]["information_gain"]
    assert result["status"] == "error"
    assert "shares" not in str(result)
    assert result["failure"]["source_line"] == "return entropy(1)"


@pytest.mark.parametrize("portable", ["", "1"])
def test_a_fresh_run_repeats_exactly_with_fork_and_without(cards, course, portable):
    names = ("random", "summed", "hanging entropy", "crashing entropy")
    options = ["--unconfined"] if portable else ["--jobs", 1]
    environment = {"AUTOGRADER_PORTABLE": portable}
    again = grade_class(course, {name: CLASS[name] for name in names}, *options, env=environment)
    for name in names:
        assert again[name]["exercises"] == cards[name]["exercises"]


def test_without_confinement_grade_refuses_and_gives_the_way_out(course, tmp_path):
    (tmp_path / "one.py").write_text(script())
    environment = {"AUTOGRADER_PORTABLE": "1"}
    said = autograder("grade", 1, tmp_path / "one.py", cwd=course, env=environment, expect=1)
    assert f"-v {course}:/staff/course" in said
    assert f"-v {tmp_path}/one.py:/staff/2/one.py ml-autograder grade 1 /staff/2/one.py" in said
    assert not (course / "grades" / "week01" / "scores.csv").exists()
