"""Where a submission's processor time goes, week by week, on one core.

    python benchmarks/floor.py [--students 20] [WEEK...]

With no week it takes them all. The worker is warm, so start-up is not counted. The right submission
is the reference. Each wrong one has one known mistake, drawn by a fixed seed. The floor is the time
inside the answer's own code, and inside the tests that run for each student, sampled in one
process.
"""

import argparse
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import FrameType

from measuring import REPOSITORY, children_of, ended_children_seconds

from autograder.course import Week, load_course
from autograder.marking import variants
from autograder.marking.collection import Suite, with_suite
from autograder.marking.exercise import Examiner
from autograder.marking.in_process import mark_here
from autograder.marking.oracle import LiveOracle
from autograder.marking.tasks import Task, beside_reference, solution_files
from autograder.records import Files
from autograder.workers.pool import Pool

COLUMNS = (
    "Week | The answer's own work | The tests' own work | The sandbox, in all | The worker, in all"
    " | A right submission | Times pytest | One mistake, median | Times a right one"
)
SEED = "floor"
SAMPLE_SECONDS = 0.001


def used() -> tuple[float, float]:
    """Seconds in the sandbox, and in the worker. A process that has ended counts in its parent."""

    def of(pid: int) -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        ended = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        return ended + int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9

    time.sleep(0.02)  # for the last child to end
    [worker] = children_of(os.getpid())
    return sum(map(of, children_of(worker))), of(worker)


def cost(pool: Pool, files: Files, times: int) -> list[float]:
    before = used()
    for _ in range(times):
        pool.grade(files, SEED)
    return [(new - old) / times for old, new in zip(before, used(), strict=True)]


def right_and_wrong(week: Week, students: int) -> tuple[list[float], float]:
    right, known = solution_files(week), variants.mistakes(week)
    drawn = random.Random(0).sample(known, min(students, len(known)))
    with Pool(week, jobs=1) as pool:
        if not all(e.is_fine for e in pool.grade(right, SEED).exercises if e.score is not None):
            sys.exit(f"The reference fails {week.name}.")
        pool.submit(Task({}, SEED, learn_mistakes=True)).result()
        # Ended processes are counted in hundredths of a second, so a quick week is repeated.
        times = 4 if sum(parts := cost(pool, right, students)) < 0.05 else 1
        wrong = [sum(cost(pool, variants.files_with(week, one), times)) for one in drawn]
    return parts, statistics.median(wrong)


def own_work(week: Week, students: int) -> list[float]:
    """Seconds in the answer and in the tests, with the libraries that they call."""
    samples: Counter[str] = Counter()
    tests = str(week.hidden), str(week.solution)
    framework = str(REPOSITORY / "autograder")

    def sample(_: int, frame: FrameType | None) -> None:
        while frame:
            file = frame.f_code.co_filename
            if file in week.answer_files or file.startswith((*tests, framework)):
                samples["tests" if file.startswith(tests) else file] += 1
                return
            frame = frame.f_back

    def run(suite: Suite) -> float:
        names, task = list(suite.exercises), Task(solution_files(week), SEED)
        examiner = Examiner(suite, LiveOracle(week, names), f"{SEED} {week.id}", scripts={})
        mark_here(week, examiner, task, names)
        signal.signal(signal.SIGVTALRM, sample)
        signal.setitimer(signal.ITIMER_VIRTUAL, SAMPLE_SECONDS, SAMPLE_SECONDS)
        began = time.process_time()
        for _ in range(students):
            mark_here(week, examiner, task, names)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return (time.process_time() - began) / students

    with beside_reference(week):
        each = with_suite(week.hidden, run) / samples.total()
    return [each * sum(samples[name] for name in week.answer_files), each * samples["tests"]]


def empty_pytest() -> float:
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_it.py").write_text("import numpy\ndef test_nothing(): pass\n")
        runs = []
        for _ in range(3):
            before, command = ended_children_seconds(), [sys.executable, "-m", "pytest"]
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
            runs.append(ended_children_seconds() - before)
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weeks", nargs="*")
    parser.add_argument("--students", type=int, default=20)
    options, course = parser.parse_args(), load_course(REPOSITORY)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"A pytest process that only imports numpy: {1000 * (empty := empty_pytest()):.0f} ms\n")
    print(f"| {COLUMNS} |\n" + "| --- " * (COLUMNS.count("|") + 1) + "|")
    for week in list(map(course.week, options.weeks)) or course.weeks:
        parts, wrong = right_and_wrong(week, options.students)
        right = sum(parts)
        cells = [f"{1000 * one:.0f}" for one in (*own_work(week, options.students), *parts, right)]
        cells += [f"{empty / right:.1f}", f"{1000 * wrong:.0f}", f"{wrong / right:.1f}"]
        print(f"| {week.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
