"""Where a week 1 submission's processor time goes, and the least that it could be.

    python benchmarks/floor.py

The floor is an empty file: four confined children that each start, find nothing and end.
"""

import os
import tempfile
from pathlib import Path

from measuring import children_of, course_of_one_week
from side_by_side.classes import make_class

from autograder.workers.pool import Pool

STUDENTS = 300
PARTS = ("The worker", "The zygote", "The four children")


def used() -> list[list[int]]:
    """For each part: page faults, then ticks in user code and in the kernel."""
    [worker] = children_of(os.getpid())
    [zygote] = children_of(worker)
    own, ended = (7, 11, 12), (8, 13, 14)
    counts = []
    for pid, positions in ((worker, own), (zygote, own), (zygote, ended)):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        counts.append([int(fields[position]) for position in positions])
    return counts


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    tick = 1000 / os.sysconf("SC_CLK_TCK")
    with tempfile.TemporaryDirectory() as folder:
        week = course_of_one_week(Path(folder), "week01_mse", "floor")
        classes = {
            "Right answers": make_class(week, STUDENTS, 0).values(),
            "Floor": [""] * STUDENTS,
        }
        with Pool(week, jobs=1) as pool:
            for title, texts in classes.items():
                submissions = [{"week01.py": text.encode()} for text in texts]
                pool.grade(submissions[0], "floor")
                before = used()
                for files in submissions:
                    pool.grade(files, "floor")
                print(f"\n| {title} | Python | Kernel | Page faults |\n| --- | --- | --- | --- |")
                for part, old, new in zip(PARTS, before, used(), strict=True):
                    faults, user, kernel = (
                        (b - a) / STUDENTS for a, b in zip(old, new, strict=True)
                    )
                    print(
                        f"| {part} | {user * tick:.1f} ms | {kernel * tick:.1f} ms | {faults:.0f} |"
                    )


if __name__ == "__main__":
    main()
