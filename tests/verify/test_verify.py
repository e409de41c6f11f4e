"""`verify` finds each kind of fault in a week, and says how to mend it."""

import pytest
from support import autograder

from autograder.course import load_course
from autograder.marking import variants

SUITE = "tests/hidden/week01_basics/test_week01.py"
STUB = "assignments/week01_basics/week01.py"
REFERENCE = "solutions/week01_basics/week01.py"
MISTAKES = "solutions/week01_basics/mistakes.py"
ALTERNATIVES = "solutions/week01_basics/alternatives.py"
ANOTHER_SUM = '''
@mistake("mse", "Another hint.")
def dotted(y_true, y_pred):
    return (y_true - y_pred) @ (y_true - y_pred)

@mistake("entropy"'''
SLOW = (
    "import time\n    end = time.process_time() + 0.08\n    while time.process_time() < end: pass"
)

FAULTS = {
    "knock-on": (
        SUITE,
        "def test_entropy(compare, rng):",
        "def test_entropy(compare, rng, student):\n    assert student.mse(*np.eye(2)) == 1",
        "entropy loses points for a mistake in mse",
    ),
    "changes a copy": (
        SUITE,
        "def test_entropy(compare, rng):",
        "def test_entropy(compare, rng, student):\n    student.entropy.table[0] = 1",
        "this changes only the test's copy",
    ),
    "mistake passes": (
        MISTAKES,
        "np.sum((y_true",
        "np.mean((y_true",
        "summed (solutions/week01_basics/mistakes.py, line 7) gets full marks",
    ),
    "alternative fails": (ALTERNATIVES, "** 2", "** 3", "is right, but fails on 3 of 3 seeds"),
    "twins": (MISTAKES, '@mistake("entropy"', ANOTHER_SUM, "does not get its own hint"),
    "idle passes": (SUITE, "np.array([4])", "np.array([1])", 'returns 0 passes "A single row."'),
    "signature": (STUB, "entropy(labels)", "entropy(y)", "`def entropy(y)`, but the reference"),
    "example": (STUB, "    2.0", "    4.0", "week01.py, line 7: this example fails"),
    "neighbour": (STUB, "import numpy as np", "import test_public", "is graded without it"),
    "no stub": (STUB, "def entropy", "def other", "does not define entropy"),
    "suite typo": (
        SUITE,
        "import numpy as np",
        "import numpi",
        "test_week01.py, line 1: ModuleNotFound",
    ),
    "suite syntax": (SUITE, "(compare):", "(compare)", "test_week01.py, line 14: expected ':'"),
    "unmarked test": (SUITE, '@exercise("mse", points=1)', "", "test_one_row needs an @exercise"),
    "unknown fixture": (SUITE, "row(compare)", "row(compair)", "no fixture 'compair'"),
    "same name": (SUITE, "def test_one_row", "def test_floats", "line 14: test_floats replaces"),
    "not a test": (SUITE, "def test_one_row", "def one_row", "line 14: pytest does not run"),
    "returns a score": (
        SUITE,
        "def test_one_row(compare):",
        "def test_one_row(compare):\n    return float(compare(np.ones(1), np.ones(1)) is None)",
        "line 13: test_one_row returns a value",
    ),
    "may return a score": (
        SUITE,
        "def test_one_row(compare):",
        "def test_one_row(compare):\n    if not compare: return 0.5",
        "line 14: test_one_row returns a value",
    ),
    "no student": (SUITE, "row(compare)", "row(rng)", "line 14: test_one_row never calls"),
    "misspelt exercise": (SUITE, '"entropy"', '"entopy"', "Did you mean entropy?"),
    "library": (REFERENCE, "return np", "import yaml; return yaml.load and np", "to `libraries`"),
    "reference raises": (REFERENCE, "np.mean", "np.meen", "The reference fails test_floats"),
    "unknown exercise": (MISTAKES, '"mse"', '"mes"', "no test is for 'mes'"),
    "uses itself": (
        MISTAKES,
        "np.sum((y_true - y_pred) ** 2)",
        "mse(y_true, y_pred)",
        "which it replaces",
    ),
    "seed": (
        SUITE,
        "for classes in",
        "assert rng.random() < 0.5\n    for classes in",
        "changes with the seed",
    ),
    "slow": (ALTERNATIVES, "return", f"{SLOW}\n    return", "may time out on a slower machine"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found(course, fault):
    file, old, new, words = FAULTS[fault]
    text = (course / file).read_text()
    assert old in text
    (course / file).write_text(text.replace(old, new, 1))
    seeds = 8 if fault == "seed" else 1 + 2 * (fault == "alternative fails")
    assert words in autograder("verify", "--seeds", seeds, "--jobs", 1, cwd=course, expect=1)


def test_a_suite_imports_its_neighbour_and_an_example_prints_from_a_data_file(course):
    example = """>>> print(len(open('table.csv').read()) > 0, 'indeed')
    True indeed
    >>> for n in (1, 2):
    ...     print(n / 3)
    0.33...
    0.66...
    >>> np.ones(1, "int32")
    array([1], dtype=int32)
    >>> np.linalg.inv(np.zeros((2, 2)))
    Traceback (most recent call last):
    numpy.linalg.LinAlgError: Singular matrix
    >>>"""
    (course / STUB).write_text((course / STUB).read_text().replace(">>>", example))
    suite = course / SUITE
    suite.with_name("cases.py").write_text("FOUR = [4]")
    suite.write_text("from cases import FOUR\n" + suite.read_text().replace("([4])", "(FOUR)"))
    assert "All is well" in autograder("verify", "--seeds", 1, "--jobs", 1, cwd=course)


def test_it_works_without_fork(course):
    suite = course / SUITE
    suite.write_text(suite.read_text().partition('@exercise("entropy"')[0])
    (course / MISTAKES).write_text(
        (course / MISTAKES).read_text().partition('@mistake("entropy"')[0]
    )
    (course / "assignments/week01_basics/test_public.py").write_text(suite.read_text())
    said = autograder("verify", "--seeds", 1, cwd=course, env={"AUTOGRADER_PORTABLE": "1"})
    assert "All is well" in said


def test_a_surviving_mutant_is_shown_until_it_is_explained(course):
    reference = course / REFERENCE
    text = reference.read_text().replace("** 2)", "** 2) if len(y_true) < 99 else 0")
    reference.write_text(text, "utf-8-sig", newline="\r\n")  # as Notepad saves it
    said = autograder("verify", "--mutants", "--seeds", 1, cwd=course, expect=1)
    line = "return np.mean((y_true - y_pred) ** 2) if len(y_true) {}"
    assert f"{line.format('< 99 else 0')}  ->  {line.format('<= 99 else 0')}" in said
    endings = ("<= 99 else 0", "< 100 else 0", "< 99 else 1")
    entries = (f"- {{function: mse, mutant: '{line.format(e)}', reason: short}}\n" for e in endings)
    (reference.parent / "equivalent.yaml").write_text("".join(entries))
    assert "ok (3 equivalent)" in autograder("verify", "--mutants", "--seeds", 1, cwd=course)


def test_a_variant_may_repeat_the_decorator_of_what_it_replaces(course):
    size = "@property\n{0}def {1}(self):\n{0}    return 2\n"
    with (course / REFERENCE).open("a") as file:
        file.write("\nclass Table:\n    " + size.format("    ", "size"))
    with (course / STUB).open("a") as file:
        file.write("\nclass Table:\n    " + size.format("    ", "size"))
    with (course / ALTERNATIVES).open("a") as file:
        file.write('\n@alternative("Table.size")\n' + size.format("", "other"))
    week, names = load_course(course).week("1"), {}
    exec(variants.files_with(week, variants.alternatives(week)[-1])["week01.py"], names)
    assert names["Table"]().size == 2
