"""Time and peak memory of a TA's commands, for a class and for one ten times its size.

    python benchmarks/large_class.py [SMALL [LARGE]]

Every student's file is different, the sandbox is on, and the gradebook starts empty. Memory is
that of the whole process tree (proportional set size, read from /proc), so this needs Linux.
It exits 1 if a command's time grows more than a tenth faster than the class, or it passes 1 GB.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

from lms_downloads import Upload, download, gradebook, make_class  # noqa: E402
from sample_sources import WEEK, ordinary  # noqa: E402

NUMBER = int(WEEK[4:6])
COMMANDS = {
    "grade": f"grade {NUMBER} submissions.zip --roster export.csv",
    "grade, unchanged": f"grade {NUMBER} submissions.zip",
    "report": f"gradebook report {NUMBER}",
    "export to Canvas": f"gradebook export {NUMBER} export.csv",
    "export to xlsx": f"gradebook export {NUMBER} --out grades.xlsx",
    "feedback zip": f"gradebook feedback {NUMBER}",
    "term summary": "gradebook term --out term.csv",
    "similar": f"similar {NUMBER}",
}


def make_course(root: Path, size: int) -> None:
    for folder in ("assignments", "solutions", "tests/hidden"):
        shutil.copytree(REPOSITORY / folder / WEEK, root / folder / WEEK)
    (root / "course.yaml").write_text(f"title: Large\nseed: large\nweeks:\n  - name: {WEEK}\n")
    rng, students = random.Random(1), make_class(size)
    uploads = [
        Upload(student, {f"{WEEK[:6]}.py": f"# {student.name}\n{ordinary(rng)}".encode()})
        for student in students
    ]
    download("canvas", uploads, root / "submissions.zip", week=NUMBER)
    gradebook("canvas", students, root / "export.csv", week=NUMBER)


def tree_megabytes(pid: int) -> float:
    total = 0.0
    with suppress(OSError, IndexError):  # it ended while we were looking
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(tree_megabytes(int(child)) for child in listing.read_text().split())
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total += int(rollup.split("\nPss:")[1].split()[0]) / 1024
    return total


def measure(root: Path, command: str) -> tuple[float, float]:
    arguments = [sys.executable, "-m", "autograder", *command.split()]
    began, peak = time.perf_counter(), 0.0
    with subprocess.Popen(arguments, cwd=root, stdout=subprocess.DEVNULL) as process:
        sampled = began
        while process.poll() is None:
            time.sleep(0.005)
            # Reading /proc takes time from the command, so long ones are sampled less often.
            if time.perf_counter() - sampled > min(0.5, (sampled - began) / 20):
                peak, sampled = max(peak, tree_megabytes(process.pid)), time.perf_counter()
    if process.returncode:
        sys.exit(f"`autograder {command}` exited {process.returncode}.")
    return time.perf_counter() - began, peak


def main() -> int:
    small = int(sys.argv[1]) if sys.argv[1:] else 500
    large = int(sys.argv[2]) if sys.argv[2:] else 10 * small
    figures = {}
    for size in (small, large):
        with tempfile.TemporaryDirectory() as folder:
            make_course(Path(folder), size)
            for name, command in COMMANDS.items():
                figures[name, size] = measure(Path(folder), command)
    print(f"{WEEK}, {os.cpu_count()} cores\n")
    print(f"| Command | {small:,} students | {large:,} students | Ratio of times |")
    print("| --- | --- | --- | --- |")
    missed = []
    for name in COMMANDS:
        both = [figures[name, size] for size in (small, large)]
        ratio = both[1][0] / both[0][0]
        cells = " | ".join(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in both)
        print(f"| {name} | {cells} | {ratio:.1f} |")
        if ratio > 1.1 * large / small or both[1][1] > 1000:
            missed.append(name)
    if missed:
        print(f"\nOver the limit: {', '.join(missed)}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
