"""Trying an exercise again costs no point and hides no guess, whatever its helpers and tests do."""

import pytest
from own_weeks import code, write_course
from submissions import grade_class

from autograder.course import load_course
from autograder.marking.tasks import Task
from autograder.workers.pool import Pool

RIGHT = code("""
    from collections import Counter, namedtuple
    import numpy as np

    Line = namedtuple("Line", "w b")

    def step(w, g):
        w -= 0.1 * g

    def descend(w):
        w = w.copy()
        step(w, 2 * w)
        return w

    def count(xs):
        return Counter(xs)

    def majority(xs):
        return count(xs).most_common(1)[0][0]

    def fit(x):
        return Line(x, 2 * x)

    def intercept(x):
        return fit(x).b

    def double(x):
        return 2 * x

    def quadruple(x):
        return double(double(x))

    def signs(x):
        return np.sign(x)

    def same_signs(x, y):
        return bool(np.all(signs(x) == signs(y)))

    def evens(n):
        return list(range(0, n, 2))

    def odds(n):
        return [i + 1 for i in evens(n)]

    def triple(x):
        return 3 * x

    def ninefold(x):
        return 9 * x

    kernel = "c"
""")
SUITE = """
    import numpy as np
    from autograder import as_choice, exercise, expect, observe

    LEFT, KEPT = [3, 2, 1], {}

    def stepped(answer):
        w = np.ones(2)
        answer.step(w, np.ones(2))
        return w

    @exercise("step")
    def test_step(student): expect(observe(student, stepped), [0.9, 0.9])
    @exercise("descend")
    def test_descend(compare): compare(np.ones(3))
    @exercise("count")
    def test_count(compare): compare([1, 1, 2])
    @exercise("majority")
    def test_majority(compare): compare([1, 2, 2])
    @exercise("fit")
    def test_fit(compare): compare(3)
    @exercise("intercept")
    def test_intercept(compare): compare(3)
    @exercise("double")
    def test_double(compare): compare(3)
    @exercise("signs")
    def test_signs(compare): compare(np.array([-2, 0, 3]))
    @exercise("same_signs")
    def test_same_signs(compare): compare(np.array([0, 1]), np.array([2, 1]))
    @exercise("evens")
    def test_evens(compare): compare(6)
    @exercise("odds")
    def test_odds(compare): compare(6)

    @exercise("quadruple")
    def test_that_uses_something_up(student):
        assert student.quadruple(LEFT.pop()) == 4

    @exercise("triple")
    def test_that_only_compares_but_keeps_something(compare):
        KEPT["x"] = 5
        compare(5)

    @exercise("ninefold")
    def test_that_needs_it(student):
        assert student.ninefold(KEPT["x"]) == 45

    @exercise("kernel")
    def test_kernel(student):
        assert as_choice(student.kernel, "abc") == "c"
"""
HIDDEN_GAP = "return 2 * x", "return 2 * x + (x != 3)"
ON_PANDAS = "return double(double(x))", "import pandas\n    return double(double(x))"
#: Edits to the right answer, and the exercises that they should cost.
CASES = {
    "a first to need pandas": ([HIDDEN_GAP, ON_PANDAS], []),
    "right": ([], []),
    "in place": ([("w -= 0.1", "w += 0.1")], ["step"]),
    "counter": ([("Counter(xs)", "Counter(set(xs))")], ["count"]),
    "named tuple": ([("2 * x)", "3 * x)")], ["fit"]),
    "both wrong": ([("2 * x)", "3 * x)"), ("fit(x).b", "fit(x).w")], ["fit", "intercept"]),
    "its own lists": (
        [
            ("np.sign(x)", "[1 if one >= 0 else -1 for one in x]"),
            ("bool(np.all(signs(x) == signs(y)))", "signs(x) == signs(y)"),
        ],
        ["signs"],
    ),
    "its own arrays": (
        [
            ("list(range(0, n, 2))", "np.arange(1, n, 2)"),
            ("[i + 1 for i in evens(n)]", "evens(n) + 1"),
        ],
        ["evens"],
    ),
    "gap": ([HIDDEN_GAP], []),
    "guess": (
        [
            ("return 9 * x", "return np.typecodes.update(used=1) or 9 * x"),
            ('kernel = "c"', 'kernel = "a" if "used" in np.typecodes else "c"'),
        ],
        [],
    ),
}


def one_week(folder, settings, answer, suite):
    files = {"given/week01.py": answer, "solved/week01.py": answer, "hidden/test_it.py": suite}
    weeks = f"- {{name: week01, {settings}}}\n"
    return write_course(folder / "course", weeks, {f"week01 {k}": v for k, v in files.items()})


def edited(text, edits):
    for old, new in edits:
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    course = one_week(tmp_path_factory.mktemp("retries"), "libraries: [pandas]", RIGHT, SUITE)
    answers = {name: edited(RIGHT, edits) for name, (edits, _) in CASES.items()}
    return grade_class(course, answers, "--jobs", 1)


@pytest.mark.parametrize("name", CASES)
def test_a_mistake_costs_only_its_own_exercise(cards, name):
    assert [e["name"] for e in cards[name]["exercises"] if not e["score"]] == CASES[name][1]


def test_a_variable_with_two_values_is_pointed_out(cards):
    noted = [name for name, card in cards.items() if "right in another" in str(card["notes"])]
    assert noted == ["guess"]


def test_time_that_a_second_attempt_takes_is_not_blamed_on_the_answer(tmp_path):
    """The watchdog allows 2.3 s, and a failed exercise is run at least twice."""
    right = "def double(x):\n    return 2 * x\ndef quadruple(x):\n    return double(double(x))\n"
    right += "def total(n):\n    return sum(map(double, range(n)))\n"
    suite = """
        import time
        from autograder import exercise

        @exercise("double")
        def test_double(compare): compare(3)

        @exercise("total")
        def test_total(compare): compare(50_000)

        @exercise("quadruple")
        def test_slowly(student):
            found, began = student.quadruple(1), time.process_time()
            while found != 4 and time.process_time() < began + 1.3:
                sum(range(10_000))
            assert found == 4

        @exercise("quadruple")
        def test_zero(compare): compare(0)
    """
    course = one_week(tmp_path, "limits: {cpu_seconds: 0.1}", right, suite)
    wrong = edited(right, [("double(double(x))", "3 * x")])
    busy = edited(right, [("2 * x", "2 * x + (x == 3)")])
    cards = grade_class(course, {"ada": wrong, "bo": busy}, "--jobs", 1)
    assert "`total` ran out of time when it was tried with" in str(cards["bo"]["notes"])
    card = cards["ada"]
    assert (card["quadruple"]["status"], card["quadruple"]["score"]) == ("failed", 1)


def test_a_caller_too_busy_for_its_time_is_tried_test_by_test(tmp_path):
    """Each call takes the reference 0.06 s, so five tests together outlast the limit."""
    right = code("""
        import random, time  # a reference that may draw is asked again each time
        def double(x):
            began = time.process_time()
            while x > 3 and time.process_time() < began + 0.06:
                pass
            return 2 * x
        def quadruple(x):
            return 2 * double(x)
    """)
    suite = """
        import pytest
        from autograder import exercise

        @exercise("double")
        def test_double(compare): compare(3)

        @exercise("quadruple", points=1)
        @pytest.mark.parametrize("x", [4, 5, 6, 7, 8])
        def test_quadruple(student, x): assert student.quadruple(x) == 4 * x

        @exercise("quadruple", points=5)
        def test_that_the_wrong_helper_passes(compare): compare(0)
    """
    course = one_week(tmp_path, "limits: {cpu_seconds: 0.25}", right, suite)
    answers = {"ada": "def double(x): return x\ndef quadruple(x): return 2 * double(x)\n"}
    card = grade_class(course, answers, "--jobs", 1)["ada"]
    assert (card["score"], card["quadruple"]["replaced"], card["notes"]) == (6, ["double"], [])
    assert [check["passed"] for check in card["quadruple"]["checks"]] == [True] * 6

    # The server tries a share of the time first. A timeout has it run again with the whole.
    with Pool(load_course(course).weeks[0], 1) as pool:
        task = Task({"week01.py": answers["ada"].encode()}, "", share_of_time=0.1)
        assert pool.submit(task).result().result.exercises[1].status == "timeout"
