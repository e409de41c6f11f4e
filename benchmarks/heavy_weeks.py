"""A PyTorch week and a scikit-learn week, against a pytest process for each submission.

    python benchmarks/heavy_weeks.py [--students N] [torch] [sklearn]

Both run the same scenarios on the same data. pytest is given the expected values ready made. The
figures are processor time, of every process, so they hold on a busy machine too.
"""

import argparse
import csv
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from side_by_side.heavy import ROWS, SKLEARN, TORCH, HeavyWeek

from autograder.files import write_files
from autograder.sandbox.launch import STEADY_ENVIRONMENT

PYTEST_RUNS = 3
ENVIRONMENT = os.environ | STEADY_ENVIRONMENT | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
TABLES = f"""
import numpy as np

def tables():
    rng = np.random.default_rng(0)
    return [(rng.normal(size=(rows, 4)), np.arange(rows) % 2) for rows in {ROWS}]
"""
OUR_TEST = """
@exercise("{0}")
def test_{0}(compare):
    for X, y in tables():
        compare.scenario(try_{0}, X, y)
"""
PLAIN_TEST = """
def test_{0}():
    for (X, y), wanted in zip(tables(), EXPECTED["{0}"]):
        np.testing.assert_allclose(try_{0}(week01, X, y), wanted)
"""


def lay_out(root: Path, week: HeavyWeek) -> None:
    shared = TABLES + week.scenarios
    ours = "".join(map(OUR_TEST.format, week.exercises))
    plain = "".join(map(PLAIN_TEST.format, week.exercises))
    values = ", ".join(f"{n!r}: [try_{n}(week01, *t) for t in tables()]" for n in week.exercises)
    files = {
        "course/course.yaml": "title: Heavy\nseed: heavy\nweeks:\n"
        f"  - name: week01\n    libraries: [{week.library}]\n",
        "course/assignments/week01/week01.py": "",
        "course/solutions/week01/week01.py": week.answers,
        "course/tests/hidden/week01/test_it.py": f"from autograder import exercise\n{shared}{ours}",
        "plain/week01.py": week.answers,
        "plain/record.py": f"import pickle, week01\n{shared}\n"
        f"pickle.dump({{{values}}}, open('expected', 'wb'))",
        "plain/test_it.py": f"import pickle, week01\n{shared}\n"
        f"EXPECTED = pickle.load(open('expected', 'rb'))\n{plain}",
    }
    write_files(root, files)


def seconds(folder: Path, *arguments: str) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return used() - before


def grade(root: Path, week: HeavyWeek, students: int) -> float:
    for name in ("class", "course/.autograder", "course/grades"):
        shutil.rmtree(root / name, ignore_errors=True)
    # No two share a function, so nothing is gained by remembering results.
    texts = (week.answers.replace("    return ", f"    _ = {n}; return ") for n in range(students))
    write_files(root / "class", {f"s{n}/week01.py": text for n, text in enumerate(texts)})
    used = seconds(root / "course", "-m", "autograder", "grade", "1", "../class", "--jobs=1")
    table = (root / "course/grades/week01/scores.csv").read_text("utf-8-sig")
    full = [row["score"] == row["max_score"] for row in csv.DictReader(table.splitlines())]
    if full != [True] * students:
        sys.exit(f"Only {sum(full)} of {students} right answers got full marks.")
    return used


def main() -> None:
    weeks = {week.library: week for week in (TORCH, SKLEARN)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", default=list(weeks))
    parser.add_argument("--students", type=int, default=500)
    options = parser.parse_args()
    print(
        f"| Week | pytest | Ours, in a class of {options.students} | Times | Each further | Times |"
    )
    print("| --- " * 6 + "|")
    for library in options.libraries:
        with tempfile.TemporaryDirectory() as folder:
            root, week = Path(folder), weeks[library]
            lay_out(root, week)
            seconds(root / "plain", "record.py")
            runs = [seconds(root / "plain", "-m", "pytest", "--tb=no") for _ in range(PYTEST_RUNS)]
            start, whole = grade(root, week, 1), grade(root, week, options.students)
        ours = whole / options.students, (whole - start) / (options.students - 1)
        cells = (f"{1000 * each:.0f} ms | {min(runs) / each:.1f}" for each in ours)
        print(f"| {library} | {1000 * min(runs):,.0f} ms | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
