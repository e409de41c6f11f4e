"""Grade a class with a week's hidden checks in this grader, pytest, nbgrader and Otter.

    python benchmarks/peers.py [--students 1000] [--sample 12] [--runs 3] [CLASS...]

The classes are `right` and `mixed` (week 1), `callbacks` (week 2, with randomness) and `objects`
(week 12, with a class). The last two are all right, and a fifth of the size.

In week 1 each peer runs native tests, written from the hidden suite's own cases, tolerances and
points, and imports none of this project. In the others it calls the hidden tests themselves, with
this project's helpers for comparing. The peers grade a sample of the class; we grade 12, and the
whole. Times are the best wall time of the runs, start-up included, on one core unless the row says
two. No run sees another's results, or its rehearsal.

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
from side_by_side.checks import Check, derive_checks, native_checks
from side_by_side.classes import Class, make_class
from side_by_side.graders import Grader, Nbgrader, Otter, Ours, Pytest

from autograder.course import Week

SEED, SMALL_CLASS = "peers", 12
#: Each class: its week, its chance of a mistake, its share of the size, and the peers' checks.
CLASSES = {
    "right": ("week01_mse", 0.0, 1.0, derive_checks),
    "mixed": ("week01_mse", 0.4, 1.0, derive_checks),
    "callbacks": ("week02_random_search", 0.0, 0.2, native_checks),
    "objects": ("week12_neural_networks", 0.0, 0.2, native_checks),
}
PEERS = {"pytest": Pytest, "nbgrader": Nbgrader, "Otter": Otter}
SAMPLE, WHOLE, TWO_JOBS = "autograder, a small class", "autograder", "autograder, two jobs"


def line_up(
    folder: Path, week: Week, checks: list[Check], students: Class, sample_size: int
) -> dict[str, Grader]:
    cores = sorted(os.sched_getaffinity(0))
    sample, small = (dict(list(students.items())[:n]) for n in (sample_size, SMALL_CLASS))
    rows = [(name, kind, sample, cores[:1]) for name, kind in PEERS.items()]
    rows += [(SAMPLE, Ours, small, cores[:1]), (WHOLE, Ours, students, cores[:1])]
    if len(cores) > 1:
        rows.append((TWO_JOBS, Ours, students, cores[:2]))
    return {
        name: kind(folder / str(index), week, checks, group, pinned)
        for index, (name, kind, group, pinned) in enumerate(rows)
    }


def best_seconds(graders: dict[str, Grader], runs: int) -> dict[str, float]:
    """For each submission. The graders take turns, so that a busy spell slows them all."""
    times: dict[str, list[float]] = {name: [] for name in graders}
    for _ in range(runs):
        for name, grader in graders.items():
            grader.forget()
            began = time.perf_counter()
            grader.grade()
            times[name].append((time.perf_counter() - began) / len(grader.students))
        confirm_agreement(graders)
    return {name: min(seconds) for name, seconds in times.items()}


def confirm_agreement(graders: dict[str, Grader]) -> None:
    ours = graders[WHOLE].scores()
    for name, grader in graders.items():
        theirs = grader.scores()
        for key in ((student, e) for student in grader.students for e in grader.exercises):
            if theirs[key] != ours[key]:
                sys.exit(f"{name} gives {key} {theirs[key]:g}, but {WHOLE} gives {ours[key]:g}.")


def report(title: str, graders: dict[str, Grader], seconds: dict[str, float]) -> None:
    print(f"\n{title}. The scores agree, exercise by exercise.\n")
    print("| Grader | Submissions | With a mistake | Each | Times ours | Times ours, if small |")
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
    parser.add_argument("classes", nargs="*", metavar="CLASS")
    options = parser.parse_args()
    if min(options.students, options.sample, options.runs) < 1:
        parser.error("each number must be at least 1")
    if set(options.classes) - CLASSES.keys():
        parser.error(f"the classes are {', '.join(CLASSES)}")
    tools = ", ".join(f"{n} {version(n)}" for n in ("pytest", "nbgrader", "otter-grader"))
    print(f"Python {platform.python_version()}, {tools}; {os.cpu_count()} cores.")
    print("The peers carry errors forward, so no mistake is in code that other answers call.")
    for title in options.classes or CLASSES:
        name, slips, share, checks_of = CLASSES[title]
        with tempfile.TemporaryDirectory() as folder:
            week = course_of_one_week(Path(folder, "course"), name, SEED)
            checks = checks_of(week, SEED)
            students = make_class(week, max(int(share * options.students), options.sample), slips)
            graders = line_up(Path(folder), week, checks, students, options.sample)
            seconds = best_seconds(graders, options.runs)
            report(f"{title}: {name}, {len(checks)} tests", graders, seconds)


if __name__ == "__main__":
    main()
