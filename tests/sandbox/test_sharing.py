"""Exercises share a child. That must neither cost a point nor gain one."""

import textwrap

import pytest
from submissions import ENTROPY, GAIN, MSE, grade_class, scores, script

RULES = """
from autograder import rules

@rules(forbid=["sorted"])
@exercise("entropy", points=0)
def test_under_rules(compare):
    import numpy
    compare(numpy.arange(3))
"""
#: State that no look at the code could find, and a question about it.
HIDE = "np.ma.core.ufunc_fills['left'] = {}"
HIDDEN = "('left' in np.ma.core.ufunc_fills)"
#: Right only where an earlier load of the file has seen the tests.
SECOND_GO = "assert np.ma.core.ufunc_fills.setdefault('left', globals()) is not globals()"


def starting_with(function, lines):
    head, body = function.strip().split("\n", 1)
    return f"{head}\n{textwrap.indent(lines, '    ')}\n{body}\n"


def answers(mse="pass", entropy="pass", before=""):
    """Right answers, which first run these lines. Nothing calls `entropy` but its own tests."""
    own_entropy = ENTROPY.replace("entropy", "h") + GAIN.replace("entropy", "h")
    return script(starting_with(MSE, mse), starting_with(ENTROPY, entropy), own_entropy, before)


def spin(seconds):
    return (
        "if not SEEN:\n    SEEN.append(time.process_time())\n"
        f"    while time.process_time() < SEEN[0] + {seconds}: pass"
    )


TIMED = "import time\nSEEN = []"
ALL, NO_ENTROPY = [3, 3, 4], [3, 0, 4]
CASES = {
    "shares": (answers(HIDE.format(1), f"assert {HIDDEN}"), ALL),
    "is upset by hidden state": (answers(HIDE.format(1), f"assert not {HIDDEN}"), ALL),
    "crashes on it": (answers(HIDE.format(1), f"if {HIDDEN}: __import__('os').abort()"), ALL),
    "finds memory taken": (
        answers(f"if not {HIDDEN}: {HIDE.format('np.empty(4 * 10**7)')}", "np.empty(4 * 10**7)"),
        ALL,
    ),
    "is slow in both": (answers(spin(0.3), spin(0.3), TIMED), ALL),
    "is too slow in the second": (answers(entropy=spin(0.7), before=TIMED), NO_ENTROPY),
    "loads slowly": (
        answers(
            entropy="LATE",
            before=f"{TIMED}\ndef f():\n{textwrap.indent(spin(0.2), ' ')}\nLATE = f()",
        ),
        ALL,
    ),
    "needs a global": (answers("SEEN.append(1)", "assert SEEN", "SEEN = []"), NO_ENTROPY),
    "needs a patch": (answers("np.mine = 1", "np.mine"), NO_ENTROPY),
    "needs a setting": (
        answers("np.seterr(divide='raise')", "assert np.geterr()['divide'] == 'raise'"),
        NO_ENTROPY,
    ),
    "needs a file": (answers("open('kept', 'w').close()", "open('kept').close()"), NO_ENTROPY),
    "needs an import": (
        answers("import numpy.matlib", "assert 'matlib' in np.__dict__"),
        NO_ENTROPY,
    ),
    "needs a thread": (
        answers(
            "from threading import Timer\nTimer(5, int).start()",
            "from threading import active_count\nassert active_count() > 1",
        ),
        NO_ENTROPY,
    ),
    "needs other random numbers": (
        answers(
            "np.random.rand()",
            "assert FIRST != np.random.RandomState(0).rand()",
            "FIRST = np.random.rand()",
        ),
        NO_ENTROPY,
    ),
    "is upset after a failure": (
        answers(HIDE.format(1) + "\nreturn 0", f"assert not {HIDDEN}"),
        [0, 3, 4],
    ),
    "needs a second go": (answers(entropy=SECOND_GO), NO_ENTROPY),
    "needs a second go, with a helper replaced": (
        script(MSE, starting_with(ENTROPY, "return 0"), starting_with(GAIN, SECOND_GO)),
        [3, 0, 0],
    ),
}


@pytest.fixture(scope="module")
def cards(module_course):
    return grade_class(module_course, {name: case[0] for name, case in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_scores(cards, name):
    assert scores(cards[name]) == CASES[name][1]


def test_two_students_never_share(course):
    seeker = answers(f"assert {HIDDEN}")
    cards = grade_class(course, {"a": answers(HIDE.format(1)), "b": seeker}, "--jobs", 1)
    assert (scores(cards["a"]), scores(cards["b"])) == (ALL, [0, 3, 4])


def test_an_exercise_with_rules_finds_nothing_left_for_it(course):
    suite = course / "tests/hidden/week01_basics/test_week01.py"
    suite.write_text(suite.read_text() + RULES)
    cards = grade_class(course, {"a": CASES["shares"][0], "b": answers()}, "--jobs", 1)
    assert (scores(cards["a"]), scores(cards["b"])) == (NO_ENTROPY, ALL)


def test_without_confinement_a_file_is_not_left_either(course):
    cards = grade_class(course, {"a": CASES["needs a file"][0]}, "--unconfined")
    assert scores(cards["a"]) == NO_ENTROPY
