"""What rehearsal and the known mistakes gave is remembered, for one version and one seed."""

import stat

from submissions import grade_class, scores, script, with_mse

from autograder.course import load_course
from autograder.workers.pool import Pool

SUITE = "tests/hidden/week01_basics/test_week01.py"
COUNTING = """
@exercise("mse", points=0)
def test_that_counts_its_runs(compare, rng):
    with open({tally!r}, "a") as tally:
        tally.write(".")
    compare(rng.normal(size=3), rng.normal(size=3))
"""


def counting(course):
    """A test of the suite's own that is a script, and so runs only in rehearsal."""
    tally = course.parent / "tally"
    (course / SUITE).write_text((course / SUITE).read_text() + COUNTING.format(tally=str(tally)))
    return lambda: len(tally.read_text())


def test_a_second_run_rehearses_only_after_a_change(course):
    rehearsals, numbers = counting(course), iter(range(9))

    def grade(*options):
        wrong = with_mse(f"return np.sum((y_true - y_pred) ** 2)  # {next(numbers)}")
        card = grade_class(course, {"ada": wrong}, "--jobs", 1, *options)["ada"]
        assert scores(card)[1:] == [3, 4] and card["mse"]["hint"]
        return card["exercises"]

    def kept():
        return [path for path in (course / ".autograder/rehearsals").rglob("*") if path.is_file()]

    first = grade()
    assert (grade(), rehearsals(), len(kept())) == (first, 1, 2)
    assert stat.S_IMODE((course / ".autograder/rehearsals").stat().st_mode) == 0o700
    for path in kept():
        path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    assert (grade(), rehearsals()) == (first, 2)
    assert grade("--seed", "other") != first
    assert (rehearsals(), len(kept())) == (3, 4)
    (course / SUITE).write_text((course / SUITE).read_text() + "# changed\n")
    assert (grade(), rehearsals(), len(kept())) == (first, 4, 2)


def test_a_worker_keeps_two_seeds_apart(course):
    rehearsals, wrong = counting(course), {"week01.py": with_mse("return 0").encode()}
    with Pool(load_course(course).week("1"), jobs=1) as pool:
        one, two, *again = (pool.grade(wrong, seed) for seed in "abab")
        assert [one, two] == again and one != two and rehearsals() == 2
        right = pool.grade({"week01.py": script().encode()}, "a")
    assert [exercise.score for exercise in right.exercises] == [3, 3, 4]
