"""Grade one class with week 1's hidden checks in this grader, pytest, nbgrader and Otter.

    python benchmarks/peers.py [--students 1000] [--sample 12] [--runs 3]

Each peer runs native tests, written from the hidden suite's own cases, tolerances and points, and
imports none of this project. The peers grade a sample of the class; we grade that and the whole.
Times are the best wall time of the runs, start-up included, on one core unless the row says two.
An untimed run comes first, to warm the bytecode cache. No run sees another's results.

It needs Linux and the extras `nbgrader` and `otter`. It exits 1 if any two scores disagree.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from measuring import course_of_one_week
from side_by_side.checks import Check, derive_checks
from side_by_side.classes import Class, make_class
from side_by_side.graders import Grader, Nbgrader, Otter, Ours, Pytest

from autograder.course import Week

WEEK, SEED = "week01_mse", "peers"
#: Each class, with its chance of a mistake.
CLASSES = {"All right": 0.0, "Mixed": 0.4}
PEERS = {"pytest": Pytest, "nbgrader": Nbgrader, "Otter": Otter}
SAMPLE, WHOLE, TWO_JOBS = "autograder, the sample", "autograder", "autograder, two jobs"


def line_up(
    folder: Path, week: Week, checks: list[Check], students: Class, sample_size: int
) -> dict[str, Grader]:
    cores = sorted(os.sched_getaffinity(0))
    sample = dict(list(students.items())[:sample_size])
    rows = [(name, kind, sample, cores[:1]) for name, kind in PEERS.items()]
    rows += [(SAMPLE, Ours, sample, cores[:1]), (WHOLE, Ours, students, cores[:1])]
    if len(cores) > 1:
        rows.append((TWO_JOBS, Ours, students, cores[:2]))
    return {
        name: kind(folder / str(index), week, checks, group, pinned)
        for index, (name, kind, group, pinned) in enumerate(rows)
    }


def best_seconds(graders: dict[str, Grader], runs: int) -> dict[str, float]:
    """For each submission. The graders take turns, so that a busy spell slows them all."""
    times: dict[str, list[float]] = {name: [] for name in graders}
    for _ in range(1 + runs):
        for name, grader in graders.items():
            grader.forget()
            began = time.perf_counter()
            grader.grade()
            times[name].append((time.perf_counter() - began) / len(grader.students))
        confirm_agreement(graders)
    return {name: min(seconds[1:]) for name, seconds in times.items()}


def confirm_agreement(graders: dict[str, Grader]) -> None:
    ours = graders[WHOLE].scores()
    for name, grader in graders.items():
        theirs = grader.scores()
        for key in ((student, e) for student in grader.students for e in grader.exercises):
            if theirs[key] != ours[key]:
                sys.exit(f"{name} gives {key} {theirs[key]:g}, but {WHOLE} gives {ours[key]:g}.")


def report(title: str, graders: dict[str, Grader], seconds: dict[str, float]) -> None:
    print(f"\n{title}: the scores agree, exercise by exercise.\n")
    print("| Grader | Submissions | With a mistake | Each | Times ours | Times ours, the sample |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, grader in graders.items():
        full = sum(check.points for check in grader.checks)
        scores = grader.scores()
        wrong = sum(sum(scores[s, e] for e in grader.exercises) < full for s in grader.students)
        ratios = (f"{seconds[name] / seconds[ours]:.1f}" for ours in (WHOLE, SAMPLE))
        cells = [name, len(grader.students), wrong, f"{1000 * seconds[name]:,.1f} ms"]
        print("|", " | ".join(map(str, [*cells, *(ratios if name in PEERS else ("", ""))])), "|")
    if TWO_JOBS in seconds:
        print(f"\nTwo jobs are {seconds[WHOLE] / seconds[TWO_JOBS]:.2f} times as fast as one.")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=1000, help="the size of the class")
    parser.add_argument("--sample", type=int, default=12, help="how many the peers grade")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each grader")
    options = parser.parse_args()
    if min(vars(options).values()) < 1:
        parser.error("each number must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        week = course_of_one_week(Path(folder, "course"), WEEK, SEED)
        checks = derive_checks(week, SEED)
        cases = sum(len(check.asserts) for check in checks)
        tools = ", ".join(f"{n} {version(n)}" for n in ("pytest", "nbgrader", "otter-grader"))
        print(f"{WEEK}: {len(checks)} tests, {cases} cases. The best of {options.runs}.")
        print(f"Python {platform.python_version()}, {tools}; {os.cpu_count()} cores.")
        print("The peers carry errors forward, so no mistake is in code that other answers call.")
        for title, slips in CLASSES.items():
            students = make_class(week, options.students, slips)
            graders = line_up(Path(folder, title), week, checks, students, options.sample)
            report(title, graders, best_seconds(graders, options.runs))


if __name__ == "__main__":
    main()
