"""Time a command, and watch the memory of its whole process tree. It needs Linux's /proc."""

import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from autograder.course import Week, load_course

REPOSITORY = Path(__file__).resolve().parent.parent


def course_of_one_week(root: Path, name: str, seed: str) -> Week:
    for folder in ("assignments", "solutions", "tests/hidden"):
        shutil.copytree(REPOSITORY / folder / name, root / folder / name)
    (root / "course.yaml").write_text(f"title: Benchmark\nseed: {seed}\nweeks:\n  - name: {name}\n")
    return load_course(root).week(name)


def ended_children_seconds() -> float:
    """The processor time of every process that has been waited for, with its descendants."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def children_of(pid: int) -> list[int]:
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in listings for child in listing.read_text().split()]


def tree_megabytes(pid: int) -> float:
    total = 0.0
    with suppress(OSError, IndexError):  # it ended while we were looking
        total += sum(map(tree_megabytes, children_of(pid)))
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total += int(rollup.split("\nPss:")[1].split()[0]) / 1024
    return total


def measure(root: Path, command: str) -> tuple[float, float]:
    """The wall time of one `autograder` command, and its peak megabytes."""
    arguments = [sys.executable, "-m", "autograder", *command.split()]
    began, peak = time.perf_counter(), 0.0
    with subprocess.Popen(arguments, cwd=root, stdout=subprocess.DEVNULL) as process:
        sampled = began
        while process.poll() is None:
            time.sleep(0.002)
            # Reading /proc takes time from the command, so long ones are sampled less often.
            if time.perf_counter() - sampled > min(0.5, 0.1 + (sampled - began) / 20):
                peak, sampled = max(peak, tree_megabytes(process.pid)), time.perf_counter()
    if process.returncode:
        sys.exit(f"`autograder {command}` exited {process.returncode}.")
    return time.perf_counter() - began, peak
