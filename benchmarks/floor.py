"""Where a right submission's processor time goes, week by week, on one core.

    python benchmarks/floor.py [--students 20] [WEEK...]

With no week it takes them all. The worker is warm, so start-up is not counted.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import REPOSITORY, children_of, ended_children_seconds

from autograder.course import Week, load_course
from autograder.marking.tasks import solution_files
from autograder.workers.pool import Pool

COLUMNS = "Week", "The worker", "Its fork", "The zygote", "The child", "In all", "Times pytest"


def used() -> list[float]:
    """In seconds, for each part. A process that has ended counts in its parent's."""
    [worker] = children_of(os.getpid())
    seconds = []
    for pid in (worker, children_of(worker)[0]):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        seconds.append(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9)
        seconds.append((int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK"))
    return seconds


def each_submission(week: Week, students: int) -> list[float]:
    files = solution_files(week)
    with Pool(week, jobs=1) as pool:
        if not all(e.is_fine for e in pool.grade(files, "floor").exercises if e.score is not None):
            sys.exit(f"The reference fails {week.name}.")
        before = used()
        for _ in range(students):
            pool.grade(files, "floor")
        time.sleep(0.05)  # for the last child to end
        return [(new - old) / students for old, new in zip(before, used(), strict=True)]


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
    print("|", " | ".join(COLUMNS), "|\n" + "| --- " * len(COLUMNS) + "|")
    for week in list(map(course.week, options.weeks)) or course.weeks:
        parts = each_submission(week, options.students)
        cells = [f"{1000 * seconds:.1f} ms" for seconds in (*parts, sum(parts))]
        print(f"| {week.name} | {' | '.join(cells)} | {empty / sum(parts):.1f} |", flush=True)


if __name__ == "__main__":
    main()
